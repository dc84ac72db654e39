"""Fits what was said earlier into a budget, keeping what bears on the present question."""

from collections.abc import Sequence

from agent.evidence.prompt_budget import FairShares
from language.sentences import sentence_spans
from language.terms import terms
from language.tokens import clip, tokens

SHORTEST_LINE = 12  # tokens; fewer lines are better than lines that say nothing


def shortened(lines: Sequence[str], topic: str, budget: int) -> list[str]:
    """Return the lines in their order. Where not all fit, those on the topic and the newest do."""
    if sum(tokens(line) + 1 for line in lines) <= budget:
        return list(lines)
    wanted, places = set(terms(topic)), list(range(len(lines)))
    if (most := budget // SHORTEST_LINE) < len(lines):
        best = sorted(places, key=lambda at: (-_overlap(lines[at], wanted), -at))
        places = sorted(best[: max(0, most)])
    shares, texts = FairShares([tokens(lines[at]) for at in places], budget), {}
    for index, share in shares:
        texts[index] = _within(lines[places[index]], wanted, share - 1)
        shares.spend(tokens(texts[index]) + 1)
    return [text for _, text in sorted(texts.items())]


def _within(text: str, wanted: set[str], room: int) -> str:
    """Keep the opening, then the sentences on the topic, then the close, then what follows."""
    if tokens(text) <= room:
        return text
    parts = [text[start:end] for start, end in sentence_spans(text)]
    last = len(parts) - 1
    order = sorted(
        range(len(parts)), key=lambda at: (at > 0, -_overlap(parts[at], wanted), at != last, at)
    )
    kept, left = {0: clip(parts[0], room // 2 if last else room)}, room - 1
    left -= tokens(kept[0])
    for at in order[1:]:
        if left > SHORTEST_LINE // 2:
            kept[at] = clip(parts[at], left - 1)
            left -= tokens(kept[at]) + 1
    joined = "".join("…" * (at > 0 and at - 1 not in kept) + kept[at] for at in sorted(kept))
    return clip(joined.rstrip() + "…" * (last not in kept), room)


def _overlap(text: str, wanted: set[str]) -> int:
    return len(wanted.intersection(terms(text)))
