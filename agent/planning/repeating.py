"""The plan of a finished run, made ready to be run again."""

from agent.records.plan import PlanStep, without_steps
from agent.records.run import Run
from language.phrase import Phrase, PlainError

UNFINISHED = Phrase(
    en="This run has no answer yet. Carry it on first, then check again.",
    zh="这个任务还没有回答。请先让它完成，再重新查。",
)
NOTHING_TO_REPEAT = Phrase(
    en="This run looked nothing up, so there is nothing to check again. Ask the question anew.",
    zh="这个任务没有查阅任何资料，所以没有可以重新查的内容。请重新提问。",
)


def plan_to_repeat(run: Run) -> list[PlanStep]:
    """Leave out what the user skipped and what a later step replaced, and all that needed it."""
    if not run.result:
        raise PlainError(UNFINISHED)
    wanted = [step.plan for step in run.planned if step.skip_cause != "user"]
    gone = {step.replaces for step in wanted if step.replaces} | {
        step.id for step in run.planned if step.skip_cause == "user"
    }
    kept = without_steps(run.plan if run.has_plan else _calls_as_steps(run), gone)
    # What no reader noted the first time could not be compared.
    unread = {s.id for s in run.research if s.status == "done" and not (s.readings or s.children)}
    kept = [s.model_copy(update={"find": []}) if s.id in unread else s for s in kept]
    if not kept:
        raise PlainError(NOTHING_TO_REPEAT)
    return kept


def _calls_as_steps(run: Run) -> list[PlanStep]:
    """Only those that read something: one that wrote a file would write the old text again."""
    read = {
        c.action.model_dump_json(): c for c in run.calls.values() if c.found and c.found.passages
    }
    return [
        PlanStep(
            id=call.id,
            title=call.label.say(run.language),
            action=call.action,
            find=call.find,
            for_each=[call.item] if call.item else None,
        )
        for call in read.values()
    ]
