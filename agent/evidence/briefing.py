"""Writes what a run knows into a prompt, each step getting a fair share of a fixed budget."""

import re
from collections.abc import Sequence

from agent.events import Finding
from agent.evidence.blocks import Block
from agent.evidence.budget import FairShares
from agent.run import Run
from tools.text.passages import cut
from tools.text.terms import terms
from tools.text.tokens import clip, tokens

_QUOTE_TAG = re.compile(r"<(?=\s*/?\s*quoted)", re.IGNORECASE)
QUOTE_OVERHEAD = 35  # the tags and a source's title line
SMALLEST_EXCERPT = 20


def brief(run: Run, blocks: Sequence[Block], budget: int) -> list[str]:
    """One text for each block. Together they fit the budget, and no passage comes twice."""
    needs = [tokens(b.heading) + sum(tokens(_text(run, f)) for f in b.findings) for b in blocks]
    shares = FairShares(needs, budget)
    shown: set[Finding] = set()
    texts = [""] * len(blocks)
    for index, share in shares:
        texts[index] = _write(run, blocks[index], share - 1, shown)
        shares.spend(tokens(texts[index]) + 1)
    return texts


def briefing(run: Run, blocks: Sequence[Block], budget: int) -> str:
    return "\n\n".join(filter(None, brief(run, blocks, budget)))


def _text(run: Run, finding: Finding) -> str:
    return run.sources[finding[0]].passages[finding[1]]


def _write(run: Run, block: Block, share: int, shown: set[Finding]) -> str:
    fresh = [finding for finding in block.findings if finding not in shown]
    wanted = sum(tokens(_text(run, finding)) + QUOTE_OVERHEAD for finding in fresh)
    heading = clip(block.heading, max(share // 2, share - wanted))
    room = share - tokens(heading)
    chosen: dict[Finding, str] = {}
    for finding in fresh:
        opened = any(source_id == finding[0] for source_id, _ in chosen)
        cost = tokens(_text(run, finding)) + (2 if opened else _quote_cost(run, block, finding[0]))
        if cost > room:
            break
        chosen[finding] = _text(run, finding)
        room -= cost
    if fresh and not chosen:
        excerpt = _excerpt(run, fresh[0], block.topic or block.heading, room - 1)
        return f"{heading}\n{excerpt}".strip()
    shown.update(chosen)
    quotes = [
        _quote(
            run,
            block,
            source_id,
            sorted((i, text) for (s, i), text in chosen.items() if s == source_id),
        )
        for source_id in dict.fromkeys(source_id for source_id, _ in chosen)
    ]
    if block.best_last:
        quotes.reverse()
    if block.findings and not fresh and share > 2 * QUOTE_OVERHEAD + tokens(heading):
        quotes = [f"(Found source [{block.findings[0][0]}], which is quoted elsewhere here.)"]
    return "\n".join(filter(None, [heading, *quotes]))


def _quote_cost(run: Run, block: Block, source_id: int) -> int:
    return tokens(_quote(run, block, source_id, [])) + 1


def _quote(run: Run, block: Block, source_id: int, passages: Sequence[tuple[int, str]]) -> str:
    source = run.sources[source_id]
    remarks = [str(source.published or ""), "search snippet" if source.kind == "snippet" else ""]
    if block.with_addresses or source.kind == "snippet":
        remarks.append(clip(source.url, 100))
    about = f" ({', '.join(filter(None, remarks))})" if any(remarks) else ""
    body, previous = "", None
    for index, text in passages:
        # A file's neighbouring passages are rejoined exactly, since it may be code.
        joined = previous is None or (source.kind == "file" and index == previous + 1)
        body += text if joined else f"\n{text}" if body.endswith("\n") else f"\n…{text}"
        previous = index
    return _as_data(f"[{source_id}] {clip(source.title, 30)}{about}\n{body.strip()}\n")


def _excerpt(run: Run, finding: Finding, topic: str, room: int) -> str:
    """The part of a passage nearest the topic, for a share too small for all of it."""
    room -= tokens(_as_data(f"[{finding[0]}] "))
    if room < SMALLEST_EXCERPT:
        return ""
    text, wanted = _text(run, finding), set(terms(topic))
    parts = cut(text, len(clip(text, room)))
    best = max(parts, key=lambda part: len(wanted.intersection(terms(part))))
    return _as_data(f"[{finding[0]}] {clip(best.strip(), room)}")


def _as_data(text: str) -> str:
    """Inside the tags that mark data, and unable to close them."""
    return f"<quoted>{_QUOTE_TAG.sub('‹', text)}</quoted>"
