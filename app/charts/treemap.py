"""Groups of named tiles whose areas are their shares.

The layout is the squarified treemap of Bruls, Huizing and van Wijk (2000), with tiles that are
wider than tall, since they hold words.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import escape

from chronotopic.app.charts.figure import Figure, Row, linked, text_width
from chronotopic.app.text import Cell, shortened

_WIDTH = 1070  # Pixels: the narrowest chart, allowing for the generous guess at a text's width.
_ASPECT = 1.8
_HEADING, _GUTTER, _PADDING = 20, 8, 4
_FONT, _HEADING_FONT, _LINE = 11.5, 12.5, 13
_FEWEST = 8  # Letters of a cut word. Fewer tell little, and clutter the small tiles.


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Tile(NamedTuple):
    name: str
    share: float
    ink: str
    href: str | None
    extra: Sequence[Cell] = ()


class Group(NamedTuple):
    name: str
    href: str | None
    tiles: Sequence[Tile]


def squarify(sizes: Sequence[float], box: Box) -> Iterator[Box]:
    """A box for each size, which together fill `box`. The sizes are positive, the largest first."""
    x, y, width, height = box
    scale = width * height / sum(sizes)
    areas = [size * scale for size in sizes]
    while areas:
        upright = width / _ASPECT >= height  # The next strip runs along the shorter side.
        side, ideal = (height, _ASPECT) if upright else (width, 1 / _ASPECT)
        count, best = 0, float("inf")
        while count < len(areas):
            depth = sum(areas[: count + 1]) / side
            ratios = depth**2 / areas[0] / ideal, depth**2 / areas[count] / ideal
            if (worst := max(*ratios, *(1 / ratio for ratio in ratios))) > best:
                break
            count, best = count + 1, worst
        depth, along = sum(areas[:count]) / side, 0.0
        for length in (area / depth for area in areas[:count]):
            yield Box(x, y + along, depth, length) if upright else Box(x + along, y, length, depth)
            along += length
        if upright:
            x, width = x + depth, max(width - depth, 1e-9)
        else:
            y, height = y + depth, max(height - depth, 1e-9)
        areas = areas[count:]


def _percent(x: float) -> str:
    return f"{round(100 * x / _WIDTH, 1):g}%"


def _cut(text: str, room: float, font: float) -> str:
    while text and text_width(text, font) > room:
        text = text[:-2].rstrip() + "…" if text[2:] else ""
    return text


def _lines(name: str, box: Box) -> list[str]:
    """As many of a name's parts as fit whole, each broken between words where it must be."""
    room, most, lines = box.width - _PADDING, (box.height - _PADDING) // _LINE, list[str]()
    for part in name.split(", "):
        own: list[str] = []
        for word in part.split():
            if own and text_width(f"{own[-1]} {word}", _FONT) <= room:
                own[-1] += f" {word}"
            else:
                own.append(word)
        if len(lines + own) > most or any(text_width(line, _FONT) > room for line in own):
            break
        lines += own
    if most >= 1 and not lines and len(cut := _cut(name.split(", ")[0], room, _FONT)) > _FEWEST:
        return [cut]
    return lines


def _tile(tile: Tile, box: Box) -> str:
    left, right = (round(x) for x in (box.x, box.x + box.width))
    top, bottom = round(box.y), round(box.y + box.height)
    shape = (
        f'<rect class="{tile.ink} tile" x="{_percent(left)}" y="{top}" '
        f'width="{_percent(right - left)}" height="{bottom - top}"/>'
    )
    for n, line in enumerate(_lines(tile.name, box), 1):
        shape += f'<text x="{_percent(left)}" y="{top + n * _LINE}" dx="4">{escape(line)}</text>'
    return linked(shape, tile.name, tile.href)


def _heading(group: Group, box: Box) -> str:
    parts = shortened(group.name, 60).split(", ")
    while parts[1:] and text_width(", ".join(parts), _HEADING_FONT) > box.width:
        parts.pop()
    name = _cut(", ".join(parts), box.width, _HEADING_FONT)
    place = f'x="{_percent(box.x)}" y="{box.y + _HEADING - 6:.0f}"'
    return linked(f'<text class="group" {place}>{escape(name)}</text>', group.name, group.href)


def treemap(title: str, groups: Sequence[Group], columns: Sequence[str], height: int) -> Figure:
    """Each group lies under its name, unless there is only one."""

    def size(tiles: Sequence[Tile]) -> float:
        return sum(tile.share for tile in tiles) + 1e-9

    groups, marks = sorted(groups, key=lambda group: -size(group.tiles)), []
    whole = Box(0, 0, _WIDTH + _GUTTER, height + _GUTTER)
    for group, outer in zip(groups, squarify([size(g.tiles) for g in groups], whole), strict=True):
        box = outer._replace(width=outer.width - _GUTTER, height=outer.height - _GUTTER)
        if groups[1:] and box.height > 1.5 * _HEADING:
            marks.append(_heading(group, box))
            box = box._replace(y=box.y + _HEADING, height=box.height - _HEADING)
        if min(box.width, box.height) > 0:
            tiles = sorted(group.tiles, key=lambda tile: -tile.share)
            marks += map(_tile, tiles, squarify([size([tile]) for tile in tiles], box))

    def rows() -> Iterator[Row]:
        return (Row((t.name, t.share, *t.extra, g.name), t.href) for g in groups for t in g.tiles)

    return Figure(title, "tiles", height, f'<g class="names">{"".join(marks)}</g>', columns, rows)
