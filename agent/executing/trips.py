"""The steps of a trip that code does most of: noting a sight's hours, and choosing the sights."""

import asyncio
from collections.abc import Sequence
from functools import partial

from agent.context.journal import Journal
from agent.context.model import LimitExceeded, RunModel
from agent.evidence.packing import as_data
from agent.models.contract import ModelError, Request, UserText
from agent.models.lenient_json import read_json
from agent.models.profile import BUILTIN_PROFILE
from agent.models.schema import TEXT, object_schema
from agent.prompts import prompt
from agent.records import events as e
from agent.records.findings import Finding, name_key
from agent.records.plan import Action
from agent.records.run import Run, Step
from agent.records.trips import looks_up_a_sight
from language.tokens import clip
from tools.contract import ToolContext
from tools.trips import guide, values
from tools.trips.mentions import quotes_about

MOST_CHOSEN = 20


async def note_sight(journal: Journal, model: RunModel, step: Step) -> bool:
    """Note a sight's hours and prices by code, and return whether this step is one to do so for.

    A small model would take minutes over each sight, and the trip is checked by code in any case.
    """
    if not looks_up_a_sight(step) or model.evidence_tokens() > BUILTIN_PROFILE.evidence_tokens:
        return False
    run, read = journal.run, step.calls[0].passages
    sources = {id_: run.sources[id_].document for id_, _ in read}
    others = [other.item for other in run.steps.values() if other.item not in ("", step.item)]
    findings = await asyncio.to_thread(
        _findings, step, others, ToolContext(run.today, sources=sources)
    )
    if findings and not step.readings:
        noted = e.FindingsNoted(
            step_id=step.id, item=step.item, fields=step.plan.find, read=read, findings=findings
        )
        journal.record(noted)
    return True


def _findings(step: Step, others: Sequence[str], context: ToolContext) -> list[Finding]:
    return [
        Finding(
            step=step.id,
            item=step.item,
            field=name,
            value=fact.value,
            source=fact.quote.source,
            quote=fact.quote.text,
        )
        for fact in guide.facts_of(quotes_about([step.item], others, context))
        for name in step.plan.find
        if name_key(name) in (fact.field.en, fact.field.zh)
    ]


async def with_chosen_places(run: Run, model: RunModel, step: Step, action: Action) -> Action:
    """Where `places` refers to a step's list, have the model choose among those and order them."""
    given = action.arguments.get("places")
    places = [str(name) for name in (given if isinstance(given, list) else [given])]
    lists = (run.steps[id_] for id_ in step.plan.depends_on if f"{{{id_}}}" in places)
    source = next((other for other in lists if other.findings), None)
    if source is None:
        return action
    names = list(dict.fromkeys(f.value for f in source.findings if f.field == source.plan.find[0]))
    days = values.read_travellers(action.arguments.get("days")) or 1
    chosen = await _choose(run, model, step, names) if len(names) > days else []
    chosen += [name for name in names if name not in chosen][
        : max(0, (days if chosen else MOST_CHOSEN) - len(chosen))
    ]
    places = [n for place in places for n in (chosen if place == f"{{{source.id}}}" else [place])]
    return Action(tool=action.tool, arguments={**action.arguments, "places": [*places]})


async def _choose(run: Run, model: RunModel, step: Step, names: Sequence[str]) -> list[str]:
    try:
        reply = await model.complete("executor", partial(_request, run, names), step.id)
    except (ModelError, LimitExceeded) as error:  # it is on record, and the list has an order too
        if isinstance(error, ModelError) and error.kind == "setting":
            raise
        return []
    value = read_json(reply.text)
    listed = value.get("places") if isinstance(value, dict) else None
    return list(dict.fromkeys(n for n in listed if n in names)) if isinstance(listed, list) else []


def _request(run: Run, names: Sequence[str], budget: int) -> Request:
    def line(name: str) -> str:
        listed = (f.quote for f in run.findings if f.value == name)
        known = (f.value for f in run.findings if f.item == name)
        return clip(
            f"- {name}: {next(listed, '')} {'; '.join(known)}", budget // 2 // len(names) + 10
        )

    system, user = prompt("choose_places", run, candidates=as_data("\n".join(map(line, names))))
    most = min(len(names), MOST_CHOSEN)
    places = {"type": "array", "items": TEXT | {"enum": list(names)}, "maxItems": most}
    return Request(
        system,
        [UserText(user)],
        schema=object_schema({"places": places}),
        max_tokens=30 * most + 30,
    )
