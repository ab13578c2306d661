"""Publishing to SQLite: the new archive is written beside the old one, and renamed over it."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import NullPool, create_engine

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.location import SQLITE_TIMEOUT, Location
from chronotopic.modeling.storage.migration import run_migrations
from chronotopic.modeling.storage.target import (
    BUILD_LOCK_TIMEOUT,
    CarryOver,
    Target,
    added_names,
    busy,
)
from chronotopic.modeling.storage.writer import Writer

_NAMES = """
    SELECT name FROM sqlite_master WHERE substr(name, 1, 7) != 'sqlite_'
    UNION SELECT t.name || '.' || c.name FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.rootpage > 0 AND substr(t.name, 1, 7) != 'sqlite_'
"""


@contextmanager
def _lock(file: Path, suffix: str, timeout: float) -> Iterator[None]:
    """A lock that ends with its process. Its file stays, so it goes to the archive's owner."""
    path = Path(f"{file}{suffix}")
    with FileLock(path, timeout=timeout):
        _give_to_owner(file, path)
        yield


@contextmanager
def edit_lock(file: Path) -> Iterator[None]:
    """Held for an edit, and while a build publishes. SQLite's own lock would not span a rename."""
    with _lock(file, ".edit.lock", timeout=-1):
        yield


def _give_to_owner(archive: Path, path: Path) -> bool:
    """Give a file the archive's owner, group and permissions. False if that is not allowed."""
    if not archive.exists():
        return True
    status = archive.stat()
    try:
        path.chmod(status.st_mode | stat.S_IWUSR)
        if hasattr(os, "chown"):
            os.chown(path, status.st_uid, status.st_gid)
    except OSError:
        return False
    return True


class SqliteTarget(Target):
    def __init__(self, location: Location, file: Path, stack: ExitStack) -> None:
        if file.is_dir() or not file.parent.is_dir():
            problem = "is a folder" if file.is_dir() else "is in a folder that does not exist"
            raise InputError(f"{location} {problem}; give --db the path of a file.")
        self._file, self._draft = file, Path(f"{file}.draft")
        self._holds_archive(location)  # Refuse someone else's file before creating a lock by it.
        if file.exists() and not os.access(file, os.W_OK):
            raise InputError(f"{location} is read-only; build as a user who may write to it.")
        try:
            stack.enter_context(_lock(file, ".lock", BUILD_LOCK_TIMEOUT))
        except Timeout:
            raise busy(location) from None
        self._draft.unlink(missing_ok=True)
        super().__init__(location, self._holds_archive(location), Path(f"{file}.checkpoint"))

    def _holds_archive(self, location: Location) -> bool:
        if not self._file.exists():
            return False
        location.recover()
        with location.connect() as connection:
            return bool(location.format(connection))

    def additions(self) -> set[str]:
        with create_engine("sqlite://", poolclass=NullPool).begin() as empty:
            run_migrations(empty)
            expected = empty.exec_driver_sql(_NAMES).scalars().all()
        with open_archive(self.location) as old:
            return added_names(old.connection.exec_driver_sql(_NAMES).scalars(), expected)

    @contextmanager
    def replacement(self, carry_over: CarryOver) -> Iterator[Writer]:
        with ExitStack() as stack:
            stack.callback(self._draft.unlink, missing_ok=True)
            self._draft.touch()
            same_owner = _give_to_owner(self._file, self._draft)
            with Location.parse(self._draft).connect(writable=True) as connection:
                # Abstracts leave a sixth of a 4 KB page empty.
                connection.exec_driver_sql("PRAGMA page_size=16384")
                # Nobody reads the draft, and a broken one is thrown away: it needs no journal.
                for setting in ("journal_mode=OFF", "synchronous=OFF", "cache_size=-65536"):
                    connection.exec_driver_sql(f"PRAGMA {setting}")
                run_migrations(connection)
                writer = Writer(connection)
                yield writer
                connection.commit()
                # Inserts leave an eighth of every index and narrow table empty.
                connection.exec_driver_sql("VACUUM")
                if self.exists:
                    stack.enter_context(edit_lock(self._file))
                    self.refuse_additions()
                    self._carry_over(carry_over, writer)
                connection.commit()
            with self._draft.open("r+b") as draft:
                os.fsync(draft.fileno())
            if not (same_owner and self._rename()):
                self._copy_in_place()

    def _rename(self) -> bool:
        """False where the system refuses, as Windows does while a site has the file open."""
        with suppress(OSError):
            self._draft.replace(self._file)
            return True
        return False

    def _copy_in_place(self) -> None:
        """Overwrite the archive in one transaction, for which readers wait."""
        try:
            with (
                closing(sqlite3.connect(self._draft)) as draft,
                closing(sqlite3.connect(self._file, SQLITE_TIMEOUT)) as archive,
            ):
                draft.backup(archive, progress=_give_up_if_busy)
        except sqlite3.Error as error:
            kept = self._draft.replace(f"{self._file}.new")
            raise InputError(
                f"The new archive could not replace {self.location} ({error}) and is kept as "
                f"{kept}; close the programs that use the old one, and move the new one over it."
            ) from None


def _give_up_if_busy(status: int, *_: int) -> None:
    """After the connection's timeout, `backup` would try again for ever."""
    if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        raise sqlite3.OperationalError("database is locked")
