"""The query_table and make_chart tools."""

import asyncio
import threading
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator

from language.markdown.escaping import literal_markdown
from language.phrase import Language, Phrase
from tools.contract import (
    Attachment,
    Document,
    Extent,
    Observation,
    Outcome,
    Question,
    Tool,
    ToolContext,
    ToolError,
    tool,
)
from tools.files.workspace import fingerprint
from tools.formats.layout import Role
from tools.parts import by_rows
from tools.tables import wording as w
from tools.tables.catalog import Catalog, NamedTable, unit_words, value_text
from tools.tables.charts import CHART, Kind, chart_of
from tools.tables.columns import Notation, normal
from tools.tables.loading import column_name
from tools.tables.query import MOST_ROWS, SECONDS, Result, known_names, run_query
from tools.tables.readings import reading_of, recall, remarks_on, settle
from tools.tables.sql import measures_in, words_in

ROWS_SHOWN = 200
_ROWS_IN_PROSE = 8  # a longer result is shown as it is, so that no model retypes it
_CELL_CHARACTERS = 2000

ChartKind = Annotated[Kind, BeforeValidator(lambda kind: str(kind).lower().removesuffix(" chart"))]


def table_tools(catalog: Catalog, seconds: float = SECONDS) -> list[Tool]:
    """They serve one run."""
    settling = asyncio.Lock()  # steps that run together ask the model once
    charts: dict[str, list[str]] = {}  # what is drawn under each title

    async def run(sql: str, context: ToolContext) -> Result | Question:
        async with settling:
            if question := await settle(catalog, sql, context):
                return question
        stop = threading.Event()
        try:
            return await asyncio.to_thread(run_query, catalog, sql, stop, seconds)
        finally:
            stop.set()

    @tool(
        en="Computing from the table",
        zh="用表格计算",
        lists_items=True,
        read_only=True,
        is_exact=True,
        escape=_in_quotes,
    )
    async def query_table(sql: str, context: ToolContext) -> Outcome:
        """Run one SQLite SELECT on the user's tables. Use it for every question about them."""
        if isinstance(result := await run(sql, context), Question):
            return result
        shown = Attachment(kind="query result", data={}, markdown=_markdown(result), name=sql)
        long = [shown] * (len(result.rows) > _ROWS_IN_PROSE)
        return _observation(catalog, sql, result, context.language, long)

    @tool(en="Drawing a chart: {title}", zh="画图：{title}", is_exact=True, escape=_in_quotes)
    async def make_chart(sql: str, kind: ChartKind, title: str, context: ToolContext) -> Outcome:
        """Show the user a chart of a SELECT that gives labels, then numbers."""
        if isinstance(result := await run(sql, context), Question):
            return result
        if result.total > len(result.rows):
            raise ToolError(w.TOO_MANY.fill(count=result.total, limit=MOST_ROWS))
        title = " ".join(title.split())[:200] or result.columns[-1]  # an export finds it by that
        chart = chart_of(kind, title, result.columns, result.rows)
        drawing = fingerprint(chart.model_dump_json().encode())
        if drawing not in (namesakes := charts.setdefault(chart.title, [])):
            namesakes.append(drawing)
        if earlier := namesakes.index(drawing):
            chart = chart.model_copy(update={"title": f"{chart.title} ({earlier + 1})"})
        attachment = CHART.attach(chart, _markdown(result, chart.title), drawing)
        return _observation(catalog, sql, result, context.language, [attachment], for_chart=True)

    @tool(en="Correcting how {table} is read", zh="更正 {table} 的读法")
    async def correct_table(
        table: str,
        context: ToolContext,
        rows: dict[int, Role] = {},  # noqa: B006 - each call gets a copy
        columns: dict[str, Notation] = {},  # noqa: B006
    ) -> Observation:
        """Only if the user says that a table was misread: set rows by number, or columns."""
        recall(catalog, context)
        found = await asyncio.to_thread(catalog.named_in, table)
        if not (named := next((one for one in found if one.name in words_in(table)), None)):
            known = await asyncio.to_thread(known_names, catalog, found)
            raise ToolError(w.NO_SUCH_PART.fill(part=table, known=known))
        headings = {name: column.heading for name, column in named.table.columns.items()}
        unknown = [name for name in columns if column_name(name) not in headings]
        if unknown := unknown + [str(n) for n in rows if not 0 < n <= named.table.end]:
            known = known_names(catalog, [named])
            raise ToolError(w.NO_SUCH_PART.fill(part=unknown[0], known=known))
        before = dict(catalog.choices)
        catalog.choose(named, {number - 1: role for number, role in rows.items()})
        catalog.choose(named, {headings[column_name(n)]: how for n, how in columns.items()})
        try:
            tables = await asyncio.to_thread(catalog.named_in, table)
        except ToolError:  # it would leave the file with no rows, and nothing to correct it on
            catalog.choices = before
            raise
        changes = [w.ROW.fill(number=number, text=w.ROLES[role]) for number, role in rows.items()]
        changes += [w.COLUMN.fill(name=name, how=w.NOTATIONS[how]) for name, how in columns.items()]
        said = w.CORRECTED.fill(name=named.label, changes=w.listed(changes))
        readings = [reading_of(catalog, one) for one in tables]
        return Observation(text=f"{said.en} Query it again.", attachments=readings, trace=[said])

    return [query_table, make_chart, correct_table]


