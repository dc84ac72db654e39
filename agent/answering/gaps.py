"""What a run failed to find out. Code decides this, so that a model cannot hide it."""

from agent.records.events import Gap
from agent.records.failures import WRITES, asks_the_same, made_good
from agent.records.run import Run, Step
from language.phrase import Phrase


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
        if not (run.has_plan and step.reason):
            gaps += failed_calls
            if step.reason and step.reason not in (gap.why for gap in failed_calls):
                gaps.append(Gap(why=step.reason))
        elif not _replaced(run, step):
            gaps.append(Gap(what=Phrase.verbatim(step.title), why=step.reason))
    told = {gap.why for gap in gaps}
    gaps += [Gap(why=limit) for limit in run.allowance.limits_reached if limit not in told]
    return list(dict.fromkeys(gaps))


def _replaced(run: Run, step: Step) -> bool:
    """Whether a later call, or a step that a revision added, did what this step failed to."""
    failed = [call for call in step.calls if call.fault and not call.fault.misused]
    if failed and all(made_good(run, call) for call in failed):
        return True
    if any(call.action.tool == WRITES for call in step.calls if not made_good(run, call)):
        return False  # whatever a later step found, the file is not there
    born = {s.id: n for n, plan in reversed(list(enumerate(run.revisions))) for s in plan.steps}
    heirs = (
        other
        for other in run.steps.values()
        if born[other.id] > born[step.id]
        and (other.plan.replaces == step.id or asks_the_same(step.title, other.title))
    )
    return any(heir.status == "done" or _replaced(run, heir) for heir in heirs)
