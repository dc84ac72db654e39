"""No plan: the whole goal is one open step, whose last turn is the answer."""

from agent.executing.scheduler import execute_steps, is_idle
from agent.racing import first_of
from agent.work import Work


async def react(work: Work) -> None:
    await first_of(execute_steps(work), work.journal.until(lambda: is_idle(work.run)))
