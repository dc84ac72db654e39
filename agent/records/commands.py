"""What a person can tell a run, and the events that it becomes."""

from collections.abc import Sequence
from typing import Annotated, Literal, assert_never

from pydantic import BaseModel, Field, TypeAdapter

from agent.records import events as e
from agent.records.decisions import EDITED, NEEDS_APPROVAL
from agent.records.failures import failed_parts, lost_calls, may_try_again
from agent.records.plan import PlanStep
from agent.records.run import Run, Step
from language.phrase import Phrase

SKIPPED = Phrase(en="You skipped this step.", zh="你跳过了这一步。")
WITHDRAWN = Phrase(
    en="Not done, since a message came first. It can be done again if it is still wanted.",
    zh="因为先收到了新消息，这项操作没有执行。如果仍然需要，可以再做。",
)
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


class AllowWeb(BaseModel, frozen=True):
    """Consent for all that the model writes for the outside, in the whole conversation."""

    type: Literal["allow_web"] = "allow_web"


class EditPlan(BaseModel, frozen=True):
    type: Literal["edit_plan"] = "edit_plan"
    steps: list[PlanStep]


class DraftPlan(BaseModel, frozen=True):
    """Keeps an edit that is under way. It takes effect with the next Approve or Steer."""

    type: Literal["draft_plan"] = "draft_plan"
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


class TryAgain(BaseModel, frozen=True):
    """Does again what could not be done, the writing of the answer included, and keeps the rest."""

    type: Literal["try_again"] = "try_again"


class AnswerNow(BaseModel, frozen=True):
    type: Literal["answer_now"] = "answer_now"


Command = Annotated[
    Steer
    | Respond
    | AllowWeb
    | EditPlan
    | DraftPlan
    | Approve
    | Skip
    | Retry
    | Stop
    | Resume
    | TryAgain
    | AnswerNow,
    Field(discriminator="type"),
]
COMMAND: TypeAdapter[Command] = TypeAdapter(Command)


def events_for(command: Command, run: Run) -> list[e.Event]:
    if (events := _effects(command, run)) is None:
        return []
    skips_at_rest = isinstance(command, Skip) and run.status != "waiting"
    stays = isinstance(command, Stop | DraftPlan) or skips_at_rest
    return events if stays or run.status == "running" else [e.RunResumed(), *events]


def _effects(command: Command, run: Run) -> list[e.Event] | None:
    """None for a command that came too late to mean anything, such as a second click."""
    match command:
        case Steer():
            return [e.UserSpoke(text=command.text), *_withdrawn(run)]
        case Respond():
            if command.call_id in (held := [call.id for call in run.awaiting_consent]):
                shown = held[: held.index(command.call_id) + 1]  # a later one was not shown
                return [e.UserReplied(call_id=id_, text=command.text) for id_ in shown]
            if any(call.id == command.call_id for call in run.asking):
                return [e.UserReplied(call_id=command.call_id, text=command.text)]
            if _adds_to_a_reply(command, run):
                return [e.UserSpoke(text=command.text)]
        case AllowWeb():
            if not (run.web_allowed or run.ended):
                return [e.WebAllowed()]
        case EditPlan():
            if run.in_review and command.steps != run.plan:
                reason = EDITED.say(run.language)
                return [
                    e.PlanRevised(
                        by="user",
                        reason=reason,
                        steps=command.steps,
                        messages_seen=run.messages_seen,
                    )
                ]
        case DraftPlan():
            if run.in_review:
                return [e.PlanDrafted(steps=command.steps)]
        case Approve():
            if run.in_review:
                return [e.PlanApproved()]
        case Skip():
            step = run.steps.get(command.step_id)
            if step and (not step.settled or step.reason == NEEDS_APPROVAL):
                steps = [*(child for child in run.children(step) if not child.settled), step]
                return [e.StepSkipped(step_id=s.id, cause="user", reason=SKIPPED) for s in steps]
        case Retry():
            if (step := run.steps.get(command.step_id)) and step.status in ("failed", "skipped"):
                return [e.StepRetried(step_id=step.id)]
        case Stop():
            if run.status in ("running", "waiting"):
                return [e.RunStopped()]
        case Resume() | TryAgain():
            if run.failure or (isinstance(command, TryAgain) and may_try_again(run)):
                return [_another_try(run, step) for step in failed_parts(run)]
            if not run.is_answered:
                return []
        case AnswerNow():
            if not run.is_answered:
                return [e.LimitReached(reason=CUT_SHORT, final=True)]
        case _:
            assert_never(command)
    return None


def _another_try(run: Run, step: Step) -> e.Event:
    if step.status != "done":
        return e.StepRetried(step_id=step.id)
    return e.CallsRetried(step_id=step.id, call_ids=[call.id for call in lost_calls(run, step)])


def _withdrawn(run: Run) -> list[e.Event]:
    """A loop's calls that were stopped, or that wait for consent, give way to a message."""
    loops = (step for step in run.steps.values() if step.turns and not step.settled)
    return [
        e.ToolFailed(call_id=call.id, reason=WITHDRAWN, withdrawn=True)
        for step in loops
        for call in step.turns[-1].calls
        if not call.result
        and (call.question.kind != "fact" if call.question else run.status == "stopped")
    ]


def _adds_to_a_reply(command: Respond, run: Run) -> bool:
    """Whether these are words for a question of fact that was just answered or skipped."""
    if not (call := run.calls.get(command.call_id)) or command.text in call.replies.values():
        return False
    return any(question and question.kind == "fact" for question in (call.question, *call.replies))


def plan_draft(run: Run, queued: Sequence[Command] = ()) -> list[PlanStep]:
    """Return the plan as the user last left it in the editor."""
    if not run.in_review:
        return run.plan
    drafts = [command.steps for command in queued if isinstance(command, DraftPlan | EditPlan)]
    return drafts[-1] if drafts else run.plan if run.plan_draft is None else run.plan_draft


def takes_messages(run: Run) -> bool:
    return not (run.imported or run.mode == "check")
