"""Finds the one place in a text that a model means, or tells it how to name one."""

from difflib import SequenceMatcher

from language.phrase import Phrase
from tools.contract import ToolError

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_SHOWN = 300  # characters

_EMPTY = Phrase(
    en="“old” is empty. To add text, give the words next to the place as “old”, and repeat them "
    "in “new”.",
    zh="“old”是空的。如需添加内容，请把相邻的文字作为“old”，并在“new”里重复一遍。",
)
_MISSING = Phrase(
    en="The text to replace is not in the file, so nothing was changed. Copy it exactly from the "
    "file as it is now.",
    zh="文件里没有要替换的文字，所以没有改动。请照文件现在的内容原样抄写。",
)
_NEAREST = Phrase(en="The nearest is: {text}", zh="最接近的是：{text}")
_SEVERAL = Phrase(
    en="The text to replace stands {count} times in the file, so nothing was changed. Give more "
    "of the words around it, so that it stands once.",
    zh="要替换的文字在文件里出现了 {count} 次，所以没有改动。请带上前后的文字，让它只出现一次。",
)


def locate(text: str, old: str, *, is_prose: bool, may_quote: bool) -> tuple[int, int]:
    """Return where `old` starts and ends. In prose, spacing and the curl of quotes may differ.

    With `may_quote`, the error for a missing `old` shows the text that is most like it.
    """
    if not old:
        raise ToolError(_EMPTY)
    places = [(at, at + len(old)) for at in _starts(text, old)]
    if not places and is_prose and (bare := "".join(old.translate(_STRAIGHT).split())):
        kept = [at for at, letter in enumerate(text) if not letter.isspace()]
        found = _starts("".join(text.translate(_STRAIGHT).split()), bare)
        places = [(kept[at], kept[at + len(bare) - 1] + 1) for at in found]
    if len(places) > 1:
        raise ToolError(_SEVERAL.fill(count=len(places)))
    if not places:
        near = _nearest(text, old) if may_quote else ""
        raise ToolError(Phrase.joined([_MISSING, *[_NEAREST.fill(text=near)] * bool(near)]))
    return places[0]


def replaced(text: str, old: str, new: str, *, is_prose: bool, may_quote: bool) -> str:
    start, end = locate(text, old, is_prose=is_prose, may_quote=may_quote)
    return text[:start] + fitted(text[start:end], old, new) + text[end:]


def fitted(found: str, old: str, new: str) -> str:
    """A loose match leaves out the spaces at the ends of `old`, so `new` must not add them."""
    if found == old:
        return new
    return new.removeprefix(old[: -len(old.lstrip())]).removesuffix(old[len(old.rstrip()) :])


def _starts(text: str, part: str) -> list[int]:
    starts = [-1]
    while (at := text.find(part, starts[-1] + 1)) >= 0:
        starts.append(at)
    return starts[1:]


def _nearest(text: str, old: str) -> str:
    """Return the stretch of the text around the longest run of `old` that it has."""
    match = SequenceMatcher(None, text[:200_000], old[:_SHOWN], autojunk=False).find_longest_match()
    if match.size < min(len(old) / 3, 12):
        return ""
    start = max(text.rfind("\n", 0, match.a) + 1, match.a - match.b - 20)
    return text[start : start + min(len(old), _SHOWN) + 40].strip()
