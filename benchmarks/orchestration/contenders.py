"""Who takes part, and the least time that the scripted delays allow each of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks.orchestration import players
from benchmarks.orchestration.jobs import Cell, Job, Lookup, waves
from benchmarks.orchestration.stage import Player


@dataclass(frozen=True)
class Contender:
    name: str
    system: str  # a mode of Plainplan, or a peer
    player: Player
    critical_path: Callable[[Job], float]


def _rounds(job: Job, batches: Sequence[Sequence[Lookup]], calls_each: int) -> float:
    """Each batch waits for its slowest search, and one more call begins or ends the whole."""
    searching = sum(max(lookup.seconds for lookup in batch) for batch in batches)
    return searching + (calls_each * len(batches) + 1) * job.model_seconds


def _tool_loop(job: Job) -> float:
    return _rounds(job, waves(*job.goals), calls_each=1)


def _loop_by_lookup(job: Job) -> float:
    return _rounds(job, [[lookup] for lookup in job.lookups], calls_each=3)


def _loop_by_wave(job: Job) -> float:
    return _rounds(job, waves(*job.goals), calls_each=3)


def _plan_solve(job: Job) -> float:
    slowest_step = max(_rounds(job, waves(goal), calls_each=1) for goal in job.goals)
    return slowest_step + 2 * job.model_seconds  # the planner and the answer


def _plan_execute(job: Job) -> float:
    """A step of the first wave can start once the planner has written it."""
    lookups, call = job.lookups, job.model_seconds
    if isinstance(job.goals[0], Cell):  # half of the plan, two searches, two readings, the answer
        return sum(lookup.seconds for lookup in job.goals[0].tree()) + 3.5 * call

    def until_found(lookup: Lookup) -> float:
        linked = (until_found(need) + call for need in lookup.needs)
        return (
            max(linked, default=call * (lookups.index(lookup) + 1) / len(lookups)) + lookup.seconds
        )

    return max(map(until_found, job.goals)) + call


PLAN_EXECUTE = Contender(
    "Plainplan plan-execute", "plan-execute", players.plan_execute, _plan_execute
)
PLAN_SOLVE = Contender("Plainplan plan-solve", "plan-solve", players.plan_solve, _plan_solve)
REACT = Contender("Plainplan react", "react", players.tool_loop, _tool_loop)
LANGCHAIN = Contender("LangChain create_agent", "langchain", players.tool_loop, _tool_loop)
SMOLAGENTS = Contender("smolagents ToolCallingAgent", "smolagents", players.smolagents, _tool_loop)
# The loop as its tutorial shows it, and as a planner that knows it to be serial would use it.
LOOP = Contender(
    "LangGraph, a step per look-up", "langgraph", players.langgraph_by_lookup, _loop_by_lookup
)
LOOP_BY_WAVE = Contender(
    "LangGraph, a step per wave", "langgraph", players.langgraph_by_wave, _loop_by_wave
)

MODES = (PLAN_EXECUTE, PLAN_SOLVE, REACT)
BATCHED = (LANGCHAIN, SMOLAGENTS)
PEERS = (*BATCHED, LOOP_BY_WAVE, LOOP)
