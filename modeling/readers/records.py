"""One article as read, with its text set aside on disk."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.fields.dates import When

Rows = Iterator[tuple[int, dict[str, Any] | str]]
"""What a format's reader gives: each row's number with its fields, or with why it is unusable."""

NO_RECORD = "it is a note or a stray line, with nothing in the other columns"


def place(file: str, row: int | None) -> str:
    return f"{file}, row {row}" if row else file


class DamagedRecordError(InputError):
    """A file of one article cannot be read. Among other files it is left out, with the reason."""

    def __init__(self, file: str, reason: str) -> None:
        super().__init__(f"{file}: {reason}.")
        self.reason = reason


class Span(NamedTuple):
    """A place in the spool. `size` is in bytes, and `length` in characters of text."""

    offset: int = 0
    size: int = 0
    length: int = 0


NOTHING = Span()


class Spool:
    """Texts on disk, so that memory does not grow with them."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._end, self._at_end = file, 0, True

    def add(self, text: str) -> Span:
        data = text.encode(errors="replace")
        if not self._at_end:
            self._file.seek(0, os.SEEK_END)
        self._file.write(data)
        self._end, self._at_end = self._end + len(data), True
        return Span(self._end - len(data), len(data), len(text)) if data else NOTHING

    def add_counts(self, counts: dict[str, int]) -> Span:
        return self.add(json.dumps(counts))._replace(length=prose_length(counts))

    def get(self, span: Span) -> str:
        self._at_end = False
        self._file.seek(span.offset)
        return self._file.read(span.size).decode()

    def get_counted(self, span: Span) -> str:
        """Word counts as a text, with full stops between the words so that they form no phrases."""
        return "".join(f"{word} . " * n for word, n in json.loads(self.get(span)).items())


def prose_length(counts: dict[str, int]) -> int:
    """The length of a text with these word counts."""
    return sum((len(word) + 1) * n for word, n in counts.items())


@dataclass(slots=True)
class Record:
    """`written` is the year, date, month and day as the file has them, and `when` their meaning."""

    file: str
    row: int | None
    id: str = ""
    title: str = ""
    text: Span = NOTHING
    counts: Span = NOTHING
    written: tuple[str, str, str, str] = ("", "", "", "")
    when: When | None = None
    authors: str = ""  # One on each line.
    author_details: str = ""  # For each author a line: a full name, a tab and ids. Often empty.
    venue: str = ""
    url: str = ""
    doi: str = ""
    pmid: str = ""
    text_file: str = ""
    extra: dict[str, str] = field(default_factory=dict)

    @property
    def has_text(self) -> bool:
        return bool(self.text.length or self.counts.length)

    @property
    def place(self) -> str:
        return place(self.file, self.row)

    def left_out(self, reason: str) -> "LeftOut":
        return LeftOut(self.file, self.row, self.id or None, self.title or None, reason)


@dataclass(frozen=True)
class LeftOut:
    file: str
    row: int | None
    id: str | None
    title: str | None
    reason: str

    @property
    def place(self) -> str:
        return place(self.file, self.row)
