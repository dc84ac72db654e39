"""Rich text."""

import re

from language.decoding import decode_text
from tools.formats.office import MARKS, office_blocks
from tools.formats.runs import Look

_SWITCHES: dict[str, Look] = {
    **{"super": "raised", "sub": "lowered", "deleted": "struck"},
    **{"nosupersub": "plain", "plain": "plain"},
}
_TOKEN = re.compile(rf"\\[\\{{}}]|[{{}}]|\\({'|'.join(_SWITCHES)})(?![a-z])(\d*) ?")


def rtf_text(data: bytes) -> str:
    looks: list[Look] = ["plain"]

    def with_mark(token: re.Match[str]) -> str:
        before = looks[-1]
        if token[0] == "{":
            looks.append(before)
        elif token[0] == "}" and len(looks) > 1:
            looks.pop()
        elif token[1]:
            looks[-1] = "plain" if token[2] == "0" else _SWITCHES[token[1]]
        return token[0] + MARKS[looks[-1]] * (looks[-1] != before)

    marked = _TOKEN.sub(with_mark, decode_text(data).lstrip())
    escaped = "".join(c if c.isascii() else _escape(c) for c in marked)
    return "\n".join(office_blocks(escaped.encode(), "rtf"))


def _escape(character: str) -> str:
    halves = memoryview(character.encode("utf-16")[2:]).cast("h")
    return "{\\uc0" + "".join(f"\\u{half}" for half in halves) + "}"
