"""Writes what a run knows into a prompt, each step getting a fair share of a fixed budget."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from agent.evidence.groups import EvidenceGroup
from agent.evidence.prompt_budget import FairShares
from agent.evidence.quotes import heading_above, quote
from agent.evidence.shortening import shortened
from agent.models.profile import SMALL_EVIDENCE
from agent.records.events import PassageRef
from agent.records.run import Run
from language.passages import cut
from language.quoting import as_data
from language.terms import terms
from language.tokens import clip, tokens

QUOTE_OVERHEAD = 35  # the tags and a source's title line
CUT_TOKENS = 5
NOTES_OVERHEAD = 16
SMALLEST_EXCERPT = 20
LEAST_WHOLE = 1500
LEAST_FULL_SHARE = 400  # in less, addresses and links would crowd out the text


def pack_each(
    run: Run, groups: Sequence[EvidenceGroup], budget: int, shown: set[PassageRef] | None = None
) -> list[str]:
    """Return one text for each group. Together they fit the budget, and no passage comes twice.

    Findings are served first, so that no group's passages crowd out another's findings.
    `shown` is set to the passages that the texts hold.
    """
    if budget <= SMALL_EVIDENCE or budget // max(1, len(groups)) < LEAST_FULL_SHARE:
        groups = [replace(group, detail="brief") for group in groups]
    most_whole = max(LEAST_WHOLE, 2 * budget) // max(1, sum(group.is_whole for group in groups))
    said = [sum(tokens(line) + 1 for line in group.lines) for group in groups]
    headings = [0 if group.is_whole else tokens(group.heading) for group in groups]
    notes = _notes_within(
        groups, budget - min(budget // 4, sum(headings)) - min(budget // 2, sum(said))
    )
    budget -= sum(tokens(text) + 1 for text in notes if text)
    needs = [
        heading + lines + sum(tokens(_text(run, ref)) for ref in group.passages)
        for group, heading, lines in zip(groups, headings, said, strict=True)
    ]
    shares = FairShares(needs, budget)
    shown = set() if shown is None else shown
    shown.clear()
    texts = [""] * len(groups)
    for index, share in shares:
        if groups[index].is_whole:
            texts[index] = clip(groups[index].heading, most_whole)
            continue
        heading, quotes = _write(run, groups[index], share - 1, shown)
        shares.spend(tokens(f"{heading}\n{quotes}".strip()) + 1)
        texts[index] = "\n".join(filter(None, [heading, notes[index], quotes]))
    return texts


def pack(
    run: Run, groups: Sequence[EvidenceGroup], budget: int, shown: set[PassageRef] | None = None
) -> str:
    return "\n\n".join(filter(None, pack_each(run, groups, budget, shown)))


def fitting(run: Run, group: EvidenceGroup, room: int) -> list[PassageRef]:
    """Return as many of its passages, from the first on, as can be quoted in so many tokens."""
    refs, opened = group.passages, set()
    for count, ref in enumerate(refs):
        room -= _passage_cost(run, group, ref)
        room -= 0 if ref[0] in opened else _quote_cost(run, group, ref[0]) - 2
        if room < 0:
            return list(refs[:count])
        opened.add(ref[0])
    return list(refs)


def _notes_within(groups: Sequence[EvidenceGroup], budget: int) -> list[str]:
    needs = [sum(map(tokens, group.notes)) for group in groups]
    shares, texts = FairShares(needs, budget), [""] * len(groups)
    for index, share in shares:
        lines, room = groups[index].notes, share - NOTES_OVERHEAD
        kept = _first_within(lines, room)
        if groups[index].spans_a_document and 0 < len(kept) < len(lines):
            step = len(lines) / len(kept)  # or a summary would be of its beginning alone
            kept = _first_within([lines[int(at * step)] for at in range(len(kept))], room)
        if lines and not kept and room > SMALLEST_EXCERPT:
            kept = [clip(lines[0], room)]
        if kept:
            more = f"\n(and {len(lines) - len(kept)} more)" * (len(kept) < len(lines))
            texts[index] = as_data("Findings:\n" + "\n".join(kept) + more)
            shares.spend(tokens(texts[index]) + 1)
    return texts


def _first_within(lines: Sequence[str], room: int) -> list[str]:
    used = accumulate(tokens(line) + 1 for line in lines)
    return list(lines[: sum(total <= room for total in used)])


def _text(run: Run, ref: PassageRef) -> str:
    return run.sources[ref[0]].passages[ref[1]]


def _write(run: Run, group: EvidenceGroup, share: int, shown: set[PassageRef]) -> tuple[str, str]:
    """Return the group's heading and its quotes."""
    if group.lines:
        heading = clip(group.heading, share // 2)
        lines = shortened(group.lines, group.topic, share - tokens(heading))
        return "\n".join(filter(None, [heading, *lines])), ""
    fresh = [ref for ref in group.passages if ref not in shown]
    wanted = sum(tokens(_text(run, ref)) + QUOTE_OVERHEAD for ref in fresh)
    heading = clip(group.heading, max(share // 2, share - wanted))
    room = share - tokens(heading)
    chosen = fitting(run, replace(group, passages=fresh), room)
    if fresh and not chosen:
        return heading, _excerpt(run, fresh[0], group.topic or group.heading, room - 1)
    shown.update(chosen)
    quotes = [
        quote(run, group, source_id, [index for own, index in chosen if own == source_id])
        for source_id in dict.fromkeys(source_id for source_id, _ in chosen)
    ]
    if group.best_last:
        quotes.reverse()
    if (
        group.passages
        and not (fresh or group.notes)
        and share > 2 * QUOTE_OVERHEAD + tokens(heading)
    ):
        quotes = [f"(Found source [{group.passages[0][0]}], which is quoted elsewhere here.)"]
    return heading, "\n".join(quotes)


def _quote_cost(run: Run, group: EvidenceGroup, source_id: int) -> int:
    return tokens(quote(run, group, source_id, [])) + 1 + CUT_TOKENS * 2 * (group.detail == "full")


def _passage_cost(run: Run, group: EvidenceGroup, ref: PassageRef) -> int:
    """It may come after a cut, and then has a mark and its heading."""
    source = run.sources[ref[0]]
    is_marked = group.detail == "full" and source.offsets[ref[1]]
    mark = CUT_TOKENS + tokens(heading_above(source, ref[1])) if is_marked else 2
    return tokens(_text(run, ref)) + mark


def _excerpt(run: Run, ref: PassageRef, topic: str, room: int) -> str:
    """The part of a passage nearest the topic, for a share too small for all of it."""
    room -= tokens(as_data(f"[{ref[0]}] "))
    if room < SMALLEST_EXCERPT:
        return ""
    text, wanted = _text(run, ref), set(terms(topic))
    parts = cut(text, len(clip(text, room)))
    best = max(parts, key=lambda part: len(wanted.intersection(terms(part))))
    return as_data(f"[{ref[0]}] {clip(best.strip(), room)}")
