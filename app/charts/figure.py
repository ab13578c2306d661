"""A drawn chart with the table behind it, and the pieces that all charts share.

Horizontal positions are percentages and vertical ones pixels, so a chart fits any screen while its
text keeps its size. Shapes that must stretch go in a nested SVG that is 1,000 units wide.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from importlib.resources import files
from typing import NamedTuple

from markupsafe import Markup

from chronotopic.app.charts.palette import colour
from chronotopic.app.text import Cell, printable

_FOOT = 26


class Row(NamedTuple):
    """One mark of a chart as data, with the address that the mark opens."""

    cells: Sequence[Cell]
    href: str | None = None


@dataclass(frozen=True)
class Figure:
    """`kind` picks the margins in the stylesheet. A figure with a `width` scales as a picture."""

    title: str
    kind: str
    height: int
    marks: str
    columns: Sequence[str]
    rows: Callable[[], Iterable[Row]]
    width: int | None = None
    legend: Sequence[tuple[str, str, str | None]] = ()
    """Each curve's name, colour class and link, for screens too narrow to label it."""

    def inline(self) -> Markup:
        """The SVG element for a page."""
        size = f'viewBox="0 0 {self.width} {self.height}"' if self.width else 'width="100%"'
        return Markup(
            f'<svg class="chart {self.kind}" {size} height="{self.height}" role="group" '
            f'aria-label="{escape(self.title)}">{self.marks}</svg>'
        )

    def standalone(self, subject: str, source: str) -> str:
        """An SVG file that needs no stylesheet, with a title, a subject and a source."""
        marks = re.sub(r"<a [^>]*>", "<g>", self.marks).replace("</a>", "</g>")
        topics = sorted({int(k) for k in re.findall(r'class="t(\d+)', marks)})
        style = files("chronotopic.static").joinpath("chart.css").read_text("utf-8")
        style += "".join(f".t{k}{{color:{colour(k)}}}" for k in topics)
        plot = self.width or 720
        width, height = plot + 260, self.height + 120
        return printable(
            f'<svg xmlns="http://www.w3.org/2000/svg" class="chart" width="{width}" '
            f'height="{height}" viewBox="0 0 {width} {height}"><title>{escape(self.title)}</title>'
            f'<style>{style}</style><rect width="100%" height="100%" fill="#fff"/>'
            f'<text class="heading" x="20" y="28">{escape(self.title)}</text>'
            f'<text class="tick" x="20" y="46">{escape(subject)}</text>'
            f'<svg x="70" y="76" width="{plot}" height="{self.height}" overflow="visible">{marks}'
            f'</svg><text class="tick" x="20" y="{height - 14}">{escape(source)}</text></svg>'
        )


def linked(shape: str, title: str, href: str | None) -> str:
    """A shape with a tooltip. Keyboards reach its link through the chart's table."""
    inner = f"<title>{escape(title)}</title>{shape}"
    return f'<a href="{escape(href)}" tabindex="-1">{inner}</a>' if href else f"<g>{inner}</g>"


def stretched(shapes: str, height: int) -> str:
    """Shapes drawn on a width of 1,000, stretched to that of the chart."""
    return (
        f'<svg viewBox="0 0 1000 {height}" width="100%" height="{height}" '
        f'preserveAspectRatio="none" overflow="visible">{shapes}</svg>'
    )


def text_width(text: str, size: float) -> float:
    """A generous guess in pixels, since the server cannot know the reader's font."""

    def ems(letter: str) -> float:
        if letter in "mwMW@%" or unicodedata.east_asian_width(letter) in "WF":
            return 1.0
        if letter in " .,'fijlrt":
            return 0.42
        return 0.64 if letter.isascii() and not letter.isupper() else 0.78

    return size * sum(map(ems, text))


def round_numbers(low: float, high: float, most: int, least_step: float = 0) -> list[float]:
    """Up to about `most` multiples of 1, 2 or 5 times a power of ten, between the bounds."""
    rough = max((high - low) / most, least_step, 1e-12)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * n for n in (1, 2, 5, 10) if power * n >= rough)
    return [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step) + 1)]


@dataclass(frozen=True)
class Axis:
    """The horizontal extent of a chart, and its labelled positions."""

    start: float
    end: float
    ticks: Sequence[tuple[float, str]]

    def __call__(self, value: float) -> float:
        """The position of a value, from 0 to 100."""
        return 100 * (value - self.start) / ((self.end - self.start) or 1)


@dataclass(frozen=True)
class Frame:
    """Both scales of a chart. `bottom` and `top` are the values at the ends of the vertical one."""

    x: Axis
    bottom: float
    top: float
    height: int

    @cached_property
    def floor(self) -> int:
        """The baseline's position; the labels of the axis lie below it."""
        return self.height - _FOOT

    def y(self, value: float) -> float:
        """The position of a value in pixels, held within the frame."""
        part = (value - self.bottom) / ((self.top - self.bottom) or 1)
        return self.floor - (self.floor - 8) * (0 if part < 0 else 1 if part > 1 else part)

    def axes(self, label: Callable[[float], str] | None, least_step: float = 0) -> str:
        """Faint rules at round values, and the labelled baseline."""
        parts = []
        low, high = sorted((self.bottom, self.top))
        for value in round_numbers(low, high, max(2, self.height // 50), least_step):
            if label:
                y = f"{self.y(value):.0f}"
                parts.append(
                    f'<line class="grid" x2="100%" y1="{y}" y2="{y}"/>'
                    f'<text class="tick end" x="-7" y="{y}" dy="4">{escape(label(value))}</text>'
                )
        parts.append(f'<line class="axis" x2="100%" y1="{self.floor}" y2="{self.floor}"/>')
        crowded = sum(len(name) for _, name in self.x.ticks) > 20
        for n, (value, name) in enumerate(self.x.ticks):
            x = f"{self.x(value):.2f}%"
            parts.append(
                f'<line class="axis" x1="{x}" x2="{x}" y1="{self.floor}" y2="{self.floor + 4}"/>'
                f'<text class="tick middle{" minor" if crowded and n % 3 != 1 else ""}" x="{x}" '
                f'y="{self.floor + 19}">{escape(name)}</text>'
            )
        return f'<g aria-hidden="true">{"".join(parts)}</g>'

    def column(self, start: float, end: float, top: float = 0, bottom: float | None = None) -> str:
        """An invisible click target, by default of full height, since marks are hard to hit."""
        left, right = self.x(start), self.x(end)
        height = (self.floor if bottom is None else bottom) - top
        return (
            f'<rect class="hit" x="{left:.2f}%" width="{right - left:.2f}%" y="{top:.4g}" '
            f'height="{height:.4g}"/>'
        )


def marked(figure: Figure, axis: Axis, value: float, name: str) -> Figure:
    """The figure with a labelled vertical rule, if the value is on its axis."""
    if not axis.start <= value <= axis.end:
        return figure
    x = f"{axis(value):.2f}%"
    rule = (
        f'<line class="marker" x1="{x}" x2="{x}" y1="4" y2="{figure.height - _FOOT}"/>'
        f'<text class="label middle halo" x="{x}" y="-2">{escape(name)}</text>'
    )
    return replace(figure, marks=rule + figure.marks)
