"""Reads the JSON in a model's reply, however it is wrapped or broken."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from agent.models.thinking import split_thinking

# An object's first key, alone or first in a list. "[1]" and "{s1}" in prose are not JSON.
_START = re.compile(
    r"""(\[\s*+)?\{\s*+(//.{0,200}+\s*+)?"""
    r"""("[^"\n]{0,200}+"|["'“][^"'”\n]{0,200}+["'”]|\w++)\s*+[:：]"""
)
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}\[\]]', re.DOTALL)
_WHOLE_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"', re.DOTALL)
_LONGEST_REPAIR = 30_000  # characters; repair slows sharply on long nonsense


def read_json(text: str) -> Any | None:
    """The object or list of objects in the text (the longest, if several), or None."""
    text, _ = split_thinking(text)
    if "".join(text.split()).strip("`").removeprefix("json") == "{}":
        return {}
    longest = max(json_spans(text), key=len, default=None)
    return None if longest is None else read_span(longest)


def json_spans(text: str) -> Iterator[str]:
    """Each stretch of the text that sets out to be JSON."""
    end = 0
    while start := _START.search(text, end):
        ends = (token.end() for depth, token in _nesting(text, start.start()) if depth == 0)
        end = next(ends, len(text))
        yield text[start.start() : end]


def read_span(span: str) -> Any | None:
    try:
        return from_json(span, allow_inf_nan=False)
    except (ValueError, TypeError):
        return _repair(span[:_LONGEST_REPAIR].rstrip("` \n"))


def breaks_off(text: str, strictly: bool = False) -> bool:
    """Whether the JSON in the text ends midway, and has not merely lost its last brackets.

    `strictly`, only the outermost one may be missing, since a list may have been longer.
    """
    if not (start := _START.search(text)):
        return text.lstrip().startswith('{"')
    for depth, token in _nesting(text, start.start()):
        if depth == 0:
            return False
        last = token[0]
    is_open_string = last[0] == '"' and not _WHOLE_STRING.fullmatch(last)
    return is_open_string or not text.rstrip("` \n").endswith(last) or (strictly and depth > 1)


def fields_so_far(text: str) -> dict[str, Any]:
    """Return the fields of a JSON object that is still being written; none once it is whole."""
    if not breaks_off(text, strictly=True):
        return {}
    try:
        return dict(from_json(text[text.index("{") :], allow_partial="trailing-strings"))
    except (ValueError, TypeError):  # not JSON, which the repair of the whole reply will see to
        return {}


def _nesting(text: str, start: int) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each string and bracket, after the number of brackets that it leaves open."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        yield depth, token


def _repair(span: str) -> Any | None:
    import json_repair

    try:
        repaired = json.dumps(json_repair.loads(span), ensure_ascii=False)
        # Read once more, so that half an emoji or an infinity cannot reach the database.
        value = from_json(repaired.encode(errors="replace"), allow_inf_nan=False)
    except (ValueError, RecursionError):
        return None
    items = value if isinstance(value, list) else [value]
    return value if any(isinstance(item, dict) and item for item in items) else None
