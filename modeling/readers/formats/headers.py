"""Find a table's header row, which may be below a heading, and its separator."""

import csv
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from chronotopic.modeling.readers.fields.columns import KNOWN_NAMES, find_columns, key
from chronotopic.modeling.readers.fields.values import as_text
from chronotopic.modeling.readers.io.files import OPENING
from chronotopic.modeling.readers.options import ReadOptions

_HEADING_ROWS = 100  # Rows that may be the header. Exports put a few lines above it at most.
_ROWS_BELOW = 10  # Rows whose width is compared with a candidate's.
_SEPARATORS = ",\t;|"

Table = Sequence[Sequence[Any]]


class Header(NamedTuple):
    """`skip` lines come before it, and `below` is the first row after it."""

    skip: int
    separator: str
    names: list[str]
    below: list[str]


def count_roles(cells: Sequence[Any], options: ReadOptions) -> int:
    """How many roles this row would fill as a header."""
    names = [cell.strip(" '\"") for cell in cells if isinstance(cell, str) and len(cell) < 100]
    may_fill = options.columns or not KNOWN_NAMES.isdisjoint(map(key, names))
    return len(find_columns(names, options)) if may_fill else 0


def _rank(rows: Table, at: int, options: ReadOptions) -> tuple[int, bool, int]:
    """A header has usual names and the width of the rows below it, give or take a last cell."""
    cells = rows[at]
    below = [len(row) - len(cells) in (0, 1) for row in rows[at + 1 :][:_ROWS_BELOW] if row]
    filled = len(list(islice(filter(as_text, cells), 2)))
    fits = filled > 1 and sum(below) > len(below) / 2
    return count_roles(cells, options) * (3 if fits else 1), fits, filled


def header_row(rows: Table, options: ReadOptions) -> int:
    """The first of the rows that are most like a header."""
    return max(range(min(len(rows), _HEADING_ROWS)), key=lambda at: _rank(rows, at, options))


def find_header(head: str, options: ReadOptions) -> Header:
    """The header in the start of a delimited text."""
    csv.field_size_limit(OPENING + 1)
    lines, trials = head.split("\n"), []
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        ends, rows = [0], []
        for row in islice(reader, _HEADING_ROWS + _ROWS_BELOW):
            ends.append(reader.line_num)
            rows.append(row)
        at = header_row(rows, options)
        below = next(filter(None, rows[at + 1 :]), [])
        trials.append((_rank(rows, at, options), Header(ends[at], separator, rows[at], below)))
    return max(trials, key=lambda trial: (trial[0], -trial[1].skip))[1]
