"""Tables, as views of findings: items down and fields across. No model writes one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agent.records import wording
from agent.records.failures import unseen_items
from agent.records.findings import Finding, by_name, name_key
from agent.records.plan import TABLE
from agent.records.run import Run, Step
from agent.records.values import by_value, conflict_in, findings_of, is_listed, item_of
from language.phrase import Phrase

ITEM_HEADING = Phrase(en="Item", zh="项目")
PASSAGE_HEADING = Phrase(en="Where it says so", zh="原文")
LISTED_FROM = 4  # values in one document, past which a model would drop some from its answer


class Cell(NamedTuple):
    finding: Finding
    others: list[Finding]  # further values, from this source or others
    is_disputed: bool

    @property
    def findings(self) -> list[Finding]:
        return [self.finding, *self.others]


class Row(NamedTuple):
    item: str
    listed_by: Finding | None  # where the item itself was found
    cells: list[Cell | None]
    is_pending: bool  # an empty cell may still be filled
    blank: Phrase = wording.NOT_FOUND  # what an empty cell says in the end


@dataclass(frozen=True)
class Table:
    title: str
    item_heading: str
    fields: list[str]
    rows: list[Row]
    lists_passages: bool = False  # its rows are places in a document, not things

    @property
    def columns(self) -> list[str]:
        return [self.item_heading, *self.fields]

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row.cells if cell]


class _Part(NamedTuple):
    """Some items, and the fields that one step sought for them."""

    step: Step
    items: list[str]
    fields: list[str]


def tables_of(run: Run) -> list[Table]:
    """Steps that share items, or seek the same fields, fill one table."""
    groups: list[list[_Part]] = []
    for part in _parts(run):
        related = [group for group in groups if any(_belong_together(part, p) for p in group)]
        groups = [group for group in groups if not any(group is other for other in related)]
        groups.append([*(p for group in related for p in group), part])
    known: dict[tuple[str, str], list[Finding]] = {}
    for finding in run.item_findings if groups else ():
        known.setdefault(finding.key[:2], []).append(finding)
    tables = (_table(run, parts, known) for parts in groups)
    lists = (table for step in run.planned for table in _lists(run, step))
    return [*(table for table in tables if len(table.rows) > 1 and table.cells), *lists]


def _lists(run: Run, step: Step) -> Iterator[Table]:
    """All that a document gave for each field, in its own order."""
    sought = step.plan.find or [name for call in step.calls for name in call.find]
    findings = [f for f in step.findings if f.place is not None]
    if not findings or is_listed(run, step) or any(finding.item for finding in findings):
        return
    order = {id(f): min(r.read, default=(0, 0)) for r in step.readings for f in r.findings}
    findings.sort(key=lambda finding: (finding.source, order[id(finding)]))
    for field in dict.fromkeys(sought):
        rows = [
            Row(" · ".join(filter(None, [f.place, f.quote])), f, [Cell(f, [], False)], False)
            for f in findings
            if f.field == field
        ]
        if len(rows) >= LISTED_FROM:
            yield Table(field, PASSAGE_HEADING.say(run.language), [field], rows, True)


def _parts(run: Run) -> Iterator[_Part]:
    for step in run.research:
        if step.plan.for_each:
            children = [child for child in run.children(step) if not child.is_left_out]
            # A sum or a written file gives nothing to quote, and so no cells.
            if step.plan.find and any(c.readings or c.status != "done" for c in children):
                yield _Part(step, [child.item for child in children], step.plan.find)
        elif step.skip_cause == "user":
            continue
        elif (step.readings or step.status != "done") and (item := item_of(run, step)):
            yield _Part(step, [item], step.plan.find)
        elif step.plan.find:  # a list, with further fields for its items
            if of_items := [finding for finding in step.findings if finding.item]:
                items = [f.value for f in step.findings if f.field == step.plan.find[0]]
                yield _Part(step, items, list(dict.fromkeys(f.field for f in of_items)))
        else:
            yield from (_Part(step, [c.item], c.find) for c in step.calls if c.item and c.find)


def _belong_together(one: _Part, other: _Part) -> bool:
    shared = set(map(name_key, one.items)) & set(map(name_key, other.items))
    return bool(shared) or list(map(name_key, one.fields)) == list(map(name_key, other.fields))


def _table(run: Run, parts: list[_Part], known: dict[tuple[str, str], list[Finding]]) -> Table:
    items = by_name([item for part in parts for item in part.items])
    own = by_name([name for part in parts for name in part.fields])
    earlier = [f.field for f in run.inherited_findings if name_key(f.item) in items]
    fields = by_name([*earlier, *own.values()])
    first = parts[0].step
    source = run.steps.get(first.plan.list_step or "", first)
    listed = {name_key(finding.value): finding for finding in reversed(findings_of(run, source))}
    working = [s for p in parts for s in run.children(p.step) or [p.step] if not s.settled]
    pending = {name_key(step.item or item_of(run, step)) for step in working}
    unseen = by_name(unseen_items(run))
    rows = [
        Row(
            item,
            listed.get(key),
            [_cell(run, known.get((key, field), [])) for field in fields],
            is_pending=not run.is_answered and bool({key, ""} & pending),
            blank=wording.COULD_NOT_LOOK if key in unseen else wording.NOT_FOUND,
        )
        for key, item in items.items()
    ]
    heading = ITEM_HEADING.say(run.language)
    if source.plan.find and listed.keys() & items.keys():
        heading = source.plan.find[0]
    elif first.plan.for_each == TABLE and run.recalled:
        heading = run.recalled.item_heading or heading
    names = list(fields.values())
    return Table(wording.listed(names).say(run.language), heading, names, rows)


def _cell(run: Run, findings: list[Finding]) -> Cell | None:
    if not findings:
        return None
    if conflict := conflict_in(run, findings):
        first, *others = (rival.finding for rival in conflict.rivals)
    else:
        first, *others = (group[0] for group in by_value(findings))
    return Cell(first, others, bool(conflict))
