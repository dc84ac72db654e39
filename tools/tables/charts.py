"""A chart of a query's result. What is stored is its figures; they are drawn when asked."""

import math
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from tools.contract import AttachmentKind, ToolError
from tools.documents.rendering import typeset
from tools.formats.typed import typed_date
from tools.tables import wording as w
from tools.tables.catalog import value_text
from tools.workers.pool import in_worker
from tools.workers.process import Allowance

Kind = Literal["bar", "line", "scatter", "pie"]

_MOST_LABELS = {"bar": 60, "pie": 20}
_HEIGHT = 260
_LONG_LABELS = 36  # bytes of all labels together, past which a phone has no room for them in a row
_DRAWING = Allowance(seconds=60, megabytes=1000)


class Chart(BaseModel, frozen=True):
    kind: Kind
    title: str
    x_title: str
    y_title: str
    points: list[tuple[float | str, float, str]]  # a label or a number, a value, and its series

    @property
    def labels(self) -> list[Any]:
        return list(dict.fromkeys(x for x, _, _ in self.points))

    @property
    def scale(self) -> Literal["quantitative", "temporal", "ordinal"]:
        if self.kind in ("bar", "pie"):
            return "ordinal"
        if not any(isinstance(label, str) for label in self.labels):
            return "quantitative"
        are_days = all((day := typed_date(str(x))) and day[0] == x for x in self.labels)
        return "temporal" if are_days else "ordinal"

    @property
    def lies_down(self) -> bool:
        return self.kind == "bar" and sum(len(str(x).encode()) for x in self.labels) > _LONG_LABELS


CHART = AttachmentKind("chart", Chart)


