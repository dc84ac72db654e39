"""The built-in model: llama.cpp on loopback, spoken to like any other provider.

llama.cpp runs in a child process. It holds the GIL while it loads a model, which would freeze the
page and every run, and it aborts on some damaged files and when memory runs out.
"""

import asyncio
import atexit
import json
import os
import secrets
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import httpx2

from agent.models.chat import ChatModel
from agent.models.contract import Listener, ModelError, Request
from agent.models.endpoint import Endpoint
from agent.models.profile import BUILTIN_PROFILE, DEFAULT_PROFILE, ModelProfile
from agent.models.providers import Quirk
from agent.models.retrying import RetryPolicy
from agent.records.reply import Reply
from language.phrase import Phrase
from tools.web.http import ssl_context

NOT_INSTALLED = Phrase(
    en="The built-in model is not installed. Install Plainplan with its “local” extra, "
    "or use an API key.",
    zh="尚未安装内置模型。请在安装 Plainplan 时加上“local”选项，或改用 API 密钥。",
)
MISSING = Phrase(
    en="The model file {name} is not there. Download it again, or correct PLAINPLAN_MODEL_FILE.",
    zh="找不到模型文件 {name}。请重新下载，或更正 PLAINPLAN_MODEL_FILE。",
)
UNUSABLE = Phrase(
    en="The model file {name} could not be loaded: it is damaged, or too big for this computer's "
    "memory. Download it again, or choose another GGUF file.",
    zh="无法加载模型文件 {name}：文件已损坏，或这台电脑的内存不够。"
    "请重新下载，或换一个 GGUF 文件。",
)
NO_LIBRARY = Phrase(
    en="The built-in model needs a system library that could not be loaded ({detail}). {advice}",
    zh="内置模型需要的一个系统库无法加载（{detail}）。{advice}",
)
LIBRARY_ADVICE = {
    "linux": Phrase(
        en="Install it, then try again. It is usually libgomp: “sudo apt install libgomp1”, or "
        "“sudo dnf install libgomp”.",
        zh="请安装后重试。缺少的通常是 libgomp：运行“sudo apt install libgomp1”"
        "或“sudo dnf install libgomp”。",
    ),
    "win32": Phrase(
        en="Install the Microsoft Visual C++ Redistributable (x64), then try again.",
        zh="请安装 Microsoft Visual C++ 可再发行程序包（x64）后重试。",
    ),
}
REINSTALL = Phrase(
    en="Install Plainplan's “local” extra again, or use an API key.",
    zh="请重新安装 Plainplan 的“local”选项，或改用 API 密钥。",
)
STOPPED = Phrase(
    en="The built-in model stopped, perhaps for lack of memory. Close some programs and try again.",
    zh="内置模型意外停止，可能是内存不足。请关闭其他程序后重试。",
)

_RETRIES = RetryPolicy(attempts=2)


def builtin_available() -> bool:
    return find_spec("xllamacpp") is not None


class BuiltinModel:
    def __init__(self, file: Path, chosen: ModelProfile = DEFAULT_PROFILE) -> None:
        """Of `chosen`, the context, evidence, quirks and wait count, where they are set."""
        self._file = file
        self._profile = replace(
            BUILTIN_PROFILE,
            context_tokens=chosen.context_tokens or BUILTIN_PROFILE.context_tokens,
            evidence_setting=chosen.evidence_setting,
            quirks=chosen.quirks | BUILTIN_PROFILE.quirks,
            first_token_seconds=chosen.first_token_seconds or BUILTIN_PROFILE.first_token_seconds,
        )
        self._server: LlamaServer | None = None
        self._chat: ChatModel | None = None

    @property
    def name(self) -> str:
        return self._file.stem

    @property
    def profile(self) -> ModelProfile:
        return self._chat.profile if self._chat else self._profile

    async def aclose(self) -> None:
        """Close this run's connection. The model stays loaded for the next run."""
        if self._chat:
            await self._chat.aclose()

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        async with _queue(asyncio.get_running_loop()):
            server = await asyncio.to_thread(server_for, self._file, self._profile.context_tokens)
            if self._chat is None or server is not self._server:
                await self.aclose()
                self._server = server
                profile = replace(self._profile, quirks=self._profile.quirks | server.quirks)
                self._chat = ChatModel(server.endpoint, retries=_RETRIES, profile=profile)
            try:
                return await self._chat.complete(request, listener)
            except ModelError:
                if server.is_running:
                    raise
                raise ModelError("service", STOPPED) from None


