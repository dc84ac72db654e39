"""A table of findings as Markdown, JSON, CSV and Excel, and in another order."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agent.records import wording
from agent.records.findings import Finding
from agent.records.run import Run
from agent.records.tables import Cell, Row, Table
from language.amounts import Amount
from language.dates import PartialDate
from language.figures import figures_in
from language.markdown.escaping import literal_markdown
from language.phrase import Language, Phrase
from language.terms import unaccented
from tools.documents.blocks import NOT_IN_XML
from tools.formats.formulas import inert_cell, looks_live

DETAILS = [
    Phrase(en="Field", zh="字段"),
    Phrase(en="Value", zh="内容"),
    Phrase(en="Check", zh="核对"),
    Phrase(en="Quote", zh="原文"),
    Phrase(en="Source", zh="来源"),
    Phrase(en="Date", zh="日期"),
]
TABLE = Phrase(en="Table", zh="表格")

# 48.000 is none: much of the world writes thousands so.
_NUMBER = re.compile(r"-?(?![1-9]\d{0,2}\.\d{3}$)(?:0|[1-9]\d{0,14})(\.\d+)?")


def sorted_by(table: Table, column: int, descending: bool = False) -> Table:
    """Figures sort by their size, and empty cells stay last."""

    def value(row: Row) -> str:
        cell = row.cells[column - 1] if column else None
        return cell.finding.value if cell else "" if column else row.item

    filled = [row for row in table.rows if value(row)]
    filled.sort(key=lambda row: _sort_key(value(row), bool(column)), reverse=descending)
    return replace(table, rows=filled + [row for row in table.rows if not value(row)])


def table_markdown(table: Table, language: Language) -> str:
    def cell_text(row: Row, cell: Cell | None) -> str:
        if not cell:
            return row.blank.say(language)
        badge = wording.badge_of(cell.finding)
        first, *others = (f"{literal_markdown(f.value)} [{f.source}]" for f in cell.findings)
        first += f" ⟨{wording.BADGES[badge].say(language)}⟩" if badge else ""
        return " / ".join([first, *others])

    lines = [
        map(literal_markdown, table.columns),
        ["---"] * len(table.columns),
        *([literal_markdown(r.item), *(cell_text(r, c) for c in r.cells)] for r in table.rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def table_json(table: Table) -> dict[str, Any]:
    def shown(finding: Finding) -> dict[str, Any]:
        return finding.model_dump(include={"value", "source", "quote", "verdict"})

    def name(row: Row) -> dict[str, Any]:
        unsourced = {"source": None, "quote": "", "verdict": "unchecked"}
        return (shown(row.listed_by) if row.listed_by else unsourced) | {"value": row.item}

    rows = [
        [
            name(row),
            *(c and shown(c.finding) | {"others": [*map(shown, c.others)]} for c in row.cells),
        ]
        for row in table.rows
    ]
    unseen = [row.item for row in table.rows if row.blank == wording.COULD_NOT_LOOK]
    return {"title": table.title, "columns": table.columns, "rows": rows, "could_not_look": unseen}


def table_csv(run: Run, table: Table, language: Language) -> bytes:
    """With a byte-order mark, or Excel garbles Chinese. No cell can become a formula."""
    text = io.StringIO()
    for line in _grid(run, table, language):
        csv.writer(text).writerow(map(inert_cell, line))
    return text.getvalue().encode("utf-8-sig")


def table_workbook(run: Run, table: Table, language: Language) -> bytes:
    """One sheet has the table, and another each value's quote and source."""
    from openpyxl import Workbook  # slow to import

    details = [[table.item_heading, *(name.say(language) for name in DETAILS)]]
    for finding in (finding for cell in table.cells for finding in cell.findings):
        source, badge = run.sources[finding.source], wording.badge_of(finding)
        verdict = wording.BADGES[badge].say(language) if badge else ""
        said = [finding.item, finding.field, finding.value, verdict, finding.quote]
        details.append([*said, source.url, str(source.published or "")])
    book = Workbook()
    book.remove(book.active)
    for name, lines in ((TABLE, _grid(run, table, language)), (wording.SOURCES, details)):
        _fill(book.create_sheet(name.say(language)), lines)
    book.save(data := io.BytesIO())
    return data.getvalue()


def _grid(run: Run, table: Table, language: Language) -> list[list[str]]:
    lines = [[*table.columns, wording.SOURCES.say(language)]]
    for row in table.rows:
        values = (" / ".join(f.value for f in c.findings) if c else "" for c in row.cells)
        urls = (run.sources[f.source].url for c in row.cells if c for f in c.findings)
        shown = (value or row.blank.say(language) for value in values)
        lines.append([row.item, *shown, " ".join(dict.fromkeys(urls))])
    return lines


def _fill(sheet: Any, lines: Sequence[Sequence[str]]) -> None:
    for number, line in enumerate(lines, 1):
        for column, text in enumerate(line, 1):
            cell = sheet.cell(number, column)
            if found := _NUMBER.fullmatch(text):
                cell.value = float(text)  # shown with the decimals it had: 3.10 is not 3.1
                cell.number_format = "0.".ljust(len(found[1]) + 1, "0") if found[1] else "0"
            else:
                cell.value, cell.data_type = NOT_IN_XML.sub("", text), "s"  # never a formula
                cell.quotePrefix = looks_live(text)  # not even once it has been edited
            sheet.column_dimensions[cell.column_letter].width = 24
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions


def _sort_key(value: str, by_figures: bool) -> tuple[bool, tuple[float, ...], str]:
    sizes: list[float] = []
    for figure in figures_in(value)[:1] if by_figures else ():
        if isinstance(parsed := figure.parsed, Amount):
            unit = min(figure.units, key=str, default=None)
            sizes = [unit.to_base(figure.value) if unit else figure.value]
        elif isinstance(parsed, PartialDate):
            sizes = [parsed.year or 0, parsed.month, parsed.day or 0]
        else:
            sizes = [parsed.value.hour, parsed.value.minute]
    return not sizes, tuple(sizes), unaccented(value).casefold()
