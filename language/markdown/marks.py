"""Citation marks, from the many ways that models write them to one: [1][2]."""

import re
from collections.abc import Collection, Sequence

from language.markdown.layout import replace_in_prose, without_code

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

_LIST_TITLE = re.compile(
    r"^[#>*_ ]*(?:sources?(?: used| cited)?|references?|citations?|works cited"
    r"|参考(?:资料|文献|来源|链接)?|(?:资料|信息|数据|引用)?来源)[*_ ]*(?:[:：][*_ ]*|$)",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)、])?\s*")
_FOOTNOTE = re.compile(r"^\[\^\d+\]:.*\n?", re.MULTILINE)


def tidy_marks(text: str, ids: Collection[int]) -> str:
    """Marks as [1][2], without those that have no source behind them."""

    def tidy(run: re.Match[str]) -> str:
        numbers = [
            number
            for first, last in _NUMBER_OR_RANGE.findall(_NOT_NUMBERS.sub("", run["marks"]))
            for number in range(int(first), max(int(first), int(last or 0)) + 1)
        ]
        marks = written([number for number in dict.fromkeys(numbers) if number in ids])
        if run.string.startswith("(", run.end()):  # or the aside would become a link's address
            return f"{run['space']}{marks} " if marks else " "
        return run["space"] + marks if marks else ""

    return replace_in_prose(_RUN, tidy, text)


def without_marks(text: str) -> str:
    return SPACED_MARK.sub("", text)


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
