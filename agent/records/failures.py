"""What failed: whether the run recovered from it, and whether it is worth another try."""

from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

from agent.records.plan import Action
from agent.records.run import Call, Run, Step
from agent.records.values import item_of
from agent.records.wording import listed
from language.phrase import Phrase
from language.terms import terms
from tools.contract import Tool

REPEATED = Phrase(
    en="The model asked for the same action again, so the work was ended.",
    zh="模型一直要求重复同一个操作，所以提前结束了。",
)
NOT_IN_SOURCES = Phrase(en="Not in what was read: {names}.", zh="读过的资料里没有：{names}。")


def not_found(names: Sequence[str]) -> Phrase:
    return NOT_IN_SOURCES.fill(names=listed(names))


def _could_not_look(run: Run, step: Step) -> bool:
    """Whether the step was kept from some of its work. One that looked in vain was not."""
    if lost_calls(run, step):
        return True
    if step.status != "failed":
        lost_a_part = any(r.fault and r.is_part and not r.call_id for r in step.readings)
        return lost_a_part or step.skip_cause in ("limit", "dependency")
    nothing_there = bool(step.calls) and all(c.fault and c.fault.found_nothing for c in step.calls)
    has_looked = nothing_there or any(reading.read for reading in step.readings)
    return not has_looked or any(reading.fault for reading in step.readings)


def lost_calls(run: Run, step: Step) -> list[Call]:
    """Return the calls of a loop that a failing service cost their result or their notes."""

    def is_lost(call: Call) -> bool:
        if not (fault := call.fault):
            return any(reading.fault for reading in call.readings)
        is_final = fault.found_nothing or fault.misused or fault.refused or fault.attachment
        return not (is_final or call.replies or recovered(run, call, {}))

    has_it_all = step.plan.find and not step.missing
    return [call for turn in step.turns for call in turn.calls if not has_it_all and is_lost(call)]


def failed_parts(run: Run) -> list[Step]:
    """Return the steps that another try may mend. Those that waited for them follow."""
    replaced = {step.plan.replaces for step in run.planned if step.skip_cause != "user"}
    return [
        step
        for step in run.steps.values()
        if replaced.isdisjoint([step.id, step.parent or step.id])
        if step.skip_cause == "limit"
        or (
            step.status in ("done", "failed")
            and not step.plan.for_each
            and _could_not_look(run, step)
        )
    ]


def unseen_items(run: Run) -> list[str]:
    """Return the items whose empty cells say nothing of what there is to find."""
    steps = [step for step in run.steps.values() if _could_not_look(run, step)]
    calls = (call for step in steps for call in lost_calls(run, step))
    return list(filter(None, [*(item_of(run, s) for s in steps), *(c.item for c in calls)]))


def may_try_again(run: Run) -> bool:
    """Whether the run failed, or its answer has a hole that another try may mend."""
    if run.failure or not (result := run.result):
        return bool(run.failure)
    return result.is_salvage or bool((result.gaps or unseen_items(run)) and failed_parts(run))


def recovered(run: Run, failed: Call, tools: Mapping[str, Tool]) -> bool:
    """Whether a later call got the very thing that this one was after. In doubt, it did not."""
    if not (fault := failed.fault) or fault.withdrawn:
        return True
    action, tool = failed.action, tools.get(failed.action.tool)
    later = [call for call in run.calls.values() if call.found and call.found.at >= fault.at]
    again = [call.action for call in later if call.action.tool == action.tool]
    if draft := fault.attachment:  # any tool may mend a rejected draft
        made = (a for call in later if call.found for a in call.found.attachments)
        return any((a.kind, a.name) == (draft.kind, draft.name) for a in made)
    if path := _path_of(action):  # one that was already under way was after another part of it
        since = (call.action for call in later if call.started >= fault.at)
        return any(_path_of(other) == path for other in since if other in again)
    if fault.misused and not (tool and action.arguments):  # its name may be all that was wrong
        return bool(again or (later and (not tool or tool.read_only)))
    asked = set(terms(action.words))
    if fault.misused or (tool and (tool.is_exact or not tool.read_only)):
        # Such a call is mended a word or two at a time.
        return any(2 * len(asked & set(terms(other.words))) >= len(asked) for other in again)
    return any(asks_the_same(action.words, other.words) for other in again)


def _path_of(action: Action) -> str:
    """Return the action's file. One outside the workspace counts as its namesake inside."""
    path = PureWindowsPath(str(action.arguments.get("path") or "").casefold())
    return path.name if path.anchor or ".." in path.parts or not path.name else path.as_posix()


def asks_the_same(one: str, other: str) -> bool:
    """Whether two requests differ only by added words, which Paris and Rome do not."""
    fewer, more = sorted((set(terms(one)), set(terms(other))), key=len)
    return bool(fewer) and fewer <= more and 2 * len(fewer) >= len(more)
