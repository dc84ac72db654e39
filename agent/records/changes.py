"""What running a plan again found to be different."""

from collections.abc import Sequence
from typing import NamedTuple

from agent.records.findings import Finding, name_key, same_value
from agent.records.run import Run
from agent.records.values import by_subject, by_value, subject_key
from agent.records.wording import NO_CHANGES, NOT_CHECKED, NOT_FOUND, NOTHING_TO_COMPARE
from language.phrase import Phrase


class Change(NamedTuple):
    """The values of one item and field that went, and those that came."""

    before: list[Finding]
    after: list[Finding]
    checked: bool  # if not, the look-up failed, and the old values may well hold

    @property
    def subject(self) -> Finding:
        return (self.after or self.before)[0]

    @property
    def nothing_after(self) -> Phrase:
        return NOT_FOUND if self.checked else NOT_CHECKED


def changes_of(run: Run) -> list[Change]:
    old, new = (
        {subject_key(group[0]): group for group in by_subject(findings)}
        for findings in (run.start.earlier_findings, run.findings)
    )
    readings = [r for step in run.steps.values() for r in step.readings if r.read and not r.fault]
    items, steps = {name_key(r.item) for r in readings}, {r.step_id for r in readings}
    changes = []
    for key in old | new:
        before, after = old.get(key, []), new.get(key, [])
        checked = bool(after) or (key[0] in items if key[0] else before[0].step in steps)
        changes.append(Change(_lacking(before, after), _lacking(after, before), checked))
    return [change for change in changes if change.before or change.after]


def nothing_changed(run: Run) -> Phrase:
    return NO_CHANGES if run.findings else NOTHING_TO_COMPARE


def _lacking(findings: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    """Another wording of the same quote is the reader's doing, and no change."""

    def is_kept(one: Finding, other: Finding) -> bool:
        return same_value(one.value, other.value, strictly=one.quote != other.quote)

    groups = by_value(findings)
    return [g[0] for g in groups if not any(is_kept(f, other) for f in g for other in others)]
