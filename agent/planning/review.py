"""A plan that waits for the user's go-ahead."""

from agent.planning.replanner import replan
from agent.work import Work


async def cleared_to_start(work: Work) -> bool:
    """Work in what the user has said about the plan; then say whether it may run."""
    while work.run.in_review and work.run.unheard:
        await replan(work)
    return not work.run.in_review
