"""PowerPoint slides as text: shapes from the top down, tables, charts' figures, and notes."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree
from pptx import Presentation
from pptx.oxml.ns import qn

from tools.formats import faults
from tools.formats.cells import Cell, Merge, spread
from tools.formats.equations import equation_text
from tools.formats.numerals import numeral
from tools.formats.runs import Look, TextRun, joined
from tools.formats.table_text import table_text

_ONE = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "ea1": "一", "circle": "①"}


def slide_texts(package: IO[bytes]) -> list[str]:
    with faults.opening():
        slides = list(Presentation(package).slides)
    return ["\n".join(filter(None, _slide(slide))) for slide in slides]


def _slide(slide: Any) -> Iterator[str]:
    if slide.element.get("show") in ("0", "false"):
        yield "(This slide is hidden in the show.)"
    yield from _shapes(slide.shapes)
    for relation in slide.part.rels.values():
        if relation.reltype.endswith("/diagramData"):  # SmartArt
            parser = etree.XMLParser(resolve_entities=False)
            yield _text(etree.fromstring(relation.target_part.blob, parser))
    # python-pptx does not list a shape that holds an equation.
    yield from map(_text, slide.element.iter("{*}Choice"))
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder):
        yield (text := _text(notes.element)) and f"Speaker's notes: {text}"


def _shapes(shapes: Any) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)
        else:
            yield _text(shape.element)


def _text(element: Any) -> str:
    lines, counts = [], Counter[str]()
    for paragraph in element.iter(qn("a:p")):
        if not (text := joined(map(_run, paragraph)).strip()):
            continue
        level = paragraph.find(qn("a:pPr"))
        depth = "0" if level is None else level.get("lvl", "0")
        counts = Counter({at: count for at, count in counts.items() if at <= depth})
        if (rule := paragraph.find(f"{qn('a:pPr')}/{qn('a:buAutoNum')}")) is None:
            counts[depth] = 0
        else:
            kind = next(
                (one for name, one in _ONE.items() if re.match(name, rule.get("type"))), "1"
            )
            text = f"{numeral(int(rule.get('startAt', 1)) + counts[depth], kind)}. {text}"
            counts[depth] += 1
        lines.append("  " * min(int(depth), 8) + text)
    return "\n".join(lines)


def _run(node: Any) -> TextRun:
    if node.tag == qn("a:br"):
        return TextRun("\n")
    if equations := list(node.iter("{*}oMath")):
        return TextRun(" ".join(map(equation_text, equations)))
    style = {} if (found := node.find(qn("a:rPr"))) is None else found.attrib
    height = float(style.get("baseline", "0").rstrip("%"))
    look: Look = "raised" if height > 0 else "lowered" if height < 0 else "plain"
    is_struck = style.get("strike", "noStrike") != "noStrike"
    return TextRun(node.findtext(qn("a:t")) or "", "struck" if is_struck else look)


def _table(table: Any) -> str:
    grid: list[list[Cell]] = [[_text(cell._tc) for cell in row.cells] for row in table.rows]
    merges: list[Merge] = [
        ((top, left), (top + cell.span_height - 1, left + cell.span_width - 1))
        for top, row in enumerate(table.rows)
        for left, cell in enumerate(row.cells)
        if cell.is_merge_origin
    ]
    spread(grid, merges, numbers_too=True)
    return table_text(grid)


def _chart(chart: Any) -> Iterator[str]:
    title = _text(chart.chart_title.text_frame._txBody) if chart.has_title else ""
    yield f"Chart: {title}".removesuffix(": ")
    for plot in chart.plots:
        names = list(plot.categories)
        for series in plot.series:
            values = ("–" if value is None else f"{value:.15g}" for value in series.values)
            pairs = (f"{n}: {v}" for n, v in zip(names, values, strict=False)) if names else values
            yield " | ".join([series.name, *pairs])
