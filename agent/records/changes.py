"""What running a plan again found to be different."""

from collections.abc import Sequence
from typing import NamedTuple

from agent.records.findings import Finding, same_value
from agent.records.run import Run
from agent.records.values import by_subject, by_value, subject_key
from agent.records.wording import NO_CHANGES, NOTHING_TO_COMPARE
from language.phrase import Phrase


class Change(NamedTuple):
    """The values of one item and field that went, and those that came."""

    before: list[Finding]
    after: list[Finding]

    @property
    def subject(self) -> Finding:
        return (self.after or self.before)[0]


def changes_of(run: Run) -> list[Change]:
    old, new = (
        {subject_key(group[0]): group for group in by_subject(findings)}
        for findings in (run.start.earlier_findings, run.findings)
    )
    pairs = ((old.get(key, []), new.get(key, [])) for key in old | new)
    changes = (Change(_lacking(before, after), _lacking(after, before)) for before, after in pairs)
    return [change for change in changes if change.before or change.after]


def _lacking(findings: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    distinct = (group[0] for group in by_value(findings))
    return [f for f in distinct if not any(same_value(f.value, other.value) for other in others)]


def nothing_changed(run: Run) -> Phrase:
    return NO_CHANGES if run.findings else NOTHING_TO_COMPARE
