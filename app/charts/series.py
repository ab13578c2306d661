"""Charts of values along an axis: curves with bands, histograms and dots."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from markupsafe import Markup, escape

from chronotopic.app.charts.figure import Axis, Figure, Frame, Row, linked, stretched
from chronotopic.app.text import Cell, counted, number, percent, shortened

_LINE_HEIGHT = 16
_REACH = 6  # Pixels around a point within which a click is meant for it.


class Point(NamedTuple):
    """A value over a stretch of the axis. None leaves a gap; it is never drawn as zero."""

    name: str
    start: float
    end: float
    value: float | None
    low: float | None = None
    high: float | None = None
    href: str | None = None
    note: str = ""
    extra: Sequence[Cell] = ()

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


@dataclass(frozen=True)
class Series:
    """`ink` is the class that colours it: `t3` for a topic, `s0` to `s7` for anything else."""

    name: str
    ink: str
    points: Sequence[Point]
    href: str | None = None


def table_rows(series: Sequence[Series], banded: bool) -> Callable[[], Iterable[Row]]:
    return lambda: (
        Row((s.name, p.name, p.value, *((p.low, p.high) if banded else ()), *p.extra), p.href)
        for s in series
        for p in s.points
    )


def on_axis(axis: Axis, points: Sequence[Point]) -> list[Point]:
    """The points within a chart's window."""
    return [p for p in points if axis.start <= p.middle <= axis.end]


def runs(points: Sequence[Point]) -> list[list[Point]]:
    """Stretches with no gap. A lone point is widened to its period, so that it can be seen."""
    found = [list(run) for known, run in groupby(points, lambda p: p.value is not None) if known]
    return [
        run if run[1:] else [run[0]._replace(end=run[0].start), run[0]._replace(start=run[0].end)]
        for run in found
    ]


def _path(frame: Frame, points: Iterable[tuple[float, float | None]]) -> str:
    return "M" + " ".join([f"{round(10 * frame.x(x))},{frame.y(y or 0):.1f}" for x, y in points])


def _curve(frame: Frame, series: Series) -> str:
    unbroken = runs(series.points)
    line = "".join(_path(frame, ((p.middle, p.value) for p in run)) for run in unbroken)
    band = "".join(
        _path(frame, [(p.middle, p.high) for p in run] + [(p.middle, p.low) for p in run[::-1]])
        for run in unbroken
        if run[0].high is not None
    )
    shapes = f'<path class="band" d="{band}"/>' if band else ""
    return f'<g class="{series.ink}">{shapes}<path class="line" d="{line}"/></g>'


def _scatter(frame: Frame, series: Series, trend: Sequence[Point]) -> str:
    """Dots, under a line through coarser means."""
    known = [p for p in series.points if p.value is not None]
    dots = "".join(_path(frame, [(p.middle, p.value)]) + "h0" for p in known)
    line = "".join(_path(frame, ((p.middle, p.value) for p in run)) for run in runs(trend))
    return (
        f'<g class="{series.ink}"><path class="line dots" d="{dots}"/>'
        f'<path class="line trend" d="{line}"/></g>'
    )


def _end_labels(frame: Frame, series: Sequence[Series]) -> str:
    """Each curve's name beside its last point, moved no more than clears the others."""
    ends = sorted(
        (frame.y(known[-1]), n)
        for n, s in enumerate(series)
        if (known := [p.value for p in s.points if p.value is not None])
    )
    rungs = _LINE_HEIGHT * np.arange(len(ends))
    free = np.maximum.accumulate(np.array([y for y, _ in ends]) - rungs)
    placed = np.minimum(free, frame.floor - _LINE_HEIGHT * (len(ends) - 1) - 4) + rungs
    parts = []
    for (end, n), y in zip(ends, placed, strict=True):
        name = escape(shortened(series[n].name, 24))
        label = f'<text class="label" x="22" y="{y + 4:.0f}">{name}</text>'
        parts.append(
            f'<g class="{series[n].ink}"><path class="leader" d="M2,{end:.0f}L10,{y:.0f}H18"/>'
            f"{linked(label, series[n].name, series[n].href)}</g>"
        )
    return f'<svg class="end-labels" x="100%" overflow="visible">{"".join(parts)}</svg>'


def _targets(frame: Frame, series: Sequence[Series], label: Callable[[float], str]) -> str:
    """Click targets that never overlap: a period's column is split between its nearest points."""
    columns: dict[tuple[float, float], list[tuple[float, Series, Point]]] = {}
    for s in series:
        for p in s.points:
            if p.value is not None:
                columns.setdefault((p.start, p.end), []).append((frame.y(p.value), s, p))
    marks: dict[str, list[str]] = {s.ink: [] for s in series}
    for (start, end), column in columns.items():
        # A point with nothing to open yields to a close one that has.
        linked_ys = [y for y, _, p in column if p.href]
        kept = [c for c in column if c[2].href or all(abs(c[0] - y) > _REACH for y in linked_ys)]
        kept.sort(key=lambda c: c[0])
        cuts = [0, *((a[0] + b[0]) / 2 for a, b in pairwise(kept)), frame.floor + _REACH]
        for (y, s, p), (top, bottom) in zip(kept, pairwise(cuts), strict=True):
            if end > start:
                shape = frame.column(start, end, top, bottom)
            else:
                shape = (
                    f'<circle class="hit" cx="{frame.x(start):.2f}%" cy="{y:.0f}" r="{_REACH}"/>'
                )
            tip = f"{s.name}, {p.name}: {label(p.value or 0)}{p.note}"
            marks[s.ink].append(linked(shape, tip, p.href))
    return "".join(f'<g class="{ink}">{"".join(shapes)}</g>' for ink, shapes in marks.items())


