"""The first plan."""

from functools import partial

from agent import events as e
from agent.evidence.blocks import conversation_blocks
from agent.evidence.briefing import briefing
from agent.models.contract import Request, UserText
from agent.models.lenient_json import read_json
from agent.planning.plan import PlanStep
from agent.planning.reading import read_steps
from agent.planning.schema import record, steps_schema
from agent.planning.validation import plan_faults
from agent.work import Work
from tools.phrase import Phrase
from tools.text.tokens import clip

ATTEMPTS = 2
TOKENS_A_STEP = 120

MADE = Phrase(en="Made from your question.", zh="根据你的问题制定。")
GIVEN = Phrase(en="The plan that you gave.", zh="你提供的计划。")
FELL_BACK = Phrase(
    en="The model gave no usable plan, so the whole question is one step.",
    zh="模型没有给出可用的计划，所以把整个问题作为一步来处理。",
)


async def make_plan(work: Work) -> None:
    """Repair, then retry with the faults named, then fall back to one open step."""
    run, language = work.run, work.run.start.language
    if run.revisions:
        return
    if run.start.plan is not None:
        work.record(e.PlanMade(by="user", reason=GIVEN.say(language), steps=run.start.plan))
        return
    limit = work.limits.room_for_steps()
    faults = ""
    for _ in range(ATTEMPTS):
        reply = await work.think("planner", partial(_request, work, limit, faults))
        written = None if reply.cut else read_json(reply.text)
        if (steps := read_steps(written)) is None:
            faults = "It was no JSON object with a short list of steps."
        elif found := plan_faults(steps, work.kit.tools, limit):
            faults = clip(" ".join(fault.en for fault in found), 300)
        else:
            work.record(e.PlanMade(by="planner", reason=MADE.say(language), steps=steps))
            return
    whole = PlanStep(id="s1", title=clip(" ".join(run.goal.split()), 100))
    work.record(e.PlanMade(by="fallback", reason=FELL_BACK.say(language), steps=[whole]))


def _request(work: Work, limit: int, faults: str, budget: int) -> Request:
    with_actions = work.run.mode == "plan-execute"
    system, user = work.prompt(
        "planner",
        evidence=briefing(work.run, conversation_blocks(work.run), budget // 2),
        with_actions=with_actions,
        limit=limit,
        faults=faults,
    )
    steps = steps_schema(work.kit.offered if with_actions else [], limit)
    schema = record({"steps": steps})
    return Request(system, [UserText(user)], schema=schema, max_tokens=TOKENS_A_STEP * (limit + 2))
