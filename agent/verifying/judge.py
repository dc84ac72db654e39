"""The default judge: a model that copies the deciding quote, and then gives its verdict."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from agent.context.model import Failure, RunModel
from agent.models.shapes import TEXT, Keyed, Schema, object_schema
from agent.verifying.contract import Case, Excerpt, Judgement, with_neighbours
from language.figures import figures_in
from language.phrase import PlainError
from language.quoting import as_data
from language.ranking import in_turn
from language.tokens import clip, tokens

QUOTE_TOKENS = 250  # room in the reply for each quote and verdict
SMALL_SOURCE = 300  # tokens that a small model is shown for each statement
MOST_QUOTES = 3  # that it may choose for one

# A small model does better with the everyday words.
_VERDICTS: dict[str, Literal["supported", "contradicted", "not_stated", "no_fact"]] = {
    "true": "supported",
    "false": "contradicted",
    "unknown": "not_stated",
    "advice": "no_fact",
}


class Judged(BaseModel):
    quote: str | list[str] | None = ""
    working: str | None = ""
    hedges: str | None = ""
    verdict: str | bool = ""

    @property
    def judgement(self) -> Judgement | None:
        word = str(self.verdict).strip().lower()
        known = (ours for said, ours in _VERDICTS.items() if word in (said, ours))
        quote = (
            " … ".join(dict.fromkeys(self.quote)) if isinstance(self.quote, list) else self.quote
        )
        words = quote or "", self.working or "", self.hedges or ""
        return next((Judgement(verdict, *words) for verdict in known), None)


class ModelJudge:
    def __init__(self, model: RunModel) -> None:
        self._model = model

    async def __call__(self, cases: Sequence[Case]) -> list[Judgement | None]:
        is_small = self._model.profile("checker").is_small
        statements = [_on_one_line(case.statement, 600) for case in cases]
        is_cut = False

        def shown(budget: int) -> list[dict[str, str]]:
            nonlocal is_cut
            if is_small:  # it needs each source right above its statement
                room = min(budget // len(cases), SMALL_SOURCE)
                sources = [_source(case.excerpts, room, False)[0] for case in cases]
            else:
                shared, is_cut = _source(in_turn(case.excerpts for case in cases), budget, True)
                sources = [shared] * len(cases)
            return [
                {
                    "source": source if budget else "",
                    "statement": statement,
                    "context": _on_one_line(case.context, 40) * _needs_context(case, before),
                    "cited": "".join(f"[{id_}]" for id_ in case.cited),
                    "unfound": _on_one_line("; ".join(case.unfound), 40),
                }
                for case, before, statement, source in zip(
                    cases, [None, *cases], statements, sources, strict=False
                )
            ]

        shapes = {}
        for number, (case, statement) in enumerate(zip(cases, statements, strict=True), 1):
            if is_small:  # it repeats the statement, or loses track of which one it is judging
                fields = {"statement": {"const": clip(statement, 40)}, "quote": _choice_for(case)}
                fields |= {"working": TEXT} if case.unfound else {}
            else:
                fields = {"quote": TEXT, "working": TEXT}
                fields |= {"hedges": TEXT} if case.unfound else {}
            shapes[str(number)] = object_schema(fields | {"verdict": TEXT | {"enum": [*_VERDICTS]}})
        reply = await self._model.ask(
            Keyed[Judged],
            "judge",
            role="checker",
            max_tokens=QUOTE_TOKENS * (len(cases) + 1),
            narrow=shapes,
            may_be_cut=len(cases) > 1 and not is_small,
            cases=shown,
            has_sums=any(case.unfound for case in cases),
        )
        if isinstance(reply, Failure) and reply.cut_reply:  # the model writes less than it is asked
            half = len(cases) // 2
            return [*await self(cases[:half]), *await self(cases[half:])]
        if isinstance(reply, Failure) and reply.error:
            raise PlainError(reply.reason)
        judged = {} if isinstance(reply, Failure) else reply.root
        found = [judged[number].judgement if number in judged else None for number in shapes]
        # What it was not shown may well state it.
        return [None if is_cut and one and one.verdict == "not_stated" else one for one in found]


def _on_one_line(words: str, room: int) -> str:
    return clip(" ".join(words.split()), room).replace("<", "‹")


def _needs_context(case: Case, before: Case | None) -> bool:
    return not before or case.context not in (before.statement, before.context)


def _choice_for(case: Case) -> Schema:
    """A small model rewords a quote, or echoes the statement. So it chooses from real ones."""
    shown, _ = _fitting(case.excerpts, SMALL_SOURCE, False)
    headings = {heading.strip() for x in shown for heading in x.headings}
    own = (x.text for x in sorted(shown) if x.source > 0 and x.text.strip() not in headings)
    options = [*dict.fromkeys(t.strip("|-* \n") for t in own if any(map(str.isalnum, t)))]
    # With a quote to spare, a figure from the wrong row would be found in one of them.
    most = MOST_QUOTES if case.unfound else min(len(figures_in(case.statement)) or 2, MOST_QUOTES)
    return {"type": "array", "items": TEXT | {"enum": options or [""]}, "maxItems": most}


def _source(excerpts: Sequence[Excerpt], room: int, numbered: bool) -> tuple[str, bool]:
    shown, is_cut = _fitting(excerpts, room, numbered)
    return as_data(_written(shown, numbered)), is_cut


def _fitting(excerpts: Sequence[Excerpt], room: int, numbered: bool) -> tuple[list[Excerpt], bool]:
    """Return the likeliest excerpts that fit, and whether any did not.

    The first is always shown, and none without its neighbours and its headings.
    """
    chosen: dict[tuple[int, int], Excerpt] = {}
    for excerpt in excerpts:
        more = chosen | {(x.source, x.place): x for x in with_neighbours([excerpt])}
        if chosen and len(more) > len(chosen) and tokens(_written(more.values(), numbered)) > room:
            return list(chosen.values()), True
        chosen = more
    return list(chosen.values()), False


def _written(excerpts: Iterable[Excerpt], numbered: bool) -> str:
    parts = []
    for _, group in groupby(sorted(excerpts), key=lambda excerpt: excerpt.source):
        own, body = list(group), ""
        for previous, excerpt in zip([None, *own], own, strict=False):
            if previous and previous.place + 1 == excerpt.place:
                body += excerpt.text
            else:
                gap = ["…"] if previous else []
                is_same = previous and previous.headings == excerpt.headings
                headings = () if is_same else excerpt.headings
                body += "\n".join(["", *gap, *headings, excerpt.text.lstrip()])
        body += "\n…" * (not own[-1].is_last)
        title = "" if body.lstrip("#\n ").startswith(own[0].title) else clip(own[0].title, 30)
        number = f"[{own[0].source}] " * (numbered and own[0].source > 0)
        origin = f" ({own[0].origin})" if own[0].origin else ""
        parts.append(f"{number}{(title + origin).strip()}{body}".strip())
    return "\n\n".join(parts)
