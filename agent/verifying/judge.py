"""The default judge: a model that copies the deciding quote, and then gives its verdict."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from agent.context.model import RequestBuilder
from agent.evidence.packing import as_data
from agent.models.contract import Request, UserText
from agent.models.lenient_json import read_json
from agent.models.schema import TEXT, object_schema
from agent.prompts import render
from agent.records.reply import Reply
from agent.verifying.contract import Case, Excerpt, Judgement
from language.tokens import clip, tokens

QUOTE_TOKENS = 250  # room in the reply for each quote and verdict

# A small model does better with the everyday words. Others may answer in ours.
_WORDS = {
    "true": "supported",
    "false": "contradicted",
    "unknown": "not_stated",
    "advice": "no_fact",
}


class ModelJudge:
    def __init__(self, complete: Callable[[RequestBuilder], Awaitable[Reply]]) -> None:
        self._complete = complete

    async def __call__(self, cases: Sequence[Case]) -> list[Judgement | None]:
        reply = await self._complete(partial(_request, cases))
        given = read_json(reply.text)
        if isinstance(given, dict) and "verdict" in given:
            given = [given]
        if isinstance(given, list):  # in order, which only tells which is which if all are there
            given = {str(n): v for n, v in enumerate(given, 1)} if len(given) == len(cases) else {}
        by_number = given if isinstance(given, dict) else {}
        return [_judgement(by_number.get(str(number))) for number in range(1, len(cases) + 1)]


def _judgement(given: Any) -> Judgement | None:
    if not isinstance(given, dict):
        return None
    word = re.sub(r"[ -]", "_", str(given.get("verdict")).strip().lower())
    verdict: Any = _WORDS.get(word, word)
    return Judgement(verdict, str(given.get("quote") or "")) if verdict in _WORDS.values() else None


def _request(cases: Sequence[Case], budget: int) -> Request:
    shown = [
        {
            "source": _source(case.excerpts, budget // len(cases)) if budget else "",
            "statement": clip(case.statement, 600).replace("<", "‹"),
            "context": clip(case.context, 40).replace("<", "‹"),
        }
        for case in cases
    ]
    system, user = render("judge", cases=shown)
    # In a batch, a small model loses track of a statement unless it writes it out by its quote.
    echoes = [{"statement": {"const": case["statement"]}} if cases[1:] else {} for case in shown]
    verdict = {"verdict": TEXT | {"enum": list(_WORDS)}}
    shapes = (object_schema({"quote": TEXT} | echo | verdict) for echo in echoes)
    schema = object_schema({str(number): shape for number, shape in enumerate(shapes, 1)})
    room = sum(QUOTE_TOKENS + tokens(case["statement"]) for case in shown)
    return Request(system, [UserText(user)], schema=schema, max_tokens=room)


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
