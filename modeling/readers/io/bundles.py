"""The entries of zips and tars, read from one scratch file however many bundles there are."""

import io
import os
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import IO, Any

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.io.limits import MB, DecompressionBudget

Opener = Callable[[], AbstractContextManager[IO[bytes]]]
Entries = dict[str, tuple[int, Opener]]
"""Each file's size and a way to open it, by its name in the bundle."""

_UTF8_FLAG = 0x800


class _Section(io.RawIOBase):
    """A part of a file as a seekable file of its own."""

    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self._start, self._size, self._position = file, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._start + min(self._position, self._size))
        data = self._file.read(max(0, min(len(buffer), self._size - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def append(scratch: IO[bytes], stream: IO[bytes]) -> IO[bytes]:
    """Copy a stream to the end of the scratch file, and return the copy.

    A file for each bundle would pass the 256 open files that macOS allows.
    """
    start = end = scratch.seek(0, os.SEEK_END)
    while data := stream.read(MB):
        scratch.seek(end)  # The stream may itself be reading an outer bundle from this file.
        end += scratch.write(data)
    return io.BufferedReader(_Section(scratch, start, end - start))


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without the flag that says so."""
    with suppress(UnicodeError):
        if not entry.flag_bits & _UTF8_FLAG:
            return entry.filename.encode("cp437").decode()
    return entry.filename


def zip_entries(name: str, copy: IO[bytes], budget: DecompressionBudget) -> Entries:
    try:
        bundle = zipfile.ZipFile(copy)
        files = [entry for entry in bundle.infolist() if not entry.is_dir()]
        # The library never reads past a declared size, so these can be trusted.
        budget.count_expanded(sum(entry.file_size for entry in files))
        for entry in files:
            bundle.open(entry).close()
    except (RuntimeError, UnicodeError, OSError, OverflowError) as error:
        raise InputError(
            f"{name} has a password, damage or an unusual compression; unpack it first."
        ) from error
    return {_name(entry): (entry.file_size, partial(bundle.open, entry)) for entry in files}


def tar_entries(copy: IO[bytes], budget: DecompressionBudget) -> Entries:
    bundle = tarfile.TarFile(fileobj=copy)
    files = [entry for entry in bundle if entry.isfile()]
    budget.count_expanded(sum(entry.size for entry in files if entry.issparse()))
    return {
        entry.name: (entry.size, partial(tarfile.ExFileObject, bundle, entry)) for entry in files
    }
