"""Writing to a terminal. Text from pages and models must not be able to steer it."""

import io
import os
import re
import sys

from language.phrase import Language

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def use_utf8() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def out(text: str) -> None:
    print(_CONTROL.sub("", text), flush=True)


def err(text: str) -> None:
    print(_CONTROL.sub("", text), file=sys.stderr, flush=True)


def locale_language() -> Language:
    chosen = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return "zh" if chosen.lower().startswith("zh") else "en"
