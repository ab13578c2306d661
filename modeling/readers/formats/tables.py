"""Tables: delimited text, workbooks and Parquet."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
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
_WORKBOOK_SUFFIXES = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")
_STRAY_QUOTE = (
    "a quoted cell does not end where it should; close its quote, and double any quote inside it "
    '("")'
)


class _Columns:
    """A header's column names, and how to treat the rows that do not fit it."""

    def __init__(self, header: Sequence[Any], options: ReadOptions) -> None:
        names: dict[str, None] = {}
        for i, cell in enumerate(header, 1):
            name = as_text(cell) or f"column {i}"
            names[f"{name} ({i})" if name in names else name] = None
        self.names = list(names)
        self._given = set(filter(as_text, header))
        roles = find_columns(self.names, options)
        self._may_stand_alone = {*roles.get("text", ()), *roles.get("file", ())}
        # Surplus cells belong to a known column in two cases: Scopus's funding statements, which
        # take as many columns as each export needs, and a last column of unquoted text.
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
            self.names[0] not in self._may_stand_alone
            and (len(cells) == 1 or len(self._given) > 2)
            and not any(map(as_text, cells[1:]))
            and bool(re.search(r"(?i)\s|^total", as_text(cells[0])))
        )


def _named(
    member: Member,
    rows: Iterable[tuple[int, Sequence[Any] | None]],
    options: ReadOptions,
    separator: str,
) -> Rows:
    """Rows under the names of the header above them."""
    columns, joined = None, []
    for number, cells in rows:
        if cells is None:
            yield number, _STRAY_QUOTE
            continue
        if not any(map(as_text, cells)):
            continue
        if columns is None or columns.is_header(cells):
            columns = _Columns(cells, options)
            continue
        if columns.is_note(cells):
            yield number, NO_RECORD
            continue
        width, overflow = len(columns.names), columns.funding
        surplus = len(cells) - width
        if overflow is None and any(map(as_text, cells[width:])):
            if (overflow := columns.text) is None:
                remedy = f"put quotes around any cell that holds {separator!r}"
                yield number, f"it has {len(cells)} cells under {width} column names; {remedy}"
                continue
            joined.append(number)
        if surplus > 0 and overflow is not None:
            end = overflow + surplus + 1
            cells = [*cells[:overflow], f"{separator} ".join(cells[overflow:end]), *cells[end:]]
        yield number, dict(zip(columns.names, chain(cells, [""] * -surplus), strict=False))
    if joined:
        member.notes.append(
            f"{place(member.name, joined[0])}: rows with more cells than the header "
            f"({len(joined):,} in all) had the surplus joined to their text; if it belongs "
            f"elsewhere, put quotes around any cell that holds {separator!r}."
        )


def _cells(member: Member, header: Header, quoted: bool) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's number and cells, or `None` for a row that a stray quote has spoilt.

    Where such a quote may have swallowed other rows, or split its own in two, the run stops.
    """
    csv.field_size_limit(limits.MAX_RECORD)
    lines: list[str] = []  # Those of the row being read.

    def remembered() -> Iterator[str]:
        for line in islice(member.lines(), header.skip, None):
            lines.append(line)
            yield line

    def is_whole_row(line: str) -> bool:
        return line.count(header.separator) >= len(header.names) - 1

    reader = csv.reader(
        remembered(),
        delimiter=header.separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    spoilt = 0  # The previous row's number, if it was spoilt.
    for row in count(header.skip + 1):
        lines.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "limit" in str(error):
                raise limits.too_long(member.name, row) from error
            if "end of data" in str(error) or row == header.skip + 1:
                raise _unclosed(member, row) from error
            if any(map(is_whole_row, lines[1:])) or (spoilt and not is_whole_row(lines[0])):
                raise _unclosed(member, spoilt or row) from error
            spoilt = row
            yield row, None
            continue
        if cells:
            if spoilt and len(cells) < len(header.names):
                raise _unclosed(member, spoilt)
            spoilt = 0
            yield row, cells


def _unclosed(member: Member, row: int) -> InputError:
    return InputError(f"{member.name}, row {row}: {_STRAY_QUOTE}.")


def _is_quoted(member: Member, header: Header) -> bool:
    """Tab-separated files come with and without quoting, and only a trial tells which."""
    if header.separator != "\t":
        return True
    first = next(islice(member.lines(), header.skip, None))
    if not find_layout(header.names).quoted and not first.startswith('"'):
        return False
    try:
        spanning = False
        for _, cells in _cells(member, header, quoted=True):
            if cells is None:
                return first.startswith('"')
            spanning |= any("\n" in cell and "\t" in cell for cell in cells)
    except InputError:
        return False
    # Where every line is a whole row, two stray quotes have only happened to pair up.
    lines = filter(str.strip, islice(member.lines(), header.skip, None))
    return not spanning or any(line.count("\t") != first.count("\t") for line in lines)


def read_delimited(member: Member, options: ReadOptions) -> Rows:
    header = find_header(member.opening(), options)
    rows = _cells(member, header, _is_quoted(member, header))
    line = member.opening().split("\n")[header.skip + 1 :][:1]
    if len(header.below) == len(header.names) + 1 and "".join(line).startswith('"1"'):
        # R numbers the rows in a column that it leaves out of the header.
        rows = chain(islice(rows, 1), ((row, cells and cells[1:]) for row, cells in rows))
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
        if member.root and member.path.suffix.lower() not in _WORKBOOK_SUFFIXES:
            return  # Mail, thumbnails and other programs' files come in the same containers.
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
                member.budget.count_expanded(int(batch.estimated_size()))
                for fields in batch.iter_rows(named=True):
                    row += 1
                    yield row, flatten(fields)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{member.name} cannot be read as Parquet; save it again.") from error