class LlamaServer:
    def __init__(self, file: Path, context_tokens: int | None) -> None:
        self.file, self.context_tokens = file, context_tokens
        self.process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("llama_process.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Threads that spin while they wait are several times slower on a busy computer.
            env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ},
            start_new_session=True,  # Ctrl+C is for the parent, which stops its run in good order
        )
        atexit.register(self.stop)
        key = secrets.token_urlsafe()
        try:
            address = self._load(key)
            has_tools = _template_has_tools(address, key)
        except (OSError, EOFError, httpx2.HTTPError):
            self.stop()
            raise ModelError("setting", UNUSABLE.fill(name=file.name)) from None
        self.endpoint = Endpoint(f"{address}/v1", key, file.stem, "llamacpp")
        # No refusal would teach this: the server takes the tools, and the template drops them.
        self.quirks = frozenset(() if has_tools else [Quirk.NO_TOOLS])

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def stop(self) -> None:
        atexit.unregister(self.stop)
        with suppress(BrokenPipeError), self.process:  # leaving closes the pipes and waits
            self.process.kill()

    def _load(self, key: str) -> str:
        assert self.process.stdin and self.process.stdout
        settings = {
            "file": str(self.file),
            "key": key,
            "context_tokens": self.context_tokens,
            "calls_at_once": BUILTIN_PROFILE.calls_at_once,
        }
        self.process.stdin.write(f"{json.dumps(settings)}\n".encode())
        self.process.stdin.flush()
        for line in self.process.stdout:
            if line.startswith(b'{"address"'):
                return str(json.loads(line)["address"])
            if line.startswith(b'{"missing"'):
                self.stop()
                detail, advice = json.loads(line)["missing"], LIBRARY_ADVICE.get(sys.platform)
                phrase = NO_LIBRARY.fill(detail=detail, advice=advice or REINSTALL)
                raise ModelError("setting", phrase)
        raise EOFError


_loaded: list[LlamaServer] = []  # one at most: two models would not fit in memory
_loading = threading.Lock()


def server_for(
    file: Path, context_tokens: int | None = BUILTIN_PROFILE.context_tokens
) -> LlamaServer:
    file = file.expanduser().absolute()
    with _loading:
        if (
            _loaded
            and _loaded[0].is_running
            and (_loaded[0].file, _loaded[0].context_tokens) == (file, context_tokens)
        ):
            return _loaded[0]
        if not builtin_available():
            raise ModelError("setting", NOT_INSTALLED)
        if not file.is_file():
            raise ModelError("setting", MISSING.fill(name=file.name))
        if _loaded:
            _loaded.pop().stop()
        _loaded.append(LlamaServer(file, context_tokens))
        return _loaded[0]


def _template_has_tools(address: str, key: str) -> bool:
    headers = {"Authorization": f"Bearer {key}"}
    with httpx2.Client(verify=ssl_context(), trust_env=False, timeout=60) as client:
        properties = client.get(f"{address}/props", headers=headers).raise_for_status().json()
    return bool(properties.get("chat_template_caps", {}).get("supports_tools"))


@lru_cache(maxsize=1)
def _queue(loop: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    """Calls wait their turn here, before their time-outs begin."""
    return asyncio.Semaphore(BUILTIN_PROFILE.calls_at_once or 1)
