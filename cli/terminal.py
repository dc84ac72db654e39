"""The terminal, its language and its time zone. Text from outside must not be able to steer it."""

import io
import os
import re
import sys
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tzlocal import get_localzone_name

from language.phrase import Language, Phrase, PlainError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

BAD_ZONE = Phrase(
    en="The time zone “{zone}” is not known. Set TZ to a name such as Asia/Shanghai.",
    zh="不认识时区“{zone}”。请把 TZ 设为 Asia/Shanghai 这样的名称。",
)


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


def local_timezone(named: str) -> str:
    """Return the zone that TZ names, or else this computer's."""
    try:
        return ZoneInfo(named).key if named and named[0] != "/" else get_localzone_name() or "UTC"
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise PlainError(BAD_ZONE.fill(zone=named)) from error
