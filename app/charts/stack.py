"""Shares piled on one another, each band named inside itself."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from markupsafe import escape
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from chronotopic.app.charts.figure import Axis, Figure, Frame, linked, stretched, text_width
from chronotopic.app.charts.series import Series, table_rows
from chronotopic.app.text import percent, shortened

_GRID = np.linspace(0, 100, 201)
_NARROWEST = 900  # Pixels. On a smaller screen the chart scrolls.
_FONT = 11.5
_LABEL_HEIGHT = 14


def _splines(heights: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each edge and period, the start, control and end heights of a quadratic curve.

    Neighbouring periods meet at their mean, which rounds the corners and never lets edges cross.
    """
    padded = np.pad(heights, ((0, 0), (1, 1)), constant_values=np.nan)
    parts = np.stack([(padded[:, :-2] + heights) / 2, heights, (padded[:, 2:] + heights) / 2], -1)
    return np.where(np.isnan(parts), heights[..., None], parts)


def _outline(xs: list[list[float]], upper: list[list[float]], lower: list[list[float]]) -> str:
    """The path around a band over consecutive periods, each given by its curve's three points."""

    def edge(xs: list[list[float]], ys: list[list[float]], first: int, last: int) -> str:
        return f"{xs[0][first]:.1f},{ys[0][first]:.1f}" + "".join(
            f"Q{x[1]:.1f},{y[1]:.1f} {x[last]:.1f},{y[last]:.1f}"
            for x, y in zip(xs, ys, strict=True)
        )

    return f"M{edge(xs, upper, 0, 2)}L{edge(xs[::-1], lower[::-1], 2, 0)}Z"


def _label(series: Series, tops: NDArray[np.float64], bottoms: NDArray[np.float64]) -> str:
    """The name, or its first words, where the band has most room. NaN marks a gap."""
    words = shortened(series.name, 40).split(", ")
    for count in range(len(words), 0, -1):
        name = ", ".join(words[:count])
        span = min(len(_GRID), int(len(_GRID) * text_width(name, _FONT) / _NARROWEST) + 2)
        top = sliding_window_view(tops, span).max(axis=1)
        bottom = sliding_window_view(bottoms, span).min(axis=1)
        room = np.nan_to_num(bottom - top)
        best = int(np.argmax(room - np.abs(np.linspace(-1, 1, len(room)))))  # Ties: the middle.
        if room[best] >= (12 if count > 1 else 7):
            x, y = _GRID[best : best + span].mean(), (top[best] + bottom[best]) / 2 + 4
            text = f'<text class="on-band middle" x="{x:.1f}%" y="{y:.0f}">{escape(name)}</text>'
            if room[best] < _LABEL_HEIGHT or not series.href:
                return f'<g class="inert">{text}</g>'  # It must not take a neighbour's clicks.
            return linked(text, series.name, series.href)
    return ""


def stack(
    title: str, axis: Axis, series: Sequence[Series], columns: Sequence[str], height: int
) -> Figure:
    """The first series lies lowest. All have the same periods and the same gaps."""
    values = np.array([[p.value or 0 for p in s.points] for s in series])
    sums = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
    frame = Frame(axis, 0, 1, height)
    periods = series[0].points
    filled = np.array([p.value is not None for p in periods])
    heights = np.array([[frame.y(value) for value in row] for row in sums.tolist()])
    splines = _splines(np.where(filled, heights, np.nan))
    xs = np.array([[10 * axis(x) for x in (p.start, p.middle, p.end)] for p in periods])
    at = np.searchsorted(xs[:-1, 2], 10 * _GRID)
    along = (10 * _GRID - xs[at, 0]) / (xs[at, 2] - xs[at, 0])
    weights = np.stack([(1 - along) ** 2, 2 * along * (1 - along), along**2], -1)
    edges = (splines[:, at] * weights).sum(axis=-1)
    runs = [list(run) for known, run in groupby(range(len(periods)), filled.__getitem__) if known]

    def outline(band: int, run: list[int]) -> str:
        return _outline(*(a[run].tolist() for a in (xs, splines[band + 1], splines[band])))

    areas, targets, labels = [], [], []
    for n, s in enumerate(series):
        areas.append(f'<path class="{s.ink} area" d="{"".join(outline(n, r) for r in runs)}"/>')
        # A period's click target is its own piece of the band, exactly as drawn.
        for t in np.flatnonzero((splines[n] - splines[n + 1]).max(axis=1) >= 0.5).tolist():
            p = s.points[t]
            tip = f"{s.name}, {p.name}: {percent(p.value or 0)}{p.note}"
            targets.append(linked(f'<path class="hit" d="{outline(n, [t])}"/>', tip, p.href))
        labels.append(_label(s, edges[n + 1], edges[n]))
    marks = frame.axes(percent) + stretched("".join(areas + targets), height) + "".join(labels)
    return Figure(title, "wide", height, marks, columns, table_rows(series, banded=False))