def chart_of(
    kind: Kind, title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> Chart:
    """After the first column, each one of numbers is a series, and one of text names the series."""
    are_numbers = [
        all(isinstance(v, int | float | None) for v in own) for own in zip(*rows, strict=True)
    ]
    if kind == "scatter" and len(columns) > 2 and not are_numbers[0] and all(are_numbers[1:3]):
        return chart_of(kind, title, columns[1:3], [row[1:3] for row in rows])  # each point's name
    figures = [at for at in range(1, len(columns)) if are_numbers[at]]
    names = [at for at in range(1, len(columns)) if not are_numbers[at]]
    is_scale = are_numbers[0] and kind in ("line", "scatter")
    points: list[tuple[float | str, float, str]] = [
        (
            row[0] if is_scale else value_text(row[0]) or "–",
            float(value_text(row[at])),
            " ".join([*(value_text(row[n]) for n in names), *[columns[at]] * (len(figures) > 1)]),
        )
        for row in rows
        for at in figures
        if row[at] is not None and not (is_scale and row[0] is None)
    ]
    if not points:
        raise ToolError(w.NEEDS_FIGURES)
    if len({x for x, _, _ in points}) > _MOST_LABELS.get(kind, len(points)):
        raise ToolError(w.TOO_MANY.fill(count=len(rows), limit=_MOST_LABELS[kind]))
    if kind == "pie" and any(y < 0 or series for _, y, series in points):
        raise ToolError(w.NO_PIE)
    seen = set()
    for x, _, series in points if kind != "scatter" else ():
        if (x, series) in seen:
            raise ToolError(w.REPEATED.fill(label=value_text(x)))
        seen.add((x, series))
    y_title = columns[figures[0]] if len(figures) == 1 else ""
    return Chart(kind=kind, title=title, x_title=columns[0], y_title=y_title, points=points)


def chart_spec(chart: Chart) -> dict[str, Any]:
    """Return it in Vega-Lite. Its fields have fixed names, so no label is read as an expression."""
    x: dict[str, Any] = {"field": "x", "type": chart.scale, "title": chart.x_title, "sort": None}
    y = {"field": "y", "type": "quantitative", "title": chart.y_title or None}
    series = {"field": "series", "type": "nominal", "title": None, "sort": None}
    channels: dict[str, Any] = {"x": x, "y": y}
    if chart.kind == "pie":
        scheme = {"scheme": "tableau20" if len(chart.labels) > 10 else "tableau10"}
        channels = {"theta": y, "color": x | {"type": "nominal", "scale": scheme}}
    elif chart.lies_down:
        channels = {"x": y, "y": x | {"title": None}}
    elif chart.scale == "quantitative":
        x |= {"scale": {"zero": False}, "axis": {"format": "~f", "values": _ticks(chart.labels)}}
    elif chart.scale == "temporal":
        x |= {"scale": {"type": "utc"}, "axis": {"format": "%Y-%m-%d"}}
    else:
        x["axis"] = {"labelAngle": 0 if chart.kind == "bar" else -45, "labelOverlap": True}
    if any(name for _, _, name in chart.points):
        channels["color"] = series | {"legend": {"orient": "bottom", "columns": 3}}
        channels |= (
            {"yOffset" if chart.lies_down else "xOffset": series} if chart.kind == "bar" else {}
        )
    channels["tooltip"] = [{"field": "x", "title": " "}, y | {"title": "  ", "format": ","}]
    marks = {"bar": "bar", "pie": "arc", "scatter": "circle"}
    mark = marks.get(chart.kind) or {"type": "line", "point": len(chart.labels) < 60}
    rows = [{"x": x, "y": y, "series": name} for x, y, name in chart.points]
    return {
        "title": chart.title,
        "description": chart.title,
        # The height is the plot's own, or a legend would squeeze it flat on a phone.
        "height": max(160, min(900, 80 + 22 * len(rows))) if chart.lies_down else _HEIGHT,
        "autosize": {"type": "fit-x", "contains": "padding"},
        # In a layer, or Streamlit would load pandas and Arrow, 80 MB, to send these few rows.
        "layer": [{"data": {"values": rows}, "mark": mark, "encoding": channels}],
    }


def chart_svg(chart: Chart) -> str:
    """Its letters are outlines, so it needs no font."""
    return in_worker(_DRAWING, _drawn, chart, "svg").result().decode()


def chart_png(chart: Chart) -> bytes:
    return in_worker(_DRAWING, _drawn, chart, "png").result()


def _drawn(chart: Chart, picture: Literal["svg", "png"]) -> bytes:
    """Each place that Typst is given is a share of its axis."""
    labels, series = chart.labels, list(dict.fromkeys(name for _, _, name in chart.points))
    places: dict[Any, float] = {label: at for at, label in enumerate(labels)}
    if chart.scale == "temporal":
        places = {x: (datetime.fromisoformat(x) - datetime.min).total_seconds() for x in labels}
    elif chart.scale == "quantitative":
        places = {x: x for x in [*labels, *_ticks(labels)]}
    named = (
        _ticks(labels) if chart.scale == "quantitative" else sorted(labels, key=places.__getitem__)
    )
    low, high = min(places.values()), max(places.values())
    margin = 0.5 if chart.scale == "ordinal" else (high - low) / 30 or 1
    xs = {x: (place - low + margin) / (high - low + 2 * margin) for x, place in places.items()}
    ticks = _ticks([0, *(y for _, y, _ in chart.points)])
    data = chart.model_dump() | {
        "points": sorted((xs[x], y, series.index(name)) for x, y, name in chart.points),
        "x_ticks": [(xs[x], value_text(x)[:30]) for x in named],
        "y_ticks": [(y, f"{y:,.12g}") for y in ticks],
        "series": series,
        "lies_down": chart.lies_down,
    }
    return typeset(Path(__file__).with_name("chart.typ"), data, picture)


def _ticks(values: Sequence[float]) -> list[float]:
    """Return round numbers that span the values, and whole ones for whole values such as years."""
    low, high = min(values), max(values)
    rough = (high - low or 1) / 6
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    step = step if any(value % 1 for value in values) else max(1, step)
    first, last = math.floor(low / step), math.ceil(high / step)
    return [round(n * step, 12) for n in range(first, max(last, first + 1) + 1)]
