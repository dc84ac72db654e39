"""Downloads the built-in model's file in the background, resuming where it left off."""

import errno
import hashlib
import io
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2
from filelock import FileLock

from language.phrase import Phrase, PlainError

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


class _PausableFile(io.FileIO):
    def __init__(self, path: Path, ended: threading.Event) -> None:
        super().__init__(path, "ab")
        self._ended = ended

    def write(self, data: Any) -> int:
        if self._ended.is_set():
            raise _Paused
        return super().write(data)


class ModelDownload:
    def __init__(self, folder: Path, hub: str = "https://huggingface.co") -> None:
        self.file = folder / FILE_NAME
        self._partial = folder / f"{FILE_NAME}.partial"
        self._hub = hub.rstrip("/")
        self._size = APPROXIMATE_BYTES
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
        return Progress(done, max(self._size, done), running, finished=False, error=self._error)

    def _run(self, ended: threading.Event) -> None:
        error, host = None, urlsplit(self._hub).hostname
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            # Another process, or a paused thread that has yet to notice, may be writing the file.
            with suppress(_Paused), FileLock(f"{self.file}.lock"):
                if not (ended.is_set() or self.file.exists()):
                    self._download(ended)
        except PlainError as plain:
            error = plain.phrase
        except httpx2.HTTPError as failure:
            status = getattr(getattr(failure, "response", None), "status_code", None)
            error = (
                REFUSED.fill(host=host, status=status) if status else INTERRUPTED.fill(host=host)
            )
        except (httpx2.InvalidURL, ImportError, ValueError):  # a bad address or proxy
            error = INTERRUPTED.fill(host=host)
        except OSError as failure:  # without a number it is the hub client's, for a short body
            error = CANNOT_WRITE.fill(folder=self.file.parent)
            reasons = {None: INTERRUPTED.fill(host=host), errno.ENOSPC: self._no_room()}
            error = reasons.get(failure.errno, error)
        finally:
            if not ended.is_set():
                self._error = error
            ended.set()

    def _download(self, ended: threading.Event) -> None:
        """`hf_hub_download` drops a partial file and checks no hash, so its two halves are used."""
        from huggingface_hub import constants
        from huggingface_hub import file_download as hub

        constants.HF_HUB_DISABLE_TELEMETRY = True  # or it calls the main hub beside a mirror
        url = hub.hf_hub_url(REPOSITORY, FILE_NAME, endpoint=self._hub)
        about = hub.get_hf_file_metadata(url, token=False, endpoint=self._hub)
        self._size, done = about.size or self._size, _size_of(self._partial)
        if self._size - done > shutil.disk_usage(self.file.parent).free:
            raise PlainError(self._no_room())
        with _PausableFile(self._partial, ended) as file:
            hub.http_get(about.location, file, resume_size=done, expected_size=about.size)
        with self._partial.open("rb") as file:
            is_sound = hashlib.file_digest(file, "sha256").hexdigest() == about.etag
        if not is_sound:
            self._partial.unlink()
            raise PlainError(DAMAGED)
        self._partial.replace(self.file)

    def _no_room(self) -> Phrase:
        return NO_ROOM.fill(gigabytes=max(0.1, (self._size - _size_of(self._partial)) / 1e9))


def _size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0
