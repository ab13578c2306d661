"""Named values as horizontal bars from zero."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from markupsafe import escape

from chronotopic.app.charts.figure import Axis, Figure, Row, linked
from chronotopic.app.text import Cell, percent, shortened

_ROW = 38


class Bar(NamedTuple):
    name: str
    value: float
    ink: str
    href: str | None = None
    note: str = ""
    mark: float | None = None
    """A value to compare with, drawn as a tick."""
    interval: tuple[float, float] | None = None
    faint: bool = False
    sign: str = ""
    """Set before the name, where a narrow screen does not cut it off."""
    extra: Sequence[Cell] = ()


def _rule(left: float, right: float, top: int, bottom: int) -> str:
    return f'<line class="rule" x1="{left:.2f}%" x2="{right:.2f}%" y1="{top}" y2="{bottom}"/>'


def bars(
    title: str,
    items: Sequence[Bar],
    columns: Sequence[str],
    label: Callable[[float], str] = percent,
    zero: float = 0,
    end: float | None = None,
) -> Figure:
    """Each name stands above its bar, where even a phone has room for it."""
    values = [zero, zero if end is None else end, *(bar.value for bar in items)]
    values += [x for bar in items for x in (bar.mark or zero, *(bar.interval or ()))]
    axis = Axis(min(values), max(values), [])
    marks = []
    for n, bar in enumerate(items):
        left, right = sorted((axis(zero), axis(bar.value)))
        y = n * _ROW
        note = f'<tspan class="tick" dx="8">{escape(bar.note)}</tspan>' if bar.note else ""
        name = escape(bar.sign + shortened(bar.name, 80))
        kind = "bar faint" if bar.faint else "bar"
        shape = (
            f'<rect class="hit" y="{y}" width="100%" height="{_ROW - 4}"/>'
            f'<text class="label" y="{y + 14}"><tspan class="value">{escape(label(bar.value))}'
            f'</tspan><tspan dx="8">{name}</tspan>{note}</text>'
            f'<line class="grid" x2="100%" y1="{y + 25}" y2="{y + 25}"/>'
            f'<rect class="{kind}" x="{left:.2f}%" width="{right - left:.2f}%" y="{y + 21}" '
            'height="8"/>'
        )
        if bar.mark is not None:
            shape += _rule(axis(bar.mark), axis(bar.mark), y + 18, y + 32)
        if bar.interval:
            x = f"{axis(zero):.2f}%"
            shape += f'<line class="axis" x1="{x}" x2="{x}" y1="{y + 18}" y2="{y + 32}"/>'
            shape += _rule(axis(bar.interval[0]), axis(bar.interval[1]), y + 25, y + 25)
        marks.append(f'<g class="{bar.ink}">{linked(shape, bar.name, bar.href)}</g>')
    rows = [Row((bar.name, bar.value, *bar.extra), bar.href) for bar in items]
    return Figure(title, "bars", _ROW * len(items), "".join(marks), columns, lambda: rows)
