"""From the documents that a tool read to numbered sources and ranked passages."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from agent.records.events import PassageRef, SourceRead, Span
from agent.records.run import Run
from language.markdown.headings import headings_above
from language.passages import cut
from language.ranking import Index, Ranker, in_turn
from language.tokens import tokens
from language.typography import struck_in_each
from tools.contract import Document
from tools.web.addresses import canonical
from tools.workers.ranking import ranked


class Room(NamedTuple):
    """How many tokens to keep of what one call read."""

    search: int  # of several pages found at once
    document: int | None  # of one that was asked for; None keeps it whole


class Passage(NamedTuple):
    document: Document
    place: int
    text: str
    headings: tuple[str, ...] = ()  # above it, in passages that may not be kept


def best_passages(
    question: str,
    documents: Sequence[Document],
    ranker: Ranker,
    room: Room,
    aspects: Sequence[tuple[str, str]] = (),
) -> list[Passage]:
    """Return the passages to keep, best first. CPU-bound: call it off the event loop.

    Each of the `aspects` is a subject and a field, whose own best passages get their turn.
    """
    size = sum(len(document.text) for document in documents)
    return ranked(ranker, size, _best_passages, question, documents, ranker, room, aspects)


def _best_passages(
    question: str,
    documents: Sequence[Document],
    ranker: Ranker,
    room: Room,
    aspects: Sequence[tuple[str, str]],
) -> list[Passage]:
    passages = list(_passages(documents))
    index = ranker([p.text for p in passages], [p.document.title for p in passages])
    best = [number for number, _ in index.search(question)]
    if aspects:
        orders = (_ranked_for(index, *aspect) for aspect in aspects)
        best = in_turn(_each_document_early(order, passages) for order in (best, *orders))
    searched = len(documents) > 1 and all(
        d.kind in ("page", "snippet") and not d.extent for d in documents
    )
    rest = sorted(set(range(len(passages))) - set(best), key=lambda i: (passages[i].place, i))
    left = room.search if searched else room.document or math.inf
    kept = []
    for passage in (passages[number] for number in (*best, *rest)):
        if (left := left - tokens(passage.text)) < 0:
            break
        kept.append(passage)
    return kept


def _passages(documents: Sequence[Document]) -> Iterator[Passage]:
    count, open_headings = 0, ""
    for previous, document in zip([None, *documents], documents, strict=False):
        lead = open_headings if previous and _continues(previous, document) else ""
        parts = cut(document.text)
        # The last offset is that of a further sentence, as the next page may bring.
        starts = accumulate(map(len, parts), initial=len(lead))
        *above, last = headings_above(f"{lead}{document.text}\n.", starts)
        open_headings = "".join(f"{heading}\n" for heading in (*last, "."))
        first = count if document.extent else 0  # spans of one text keep its order
        for place, (text, own) in enumerate(zip(struck_in_each(parts), above, strict=True), first):
            yield Passage(document, place, text, own)
        count += len(parts)


def _continues(previous: Document, document: Document) -> bool:
    """Whether it is the next page or span of the same text."""
    if not ((one := previous.extent) and (other := document.extent)):
        return False
    is_prose = other.unit in ("pages", "characters")
    return is_prose and (one.of, one.unit, one.last + 1) == (other.of, other.unit, other.first)


def _ranked_for(index: Index, subject: str, field: str) -> list[int]:
    """A text may say "Oslo's population" or "the population of Oslo"."""
    matches = [*index.search(f"{subject} {field}"), *index.search(f"{field} {subject}")]
    return list(dict.fromkeys(number for number, _ in sorted(matches, key=lambda m: -m[1])))


def _each_document_early(order: Sequence[int], passages: Sequence[Passage]) -> list[int]:
    """Put the best passage of each page first: only a second source can show a conflict."""
    pages = (number for number in reversed(order) if passages[number].document.kind != "snippet")
    firsts = set({passages[number].document.url: number for number in pages}.values())
    return sorted(order, key=lambda number: number not in firsts)


def add_passages(
    run: Run, passages: Sequence[Passage], numbers: Mapping[str, int] = {}
) -> tuple[list[SourceRead], list[PassageRef], list[Span]]:
    """Return the events that add these passages to the run, a reference to each passage, and the
    spans of files and pages that they make up.

    `numbers` has the one that each canonical address already has in the conversation.
    """
    by_address: dict[str, list[Passage]] = {}
    address_of = cache(canonical)
    is_in_order = all(p.document.extent and p.document.extent.aim != "best" for p in passages)
    for passage in sorted(passages, key=lambda p: p.place * is_in_order):
        by_address.setdefault(address_of(passage.document.url), []).append(passage)
    known = {canonical(source.url): source for source in run.sources.values()}
    next_id = max([0, *run.sources, *numbers.values()]) + 1
    events: list[SourceRead] = []
    places: dict[int, PassageRef] = {}  # by identity, as a document is slow to hash
    for address, group in by_address.items():
        source = known.get(address)
        id_, held = (source.id, source.passages) if source else (numbers.get(address, next_id), [])
        if not source and id_ in run.sources:  # an old conversation may have given it out twice
            id_ = next_id
        next_id += id_ == next_id
        document = min((p.document for p in group), key=lambda d: d.kind == "snippet")
        new: dict[tuple[int, str], int] = {}
        above = {(p.place, p.text): p.headings for p in group}
        had = {text: index for index, text in reversed(list(enumerate(held)))}
        for passage in sorted(group, key=lambda p: p.place):
            if passage.text in had:
                places[id(passage)] = (id_, had[passage.text])
            else:
                index = new.setdefault((passage.place, passage.text), len(held) + len(new))
                places[id(passage)] = (id_, index)
        if new:
            about = source if source and document.kind == "snippet" else document
            events.append(
                SourceRead(
                    source_id=id_,
                    url=about.url,
                    title=about.title,
                    kind=about.kind,
                    published=about.published,
                    passages=[text for _, text in new],
                    headings=[above[key] for key in new],
                )
            )
    references = list(dict.fromkeys(places[id(passage)] for passage in passages))
    return events, references, _spans(passages, places)


def _spans(passages: Sequence[Passage], places: Mapping[int, PassageRef]) -> list[Span]:
    """A span of which some was not kept never counts as read."""
    kept: dict[int, list[Passage]] = {}
    for passage in passages:
        kept.setdefault(id(passage.document), []).append(passage)
    spans = []
    for own in kept.values():
        if extent := (document := own[0].document).extent:
            if sum(len(p.text) for p in own) < len(document.text) and extent.aim != "best":
                extent = extent.model_copy(update={"last": extent.first - 1})
            spans.append(Span(extent=extent, passages=[places[id(p)] for p in own]))
    return spans
