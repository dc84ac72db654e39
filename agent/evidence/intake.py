"""From the documents that a tool read to numbered sources and ranked passages."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from agent.evidence.passages import Passage, passages_of
from agent.evidence.web_pages import priorities, with_links
from agent.records.events import PassageRef, SourceRead, Span
from agent.records.run import Run
from language.ranking import Index, Ranker, in_turn
from language.tokens import tokens
from tools.contract import Document
from tools.web.addresses import canonical
from tools.workers.ranking import ranked


class Room(NamedTuple):
    """How many tokens to keep of what one call read."""

    search: int  # of several pages found at once
    document: int | None  # of one that was asked for; None keeps it whole
    is_small: bool = False  # the model gets no links, and nothing beside the point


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
    passages = list(passages_of(documents))
    index = ranker([p.text for p in passages], [p.title for p in passages])
    scores = dict(index.search(question))
    is_web = all(document.kind in ("page", "snippet") for document in documents)
    searched = is_web and not any(document.extent for document in documents)
    orders = [_ranked_for(index, *aspect) for aspect in aspects]
    best = list(scores)
    if aspects:
        best = in_turn(_each_document_early(order, passages) for order in (best, *orders))
    turns = dict.fromkeys(range(len(passages)), 0)
    is_asked_for = all(d.extent and d.extent.aim != "best" for d in documents)
    if is_web and (room.is_small or not is_asked_for):
        asked = " ".join([question, *(field for _, field in aspects)])
        turns = priorities(passages, scores, asked, searched, room.is_small)
        turns |= {n: 0 for order in orders for n in order[:2] if passages[n].region == "main"}
    rest = sorted(turns.keys() - set(best), key=lambda i: (passages[i].place, i))
    order = [number for number in (*best, *rest) if number in turns]
    left = room.search if searched and len(documents) > 1 else room.document or math.inf
    fitting = set()
    for number in sorted(order, key=turns.__getitem__):
        if (left := left - tokens(passages[number].text)) < 0:
            break
        fitting.add(number)
    # The site's chrome comes last, however well its menus match.
    kept = sorted((passages[n] for n in order if n in fitting), key=lambda p: p.region == "chrome")
    return kept if room.is_small else with_links(kept, documents, question, searched)


def _ranked_for(index: Index, subject: str, field: str) -> list[int]:
    """A text may say "Oslo's population" or "the population of Oslo"."""
    matches = [*index.search(f"{subject} {field}"), *index.search(f"{field} {subject}")]
    return list(dict.fromkeys(number for number, _ in sorted(matches, key=lambda m: -m[1])))


def _each_document_early(order: Sequence[int], passages: Sequence[Passage]) -> list[int]:
    """Put the best passage of each page first: only a second source can show a conflict."""
    own = (number for number in reversed(order) if passages[number].region != "chrome")
    pages = (number for number in own if passages[number].document.kind != "snippet")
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
        by_key = {(p.place, p.text): p for p in group}
        links = [link for p in group for link in p.links]
        had = {text: index for index, text in reversed(list(enumerate(held)))}
        for passage in sorted(group, key=lambda p: p.place):
            if passage.text in had:
                places[id(passage)] = (id_, had[passage.text])
            else:
                index = new.setdefault((passage.place, passage.text), len(held) + len(new))
                places[id(passage)] = (id_, index)
        if new or (source and not set(links) <= set(source.links)):
            about = source if source and document.kind == "snippet" else document
            events.append(
                SourceRead(
                    source_id=id_,
                    url=about.url,
                    title=about.title,
                    kind=about.kind,
                    published=about.published,
                    passages=[text for _, text in new],
                    headings=[by_key[key].headings for key in new],
                    offsets=[by_key[key].offsets for key in new],
                    ends=_ends(document),
                    links=links,
                    web=document.web,
                    ocr=document.ocr,
                )
            )
    references = list(dict.fromkeys(places[id(passage)] for passage in passages))
    return events, references, _spans(passages, places)


def _ends(page: Document) -> tuple[int, int] | None:
    if page.web:
        return page.chrome_at or 0, page.web.length
    is_measured = page.kind == "page" and (not page.extent or page.extent.unit == "characters")
    length = page.extent.total if page.extent else len(page.text)
    return (length, length) if is_measured else None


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
