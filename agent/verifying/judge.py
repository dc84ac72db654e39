"""The default judge: a model that copies the deciding quote, and then gives its verdict."""

import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any, get_args, get_type_hints

from agent.context.model import RequestBuilder
from agent.evidence.packing import as_data
from agent.models.contract import Request, UserText
from agent.models.lenient_json import read_json
from agent.models.schema import TEXT, object_schema
from agent.prompts import render
from agent.records.reply import Reply
from agent.verifying.contract import Case, Excerpt, Judgement
from language.tokens import clip, tokens

TOKENS_A_CASE = 200  # of the reply

_VERDICTS = get_args(get_type_hints(Judgement)["verdict"])
# The quote comes first: a small model that has just copied the sentence judges it far better.
_SHAPE = object_schema({"quote": TEXT, "verdict": TEXT | {"enum": list(_VERDICTS)}})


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
    verdict: Any = re.sub(r"[ -]", "_", str(given.get("verdict")).strip().lower())
    return Judgement(verdict, str(given.get("quote") or "")) if verdict in _VERDICTS else None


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
    schema = object_schema({str(number): _SHAPE for number in range(1, len(cases) + 1)})
    return Request(system, [UserText(user)], schema=schema, max_tokens=TOKENS_A_CASE * len(cases))


def _source(excerpts: Sequence[Excerpt], room: int) -> str:
    """Return the likeliest excerpts that fit, and always the first, in their sources' order."""
    chosen: list[Excerpt] = []
    for excerpt in excerpts:
        if (room := room - tokens(excerpt.text)) < 0 and chosen:
            break
        chosen.append(excerpt)
    parts = []
    for _, group in groupby(sorted(chosen), key=lambda excerpt: excerpt.source):
        own = list(group)
        places = {excerpt.place for excerpt in own}
        body = "".join(x.text if x.place - 1 in places else f"\n{x.text.lstrip()}" for x in own)
        title = "" if body.lstrip("#\n ").startswith(own[0].title) else clip(own[0].title, 30)
        parts.append(f"{title}{body}".strip())
    return as_data("\n\n".join(parts))
