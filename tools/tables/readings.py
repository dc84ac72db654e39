"""How a table was read: doubts go to the model and then to the user, and the answer says so."""

import asyncio
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

from language.phrase import Phrase
from tools.contract import Attachment, AttachmentKind, Question, ToolContext, ToolError
from tools.formats.layout import Role
from tools.tables import wording as w
from tools.tables.catalog import Catalog, NamedTable
from tools.tables.loading import Choice
from tools.tables.sql import words_in

log = logging.getLogger(__name__)

_PROMPT = Path(__file__).with_name("rows.j2")
_MOST_FOR_MODEL, _MOST_FOR_USER, _MOST_SHOWN = 100, 6, 50  # rows
_LABEL_CHARACTERS = 60

Doubt = tuple[NamedTable, int]  # with the row's number


class RowRoles(BaseModel):
    """The marks of the rows in question, by what each row is."""

    record: list[int] = []
    header: list[int] = []
    total: list[int] = []
    note: list[int] = []


class TableReading(BaseModel, frozen=True):
    """What the page shows of a table, and what later runs need to read its file in the same way."""

    table: str
    label: str
    file: tuple[str, str]  # its name and version
    records: int
    rows: list[tuple[int, str, str]]  # the number, role and text of each that is worth showing
    columns: list[tuple[str, str, str, str]]  # the name, heading, type and unit of each
    choices: tuple[Choice, ...]
    is_lasting: bool  # so that a long conversation keeps it


READING = AttachmentKind("table reading", TableReading)


def reading_of(catalog: Catalog, named: NamedTable) -> Attachment:
    table, file = named.table, (named.file, named.entry.version)
    numbers = sorted({*table.roles, *table.doubts, min(table.lines)})[:_MOST_SHOWN]
    reading = TableReading(
        table=named.name,
        label=named.label,
        file=file,
        records=table.rows,
        rows=[(n + 1, table.roles.get(n, "record"), table.lines.get(n, "")) for n in numbers],
        columns=[(n, c.heading, c.type, c.unit) for n, c in table.columns.items() if not c.suffix],
        choices=catalog.choices.get(file, ()),
        is_lasting=file in catalog.choices,
    )
    return READING.attach(reading, name=named.name)


def recall(catalog: Catalog, context: ToolContext) -> None:
    """Take over what was settled earlier in the conversation."""
    for reading in reversed(READING.read(context.attachments)):
        if reading.choices:
            catalog.choices.setdefault(reading.file, reading.choices)


def remarks_on(named: NamedTable) -> Iterator[Phrase]:
    """Yield each reading of the table that can change a result."""
    table, name = named.table, named.label
    roles = table.roles.items()
    if "header" not in table.roles.values():
        yield w.NO_HEADER.fill(name=name)
    for remark, numbers in (
        (w.LEFT_OUT, [number for number, role in roles if role in ("total", "note")]),
        (w.COUNTED, [number for number, role in roles if role == "record"]),
        (w.JOINED, table.sheet.joined_rows),
    ):
        if numbers:
            yield remark.fill(name=name, rows=_listed(named, numbers))
    if hidden := table.sheet.hidden_rows:
        yield w.HIDDEN_ROWS.fill(name=name, count=len(hidden))
    if sheets := named.stored.hidden_sheets:
        yield w.HIDDEN_SHEETS.fill(name=named.file, sheets=", ".join(sheets))


async def settle(catalog: Catalog, sql: str, context: ToolContext) -> Question | None:
    """Settle the doubts about the tables that the query may read, or return what to ask the user.

    A new header can bring new doubts, so this goes on until none is left.
    """
    recall(catalog, context)
    while True:
        tables = await asyncio.to_thread(catalog.named_in, sql)
        needed = [named for named in tables if named.name in words_in(sql)]
        for named in needed:
            if overlong := [
                n for n in named.table.sheet.overlong_rows if n not in named.table.roles
            ]:
                raise ToolError(
                    w.OVERLONG.fill(name=named.label, rows=_listed(named, overlong[:1]))
                )
        if not any(named.table.doubts for named in needed):
            return None
        # One question covers all the tables of these files.
        doubts = [(named, number) for named in tables for number in named.table.doubts]
        if len(doubts) > _MOST_FOR_MODEL:
            doubts = [doubt for doubt in doubts if doubt[0] in needed]
        questions = [_question(*doubt, context) for doubt in doubts]
        replies = [context.replies.get(question, "") for question in questions]
        offered = {reply.say(context.language): role for role, reply in w.REPLIES.items()}
        roles = {mark: offered[reply] for mark, reply in enumerate(replies) if reply in offered}
        if len(roles) < len(doubts) <= _MOST_FOR_MODEL:
            roles = await _ask_model(doubts, replies, context) | roles
        for mark, role in roles.items():
            catalog.choose(doubts[mark][0], {doubts[mark][1]: role})
        open_ = [mark for mark, one in enumerate(doubts) if mark not in roles and one[0] in needed]
        if len(open_) > _MOST_FOR_USER or any(replies[mark] for mark in open_):
            named = doubts[open_[0]][0]
            numbers = [doubts[mark][1] for mark in open_ if doubts[mark][0] is named]
            raise ToolError(w.UNSETTLED.fill(name=named.label, rows=_listed(named, numbers)))
        if open_:
            return questions[open_[0]]


async def _ask_model(
    doubts: Sequence[Doubt], replies: Sequence[str], context: ToolContext
) -> dict[int, Role]:
    """Return the role of each doubt that the model is sure of, by its place."""
    marks = {(named.name, number): mark for mark, (named, number) in enumerate(doubts)}
    lines = []
    for named in {named.name: named for named, _ in doubts}.values():
        table = named.table
        lines.append(f"\nTable {named.label}" + f": {table.title[:200]}" * bool(table.title))
        for number, text in sorted(table.lines.items()):
            remark = f" ({table.roles[number]})" if number in table.roles else ""
            if (mark := marks.get((named.name, number))) is not None:
                remark = " (it equals a sum of other rows)" * (table.doubts[number] == "adds up")
                remark += f" (the user says: {replies[mark]})" * bool(replies[mark])
            lines.append(
                f"{'' if mark is None else f'[{mark + 1}] '}line {number + 1}: {text}{remark}"
            )
    try:
        reply = await context.ask(
            RowRoles, _PROMPT, rows="\n".join(lines).strip(), request=context.request
        )
    except ToolError as error:  # the user is asked instead
        log.info("the model could not say what some rows are: %s", error)
        return {}
    given = [
        (mark - 1, role) for role, own in reply for mark in set(own) if 0 < mark <= len(doubts)
    ]
    once = [mark for mark, _ in given]
    return {mark: role for mark, role in given if once.count(mark) == 1}  # type: ignore[misc]


def _question(named: NamedTable, number: int, context: ToolContext) -> Question:
    lines = named.table.lines
    near = [n for n in sorted(lines) if abs(n - number) < 3 or n == min(lines)]
    return Question(
        text=w.WHICH_ROLE.fill(name=named.label, number=number + 1),
        kind="fact",
        choices=tuple(reply.say(context.language) for reply in w.REPLIES.values()),
        detail="\n".join(f"{'→' if n == number else ' '} {n + 1}: {lines[n]}" for n in near),
    )


def _listed(named: NamedTable, numbers: Iterable[int]) -> Phrase:
    texts = ((n, named.table.lines.get(n, "").split("|")) for n in numbers)
    cells = ((n, ", ".join(filter(None, map(str.strip, own)))) for n, own in texts)
    return w.listed([w.ROW.fill(number=n + 1, text=text[:_LABEL_CHARACTERS]) for n, text in cells])
