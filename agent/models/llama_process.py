"""Serves a GGUF file with llama.cpp, as a child process of builtin.py.

It reads its settings as a line of JSON, prints its address or what is missing, and lives until its
input closes, which also happens when the parent is killed.
"""

import json
import os
import sys


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    try:
        import xllamacpp
    except (ImportError, OSError) as error:  # the wheel needs libraries that it does not bring
        print(json.dumps({"missing": str(error)}), flush=True)
        return
    params = xllamacpp.CommonParams()
    params.model.path = settings["file"]
    params.n_ctx = settings["context_tokens"]
    params.api_keys = [settings["key"]]
    params.hostnames = ["127.0.0.1"]
    params.ui = params.endpoint_slots = False
    params.verbosity = -1
    params.n_parallel = settings["calls_at_once"]
    params.n_batch = params.n_ubatch = 128  # a cancelled call is noticed only between batches
    params.cache_prompt = True
    params.cache_ram_mib = 1024  # for earlier prompts; the default of 8 GB would swamp a laptop
    params.enable_reasoning = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    server = xllamacpp.Server(params)
    print(json.dumps({"address": server.listening_address}), flush=True)
    sys.stdin.read()
    os._exit(0)  # an orderly shutdown would first finish the reply that is being written


if __name__ == "__main__":
    main()
