"""Findings as a prompt shows them: a short line for each item, and the passages behind them."""

from collections import defaultdict
from collections.abc import Sequence

from agent.records.events import PassageRef
from agent.records.findings import Finding
from agent.records.run import Run
from agent.records.values import by_subject, by_value, conflicts_of, subject_key

_WHY = {"official": "official", "newer": "newer", "more": "in more sources", "first": "found first"}


def note_lines(run: Run, findings: Sequence[Finding]) -> list[str]:
    """Return a line for each item, or for each field where there is no item."""
    placed = [finding for finding in findings if finding.place is not None and not finding.item]
    if len(placed) > 1:
        findings = [finding for finding in findings if finding.place is None or finding.item]
        return [
            *map(_placed_line, sorted(placed, key=lambda f: f.source)),
            *note_lines(run, findings),
        ]
    conflicts = {subject_key(c.rivals[0].finding): c for c in conflicts_of(run, findings)}
    lines, by_item = [], defaultdict(list)
    for group in by_subject(findings):
        if conflict := conflicts.get(subject_key(group[0])):
            first, *rest = (
                f"{r.finding.value} [{r.finding.source}] ({r.published or 'undated'})"
                for r in conflict.rivals
            )
            values = f"{first}, preferred as {_WHY[conflict.why]}; others say {', '.join(rest)}"
        else:
            values = ", ".join(f"{same[0].value} [{same[0].source}]" for same in by_value(group))
        if item := group[0].item:
            by_item[item].append(f"{group[0].field}: {values}")
        else:
            lines.append(f"- {group[0].field}: {values}")
    return lines + [f"- {item} — {'; '.join(fields)}" for item, fields in by_item.items()]


def _placed_line(finding: Finding) -> str:
    """Among many values from one document, only its quote tells what each is for."""
    place = f" ({finding.place})" if finding.place else ""
    quote = "" if len(finding.value) > len(finding.quote) / 2 else f" “{finding.quote}”"
    return f"- {finding.field}: {finding.value} [{finding.source}]{place}{quote}"


def quoted_passages(run: Run, findings: Sequence[Finding]) -> list[PassageRef]:
    """Return the passage that each finding's quote begins in."""
    refs = []
    for finding in findings:
        opening = finding.quote.partition(" … ")[0][:40]
        passages = enumerate(run.sources[finding.source].passages)
        refs += [(finding.source, index) for index, text in passages if opening in text][:1]
    return list(dict.fromkeys(refs))
