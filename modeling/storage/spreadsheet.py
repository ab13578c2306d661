"""CSV that R and pandas read as it is, and in which a spreadsheet finds no formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@")
_ROWS_A_PIECE = 200  # Bounds memory only.


def _inert(cell: Any) -> Any:
    """Spreadsheets take a cell behind an apostrophe as text."""
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


def csv_pieces(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """The text of a table, some rows at a time."""
    remaining = chain([header], rows)
    while batch := list(islice(remaining, _ROWS_A_PIECE)):
        file = io.StringIO()
        csv.writer(file).writerows(map(_inert, row) for row in batch)
        yield file.getvalue()


def save_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """The byte-order mark is how Excel knows UTF-8; R and pandas skip it."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        file.writelines(csv_pieces(header, rows))


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    return "".join(csv_pieces(header, rows))


def original(cell: str) -> str:
    """A cell as it was before it was written."""
    return cell[1:] if _inert(cell[1:]) == cell else cell
