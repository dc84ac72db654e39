"""Citation marks, from the many ways that models write them to one: [1][2]."""

import re
from collections.abc import Collection, Iterator, Sequence

from language.markdown.layout import HIDDEN, replace_in_prose, without_code, without_math
from language.markdown.links import LINK

MARK = re.compile(r"\[([1-9]\d{0,2})\]", re.ASCII)
SPACED_MARK = re.compile(rf"(?: ?{MARK.pattern})")

_LABEL = r"(?:sources?|refs?\.?|citations?|来源|资料|参考|引用)[ :：#]{0,2}"
_ITEM = rf"(?:\^|{_LABEL})?[1-9]\d{{0,2}}"
_LIST = rf"{_ITEM}(?: ?(?:[,，、;；\-–~]|and) ?{_ITEM})*"
_WRITTEN = (
    rf"(?:\[\[{_LIST}\]\]|\\?[\[【［] ?{_LIST}(?:†[^\]】\n]{{0,40}})? ?\\?[\]】］]"
    rf"|[(（](?={_LABEL}){_LIST}[)）]|\[s\d\d?\])"  # [s1] names a step, which is no source
    r"(?:\((?:https?://|www\.|file:|#)(?:[^()\s]|\([^()\s]*\))*\))?"
)
_RUN = re.compile(rf"(?P<space> ?)(?P<marks>{_WRITTEN}(?:[,，、]? ?{_WRITTEN})*)", re.IGNORECASE)
_NOT_NUMBERS = re.compile(r"\((?:http|www|file|#)(?:[^()\s]|\([^()\s]*\))*\)|†[^\]】]*|\[s\d+\]")
_NUMBER_OR_RANGE = re.compile(r"(\d+)(?: ?[-–~] ?(\d+))?")

_PLAIN = re.compile(r"\\?\[ ?\d[^\]†]*\](?!\()")  # could as well be a list, an interval or an index
_INTRODUCES_DATA = re.compile(
    r"(?:\b(?:interval|range|shape|size|list|array|vector|tuple|index|indices|values?|scale|of|is|are"
    r"|was|were|be|as|returns?|gives?|becomes?|equals?|prints?)|[=∈+×*/]|区间|范围|形状|数组|列表|[为是])"
    r"(?<!\*\*) ?$",
    re.IGNORECASE,
)
_OPENS_A_VALUE = re.compile(r"(?:[:：|]|\b(?:in|from|between)|输[出入]|(?<!\S)\*\*) ?$")
_IDENTIFIER = re.compile(r"(?<![A-Za-z'’])[a-z_]\w*$", re.ASCII)
_ENDS_CLAUSE = re.compile(r"[*_]*(?:[.,;:!?)](?!\w)|\(|[。，；：！？、）]| *(?:\||\n|$))")
_ENDED_SENTENCE = re.compile(r"[.!?。！？] ?$")

_LIST_TITLE = re.compile(
    r"^[#>*_ ]*(?:sources?(?: used| cited)?|references?|citations?|works cited"
    r"|参考(?:资料|文献|来源|链接)?|(?:资料|信息|数据|引用)?来源)[*_ ]*(?:[:：][*_ ]*|$)",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)、])?\s*")
_FOOTNOTE = re.compile(r"^\[\^\d+\]:.*\n?", re.MULTILINE)


def tidy_marks(text: str, ids: Collection[int]) -> str:
    """Write citations as [1][2], without those that have no source. Other brackets stay."""
    pieces, done = [], 0
    for run in _citations(text, ids):
        marks = written([number for number in dict.fromkeys(_numbers(run)) if number in ids])
        mended = run["space"] + marks if marks else ""
        if text.startswith("(", run.end()):  # or the aside would become a link's address
            mended += " "
        pieces += [text[done : run.start()], mended]
        done = run.end()
    return "".join([*pieces, text[done:]])