def _in_quotes(value: str) -> str:
    return normal(value).replace("'", "''")  # or a full-width one would end the text later


def _observation(
    catalog: Catalog,
    sql: str,
    result: Result,
    language: Language,
    attachments: list[Attachment],
    for_chart: bool = False,
) -> Observation:
    sql, file = " ".join(sql.split()), result.tables[0].file
    units = dict.fromkeys(f"{c.heading} is {unit_words(c.unit)}." for c in result.used if c.unit)
    rows = [
        " | ".join(f"{name}: {_cell(v)}" for name, v in zip(result.columns, row, strict=True))
        for row in result.rows[:ROWS_SHOWN]
    ]
    source = Document(
        url=f"file:{file}#query={fingerprint(sql.encode(errors='replace'))[:8]}",
        title=f"{file}: {_what_was_counted(sql, result).say(language)}",
        text="\n".join([f"Query: {sql}", *units, *rows]),
        kind="file",
    )
    text = by_rows(source.title, [(source, bytes(1 + len(units)) + b"\1" * len(rows))])
    documents = replace(text, total=result.total).documents(text.segments, "result")
    caveats = [p for c in result.used for p in [*c.caveats, c.ambiguity] if p]
    caveats += [remark for table in result.tables for remark in remarks_on(table)]
    caveat = Phrase.joined(list(dict.fromkeys(caveats))) if caveats else None
    words = ["Drew the chart." * for_chart, caveat.en if caveat else ""]
    if result.total > len(rows):
        words.append(f"These are only the first {len(rows)} of {result.total} rows.")
    return Observation(
        text=" ".join(filter(None, words)),
        documents=[source] if for_chart else documents,
        attachments=[*attachments, *(reading_of(catalog, table) for table in result.tables)],
        caveat=caveat,
        items=[value_text(row[0]) for row in result.rows if row[0] is not None and not for_chart],
        computed_over=[_gone_through(sql, table, result.total) for table in result.tables],
    )


def _what_was_counted(sql: str, result: Result) -> Phrase:
    """Such as "total of Amount, by Region (2026-05)". Code writes it, so it claims nothing."""
    headings = {column.name: Phrase.verbatim(column.heading) for column in result.used}
    calls = measures_in(sql)
    measures = [
        w.MEASURES.get(how, w.MEASURES["sum"]).fill(name=headings.get(name, w.ROWS))
        for how, name in calls
        if name in headings or how == "count"
    ]
    others = [heading for name, heading in headings.items() if all(name != n for _, n in calls)]
    what = w.listed(measures or others)
    what = w.BY.fill(what=what, names=w.listed(others)) if measures and others else what
    sought = [
        Phrase.verbatim(text.strip("%"))
        for text in sql.split("'")[1::2]
        if text[:1] != "%" or text[-1] == "%"
    ]
    return w.FOR.fill(what=what, values=w.listed(sought)) if sought else what


def _gone_through(sql: str, table: NamedTable, returned: int) -> Extent:
    """A bare LIMIT only reads the first rows, as read_file would."""
    words, total = words_in(sql), table.table.rows
    works_on_all = "(" in sql or words & {"where", "by", "distinct", "join"}
    if "limit" in words and not works_on_all:
        return Extent(of=table.label, unit="rows", first=1, last=returned, total=total)
    return Extent(of=table.label, unit="rows", first=1, last=total, total=total, aim="query")


def _markdown(result: Result, title: str = "") -> Phrase:
    lines = [
        map(literal_markdown, result.columns),
        ["---"] * len(result.columns),
        *([literal_markdown(_cell(value)) for value in row] for row in result.rows[:ROWS_SHOWN]),
    ]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    heading = f"**{literal_markdown(title)}**\n\n" if title else ""
    more = f"\n\n… {ROWS_SHOWN} / {result.total:,}" * (result.total > ROWS_SHOWN)
    return Phrase.verbatim(heading + table + more)


def _cell(value: object) -> str:
    text = value_text(value) or "–"
    return text if len(text) <= _CELL_CHARACTERS else f"{text[:_CELL_CHARACTERS]}…"
