"""Downloads the built-in model's file in the background, resuming where it left off."""

import errno
import hashlib
import re
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx2
from filelock import FileLock, Timeout

from tools.phrase import Phrase, PlainError
from tools.web.http import USER_AGENT, proxy_for, ssl_context

REPOSITORY = "unsloth/Qwen3.5-4B-GGUF"
FILE_NAME = "Qwen3.5-4B-Q4_K_M.gguf"
APPROXIMATE_BYTES = 2_700_000_000

NO_ROOM = Phrase(
    en="The disk is too full for the model, which needs {gigabytes:.1f} GB more. "
    "Free some space and resume.",
    zh="磁盘空间不足，模型还需要 {gigabytes:.1f} GB。请清理磁盘后继续下载。",
)
CANNOT_WRITE = Phrase(
    en="The model could not be saved in {folder}. Check that you may write to that folder.",
    zh="无法把模型保存到 {folder}。请确认你有这个文件夹的写入权限。",
)
INTERRUPTED = Phrase(
    en="The download from {host} stopped. Check your connection and resume; nothing is lost.",
    zh="从 {host} 的下载中断了。请检查网络后继续下载，已下载的部分不会丢失。",
)
REFUSED = Phrase(
    en="{host} did not send the model (HTTP {status}). Try again later, or use an API key.",
    zh="{host} 没有提供模型文件（HTTP {status}）。请稍后再试，或改用 API 密钥。",
)
DAMAGED = Phrase(
    en="The downloaded file was damaged and has been removed. Start the download again.",
    zh="下载的文件已损坏，已将其删除。请重新下载。",
)


class Progress(NamedTuple):
    done_bytes: int
    total_bytes: int
    running: bool
    finished: bool
    error: Phrase | None


class _Paused(Exception):
    pass


class ModelDownload:
    def __init__(self, folder: Path, hub: str = "https://huggingface.co") -> None:
        self.file = folder / FILE_NAME
        self._partial = folder / f"{FILE_NAME}.partial"
        self._url = httpx2.URL(f"{hub.rstrip('/')}/{REPOSITORY}/resolve/main/{FILE_NAME}")
        self._size: int | None = None
        self._sha256 = ""
        self._error: Phrase | None = None
        self._starting = threading.Lock()
        self._ended = threading.Event()  # of the latest thread: set by it, or to make it stop
        self._ended.set()

    def start(self) -> None:
        with self._starting:
            if self._ended.is_set() and not self.file.exists():
                self._error, self._ended = None, threading.Event()
                threading.Thread(target=self._run, args=(self._ended,), daemon=True).start()

    def pause(self) -> None:
        self._ended.set()

    def progress(self) -> Progress:
        running, done = not self._ended.is_set(), _size_of(self._partial)
        if size := _size_of(self.file):
            return Progress(size, size, running=False, finished=True, error=None)
        total = max(self._size or APPROXIMATE_BYTES, done)
        return Progress(done, total, running, finished=False, error=self._error)

    def _run(self, ended: threading.Event) -> None:
        error = None
        try:
            with suppress(_Paused):
                self._download_alone(ended)
        except PlainError as plain:
            error = plain.phrase
        except (httpx2.HTTPError, httpx2.InvalidURL, ImportError, ValueError):  # or a bad proxy
            error = INTERRUPTED.fill(host=self._url.host)
        except OSError as fault:
            unwritable = CANNOT_WRITE.fill(folder=self.file.parent)
            error = self._no_room() if fault.errno == errno.ENOSPC else unwritable
        finally:
            if not ended.is_set():
                self._error = error
            ended.set()

    def _download_alone(self, ended: threading.Event) -> None:
        """Another process, or a paused thread that is still waiting to hear, may have the file."""
        self.file.parent.mkdir(parents=True, exist_ok=True)
        while not (ended.is_set() or self.file.exists()):
            with suppress(Timeout), FileLock(f"{self.file}.lock", timeout=0.2):
                if not self.file.exists():
                    self._fetch_while_gaining(ended)
                    self._verify()
                    self._partial.replace(self.file)

    def _fetch_while_gaining(self, ended: threading.Event) -> None:
        while True:
            before = _size_of(self._partial)
            try:
                return self._fetch(before, ended)
            except httpx2.TransportError:
                if ended.is_set() or _size_of(self._partial) <= before:
                    raise

    def _fetch(self, start: int, ended: threading.Event) -> None:
        headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}
        if start:
            headers["Range"] = f"bytes={start}-"
        client = httpx2.Client(
            verify=ssl_context(), proxy=proxy_for(self._url), trust_env=False, timeout=30
        )
        with client, client.stream("GET", self._url, headers=headers, follow_redirects=True) as got:
            if got.status_code not in (200, 206, 416):
                raise PlainError(REFUSED.fill(host=self._url.host, status=got.status_code))
            self._note_size_and_hash(got)
            if got.status_code == 416:  # there is nothing after what we have
                return
            if self._missing_bytes() > shutil.disk_usage(self.file.parent).free:
                raise PlainError(self._no_room())
            with self._partial.open("ab" if got.status_code == 206 else "wb") as partial:
                for piece in got.iter_bytes():
                    if ended.is_set():
                        raise _Paused
                    partial.write(piece)
                    partial.flush()
        if self._size and _size_of(self._partial) < self._size:
            raise httpx2.ReadError("the body ended early")

    def _note_size_and_hash(self, response: httpx2.Response) -> None:
        """The hub states both as it redirects. The storage's own ETag is some other hash."""
        hub = {k: v for step in (response, *response.history) for k, v in step.headers.items()}
        of_range = response.headers.get("content-range", "").rpartition("/")[2]
        of_whole = response.headers.get("content-length", "") if response.status_code == 200 else ""
        size = hub.get("x-linked-size") or of_range or of_whole
        self._size = int(size) if size.isdecimal() else None
        digest = re.search(r"\b[0-9a-f]{64}\b", hub.get("x-linked-etag", ""))
        self._sha256 = digest[0] if digest else ""

    def _verify(self) -> None:
        with self._partial.open("rb") as partial:
            is_sound = partial.read(4) == b"GGUF" and self._size in (None, _size_of(self._partial))
            if is_sound and self._sha256:
                partial.seek(0)
                is_sound = hashlib.file_digest(partial, "sha256").hexdigest() == self._sha256
        if not is_sound:
            self._partial.unlink()
            raise PlainError(DAMAGED)

    def _missing_bytes(self) -> int:
        return (self._size or APPROXIMATE_BYTES) - _size_of(self._partial)

    def _no_room(self) -> Phrase:
        return NO_ROOM.fill(gigabytes=max(0.1, self._missing_bytes() / 1e9))


def _size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0