def marks_in(text: str, ids: Collection[int]) -> list[re.Match[str]]:
    """Return each [n] of a tidied text that cites one of these sources."""
    marks = [mark for run in _citations(text, ids) for mark in MARK.finditer(text, *run.span())]
    links = [range(*link.span()) for link in LINK.finditer(text)] if "](" in text else []
    return [m for m in marks if int(m[1]) in ids and not any(m.start() in span for span in links)]


def without_marks(text: str, ids: Collection[int]) -> str:
    for mark in reversed(marks_in(text, ids)):
        text = text[: mark.start()].removesuffix(" ") + text[mark.end() :]
    return text


def _citations(text: str, ids: Collection[int]) -> Iterator[re.Match[str]]:
    for run in _RUN.finditer(without_math(without_code(text))):
        if HIDDEN not in run[0] and _is_citation(run, ids):
            yield run


def _is_citation(run: re.Match[str], ids: Collection[int]) -> bool:
    """Whether the brackets cite, and are not data such as `stops[2]` or "the interval [1, 5]"."""
    text, start = run.string, run.start("marks")
    before = text[max(0, start - 30) : start]
    first = _PLAIN.match(run["marks"])
    if not first:
        return True
    numbers = _numbers(run)
    are_known = set(numbers) <= set(ids)
    ends_clause = bool(_ENDS_CLAUSE.match(text, run.end()))
    follows_stop = bool(_ENDED_SENTENCE.search(before))
    if before.endswith("[") or text.startswith("]", run.end()):  # part of a nested list
        return False
    if _IDENTIFIER.search(before) or before.endswith("]"):
        return are_known and ends_clause
    is_data = bool(_INTRODUCES_DATA.search(before))
    if MARK.fullmatch(first[0].replace("\\", "")):
        return are_known or follows_stop or (ends_clause and not is_data)
    if numbers != sorted(set(numbers)) or _OPENS_A_VALUE.search(before):
        return False
    return (ends_clause or are_known) if follows_stop else (are_known and not is_data)


def _numbers(run: re.Match[str]) -> list[int]:
    return [
        number
        for first, last in _NUMBER_OR_RANGE.findall(_NOT_NUMBERS.sub("", run["marks"]))
        for number in range(int(first), max(int(first), int(last or 0)) + 1)
    ]


def written(ids: Sequence[int]) -> str:
    return "".join(f"[{number}]" for number in ids)


def drop_source_list(text: str, titles: Sequence[str]) -> str:
    """Without the model's own list of sources. A list of sources of iron stays."""
    text = replace_in_prose(_FOOTNOTE, lambda _: "", text)
    lines = text.split("\n")
    prose = without_code(text)
    titles = [title.casefold() for title in titles if title]
    for index in reversed(range(1, len(lines))):
        title = _LIST_TITLE.match(lines[index])
        offset = sum(map(len, lines[:index])) + index if title else 0
        if not title or not prose.startswith(title[0], offset):
            continue
        rest = [lines[index][title.end() :], *lines[index + 1 :]]
        is_plain = not re.search("source|来源", title[0], re.IGNORECASE)
        length = next(
            (n for n, line in enumerate(rest) if not _is_entry(line, titles, is_plain)), len(rest)
        )
        before = re.sub(r"\n[-*_]{3,}$", "", "\n".join(lines[:index]).rstrip()).rstrip()
        if before and ("".join(rest[:length]).strip() or length == len(rest)):
            return "\n\n".join([before, "\n".join(rest[length:])]).rstrip()
    return text


def _is_entry(line: str, titles: Sequence[str], any_item_is: bool) -> bool:
    entry = _BULLET.sub("", line, count=1)
    return (
        not entry
        or (any_item_is and entry != line.lstrip())
        or bool(_RUN.match(entry) or re.search(r"https?://|www\.", entry))
        or any(entry.casefold().lstrip('*_[《"“').startswith(title) for title in titles)
    )
