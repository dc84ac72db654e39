"""The brief and the first plan."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from agent.context.model import Failure
from agent.context.run_context import RunContext
from agent.context.toolset import tools_of
from agent.evidence.groups import conversation_evidence
from agent.evidence.packing import pack
from agent.models.shapes import TEXT, Schema, schema_of
from agent.planning.proposals import ProposedPlan, ProposedStep, plan_steps, steps_schema
from agent.planning.slips import mended
from agent.records import events as e
from agent.records.brief import Brief
from agent.records.length import REPLY_TOKENS
from agent.records.outline import MOST_SECTIONS, OutlinedSection, section_steps
from agent.records.plan import ITEM, Action, PlanStep
from agent.records.run import Run
from agent.records.validation import plan_faults
from agent.records.values import with_row_names
from language.detection import detect_language
from language.phrase import Phrase
from language.tokens import clip, tokens
from tools.ability import Ability, Example
from tools.contract import ToolError

TOKENS_A_STEP = 140
MADE = Phrase(en="Made from your question.", zh="根据你的问题制定。")
GIVEN = Phrase(en="The plan that you gave.", zh="你提供的计划。")
AGAIN = Phrase(en="The same plan, run again.", zh="按同一份计划重新查一遍。")
FELL_BACK = Phrase(
    en="The model gave no usable plan, so the whole question is one step.",
    zh="模型没有给出可用的计划，所以把整个问题作为一步来处理。",
)


async def make_plan(
    context: RunContext, with_actions: bool, start_early: Callable[[Action], None]
) -> None:
    """Record the first plan, unless there is one. `with_actions` has steps name their tool calls.

    `start_early` hears of each action that could begin while the rest of the plan is written.
    """
    run, record = context.run, context.journal.record
    if run.has_plan:
        return
    if (given := run.start.plan) is not None:
        # What the user said to a run is already part of the plan that is run again.
        reason, messages_seen = (AGAIN, len(run.messages)) if run.start.refreshes else (GIVEN, 0)
        given = with_row_names(given, run.goal)
        record(
            e.PlanMade(
                by="user", reason=reason.say(run.language), steps=given, messages_seen=messages_seen
            )
        )
        return
    steps = None
    if context.model.profile("planner").is_small:
        await _brief_alone(context)
        steps = await _fixed_plan(context) if with_actions else None
    if steps is None:
        steps = await _ask_planner(context, with_actions, start_early)
    if steps is None:
        whole = PlanStep(id="s1", title=clip(" ".join(run.goal.split()), 100))
        record(e.PlanMade(by="fallback", reason=FELL_BACK.say(run.language), steps=[whole]))
    else:
        steps = with_row_names(steps, run.goal)
        record(e.PlanMade(by="planner", reason=MADE.say(run.language), steps=steps))


def as_steps(
    context: RunContext, proposed: Sequence[ProposedStep], known_ids: Collection[str] = ()
) -> list[PlanStep]:
    steps = plan_steps(proposed, known_ids)
    return (
        mended(steps, context.toolset.tools) if context.model.profile("planner").is_small else steps
    )


def briefed(brief: Brief, abilities: Sequence[Ability], answer: str = "") -> e.Briefed:
    named = (ability for ability in abilities if ability.name in brief.abilities)
    labels = [ability.label or Phrase.verbatim(ability.name) for ability in named]
    return e.Briefed(brief=brief, labels=labels, answer=answer)


def brief_schema(abilities: Sequence[Ability]) -> Schema:
    return {"anyOf": [schema_of(Brief, _among(abilities))]}


def _among(abilities: Sequence[Ability]) -> dict[str, Schema]:
    names = [ability.name for ability in abilities]
    return {"abilities": {"items": TEXT | {"enum": names}, "maxItems": len(names)}}


class _Gist(BaseModel, frozen=True):
    gist: str = ""


class _BriefAfterGist(Brief, _Gist, frozen=True):
    """Unless it first says what is wanted, a small model copies the example in its language."""


async def _brief_alone(context: RunContext) -> None:
    """A small model cannot write a brief and a plan at once. Without one, the defaults hold."""
    run, abilities = context.run, context.toolset.available
    if run.brief:
        return
    earlier = run.recalled.exchanges if run.recalled else []
    brief = await context.model.ask(
        _BriefAfterGist,
        "brief",
        role="planner",
        max_tokens=120,
        narrow=_among(abilities),
        abilities=abilities,
        written_in=detect_language(run.goal),  # or it answers in the language of its gist
        previous=clip(earlier[-1].goal, 60) if earlier else "",
    )
    if not isinstance(brief, Failure):
        context.journal.record(briefed(Brief(**brief.model_dump(exclude={"gist"})), abilities))
    elif brief.error:
        raise brief.error


async def _fixed_plan(context: RunContext) -> list[PlanStep] | None:
    """Return the plan that an ability writes for a small model, if one does."""
    for ability in context.toolset.needed_by(context.run):
        with suppress(ToolError):  # its calls are on record, and the planner is asked next
            if ability.small_plan and (given := await ability.small_plan(context.for_tool())):
                steps = plan_steps(ProposedPlan.model_validate(given).steps)
                if not _faults(context, steps):
                    return steps
    return None


async def _ask_planner(
    context: RunContext, with_actions: bool, start_early: Callable[[Action], None]
) -> list[PlanStep] | None:
    run, journal, limit = context.run, context.journal, context.limits.room_for_steps()
    abilities = context.toolset.needed_by(run)
    with_brief = not context.model.profile("planner").is_small
    with_outline = with_brief and (run.start.depth == "deep" or bool(run.earlier_sections))
    chatting: dict[str, Any] = {}

    def on_partial(fields: dict[str, Any]) -> None:
        if isinstance(answer := fields.get("answer"), str) and not fields.get("steps"):
            chatting.update(fields)
            journal.draft(answer)
        elif with_actions and not (run.start.review or run.messages):
            for action in _ready_actions(fields.get("steps"))[:limit]:
                start_early(action)

    room = TOKENS_A_STEP * (limit + 2 + MOST_SECTIONS * with_outline)
    plan = await context.model.ask(
        ProposedPlan,
        "planner",
        role="planner",
        max_tokens=min(room + 3 * tokens(run.goal) * with_brief, REPLY_TOKENS),
        narrow={
            "brief": brief_schema(abilities) if with_brief else None,
            "steps": steps_schema(
                tools_of(abilities) if with_actions else [], limit, not with_brief
            ),
            "outline": {} if with_outline else None,
            "answer": {} if with_brief else None,
        },
        check=lambda plan: (
            _faults(context, as_steps(context, plan.steps)) + _lost_sections(run, plan.outline)
        ),
        on_partial=on_partial,
        evidence=lambda budget: pack(run, conversation_evidence(run), budget // 2),
        examples=[
            _shown(x, with_actions)
            for ability in abilities
            for x in ability.examples[: 1 if with_brief else None]
        ],
        with_actions=with_actions,
        with_brief=with_brief,
        with_outline=with_outline,
        limit=limit,
    )
    if isinstance(plan, Failure):
        journal.draft("")
        if plan.error:
            raise plan.error
        if not chatting:
            return None
        # A chat's answer was too long for one reply. The writer's can be continued.
        plan = ProposedPlan(brief=Brief(kind="chat"), steps=[])
    if plan.brief and with_brief:
        is_chat = plan.brief.kind == "chat" and not plan.steps
        journal.record(briefed(plan.brief, abilities, plan.answer or "" if is_chat else ""))
    steps, outline = as_steps(context, plan.steps), plan.outline if with_outline else None
    return [*steps, *section_steps(outline or [], [step.id for step in steps], ())]


def _faults(context: RunContext, steps: Sequence[PlanStep]) -> list[str]:
    found = plan_faults(steps, context.toolset.tools, context.limits.room_for_steps())
    return [fault.en for fault in found]


def _lost_sections(run: Run, outline: Sequence[OutlinedSection] | None) -> list[str]:
    earlier = [section.title for section in run.earlier_sections]
    lost = (s.title for s in outline or () if s.keep and s.title not in earlier)
    return [f"The last report has no section “{title}” to keep." for title in lost]


def _shown(example: Example, with_actions: bool) -> Example:
    """Without actions, a step that lists things has to name them in its `find`."""
    if with_actions:
        return example
    lists = [step["for_each"] for step in example.steps]
    steps = [
        step | {"action": None, "find": step["find"] or [ITEM] * (step["id"] in lists)}
        for step in example.steps
    ]
    return Example(example.question, steps)


def _ready_actions(written: object) -> list[Action]:
    """Return the actions that need nothing else, of the steps that are written to their end."""
    try:
        plan = ProposedPlan.model_validate(written[:-1] if isinstance(written, list) else [])
    except ValidationError:  # the whole reply is checked when it has come
        return []
    return [
        step.action
        for step in plan_steps(plan.steps)
        if step.action and not (step.depends_on or step.for_each or step.action.references([ITEM]))
    ]
