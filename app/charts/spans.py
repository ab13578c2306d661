"""Charts with a row for each name along the time axis: spans, strips of counts and ridges."""

from collections.abc import Sequence

from markupsafe import escape

from chronotopic.app.charts.figure import Axis, Figure, Frame, linked, stretched
from chronotopic.app.charts.series import Series, runs, table_rows
from chronotopic.app.text import counted, percent, shortened

_SPAN_ROW, _STRIP_ROW, _STRIP, _MARGIN = 20, 38, 16, 32
_RIDGE_ROW, _RIDGE = 48, 24


def _rules(frame: Frame) -> str:
    """The axis, and a faint rule up from each of its labels."""
    places = (f"{frame.x(value):.2f}%" for value, _ in frame.x.ticks)
    rules = (f'<line class="grid" x1="{x}" x2="{x}" y2="{frame.floor}"/>' for x in places)
    return "".join(rules) + frame.axes(None)


def spans(title: str, axis: Axis, rows: Sequence[Series], columns: Sequence[str]) -> Figure:
    """Each series is one point, drawn as a bar. Its name goes on the side with more room."""
    frame = Frame(axis, 0, 1, _SPAN_ROW * len(rows) + _MARGIN)
    marks = [_rules(frame)]
    for n, row in enumerate(rows):
        (p,), y = row.points, n * _SPAN_ROW
        left, right = axis(p.start), axis(p.end)
        x, shift, side = (left, -6, " end") if left > 100 - right else (right, 6, "")
        shape = (
            f'<rect class="hit" y="{y}" width="100%" height="{_SPAN_ROW}"/>'
            f'<rect class="bar" x="{left:.2f}%" width="{right - left:.2f}%" y="{y + 6}" '
            f'height="8"/><text class="label halo{side}" x="{x:.2f}%" dx="{shift}" y="{y + 14}">'
            f"{escape(shortened(row.name, 30))}</text>"
        )
        marks.append(f'<g class="{row.ink}">{linked(shape, row.name + p.note, p.href)}</g>')
    return Figure(title, "spans", frame.height, "".join(marks), columns, table_rows(rows, False))


def strips(title: str, axis: Axis, rows: Sequence[Series], columns: Sequence[str]) -> Figure:
    """A small histogram under each name, on its own scale, so that its gaps can be seen."""
    frame = Frame(axis, 0, 1, _STRIP_ROW * len(rows) + _MARGIN)
    marks = [frame.axes(None)]
    for n, row in enumerate(rows):
        floor, most = (n + 1) * _STRIP_ROW - 4, max(p.value or 0 for p in row.points)
        total = counted(int(sum(p.value or 0 for p in row.points)), "article")
        heights = [(p, round(2 + (_STRIP - 2) * p.value / most)) for p in row.points if p.value]
        shapes = "".join(
            f'<rect class="bar" x="{axis(p.start):.2f}%" y="{floor - height}" '
            f'width="{0.9 * (axis(p.end) - axis(p.start)):.2f}%" height="{height}"/>'
            for p, height in heights
        )
        name = (
            f'<text class="label" y="{floor - _STRIP - 4}">{escape(shortened(row.name, 60))}'
            f'<tspan class="tick" dx="8">{total}</tspan></text>'
        )
        marks.append(
            f'<g class="{row.ink}"><line class="grid" x2="100%" y1="{floor}" y2="{floor}"/>'
            f"{linked(name + shapes, row.name, row.href)}</g>"
        )
    return Figure(title, "strips", frame.height, "".join(marks), columns, table_rows(rows, False))


def ridges(title: str, axis: Axis, rows: Sequence[Series], columns: Sequence[str]) -> Figure:
    """A small area under each name, on its own scale, with its highest share beside the name."""
    frame = Frame(axis, 0, 1, _RIDGE_ROW * len(rows) + _MARGIN)
    areas, names = [], []
    for n, row in enumerate(rows):
        floor, highest = (n + 1) * _RIDGE_ROW, max(row.points, key=lambda p: p.value or 0)
        scale, area, line = _RIDGE / (highest.value or 1), "", ""
        for run in runs(row.points):
            xs = [round(10 * axis(p.middle)) for p in run]
            ys = [round(floor - scale * (p.value or 0)) for p in run]
            edge = " ".join(f"{x},{y}" for x, y in zip(xs, ys, strict=True))
            area, line = f"{area}M{xs[0]},{floor} {edge}V{floor}", f"{line}M{edge}"
        shapes = f'<path class="band" d="{area}"/><path class="line" d="{line}"/>'
        areas.append(f'<g class="{row.ink}">{shapes}</g>')
        peak = f"{percent(highest.value or 0)} · {highest.name}"
        name = (
            f'<rect class="hit" y="{floor - _RIDGE_ROW + 2}" width="100%" height="{_RIDGE_ROW}"/>'
            f'<text class="label" y="{floor - _RIDGE - 3}">{escape(shortened(row.name, 48))}'
            f'<tspan class="tick minor" dx="8">{escape(peak)}</tspan></text>'
        )
        names.append(linked(name, f"{row.name}: {peak}", row.href))
    marks = _rules(frame) + stretched("".join(areas), frame.height) + "".join(names)
    return Figure(title, "plain", frame.height, marks, columns, table_rows(rows, False))
