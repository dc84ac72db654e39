"""What a run failed to find out. Code decides this, so that a model cannot hide it."""

from agent.events import Gap
from agent.run import WHOLE_GOAL, Call, Run, Step
from tools.phrase import Phrase
from tools.text.terms import terms


def gaps_of(run: Run) -> list[Gap]:
    gaps: list[Gap] = []
    for step in run.steps.values():
        if step.skip_cause == "user":
            continue
        failed_calls = [
            Gap(what=call.label, why=call.fault.reason)
            for call in step.calls
            if call.fault and not made_good(run, call)
        ]
        if step.id == WHOLE_GOAL or not step.reason:
            gaps += failed_calls
            if step.reason and step.reason not in (gap.why for gap in failed_calls):
                gaps.append(Gap(why=step.reason))
        elif not _replaced(run, step):
            gaps.append(Gap(what=Phrase.verbatim(step.title), why=step.reason))
    told = {gap.why for gap in gaps}
    gaps += [Gap(why=limit) for limit in run.allowance.limits_reached if limit not in told]
    return list(dict.fromkeys(gaps))


def made_good(run: Run, failed: Call) -> bool:
    """Whether a later call got what this one was after. In doubt, it did not."""
    if not (fault := failed.fault):
        return True
    later = [call for call in run.calls.values() if call.found and call.started >= fault.at]
    if fault.misused:
        return bool(later)
    again = (call.action for call in later if call.action.tool == failed.action.tool)
    return any(fault.attachment or _alike(failed.action.words, a.words) for a in again)


def _replaced(run: Run, step: Step) -> bool:
    """By a later call for the same thing, or by a step that a later revision added."""
    failed = [call for call in step.calls if call.fault and not call.fault.misused]
    if failed and all(made_good(run, call) for call in failed):
        return True
    born = {s.id: n for n, plan in reversed(list(enumerate(run.revisions))) for s in plan.steps}
    heirs = (
        other
        for other in run.steps.values()
        if born[other.id] > born[step.id]
        and (other.plan.replaces == step.id or _alike(step.title, other.title))
    )
    return any(heir.status == "done" or _replaced(run, heir) for heir in heirs)


def _alike(one: str, other: str) -> bool:
    """Words may be added or left out, but none exchanged: Paris is not made good by Rome."""
    fewer, more = sorted((set(terms(one)), set(terms(other))), key=len)
    return bool(fewer) and fewer <= more and 2 * len(fewer) >= len(more)
