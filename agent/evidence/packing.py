"""Writes what a run knows into a prompt, each step getting a fair share of a fixed budget."""

import re
from collections.abc import Sequence

from agent.evidence.groups import EvidenceGroup
from agent.evidence.prompt_budget import FairShares
from agent.records.events import PassageRef
from agent.records.run import Run
from language.passages import cut
from language.terms import terms
from language.tokens import clip, tokens

_QUOTE_TAG = re.compile(r"<(?=\s*/?\s*quoted)", re.IGNORECASE)
QUOTE_OVERHEAD = 35  # the tags and a source's title line
SMALLEST_EXCERPT = 20


def pack_each(run: Run, groups: Sequence[EvidenceGroup], budget: int) -> list[str]:
    """Return one text for each group. Together they fit the budget, and no passage comes twice."""
    needs = [tokens(g.heading) + sum(tokens(_text(run, f)) for f in g.passages) for g in groups]
    shares = FairShares(needs, budget)
    shown: set[PassageRef] = set()
    texts = [""] * len(groups)
    for index, share in shares:
        texts[index] = _write(run, groups[index], share - 1, shown)
        shares.spend(tokens(texts[index]) + 1)
    return texts


def pack(run: Run, groups: Sequence[EvidenceGroup], budget: int) -> str:
    return "\n\n".join(filter(None, pack_each(run, groups, budget)))


def _text(run: Run, ref: PassageRef) -> str:
    return run.sources[ref[0]].passages[ref[1]]


def _write(run: Run, group: EvidenceGroup, share: int, shown: set[PassageRef]) -> str:
    fresh = [ref for ref in group.passages if ref not in shown]
    wanted = sum(tokens(_text(run, ref)) + QUOTE_OVERHEAD for ref in fresh)
    heading = clip(group.heading, max(share // 2, share - wanted))
    room = share - tokens(heading)
    chosen: dict[PassageRef, str] = {}
    for ref in fresh:
        opened = any(source_id == ref[0] for source_id, _ in chosen)
        cost = tokens(_text(run, ref)) + (2 if opened else _quote_cost(run, group, ref[0]))
        if cost > room:
            break
        chosen[ref] = _text(run, ref)
        room -= cost
    if fresh and not chosen:
        excerpt = _excerpt(run, fresh[0], group.topic or group.heading, room - 1)
        return f"{heading}\n{excerpt}".strip()
    shown.update(chosen)
    quotes = [
        _quote(
            run,
            group,
            source_id,
            sorted((i, text) for (s, i), text in chosen.items() if s == source_id),
        )
        for source_id in dict.fromkeys(source_id for source_id, _ in chosen)
    ]
    if group.best_last:
        quotes.reverse()
    if group.passages and not fresh and share > 2 * QUOTE_OVERHEAD + tokens(heading):
        quotes = [f"(Found source [{group.passages[0][0]}], which is quoted elsewhere here.)"]
    return "\n".join(filter(None, [heading, *quotes]))


def _quote_cost(run: Run, group: EvidenceGroup, source_id: int) -> int:
    return tokens(_quote(run, group, source_id, [])) + 1


def _quote(
    run: Run, group: EvidenceGroup, source_id: int, passages: Sequence[tuple[int, str]]
) -> str:
    source = run.sources[source_id]
    remarks = [str(source.published or ""), "search snippet" if source.kind == "snippet" else ""]
    if group.with_addresses or source.kind == "snippet":
        remarks.append(clip(source.url, 100))
    about = f" ({', '.join(filter(None, remarks))})" if any(remarks) else ""
    body, previous = "", None
    for index, text in passages:
        # A file's neighbouring passages are rejoined exactly, since it may be code.
        joined = previous is None or (source.kind == "file" and index == previous + 1)
        body += text if joined else f"\n{text}" if body.endswith("\n") else f"\n…{text}"
        previous = index
    return as_data(f"[{source_id}] {clip(source.title, 30)}{about}\n{body.strip()}\n")


def _excerpt(run: Run, ref: PassageRef, topic: str, room: int) -> str:
    """The part of a passage nearest the topic, for a share too small for all of it."""
    room -= tokens(as_data(f"[{ref[0]}] "))
    if room < SMALLEST_EXCERPT:
        return ""
    text, wanted = _text(run, ref), set(terms(topic))
    parts = cut(text, len(clip(text, room)))
    best = max(parts, key=lambda part: len(wanted.intersection(terms(part))))
    return as_data(f"[{ref[0]}] {clip(best.strip(), room)}")


def as_data(text: str) -> str:
    """Inside the tags that mark data, and unable to close them."""
    return f"<quoted>{_QUOTE_TAG.sub('‹', text)}</quoted>"
