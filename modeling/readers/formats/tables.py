"""Tables: delimited text, workbooks and Parquet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.fields.columns import find_columns, find_layout, key
from chronotopic.modeling.readers.fields.values import as_text, flatten
from chronotopic.modeling.readers.formats.headers import (
    Header,
    count_roles,
    find_header,
    header_row,
)
from chronotopic.modeling.readers.io import limits
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import NO_RECORD, Rows, place

_PARQUET_BATCH = 2_000


class _Shape:
    """What a header says of the rows below it."""

    def __init__(self, header: Sequence[Any], options: ReadOptions) -> None:
        names: dict[str, None] = {}
        for i, cell in enumerate(header, 1):
            name = as_text(cell) or f"column {i}"
            names[f"{name} ({i})" if name in names else name] = None
        self.names = list(names)
        self._given = set(filter(as_text, header))
        roles = find_columns(self.names, options)
        self._enough_alone = {*roles.get("text", ()), *roles.get("file", ())}
        # Surplus cells have an owner in two cases: Scopus's funding statements, which take as many
        # columns as each export needs, and a last column of unquoted text.
        funding = [i for i, n in enumerate(self.names) if re.fullmatch(r"fundingtext\d+", key(n))]
        last = max((i for i, cell in enumerate(header) if as_text(cell)), default=0)
        self.funding = funding[-1] if funding else None
        self.text = last if self.names[last] in roles.get("text", ()) else None

    def is_header(self, cells: Sequence[Any]) -> bool:
        """Exports pasted end to end bring their headers, whose columns may differ."""
        return len(self._given.intersection(cells)) > len(self._given) / 2

    def is_note(self, cells: Sequence[Any]) -> bool:
        """A footer such as "Exported on 11 May 2024", which must not pass for an article."""
        return (
            self.names[0] not in self._enough_alone
            and (len(cells) == 1 or len(self._given) > 2)
            and not any(map(as_text, cells[1:]))
            and bool(re.search(r"(?i)\s|^total", as_text(cells[0])))
        )


def _named(
    member: Member, rows: Iterable[tuple[int, Sequence[Any]]], options: ReadOptions, separator: str
) -> Rows:
    """Rows under the names of the header above them."""
    shape, joined = None, []
    for number, cells in rows:
        if not any(map(as_text, cells)):
            continue
        if shape is None or shape.is_header(cells):
            shape = _Shape(cells, options)
            continue
        if shape.is_note(cells):
            yield number, NO_RECORD
            continue
        width, elastic = len(shape.names), shape.funding
        surplus = len(cells) - width
        if elastic is None and any(map(as_text, cells[width:])):
            if (elastic := shape.text) is None:
                remedy = f"put quotes around any cell that holds {separator!r}"
                yield number, f"it has {len(cells)} cells under {width} column names; {remedy}"
                continue
            joined.append(number)
        if surplus > 0 and elastic is not None:
            end = elastic + surplus + 1
            cells = [*cells[:elastic], f"{separator} ".join(cells[elastic:end]), *cells[end:]]
        yield number, dict(zip(shape.names, chain(cells, [""] * -surplus), strict=False))
    if joined:
        member.notes.append(
            f"{place(member.name, joined[0])}: rows with more cells than the header "
            f"({len(joined):,} in all) had the surplus joined to their text; if it belongs "
            f"elsewhere, put quotes around any cell that holds {separator!r}."
        )


def _cells(
    member: Member, skip: int, separator: str, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(limits.MAX_RECORD)
    reader = csv.reader(
        islice(member.lines(), skip, None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    row = skip
    try:
        for row, cells in enumerate(reader, skip + 1):
            if cells:
                yield row, cells
    except csv.Error as error:
        if "limit" in str(error):
            raise limits.too_long(member.name, row + 1) from error
        raise InputError(
            f"{member.name}, row {row + 1}: a quoted cell does not end where it should; close its "
            'quote, and double any quote inside it ("").'
        ) from error


def _is_quoted(member: Member, header: Header) -> bool:
    """Tab-separated files come with and without quoting, and only a trial tells which."""
    if header.separator != "\t":
        return True
    first = next(islice(member.lines(), header.skip, None))
    if not find_layout(header.names).quoted and not first.startswith('"'):
        return False
    try:
        rows = _cells(member, header.skip, "\t", quoted=True)
        spanning = sum("\n" in cell and "\t" in cell for _, cells in rows for cell in cells)
    except InputError:
        return False
    # Where every line is a whole row, two stray quotes have only happened to pair up.
    lines = filter(str.strip, islice(member.lines(), header.skip, None))
    return not spanning or any(line.count("\t") != first.count("\t") for line in lines)


def read_delimited(member: Member, options: ReadOptions) -> Rows:
    header = find_header(member.opening(), options)
    rows = _cells(member, header.skip, header.separator, _is_quoted(member, header))
    line = member.opening().split("\n")[header.skip + 1 :][:1]
    if len(header.below) == len(header.names) + 1 and "".join(line).startswith('"1"'):
        # R numbers the rows in a column that it leaves out of the header.
        rows = chain(islice(rows, 1), ((row, cells[1:]) for row, cells in rows))
    return _named(member, rows, options, header.separator)


def read_workbook(member: Member, options: ReadOptions) -> Rows:
    """Every sheet that has the best header in the book; the others are notes or summaries."""
    try:
        with (
            member.seekable() as file,
            CalamineWorkbook.from_filelike(file) as book,
        ):
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise InputError(
            f"{member.name} cannot be read as a workbook; save it again as .xlsx or CSV, "
            "without a password."
        ) from error
    starts = {name: header_row(rows, options) for name, rows in sheets.items() if rows}
    roles = {name: count_roles(sheets[name][at], options) for name, at in starts.items()}
    chosen = [name for name in starts if roles[name] >= min(3, max(roles.values()))]
    member.notes += (
        f"{member.name}: the sheet {name!r} was passed over, as it lacks the columns of articles."
        for name in starts
        if name not in chosen
    )
    for name in chosen:
        rows = enumerate(sheets[name][starts[name] :], starts[name] + 1)
        sheet = {"sheet": name} if len(chosen) > 1 else {}
        for row, fields in _named(member, rows, options, ","):
            yield row, fields if isinstance(fields, str) else sheet | fields


def read_parquet(member: Member, options: ReadOptions) -> Rows:
    import polars as pl

    row = 0
    try:
        with member.seekable() as file:
            for batch in pl.scan_parquet(file).collect_batches(chunk_size=_PARQUET_BATCH):
                member.allowance.spend(int(batch.estimated_size()))
                for fields in batch.iter_rows(named=True):
                    row += 1
                    yield row, flatten(fields)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{member.name} cannot be read as Parquet; save it again.") from error
