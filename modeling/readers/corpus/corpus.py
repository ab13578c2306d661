"""The articles that were read, and an account of everything else."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.fields.columns import key
from chronotopic.modeling.readers.fields.numbers import as_number, decimal_mark, is_unclear
from chronotopic.modeling.readers.fields.values import as_text, is_blank
from chronotopic.modeling.readers.records import LeftOut, Record, Spool

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")

_BATCH_CHARACTERS, _BATCH_DOCUMENTS = 4_000_000, 4_000  # These bound memory only.
_TITLE_LENGTH = 80


class Source(TypedDict):
    """A file, or the many files of one format in a folder. `columns` are by role."""

    name: str
    format: str
    sha256: str
    records: int
    columns: dict[str, str]


@dataclass
class Corpus:
    """`articles` are ordered by time and id, whatever their order in the files."""

    spool: Spool
    articles: list[Record] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    """Every column in the files, with its role where it has one."""
    found: list[Record] = field(default_factory=list)
    """The distinct records in the order they were read, before any is left out."""
    numbered_slices: bool = False
    """The years are only the numbers of a dtm file's slices."""

    @property
    def records(self) -> int:
        return len(self.articles) + len(self.left_out)

    @property
    def dated(self) -> bool:
        return any(article.when for article in self.articles)

    @cached_property
    def documents(self) -> "pl.DataFrame":
        """One row an article. `extra` is a JSON object of the source's other columns."""
        import polars as pl  # Slow to import, and `inspect` does without it.

        columns: dict[str, tuple[type[pl.DataType] | pl.DataType, Callable[[Record], object]]] = {
            "id": (pl.String, lambda a: a.id),
            "title": (pl.String, lambda a: a.title or self._opening(a)),
            "year": (pl.Int32, lambda a: a.when and a.when.year),
            "time": (pl.Float64, lambda a: a.when and a.when.time),
            "date": (pl.String, lambda a: a.when and a.when.text),
            "authors": (pl.String, lambda a: a.authors or None),
            "venue": (pl.String, lambda a: a.venue or None),
            "url": (pl.String, lambda a: a.url or None),
            "extra": (
                pl.String,
                lambda a: json.dumps(a.extra, ensure_ascii=False) if a.extra else "{}",
            ),
            "has_text": (pl.Boolean, lambda a: a.has_text),
            "file": (pl.String, lambda a: a.file),
            "row": (pl.Int64, lambda a: a.row),
        }
        return pl.DataFrame(
            pl.Series(name, list(map(get, self.articles)), kind)
            for name, (kind, get) in columns.items()
        ).with_columns(pl.col("authors").str.split("\n").fill_null([]))

    def _opening(self, article: Record) -> str:
        """The start of the text, to stand in for a missing title."""
        text = " ".join(self.spool.get(article.text)[: 4 * _TITLE_LENGTH].split())
        if len(text) > _TITLE_LENGTH:
            return text[:_TITLE_LENGTH].rsplit(" ", 1)[0] + "…"
        return text or article.id

    def _batches(self, read: Callable[[Record], T]) -> Iterator[tuple[int, list[T]]]:
        first, size = 0, 0
        for end, article in enumerate(self.articles, 1):
            size += max(article.text.length, article.counts.length)
            if size > _BATCH_CHARACTERS or end in (first + _BATCH_DOCUMENTS, len(self.articles)):
                yield first, list(map(read, self.articles[first:end]))
                first, size = end, 0

    def texts(self) -> Iterator[tuple[int, list[str | None]]]:
        """The original texts in batches, as (the first article's position, the texts)."""
        return self._batches(lambda article: self.spool.get(article.text) or None)

    def wording(self) -> Iterator[tuple[int, list[tuple[str, str]]]]:
        """Batches of the (title, text) to count. The title is blank if the text opens with it."""

        def read(article: Record) -> tuple[str, str]:
            # Word counts much longer than the text are the full article's; the text is an abstract.
            if article.counts.length > 1.5 * article.text.length:
                return "", self.spool.get_counted(article.counts)
            text = self.spool.get(article.text)
            return "" if text.startswith(article.title) else article.title, text

        return self._batches(read)

    def cells(self, name: str, records: Iterable[Record]) -> Iterator[str]:
        """A column's text in these records. It may be named as in the file, or by its role."""
        own = [column for column in self.names if key(column) == key(name)]
        role = next((self.names[column] for column in own if self.names[column]), key(name))
        getters: dict[str, Callable[[Record], object]] = {
            "id": lambda r: r.id,
            "title": lambda r: r.title,
            "text": lambda r: self.spool.get(r.text),
            "year": lambda r: r.when and r.when.year,
            "date": lambda r: r.when and (r.when.text or r.when.year),
            "month": lambda r: r.written[2],
            "day": lambda r: r.written[3],
            "authors": lambda r: r.authors.split("\n"),
            "venue": lambda r: r.venue,
            "url": lambda r: r.url,
            "file": lambda r: r.text_file,
        }
        if not own and role not in getters:
            raise self.no_such_column(name)
        get = getters.get(role, lambda _: None)
        return (
            next((r.extra[column] for column in own if column in r.extra), "") or as_text(get(r))
            for r in records
        )

    def no_such_column(self, name: str) -> InputError:
        near = get_close_matches(name, self.names, 5) or list(self.names)[:20]
        return InputError(f"No file has a column {name!r}; use one such as {', '.join(near)}.")

    def column(self, name: str) -> NDArray[np.float64]:
        """A column of numbers, with NaN for its blanks."""
        values = np.full(len(self.articles), np.nan)
        cells = list(self.cells(name, self.articles))
        mark = decimal_mark(cells)
        for i, cell in enumerate(cells):
            if is_blank(cell):
                continue
            holds = f"{self.articles[i].place}: the column {name!r} holds {cell[:40]!r}"
            if mark is None and is_unclear(cell):
                raise InputError(
                    f"{holds}, which could be thousands or decimals; write numbers as 1250 or 1.25."
                )
            if (number := as_number(cell, mark or ".")) is None:
                raise InputError(
                    f"{holds}, which is not a number; name a column of numbers, or leave that "
                    "cell blank."
                )
            values[i] = number
        return values

    @property
    def obstacle(self) -> str | None:
        """Why nothing can be modelled, if that is so."""
        if any(article.has_text for article in self.articles):
            return None
        files = ", ".join(source["name"] for source in self.sources[:3])
        if self.left_out and not self.articles:
            first = self.left_out[0]
            return f"Every record was left out; in {first.place}, {first.reason}."
        if not self.articles:
            return f"There are no records in {files}; give a file with a row for each article."
        formats = " ".join(source["format"] for source in self.sources)
        if "Constellate" in formats or "JSTOR" in formats:
            return (
                f"There is no text in {files}; add the JSONL file or word counts that came with it."
            )
        if (
            any(article.text_file for article in self.articles)
            and "text" not in self.names.values()
        ):
            return f"There is no text in {files}; add the folder of text files that it lists."
        return (
            f"There is no text in {files}; name the column that holds it with --text-column "
            f"(the columns are {', '.join(list(self.names)[:20])})."
        )

    def require_text(self) -> None:
        if obstacle := self.obstacle:
            raise InputError(obstacle)
