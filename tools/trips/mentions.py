"""Which sentences of the run's sources are about a place."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Literal

from language.markdown.headings import PLAIN, outline
from tools.contract import Document, ToolContext
from tools.trips.trip import CitedText

MAX_SENTENCE = 400  # characters
HEADING = 40

Owner = Literal["own", "other", "unclear"]  # whom a section of a page is about

_SENTENCE = re.compile(r"(?:[^。！？!?.]|\.(?!\s+[A-Z]|\s*$))+[。！？!?.]?")
_LINE_END = re.compile(r"[\r\n]| (?=#{2,6} )")  # a search excerpt runs a page's lines together
_CLAUSE_END = re.compile(r"(?<=[，；;])|(?<=, )")
_VENUE = re.compile(
    r"^\W*(?:\d+\W+)?(?:(?![本该此每周进目整全])[一-鿿]{2,10}?"
    r"(?:博物[馆院]|[念术技书族]馆|公园|物园|故居"
    r"|景区|牧场|古[镇城]|酒店|宾馆|餐厅|[寺庙塔宫])"
    r"|(?:[A-Z][\w'’]+ ){0,4}(?!The )[A-Z][\w'’]+ (?:Museum|Gallery|Park|Gardens?|Castle|Palace"
    r"|Tower|Temple|Cathedral|Abbey|Zoo|Aquarium|House|Hotel|Caf[eé]|Restaurant)\b)"
)
_BESIDE = re.compile(
    r"^\W*(?:位于|坐落|就在|在|紧邻|毗邻|靠近|离|距|是|为|属"
    r"|(?:near|next to|beside|close to|in)\b)",
    re.IGNORECASE,
)
_TOWNS_OWN = re.compile(r"(?<=[一-鿿]{2})[省市县](?=[一-鿿]{1,3}[馆园院])")
# A line that opens so goes on about the place of the line before.
_GOES_ON = re.compile(
    r"\W*(?:[本该此][馆园地]|[馆园]内|景区|每[周天日]|周[一二三四五六日末]|[旺淡夏冬]季|[开闭][放馆园]"
    r"|门票|票价|成人|预约|优惠|建议|地址|交通|电话|简介|[一-鿿]{0,4}(?:时间|时长|提示|须知|贴士|理由)"
    r"|\d\d?[:：月]|(?:it|its|this|the (?:museum|gallery|park|site)|open\w*|closed|hours|last"
    r"|tickets?|admission|entry|free|price\w*|costs?|adults?|book\w*|address|allow|notes?|tips?"
    r"|\w+days?)\b)",
    re.IGNORECASE,
)
_NEARBY = re.compile(r"\W*(?:周边|附近|旁边|隔壁|对面|nearby\b|next door\b)", re.IGNORECASE)
# 北塔区 and Tower Street are named after a sight, but are not it.
_NAMESAKE = r"(?![区县市路站镇]| (?:street|road|station|hotel)\b)"


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def names(text: str, *places: str) -> bool:
    """Whether the text names any of the places. 长沙博物馆 is 长沙市博物馆, too."""
    pattern = _pattern(frozenset(places))
    return bool(pattern and pattern.search(_short(text)))


@lru_cache(512)
def _pattern(places: frozenset[str]) -> re.Pattern[str] | None:
    cores = (
        re.sub(r"^the |(?<=..)(?:风景名胜区|风景区|旅游区|景区)$", "", _short(p)) for p in places
    )
    either = "|".join(re.escape(core) for core in cores if len(core) > 1)
    return re.compile(rf"(?<![a-z])(?:{either})(?![a-z]){_NAMESAKE}") if either else None


def _short(text: str) -> str:
    return _TOWNS_OWN.sub("", folded(text))


def sentences(text: str) -> Iterator[str]:
    """One that is too long to quote comes clause by clause."""
    for line in _LINE_END.split(text):
        for found in _SENTENCE.finditer(line):
            parts = _CLAUSE_END.split(found[0]) if len(found[0]) > MAX_SENTENCE else [found[0]]
            yield from (s for part in parts if 0 < len(s := part.strip()) <= MAX_SENTENCE)


def quotes_about(
    own: Collection[str], others: Collection[str], context: ToolContext, cited: int | None = None
) -> list[CitedText]:
    """What is said of the place with the `own` names: in findings first, then in the sources."""

    def is_own(name: str) -> bool:
        return any(names(name, one) or names(one, name) for one in own)

    others = [name for name in {*others, *(f.item for f in context.findings)} if not is_own(name)]
    sections = {n: _sections(page, own, others, n == cited) for n, page in context.sources.items()}

    def is_anothers(text: str, source: int) -> bool:
        owners = {owner for owner, section in sections.get(source, []) if text in section}
        return names(text, *others) or owners == {"other"}

    quotes = [
        CitedText(text=text, source=finding.source)
        for finding in reversed(context.findings)
        if finding.item and is_own(finding.item)
        for text in sentences(finding.quote)
        # A reader may have noted a neighbour's hours.
        if is_own(text) or not is_anothers(text, finding.source)
    ]
    for number in sorted(sections, key=lambda number: number != cited):
        for owner, section in sections[number]:
            if owner == "own" or names(section, *own):
                said = _about(section, own, others, owner == "own")
                quotes += (CitedText(text=text, source=number) for text in said)
    return list(dict.fromkeys(quotes))


def _turns_to_another(clause: str, others: Collection[str]) -> bool:
    """Whether another place is the subject. "Close to the tower" only mentions one."""
    if _BESIDE.search(clause):
        return False
    return bool(_VENUE.search(clause) or _NEARBY.match(clause)) or names(clause, *others)


def _sections(
    page: Document, own: Collection[str], others: Collection[str], is_cited: bool
) -> list[tuple[Owner, str]]:
    """Cut a page at its headings, and say whom each part is about.

    Even on a place's own page, a heading that neither names it nor labels a detail such as its
    hours may be a neighbour's name, so what stands under it is not taken for the place's.
    """
    of_page: Owner = "unclear"
    if names(page.title, *own):
        of_page = "unclear" if names(page.title, *others) else "own"
    elif names(page.title, *others) or _VENUE.search(page.title):
        of_page = "other"
    elif is_cited and not names(page.text, *own):
        of_page = "own"
    lines = list(outline("\n".join(_LINE_END.split(page.text)).strip()))
    # Where the place has a section, the ones beside it are those of other places.
    beside = {(x.level, x.above) for x in lines if 1 < x.level < PLAIN and names(x.text, *own)}
    open_sections: dict[int, Owner] = {0: of_page}
    owned: list[tuple[Owner, str]] = []
    for line in lines:
        words = line.text.strip("# ")
        is_detail = _GOES_ON.match(words) and not _turns_to_another(words, others)
        is_value = is_detail or any(map(str.isdigit, words[3:])) or line is lines[-1]
        if line.level and not (line.level == PLAIN and is_value):
            *_, previous = open_sections.values()
            open_sections = {n: owner for n, owner in open_sections.items() if n < line.level}
            *_, parent = open_sections.values()
            if names(words, *own) and not names(words, *others):
                owner: Owner = "own"
            elif _turns_to_another(words, others):
                owner = "other"
            elif is_detail or not words or words in page.title:
                owner = parent if parent == "own" or not is_detail else previous
            elif parent == "other" or (of_page != "own" and (line.level, line.above) in beside):
                owner = "other"
            else:
                owner = "other" if line.level == PLAIN and previous == "other" else "unclear"
            open_sections[line.level] = owner
        *_, owner = open_sections.values()
        owned.append((owner, line.text))
    return [
        (owner, "\n".join(text for _, text in group))
        for owner, group in groupby(owned, key=lambda line: line[0])
    ]


def _about(
    section: str, own: Collection[str], others: Collection[str], is_its_own: bool
) -> Iterator[str]:
    """A sentence is about the place that was last named, in its paragraph or in a heading."""
    is_about = in_its_section = is_its_own
    under_heading = False
    for line in filter(None, map(str.strip, section.split("\n"))):
        goes_on = bool(_GOES_ON.match(line))
        is_heading = len(line) <= HEADING and not re.search(r"[。.，,]$|\d:\d|[:：].", line)
        if goes_on:
            is_about = is_about or in_its_section
        elif not under_heading:
            is_about = is_its_own
        for sentence in sentences(line):
            # One sentence may give two places their hours, a clause each.
            kept = []
            for part in _CLAUSE_END.split(sentence):
                if names(part, *own):
                    is_about = True
                elif _turns_to_another(part, others):
                    is_about = in_its_section = False
                kept.append(part if is_about else "\n")
            yield from filter(None, map(str.strip, "".join(kept).split("\n")))
        if not goes_on and (is_heading or re.match(r"[^:：，,。]{2,20}[:：]", line)):
            in_its_section = is_about
        under_heading = is_heading and not goes_on
