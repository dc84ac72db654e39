"""One plan, never revised by the model. Every step is a short ReAct loop."""

from agent.executing.scheduler import execute_steps, is_idle
from agent.planning.planner import make_plan
from agent.planning.review import cleared_to_start
from agent.racing import first_of
from agent.work import Work


async def plan_solve(work: Work) -> None:
    await make_plan(work)
    if await cleared_to_start(work):
        await first_of(execute_steps(work), work.journal.until(lambda: is_idle(work.run)))