def curves(
    title: str,
    axis: Axis,
    series: Sequence[Series],
    columns: Sequence[str],
    *,
    label: Callable[[float], str] = percent,
    from_zero: bool = True,
    height: int = 300,
    trend: Sequence[Point] = (),
) -> Figure:
    """Curves named at their ends, unless the title says all.

    `columns` heads the table: the series, the point, the value, then each extra. With a `trend`,
    points that are too noisy to join are drawn as dots around it.
    """
    series = [replace(s, points=on_axis(axis, s.points)) for s in series]
    known = [p for s in series for p in s.points if p.value is not None]
    values = [p.value for p in known if p.value is not None] or [0]
    highs = [p.high for p in known if p.high is not None]
    # A few thin periods can have bands far taller than any curve; those run off the top.
    top = min(max(highs), 1.3 * max(values)) if highs and not trend else max(values)
    margin = 0.06 * (top - min(values))
    frame = Frame(axis, 0 if from_zero else min(values) - margin, top + margin or 1, height)
    shapes = [_scatter(frame, s, trend) if trend else _curve(frame, s) for s in series]
    marks = [frame.axes(label), stretched("".join(shapes), height)]
    named = len(series) > 1 or any(s.href for s in series)
    if named:
        marks.append(_end_labels(frame, series))
    marks.append(_targets(frame, series, label))
    names = [*columns[:3], *(("low", "high") if highs else ()), *columns[3:]]
    kind = "named" if named else "plain"
    legend = [(s.name, s.ink, s.href) for s in series] if named else []
    rows = table_rows(series, bool(highs))
    return Figure(title, kind, height, "".join(marks), names, rows, legend=legend)


def histogram(title: str, axis: Axis, series: Series, height: int) -> Figure:
    """Counts of articles as columns."""
    series = replace(series, points=on_axis(axis, series.points))
    frame = Frame(axis, 0, max([1, *(p.value or 0 for p in series.points)]), height)
    marks = [frame.axes(number, least_step=1), f'<g class="{series.ink}">']
    for p in series.points:
        if p.value:
            left, width, top = axis(p.start), axis(p.end) - axis(p.start), frame.y(p.value)
            top = min(top, frame.floor - 1.5)
            bar = (
                f'<rect class="bar" x="{left + 0.08 * width:.2f}%" width="{0.84 * width:.2f}%" '
                f'y="{top:.1f}" height="{frame.floor - top:.1f}"/>'
            )
            tip = f"{p.name}: {counted(int(p.value), 'article')}"
            marks.append(linked(bar + frame.column(p.start, p.end), tip, p.href))

    def rows() -> Iterable[Row]:
        return (Row((p.name, p.value), p.href) for p in series.points)

    return Figure(title, "plain", height, "".join(marks) + "</g>", ["period", "articles"], rows)


def timeline(title: str, axis: Axis, dots: Sequence[Series], columns: Sequence[str]) -> Figure:
    """Articles by date and by a value from 0 to 1. Each series is one article."""
    frame = Frame(axis, 0, 1, 190)
    marks = [frame.axes(percent)]
    for s in dots:
        for p in s.points:
            x, y = f"{axis(p.middle):.2f}%", f"{frame.y(p.value or 0):.0f}"
            shape = (
                f'<line class="stem" x1="{x}" x2="{x}" y1="{y}" y2="{frame.floor}"/>'
                f'<circle class="dot" cx="{x}" cy="{y}" r="6"/>'
            )
            marks.append(f'<g class="{s.ink}">{linked(shape, f"{p.name}: {s.name}", p.href)}</g>')
    return Figure(
        title, "plain", frame.height, "".join(marks), columns, table_rows(dots, banded=False)
    )


def sparkline(values: Sequence[float | None]) -> Markup:
    """A small area on its own scale, in the colour of the text around it."""
    step, top = 1000 / len(values), max(value or 0 for value in values) or 1
    line = area = ""
    for known, group in groupby(enumerate(values), lambda pair: pair[1] is not None):
        if known:
            run = [(step * (n + 0.5), 50 - 42 * (value or 0) / top) for n, value in group]
            if len(run) == 1:  # Widened to its period, so that it can be seen.
                run = [(run[0][0] + side * step / 2, run[0][1]) for side in (-1, 1)]
            edge = " ".join([f"{x:.0f},{y:.1f}" for x, y in run])
            line += f"M{edge}"
            area += f"M{run[0][0]:.0f},50 {edge} {run[-1][0]:.0f},50"
    return Markup(
        '<svg class="chart spark" viewBox="0 6 1000 44" preserveAspectRatio="none" '
        f'aria-hidden="true"><path class="band" d="{area}"/><path class="line" d="{line}"/></svg>'
    )
