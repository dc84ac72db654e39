"""The sources as numbered sentences, and which sight each sentence can be about."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from language.passages import cut
from language.phrase import Phrase
from language.ranking import Bm25, in_turn
from language.sentences import sentence_spans
from language.tokens import tokens
from tools.contract import ToolContext
from tools.trips.values import folded

FIELDS = (
    Phrase(en="opening hours", zh="开放时间"),
    Phrase(en="last entry", zh="停止入场"),
    Phrase(en="price", zh="门票"),
    Phrase(en="concessions", zh="优惠"),
    Phrase(en="booking", zh="预约"),
    Phrase(en="time needed", zh="游览时长"),
)
HEADING_TOKENS = 12
Names = Mapping[str, Collection[str]]  # each sight's spellings, by its name


class Line(NamedTuple):
    text: str
    source: int
    passage: int  # lines are chosen by the passage, so that a closed day stays with its hours
    opens_paragraph: bool


def lines_of(context: ToolContext) -> list[Line]:
    pages = {n: page for n, page in context.sources.items() if page.kind != "service"}
    size = 200 if context.is_small else 600
    passages = ((n, text) for n, page in pages.items() for text in cut(page.text, size))
    return [
        Line(sentence, source, number, start == 0)
        for number, (source, passage) in enumerate(passages)
        for paragraph in passage.splitlines()
        for start, end in sentence_spans(paragraph)
        if (sentence := paragraph[start:end].strip("# \t"))
    ]


def subjects(lines: Sequence[Line], names: Names, context: ToolContext) -> list[set[str]]:
    """For each line, the sights that it names. A line that names none goes with its page's title,
    with the sight that opened its paragraph, and with the last that was named. A small model
    cannot be trusted to see where that one's text ends, so for it only a heading carries over."""
    spellings = {folded(s): name for name, own in names.items() for s in own if len(s) > 1}
    longest_first = sorted(spellings, key=len, reverse=True)

    def named(text: str) -> set[str]:
        text, found = folded(text), set()
        for spelling in longest_first:  # so that "Tower Bridge" does not name the Tower
            if spelling in text:
                found.add(spellings[spelling])
                text = text.replace(spelling, "\n")
        return found

    about = []
    for source, own in groupby(lines, attrgetter("source")):
        title, first, last = named(context.sources[source].title), set[str](), set[str]()
        title = title if len(title) == 1 else set()
        for line in own:
            here = named(line.text)
            first = here if line.opens_paragraph or not first else first
            is_heading = tokens(line.text) <= HEADING_TOKENS and line.opens_paragraph
            last = (here if is_heading or not context.is_small else set()) if here else last
            about.append(here or title | first | last)
    return about


def chosen(
    lines: Sequence[Line], sights: Sequence[str], topics: Sequence[str], context: ToolContext
) -> list[int]:
    """The positions of the lines that fit the model, shared out among the sights and topics."""
    room = context.evidence_tokens * 2 // 3 if context.is_small else context.evidence_tokens * 2
    passages = [
        list(group) for _, group in groupby(range(len(lines)), lambda at: lines[at].passage)
    ]
    texts = [" ".join(lines[at].text for at in passage) for passage in passages]
    if not context.is_small and sum(map(tokens, texts)) <= room:
        return list(range(len(lines)))
    about = subjects(lines, {name: [name] for name in sights}, context)
    owners = [set().union(*(about[at] for at in passage)) for passage in passages]
    titles = (context.sources[lines[passage[0]].source].title for passage in passages)
    index = Bm25(
        [" ".join([t, *own, text]) for t, own, text in zip(titles, owners, texts, strict=True)]
    )

    def ranked(topic: str, hints: Sequence[str]) -> list[int]:
        found = [n for n, _ in index.search(" ".join([topic, *hints]))]
        found = [n for n in found if topic in owners[n]] or found[:6]
        return sorted(found, key=lambda n: not any(map(str.isdigit, texts[n])))

    fields = [words for field in FIELDS for words in (field.en, field.zh)]
    noted = {name: [f.quote for f in context.findings if f.item == name] for name in sights}
    rankings = [ranked(name, [*fields, *noted[name]]) for name in sights]
    kept: dict[tuple[str, ...] | int, int] = {}  # a page may repeat what its snippet said
    for number in in_turn([*rankings, *(ranked(topic, []) for topic in topics)]):
        keys = {
            (lines[at].text, *about[at]) if context.is_small else at: at for at in passages[number]
        }
        new = {key: at for key, at in keys.items() if key not in kept}
        if (cost := sum(tokens(lines[at].text) + 2 for at in new.values())) <= room:
            room -= cost
            kept |= new
    return sorted(kept.values())


def numbered(lines: Sequence[Line], shown: Sequence[int], context: ToolContext) -> Iterator[str]:
    """The shown lines, under their sources' titles. A small model is not asked for numbers."""
    for source, group in groupby(enumerate(shown, 1), lambda entry: lines[entry[1]].source):
        page = context.sources[source]
        yield f"# {page.title}" + (f" ({page.published})" if page.published else "")
        for number, at in group:
            yield lines[at].text if context.is_small else f"{number}| {lines[at].text}"
