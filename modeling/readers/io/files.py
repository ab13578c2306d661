"""Folders, zips, tars and compressed files, flattened into members that can be read as streams."""

import bz2
import gzip
import hashlib
import io
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any, cast

import chardet

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.io import bundles, limits
from chronotopic.modeling.readers.io.bundles import Opener
from chronotopic.modeling.readers.io.limits import MB, DecompressionBudget

_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\0",): lzma.open,
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
# What spreadsheets and databases write today. Offered every encoding, the detector takes a stray
# NUL for UTF-16 without its mark, and a few Western accents for a DOS code page.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "mac-roman", "koi8-r"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("gb18030", "big5"),
]
_ENCODING_SAMPLE = 8 * MB
_MIN_PROBED, _MAX_TEXT_RATIO = 4 * MB, 15  # Real text expands to less than 15 times its size.
_BUFFER = 1 << 16
OPENING = 1 << 18
"""The characters at a file's start that its format is judged by."""

# What desktops, office programs and file servers leave in folders, in lower case.
_SYSTEM_PREFIXES = (".", "~$", "__macosx")
_SYSTEM_NAMES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "$recycle.bin", "@eadir"}


class _Metered(io.RawIOBase):
    """A stream that reports the size of each read."""

    def __init__(self, stream: IO[bytes], meter: Callable[[int], None]) -> None:
        self._stream, self._meter = stream, meter

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(min(len(buffer), _BUFFER))
        self._meter(len(data))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def _metered(opener: Opener, meter: Callable[[int], None]) -> Iterator[IO[bytes]]:
    with opener() as stream:
        yield io.BufferedReader(_Metered(stream, meter), _BUFFER)


@contextmanager
def _decompressed(opener: Opener, codec: Callable[[IO[bytes]], Any]) -> Iterator[IO[bytes]]:
    with opener() as packed, codec(packed) as stream:
        yield stream


@contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise InputError(f"{name} is damaged or cut short; download or save it again.") from error


@dataclass
class Member:
    """One file. `root` is the folder or bundle that it was found in, if the user named that.

    `stored` opens its bytes as the user has them, and `content` opens them decompressed.
    """

    name: str
    root: str | None
    size: int
    stored: Opener
    content: Opener
    budget: DecompressionBudget
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)
    """What its reader has to tell the user."""

    def __post_init__(self) -> None:
        # A file system allows names that are not Unicode, and a database does not.
        self.name = self.name.encode(errors="backslashreplace").decode()
        self.root = self.root and self.root.encode(errors="backslashreplace").decode()

    @cached_property
    def path(self) -> PurePosixPath:
        """The name without the suffix of its compression."""
        path = PurePosixPath(self.name)
        return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2", ".xz") else path

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _damage_explained(self.name), self.content() as stream:
            yield stream

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def sha256(self) -> str:
        """Of the file as the user has it, compressed or not."""
        with _damage_explained(self.name), self.stored() as stream:
            return hashlib.file_digest(cast(io.BufferedReader, stream), "sha256").hexdigest()

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        with self.open() as stream, TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy

    @contextmanager
    def text(self, errors: str = "strict") -> Iterator[IO[str]]:
        if self.encoding is None:
            sample = self.head(_ENCODING_SAMPLE)
            found = chardet.detect(sample, max_bytes=_ENCODING_SAMPLE, include_encodings=_ENCODINGS)
            self.encoding = (found["encoding"] or "ascii").replace("ascii", "utf-8")
        try:
            with self.open() as stream:
                yield io.TextIOWrapper(stream, self.encoding, errors)
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not {self.encoding} throughout; save it as UTF-8, or name its "
                "encoding with --encoding."
            ) from error

    def opening(self) -> str:
        """Enough of the text to tell its format by."""
        with self.text(errors="replace") as stream:
            return stream.read(OPENING).lstrip("\ufeff")

    def lines(self) -> Iterator[str]:
        with self.text() as stream:
            for row, line in enumerate(iter(partial(stream.readline, limits.MAX_RECORD), ""), 1):
                if len(line) >= limits.MAX_RECORD:
                    raise limits.too_long(self.name, row)
                yield line.lstrip("\ufeff")  # Joined files each keep a byte order mark.

    def whole(self, limit: int = limits.MAX_WHOLE_FILE) -> str:
        with self.text() as stream:
            text = stream.read(limit + 1)
        if len(text) > limit:
            raise self.too_large(limit)
        return text.removeprefix("\ufeff")

    def too_large(self, limit: int) -> InputError:
        return InputError(
            f"{self.name} is larger than the limit of {limit // MB} MB for its format; split it, "
            "or save it as CSV or JSON Lines, which may be of any size."
        )


def _is_system_file(path: PurePosixPath | Path) -> bool:
    parts = [part.lower() for part in path.parts if part != ".."]
    return any(part.startswith(_SYSTEM_PREFIXES) or part in _SYSTEM_NAMES for part in parts)


def on_disk(path: Path, root: str | None = None) -> Member:
    budget = DecompressionBudget(path.as_posix())
    stored: Opener = partial(io.FileIO, path)
    content = partial(_metered, stored, budget.count_read)
    return Member(path.as_posix(), root, path.stat().st_size, stored, content, budget)


def find_members(given: Path, scratch: IO[bytes]) -> Iterator[Member]:
    """Every file at or under a path. Zips and tars are read from copies in `scratch`."""
    if given.is_dir():
        for path in sorted(given.rglob("*")):
            if path.is_file() and not _is_system_file(path.relative_to(given)):
                yield from _unpack(on_disk(path, given.as_posix()), scratch, 0)
    elif given.is_file():
        yield from _unpack(on_disk(given), scratch, 0)
    elif given.exists():
        raise InputError(f"{given} is a pipe or device; save its content to a file and give that.")
    else:
        raise InputError(f"{given} does not exist; check the path.")


def _probe(member: Member) -> None:
    """Decompress until the ratio is seen to be that of text, so a bomb is refused unparsed."""
    start, expanded = member.budget.read, 0
    with member.open() as stream:
        while size := len(stream.read(MB)):
            expanded += size
            if _MIN_PROBED <= expanded < _MAX_TEXT_RATIO * (member.budget.read - start):
                return


def _unpack(member: Member, scratch: IO[bytes], depth: int) -> Iterator[Member]:
    if depth > limits.MAX_NESTING:
        raise InputError(f"{member.name} is packed too many times over; unpack it first.")
    head = member.head(512)
    for marks, codec in _DECOMPRESSORS.items():
        if head.startswith(marks):
            expanded = partial(_decompressed, member.content, codec)
            content = partial(_metered, expanded, member.budget.count_expanded)
            inner = replace(member, content=content)
            _probe(inner)
            yield from _unpack(inner, scratch, depth + 1)
            return
    is_zip = head.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    if not is_zip and head[257:262] != b"ustar":
        yield member
        return
    with member.open() as stream:
        copy = bundles.append(scratch, stream)
        if is_zip:
            entries = bundles.zip_entries(member.name, copy, member.budget)
        else:
            entries = bundles.tar_entries(copy, member.budget)
    if _WORKBOOK_PARTS & entries.keys() or "[Content_Types].xml" in entries:
        if sum(size for size, _ in entries.values()) > limits.MAX_WHOLE_FILE:
            raise member.too_large(limits.MAX_WHOLE_FILE)
        yield member
        return
    for name, (size, opener) in sorted(entries.items()):
        if not _is_system_file(PurePosixPath(name)):
            root = member.root or member.name
            inner = Member(f"{member.name}/{name}", root, size, opener, opener, member.budget)
            yield from _unpack(inner, scratch, depth + 1)
