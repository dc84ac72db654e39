"""The plan-and-execute graph of LangGraph's tutorial: do the first step, replan, and go round."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from pydantic import BaseModel, Field

from benchmarks.peers.contract import Errand
from benchmarks.peers.langchain_agent import LangChainAgent

PLANNER = (
    "Write a short plan for the objective, as a list of tasks that lead to its answer. "
    "Leave out what is not needed, and give each task all that it takes to carry it out."
)
EXECUTOR = "This is the plan:\n{plan}\n\nCarry out its first task: {task}"
REPLANNER = (
    "Objective: {objective}\n\nThe plan was:\n{plan}\n\nDone so far:\n{done}\n\n"
    "If that answers the objective, respond to the user. Otherwise list only the tasks that are "
    "left, and give each all that it takes to carry it out."
)


class Plan(BaseModel):
    steps: list[str] = Field(description="The tasks, in order")


class Response(BaseModel):
    response: str


class Act(BaseModel):
    action: Response | Plan = Field(description="A Response to finish, or a Plan to go on")


class State(TypedDict, total=False):
    objective: str
    plan: list[str]
    done: Annotated[list[str], operator.add]
    response: str


class PlanAndExecute:
    def __init__(self, errand: Errand) -> None:
        self._executor = LangChainAgent(errand)
        self._planner = self._executor.model.with_structured_output(Plan)
        self._replanner = self._executor.model.with_structured_output(Act)
        self._config = {"recursion_limit": 2 * errand.max_steps + 2}
        graph = StateGraph(State)
        graph.add_node("plan", self._plan)
        graph.add_node("execute", self._execute)
        graph.add_node("replan", self._replan)
        graph.add_edge(START, "plan")
        graph.add_conditional_edges("plan", lambda state: "execute" if state["plan"] else "replan")
        graph.add_edge("execute", "replan")
        graph.add_conditional_edges("replan", lambda state: "execute" if state["plan"] else END)
        self._graph = graph.compile()

    def answer(self, question: str) -> str:
        return str(self._graph.invoke({"objective": question}, self._config).get("response", ""))

    def tokens(self) -> tuple[int, int]:
        return self._executor.tokens()  # the three roles share its model

    def _plan(self, state: State) -> State:
        plan = self._planner.invoke([("system", PLANNER), ("user", state["objective"])])
        return {"plan": plan.steps}

    def _execute(self, state: State) -> State:
        task = state["plan"][0]
        found = self._executor.answer(EXECUTOR.format(plan=_listed(state["plan"]), task=task))
        return {"done": [f"{task} Result: {found}"]}

    def _replan(self, state: State) -> State:
        plan, done = _listed(state["plan"]), _listed(state["done"])
        request = REPLANNER.format(objective=state["objective"], plan=plan, done=done)
        action = self._replanner.invoke(request).action
        if isinstance(action, Plan):
            return {"plan": action.steps}
        return {"plan": [], "response": action.response}


def _listed(lines: list[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
