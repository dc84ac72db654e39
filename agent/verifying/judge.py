"""The default judge: a model that copies the deciding quote, and then gives its verdict."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from agent.context.model import Failure, RunModel
from agent.models.shapes import TEXT, Keyed, object_schema
from agent.verifying.contract import Case, Excerpt, Judgement
from language.phrase import PlainError
from language.quoting import as_data
from language.tokens import clip, tokens

QUOTE_TOKENS = 250  # room in the reply for each quote and verdict

# A small model does better with the everyday words.
_VERDICTS: dict[str, Literal["supported", "contradicted", "not_stated", "no_fact"]] = {
    "true": "supported",
    "false": "contradicted",
    "unknown": "not_stated",
    "advice": "no_fact",
}


class Judged(BaseModel):
    quote: str | None = ""
    verdict: str | bool = ""

    @property
    def judgement(self) -> Judgement | None:
        word = str(self.verdict).strip().lower()
        known = (ours for said, ours in _VERDICTS.items() if word in (said, ours))
        return next((Judgement(verdict, self.quote or "") for verdict in known), None)


class ModelJudge:
    def __init__(self, model: RunModel) -> None:
        self._model = model

    async def __call__(self, cases: Sequence[Case]) -> list[Judgement | None]:
        statements = [clip(case.statement, 600).replace("<", "‹") for case in cases]

        def shown(budget: int) -> list[dict[str, str]]:
            return [
                {
                    "source": _source(case.excerpts, budget // len(cases)) if budget else "",
                    "statement": statement,
                    "context": clip(case.context, 40).replace("<", "‹"),
                }
                for case, statement in zip(cases, statements, strict=True)
            ]

        # In a batch, a small model loses track of a statement unless it writes it out by its quote.
        echoes = len(cases) > 1 and self._model.profile("checker").is_small
        verdict = {"verdict": TEXT | {"enum": list(_VERDICTS)}}
        shapes = {
            str(number): object_schema(
                {"quote": TEXT} | ({"statement": {"const": statement}} if echoes else {}) | verdict
            )
            for number, statement in enumerate(statements, 1)
        }
        room = sum(QUOTE_TOKENS + tokens(statement) for statement in statements)
        reply = await self._model.ask(
            Keyed[Judged], "judge", role="checker", max_tokens=room, narrow=shapes, cases=shown
        )
        if isinstance(reply, Failure) and reply.error:
            raise PlainError(reply.reason)
        judged = {} if isinstance(reply, Failure) else reply.root
        return [judged[number].judgement if number in judged else None for number in shapes]


def _source(excerpts: Sequence[Excerpt], room: int) -> str:
    """Return the likeliest excerpts that fit, and always the first, in their sources' order.

    None is shown without its neighbours and its headings.
    """
    chosen: dict[tuple[int, int], Excerpt] = {}
    for excerpt in excerpts:
        more = chosen | {(x.source, x.place): x for x in (*excerpt.neighbours, excerpt)}
        if chosen and tokens(_written(more.values())) > room:
            break
        chosen = more
    return as_data(_written(chosen.values()))


def _written(excerpts: Iterable[Excerpt]) -> str:
    parts = []
    for _, group in groupby(sorted(excerpts), key=lambda excerpt: excerpt.source):
        own, body = list(group), ""
        for previous, excerpt in zip([None, *own], own, strict=False):
            if previous and previous.place + 1 == excerpt.place:
                body += excerpt.text
            else:
                gap = ["…"] if previous else []
                body += "\n".join(["", *gap, *excerpt.headings, excerpt.text.lstrip()])
        title = "" if body.lstrip("#\n ").startswith(own[0].title) else clip(own[0].title, 30)
        parts.append(f"{title}{body}".strip())
    return "\n\n".join(parts)
