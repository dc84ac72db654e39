"""Citation marks: [n], where n is a source's number.

Other numbers in brackets may be citations too, or a key to press, an interval or a paragraph.
Their look does not tell, so nothing here rewrites them.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from language.brackets import NUMBERED, NUMBERS
from language.markdown.layout import HIDDEN, without_code, without_math
from language.markdown.links import LINK

MARK = re.compile(r"\[([1-9]\d{0,2})\]", re.ASCII)

_NAMED = rf"[\[【(（][^\W\d]{{1,10}}[ :：]{{0,2}}{NUMBERS}[\]】)）]"  # (Source 2), (Table 2)
_BRACKET = re.compile(rf"(?P<bare>{NUMBERED})|{_NAMED}")
_RUN = re.compile(rf"(?:{MARK.pattern})+", re.ASCII)
_IDENTIFIER = re.compile(r"(?<![A-Za-z'’])[a-z_]\w*\Z", re.ASCII)
_LIST_MARKER = re.compile(r"[\s>*+•-]*(?:\d+[.)] )?\\?")
_ENDS_CLAUSE = re.compile(r"[*_]*(?:[.,;:!?)](?!\w)|[。，；：！？、）]| *(?:\(|\||\n|$))")


class Bracket(NamedTuple):
    """Numbers in brackets, which may name sources."""

    start: int
    end: int
    numbers: tuple[int, ...]
    is_list: bool  # it holds single numbers and nothing else: no word, and no range


def marks_in(text: str, ids: Collection[int], given: str = "") -> list[re.Match[str]]:
    """Return each [n] that cites one of these sources.

    `given` is what the writer had read. A bracket that it took from there cites nothing.
    """
    return [
        mark for mark in lookalikes(text, given) if int(mark[1]) in ids and not labelled_line(mark)
    ]


def lookalikes(text: str, given: str = "") -> Iterator[re.Match[str]]:
    """Yield each [n] that a reader could take for a source's number, unlike `stops[2]`."""
    prose = _prose(text)
    for run in _RUN.finditer(prose):
        before = prose[max(0, run.start() - 30) : run.start()]
        if before.endswith("[") or prose.startswith("]", run.end()):
            continue
        if _IDENTIFIER.search(before) and not _ENDS_CLAUSE.match(prose, run.end()):
            continue
        yield from (m for m in MARK.finditer(text, *run.span()) if not _is_copied(m, given))


def labelled_line(mark: re.Match[str]) -> str:
    """Return the words after a mark that opens its line, as in a list of references."""
    text = mark.string
    if not _LIST_MARKER.fullmatch(text, text.rfind("\n", 0, mark.start()) + 1, mark.start()):
        return ""
    after = text[mark.end() :].partition("\n")[0]
    return after.strip(" :") if any(map(str.isalnum, MARK.sub("", after))) else ""


def brackets_in(text: str, ids: Collection[int] | None = None) -> Iterator[Bracket]:
    """Yield the brackets whose numbers may be no figures of their sentence.

    They are each [n] and [^n], and others that hold only these sources' numbers.
    """
    for found in _BRACKET.finditer(_prose(text)):
        content = found[0].partition("†")[0]
        numbers = tuple(map(int, re.findall(r"\d+", content)))
        are_sources = bool(found["bare"]) if ids is None else all(n in ids for n in numbers)
        if are_sources or MARK.fullmatch(found[0].replace("^", "")):
            is_list = bool(found["bare"]) and are_sources and not set(content) & set("-–")
            yield Bracket(*found.span(), numbers, is_list)


def without_marks(text: str, ids: Collection[int]) -> str:
    for mark in reversed(marks_in(text, ids)):
        text = text[: mark.start()].removesuffix(" ") + text[mark.end() :]
    return text


def written(ids: Sequence[int]) -> str:
    return "".join(f"[{number}]" for number in ids)


def _prose(text: str) -> str:
    return LINK.sub(lambda link: HIDDEN * len(link[0]), without_math(without_code(text)))


def _is_copied(mark: re.Match[str], given: str) -> bool:
    """Whether `given` has it after the same word, or numbers a paragraph with it."""
    if mark[0] not in given:
        return False
    text = mark.string
    lead = text[max(0, mark.start() - 3) : mark.start()]
    lead = lead if lead.endswith(" ") else lead[-2:]
    if lead.rstrip().isalpha() and lead + mark[0] in given:
        return True
    return f"\n{mark[0]} " in f"\n{given}" and not _ENDS_CLAUSE.match(text, mark.end())
