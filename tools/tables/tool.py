"""The query_table and make_chart tools."""

import asyncio
import re
import threading
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator

from language.markdown.escaping import literal_markdown
from language.phrase import Phrase
from tools.contract import Attachment, Document, Extent, Observation, Tool, ToolError, tool
from tools.files.workspace import fingerprint
from tools.parts import by_rows
from tools.tables.catalog import Catalog, NamedTable, unit_words, value_text
from tools.tables.charts import CHART, TOO_MANY, Kind, chart_of
from tools.tables.query import MOST_ROWS, SECONDS, Result, run_query

ROWS_SHOWN = 200
_ROWS_IN_PROSE = 8  # a longer result is shown as it is, so that no model retypes it
_CELL_CHARACTERS = 2000
_WORKS_ON_ALL = re.compile(r"\(|\b(?:WHERE|BY|DISTINCT|JOIN)\b", re.IGNORECASE)

TOTALS_LEFT_OUT = Phrase(
    en="Rows of {name} that only sum up other rows were left out: {count}.",
    zh="{name} 中有 {count} 行是合计，没有重复计入。",
)

ChartKind = Annotated[Kind, BeforeValidator(lambda kind: str(kind).lower().removesuffix(" chart"))]


def table_tools(catalog: Catalog, seconds: float = SECONDS) -> list[Tool]:
    async def run(sql: str) -> Result:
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
    async def query_table(sql: str) -> Observation:
        """Run one SQLite SELECT on the user's tables. Use it for every question about them."""
        result = await run(sql)
        shown = Attachment(kind="query result", data={}, markdown=_markdown(result), name=sql)
        return _observation(sql, result, shown if len(result.rows) > _ROWS_IN_PROSE else None)

    @tool(en="Drawing a chart: {title}", zh="画图：{title}", is_exact=True, escape=_in_quotes)
    async def make_chart(sql: str, kind: ChartKind, title: str) -> Observation:
        """Show the user a chart of a SELECT that gives labels, then numbers."""
        result = await run(sql)
        if result.total > len(result.rows):
            raise ToolError(TOO_MANY.fill(count=result.total, limit=MOST_ROWS))
        chart = chart_of(kind, " ".join(title.split())[:200], result.columns, result.rows)
        attachment = CHART.attach(chart, _markdown(result, chart.title), chart.title)
        return _observation(sql, result, attachment, for_chart=True)

    return [query_table, make_chart]


def _in_quotes(value: str) -> str:
    return value.replace("'", "''")


def _observation(
    sql: str, result: Result, attachment: Attachment | None, for_chart: bool = False
) -> Observation:
    sql, file = " ".join(sql.split()), result.tables[0].file
    units = [f"{c.heading} is {unit_words(c.unit)}." for c in result.used.values() if c.unit]
    rows = [
        " | ".join(f"{name}: {_cell(v)}" for name, v in zip(result.columns, row, strict=True))
        for row in result.rows[:ROWS_SHOWN]
    ]
    source = Document(
        url=f"file:{file}#query={fingerprint(sql.encode(errors='replace'))[:8]}",
        title=f"{file}: {sql}",
        text="\n".join([f"Query: {sql}", *units, *rows]),
        kind="file",
    )
    text = by_rows(source.title, [(source, bytes(1 + len(units)) + b"\1" * len(rows))])
    documents = replace(text, total=result.total).documents(text.stretches, "result")
    caveats = [c.caveat or c.ambiguity for c in result.used.values()]
    caveats += [
        TOTALS_LEFT_OUT.fill(name=table.label, count=table.table.totals_left_out)
        for table in result.tables
        if table.table.totals_left_out
    ]
    caveat = Phrase.joined(told) if (told := [phrase for phrase in caveats if phrase]) else None
    words = ["Drew the chart." * for_chart, caveat.en if caveat else ""]
    if result.total > len(rows):
        words.append(f"These are only the first {len(rows)} of {result.total} rows.")
    return Observation(
        text=" ".join(filter(None, words)),
        documents=[source] if for_chart else documents,
        attachments=[attachment] if attachment else [],
        caveat=caveat,
        items=[value_text(row[0]) for row in result.rows if row[0] is not None and not for_chart],
        computed_over=[_gone_through(sql, table, result.total) for table in result.tables],
    )


def _gone_through(sql: str, table: NamedTable, returned: int) -> Extent:
    """A bare LIMIT only reads the first rows, as read_file would."""
    whole = Extent(
        of=table.label,
        unit="rows",
        first=1,
        last=table.table.rows,
        total=table.table.rows,
        aim="query",
    )
    is_a_peek = re.search(r"\bLIMIT \d+ ?;?$", sql, re.I) and not _WORKS_ON_ALL.search(sql)
    return whole.model_copy(update={"last": returned, "aim": "whole"}) if is_a_peek else whole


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
