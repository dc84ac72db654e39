"""What a person can tell a run, and the events that it becomes."""

from typing import Annotated, Literal, assert_never

from pydantic import BaseModel, Field, TypeAdapter

from agent.records import events as e
from agent.records.plan import PlanStep
from agent.records.run import Run
from language.phrase import Phrase

EDITED = Phrase(en="You edited the plan.", zh="你修改了计划。")
SKIPPED = Phrase(en="You skipped this step.", zh="你跳过了这一步。")
CUT_SHORT = Phrase(
    en="You asked for an answer before the work was finished.",
    zh="你在工作完成之前要求了回答。",
)


class Steer(BaseModel, frozen=True):
    type: Literal["steer"] = "steer"
    text: str


class Respond(BaseModel, frozen=True):
    type: Literal["respond"] = "respond"
    call_id: str
    text: str


class EditPlan(BaseModel, frozen=True):
    type: Literal["edit_plan"] = "edit_plan"
    steps: list[PlanStep]


class Approve(BaseModel, frozen=True):
    type: Literal["approve"] = "approve"


class Skip(BaseModel, frozen=True):
    type: Literal["skip"] = "skip"
    step_id: str


class Retry(BaseModel, frozen=True):
    type: Literal["retry"] = "retry"
    step_id: str


class Stop(BaseModel, frozen=True):
    type: Literal["stop"] = "stop"


class Resume(BaseModel, frozen=True):
    type: Literal["resume"] = "resume"


class AnswerNow(BaseModel, frozen=True):
    type: Literal["answer_now"] = "answer_now"


Command = Annotated[
    Steer | Respond | EditPlan | Approve | Skip | Retry | Stop | Resume | AnswerNow,
    Field(discriminator="type"),
]
COMMAND: TypeAdapter[Command] = TypeAdapter(Command)


def events_for(command: Command, run: Run) -> list[e.Event]:
    if (events := _effects(command, run)) is None:
        return []
    stays = isinstance(command, Stop) or (isinstance(command, Skip) and run.status != "waiting")
    return events if stays or run.status == "running" else [e.RunResumed(), *events]


def _effects(command: Command, run: Run) -> list[e.Event] | None:
    """None for a command that came too late to mean anything, such as a second click."""
    match command:
        case Steer():
            return [e.UserSpoke(text=command.text)]
        case Respond():
            if any(call.id == command.call_id for call in run.asking):
                return [e.UserReplied(call_id=command.call_id, text=command.text)]
        case EditPlan():
            if run.in_review and command.steps != run.plan:
                reason = EDITED.say(run.start.language)
                return [
                    e.PlanRevised(by="user", reason=reason, steps=command.steps, heard=run.heard)
                ]
        case Approve():
            if run.in_review:
                return [e.PlanApproved()]
        case Skip():
            if (step := run.steps.get(command.step_id)) and not step.settled:
                steps = [*(child for child in run.children(step) if not child.settled), step]
                return [e.StepSkipped(step_id=s.id, cause="user", reason=SKIPPED) for s in steps]
        case Retry():
            if (step := run.steps.get(command.step_id)) and step.status in ("failed", "skipped"):
                return [e.StepRetried(step_id=step.id)]
        case Stop():
            if run.status in ("running", "waiting"):
                return [e.RunStopped()]
        case Resume():
            if run.failure:  # trying again means the steps too, not only the answer
                undone = (
                    s for s in run.steps.values() if s.status == "failed" or s.skip_cause == "limit"
                )
                return [e.StepRetried(step_id=step.id) for step in undone]
            if not run.result:
                return []
        case AnswerNow():
            if not run.result:
                return [e.LimitReached(reason=CUT_SHORT, final=True)]
        case _:
            assert_never(command)
    return None
