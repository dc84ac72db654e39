"""A chart of a query's result. What is stored is its figures; Altair draws them when asked."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel

from language.phrase import Phrase
from tools.contract import AttachmentKind, ToolError
from tools.formats.typed import typed_date
from tools.tables.catalog import value_text
from tools.workers.pool import in_worker
from tools.workers.process import Allowance

Kind = Literal["bar", "line", "scatter", "pie"]

_MOST_LABELS = {"bar": 60, "pie": 20}
_WIDTH, _HEIGHT = 520, 260
_LONG_LABELS = 36  # bytes of all labels together, past which a phone has no room for them in a row
_DRAWING = Allowance(seconds=60, megabytes=1000)
_FONTS = "Helvetica Neue, Arial, PingFang SC, Microsoft YaHei, Noto Sans CJK SC, sans-serif"

NEEDS_FIGURES = Phrase(
    en="A chart needs a query whose first column has labels and whose last has numbers.",
    zh="画图用的查询，第一列应是名称，最后一列应是数字。",
)
TOO_MANY = Phrase(
    en="The query gives {count:,} rows, too many for this chart. Group them into {limit}.",
    zh="查询结果有 {count:,} 行，这种图画不下。请先分组，或只取前 {limit} 行。",
)
REPEATED = Phrase(
    en="The label “{label}” comes more than once. Use GROUP BY, so that each has one value.",
    zh="“{label}”出现了不止一次。请用 GROUP BY，让每个名称只有一个数值。",
)
NO_PIE = Phrase(
    en="A pie takes one column of numbers, none of them negative. Use a bar chart.",
    zh="饼图只能用一列数字，且不能有负数。请改用柱状图。",
)


class Chart(BaseModel, frozen=True):
    kind: Kind
    title: str
    x_title: str
    y_title: str
    points: list[tuple[float | str, float, str]]  # a label or a number, a value, and its series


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
        raise ToolError(NEEDS_FIGURES)
    if len({x for x, _, _ in points}) > _MOST_LABELS.get(kind, len(points)):
        raise ToolError(TOO_MANY.fill(count=len(rows), limit=_MOST_LABELS[kind]))
    if kind == "pie" and any(y < 0 or series for _, y, series in points):
        raise ToolError(NO_PIE)
    seen = set()
    for x, _, series in points if kind != "scatter" else ():
        if (x, series) in seen:
            raise ToolError(REPEATED.fill(label=value_text(x)))
        seen.add((x, series))
    y_title = columns[figures[0]] if len(figures) == 1 else ""
    return Chart(kind=kind, title=title, x_title=columns[0], y_title=y_title, points=points)


def chart_spec(chart: Chart) -> dict[str, Any]:
    """Return it in Vega-Lite. Its fields have fixed names, so no label is read as an expression."""
    import altair as alt  # slow to import

    rows = [{"x": x, "y": y, "series": series} for x, y, series in chart.points]
    labels = list(dict.fromkeys(x for x, _, _ in chart.points))
    base = alt.Chart(title=chart.title)
    y = alt.Y("y:Q", title=chart.y_title or None)
    has_series = any(series for _, _, series in chart.points)
    channels: dict[str, Any] = {
        "tooltip": [alt.Tooltip("x:N", title=" "), alt.Tooltip("y:Q", title="  ", format=",")]
    }
    if has_series:
        channels["color"] = alt.Color("series:N", title=None, sort=None).legend(
            orient="bottom", columns=3
        )
    if chart.kind == "pie":
        slices = alt.Color("x:N", title=chart.x_title, sort=None).scale(
            scheme="tableau20" if len(labels) > 10 else "tableau10"
        )
        drawn = base.mark_arc().encode(theta="y:Q", color=slices, **channels)
    elif chart.kind == "bar" and sum(len(str(label).encode()) for label in labels) > _LONG_LABELS:
        channels |= {"yOffset": alt.YOffset("series:N", sort=None)} if has_series else {}
        across = alt.X("y:Q", title=chart.y_title or None)
        drawn = base.mark_bar().encode(across, alt.Y("x:N", title=None, sort=None), **channels)
        drawn = drawn.properties(height=max(160, min(900, 80 + 22 * len(rows))))
    elif chart.kind == "bar":
        channels |= {"xOffset": alt.XOffset("series:N", sort=None)} if has_series else {}
        x = alt.X("x:N", title=chart.x_title, sort=None).axis(labelAngle=0)
        drawn = base.mark_bar().encode(x, y, **channels)
    else:
        mark = (
            base.mark_line(point=len(labels) < 60) if chart.kind == "line" else base.mark_circle()
        )
        drawn = mark.encode(_scale(chart, labels), y, **channels)
    spec: dict[str, Any] = drawn.to_dict(validate=False)
    # In a layer, or Streamlit would load pandas and Arrow, 80 MB, to send these few rows.
    layer = {"data": {"values": rows}, "mark": spec.pop("mark"), "encoding": spec.pop("encoding")}
    spec = {key: spec[key] for key in spec.keys() - {"data", "datasets"}} | {"layer": [layer]}
    # The height is the plot's own, or a legend would squeeze it flat on a phone.
    return {"height": _HEIGHT, "autosize": {"type": "fit-x", "contains": "padding"}} | spec


def chart_svg(chart: Chart) -> str:
    """Drawn in a worker, as the library's JavaScript engine never gives its memory back."""
    return in_worker(_DRAWING, _svg, chart).result()


def chart_png(chart: Chart) -> bytes:
    """Its labels are drawn in this computer's fonts."""
    return in_worker(_DRAWING, _png, chart).result()


def _svg(chart: Chart) -> str:
    import vl_convert

    return str(vl_convert.vegalite_to_svg(_for_print(chart), allowed_base_urls=[]))


def _png(chart: Chart) -> bytes:
    import vl_convert

    return bytes(vl_convert.vegalite_to_png(_for_print(chart), scale=2, allowed_base_urls=[]))


def _for_print(chart: Chart) -> dict[str, Any]:
    return chart_spec(chart) | {"width": _WIDTH, "autosize": "pad", "config": {"font": _FONTS}}


def _scale(chart: Chart, labels: Sequence[float | str]) -> Any:
    import altair as alt

    if all(not isinstance(label, str) for label in labels):
        return alt.X("x:Q", title=chart.x_title).scale(zero=False).axis(format="~f")
    if all((day := typed_date(str(label))) and day[0] == label for label in labels):
        return alt.X("x:T", title=chart.x_title).scale(type="utc").axis(format="%Y-%m-%d")
    return alt.X("x:O", title=chart.x_title, sort=None).axis(labelOverlap=True, labelAngle=-45)
