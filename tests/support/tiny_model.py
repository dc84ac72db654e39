"""A real language model that two cores can run: SmolLM2 Instruct, converted to a GGUF file.

    python -m tests.support.tiny_model [135M|360M|1.7B]

The 135M is far too weak to plan: it tests the protocol, and that a bad model ends honestly.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

SIZES = ("135M", "360M", "1.7B")
CACHE = Path.home() / ".cache" / "plainplan"
SOURCES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
HUB_UNREACHABLE = 3
ROOT = Path(__file__).parents[2]
ENVIRONMENT = dict(os.environ)  # as it was before the tests took the proxy settings away


def tiny_model(size="135M"):
    """The file, made on first use. Skips the test if the hub is out of reach, except in CI."""
    file = path_of(size)
    if not file.exists():
        # In a process of its own: a test may reach only loopback, and conversion needs memory.
        command = [sys.executable, "-m", "tests.support.tiny_model", size]
        made = subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, capture_output=True, text=True)
        if made.returncode == HUB_UNREACHABLE and not os.environ.get("CI"):
            pytest.skip(f"SmolLM2-{size} could not be downloaded from the model hub")
        assert made.returncode == 0, made.stderr
    return file


def path_of(size):
    return CACHE / f"smollm2-{size.lower()}.gguf"


def download(size):
    from huggingface_hub import hf_hub_download

    repository = f"HuggingFaceTB/SmolLM2-{size}-Instruct"
    return [Path(hf_hub_download(repository, name)) for name in SOURCES]


def convert(sources, target):
    import gguf

    *documents, checkpoint = sources
    config, tokenizer, chat = (json.loads(file.read_bytes()) for file in documents)
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[gguf.MODEL_ARCH.LLAMA])
    for add, key in [
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
        (writer.add_bos_token_id, "bos_token_id"),
        (writer.add_eos_token_id, "eos_token_id"),
    ]:
        add(config[key])
    write_vocabulary(writer, tokenizer)
    writer.add_chat_template(chat["chat_template"])
    write_tensors(writer, checkpoint, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_vocabulary(writer, tokenizer):
    from gguf import TokenType

    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    control = {added["id"] for added in tokenizer["added_tokens"]}
    ids = range(len(by_id))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    writer.add_token_list([by_id[n] for n in ids])
    writer.add_token_types([TokenType.CONTROL if n in control else TokenType.NORMAL for n in ids])
    pairs = tokenizer["model"]["merges"]
    writer.add_token_merges([" ".join(pair) if isinstance(pair, list) else pair for pair in pairs])


def write_tensors(writer, checkpoint, config):
    import gguf
    import ml_dtypes  # noqa: F401 - lets numpy read the checkpoint's bfloat16
    import numpy as np
    from safetensors import safe_open

    layout = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    # Rotary embedding pairs row i of a head with row i + head/2; llama.cpp wants them adjacent.
    paired = np.arange(head).reshape(2, -1).T.ravel()
    eight_bit = gguf.GGMLQuantizationType.Q8_0
    with safe_open(checkpoint, "numpy") as tensors:
        for key in tensors.keys():  # noqa: SIM118 - not a dict
            values = tensors.get_tensor(key).astype(np.float32)
            if key.endswith(("q_proj.weight", "k_proj.weight")):
                values = values[np.add.outer(np.arange(0, len(values), head), paired).ravel()]
            name = f"{layout[key.removesuffix('.weight')]}.weight"
            if values.ndim == 2:
                writer.add_tensor(name, gguf.quantize(values, eight_bit), raw_dtype=eight_bit)
            else:
                writer.add_tensor(name, values)


def main():
    import httpx2

    parser = argparse.ArgumentParser(description="Make a SmolLM2 GGUF file and print its path.")
    parser.add_argument("size", nargs="?", default="135M", type=str.upper, choices=SIZES)
    size = parser.parse_args().size
    file = path_of(size)
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            try:
                sources = download(size)
            except (OSError, httpx2.HTTPError) as error:
                parser.exit(HUB_UNREACHABLE, f"The model hub could not be reached: {error}\n")
            convert(sources, file.with_suffix(".partial"))
            file.with_suffix(".partial").replace(file)
    print(file)


if __name__ == "__main__":
    main()
