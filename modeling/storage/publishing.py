"""Changing an archive so that readers, and a crash, only ever find a whole one.

One writer at a time holds a lock that dies with its process. A new SQLite archive is written beside
the old one and renamed over it. A new PostgreSQL archive is loaded into a second schema and renamed
in the same transaction, so a failure leaves nothing behind.
"""

import hashlib
import os
import shutil
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

import psycopg
from filelock import FileLock, Timeout
from platformdirs import user_cache_path
from sqlalchemy.exc import DBAPIError, OperationalError

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.location import SCHEMA, Location
from chronotopic.modeling.storage.migration import run_migrations
from chronotopic.modeling.storage.tables import new_edition
from chronotopic.modeling.storage.writer import Writer

_LOCK_KEY = int.from_bytes(b"chronoto")
_PATIENCE = 1  # Seconds to wait for a lock: enough for a label's edit, or a dead client's, to end.
_SWAP_ATTEMPTS = 200


class Target(ABC):
    """A database whose lock we hold. `exists` says whether it has an archive."""

    def __init__(self, location: Location, exists: bool, checkpoint: Path) -> None:
        self.location, self.exists, self.checkpoint = location, exists, checkpoint

    @abstractmethod
    def replacement(self) -> AbstractContextManager[Writer]:
        """Empty tables, which become the archive if the block ends without an error."""


class _File(Target):
    def __init__(self, location: Location, file: Path, stack: ExitStack) -> None:
        if file.is_dir() or not file.parent.is_dir():
            problem = "is a folder" if file.is_dir() else "is in a folder that does not exist"
            raise InputError(f"{location} {problem}; give --db the path of a file.")
        self._file, self._draft = file, Path(f"{file}.draft")
        self._holds_archive(location)  # Not even a lock is put beside someone else's file.
        try:
            stack.enter_context(FileLock(f"{file}.lock", timeout=_PATIENCE))
        except Timeout:
            raise _busy(location) from None
        self._draft.unlink(missing_ok=True)
        super().__init__(location, self._holds_archive(location), Path(f"{file}.checkpoint"))

    def _holds_archive(self, location: Location) -> bool:
        if not self._file.exists():
            return False
        # A journal is an edit that was cut short, which only a writable connection can undo.
        writable = Path(f"{self._file}-journal").exists()
        with location.connect(writable=writable) as connection:
            return bool(location.format(connection))

    @contextmanager
    def replacement(self) -> Iterator[Writer]:
        try:
            self._draft.touch()
            draft_location = Location.parse(self._draft)
            with draft_location.connect(writable=True) as connection, connection.begin():
                # Nobody reads the draft, and a broken one is thrown away: it needs no journal.
                for setting in ("journal_mode=OFF", "synchronous=OFF", "cache_size=-65536"):
                    connection.exec_driver_sql(f"PRAGMA {setting}")
                run_migrations(connection)
                yield Writer(connection)
            with self._draft.open("r+b") as draft:
                os.fsync(draft.fileno())
            if self._file.exists():
                shutil.copymode(self._file, self._draft)
            self._draft.replace(self._file)
        finally:
            self._draft.unlink(missing_ok=True)


class _Server(Target):
    def __init__(self, location: Location, stack: ExitStack) -> None:
        self._connection = connection = stack.enter_context(location.connect(writable=True))
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_PATIENCE}s'")
        try:
            connection.exec_driver_sql(f"SELECT pg_advisory_lock({_LOCK_KEY})")
        except OperationalError as error:
            if isinstance(error.orig, psycopg.errors.LockNotAvailable):
                raise _busy(location) from None
            raise
        exists = bool(location.format(connection))
        # Either would otherwise show only at the end of a long fit.
        if not connection.exec_driver_sql(
            "SELECT getdatabaseencoding() = 'UTF8' "
            "AND has_database_privilege(current_database(), 'CREATE')"
        ).scalar():
            raise InputError(
                f"{location} must be a UTF-8 database in which this role may create a schema; "
                "make one with `createdb --encoding UTF8 --template template0 --owner ROLE`."
            )
        connection.commit()
        name = hashlib.sha256(str(location).encode()).hexdigest()[:16]
        super().__init__(location, exists, user_cache_path("chronotopic") / f"{name}.checkpoint")

    @contextmanager
    def replacement(self) -> Iterator[Writer]:
        run = self._connection.exec_driver_sql
        with self._connection.begin():
            run(f"CREATE SCHEMA {SCHEMA}_draft")
            run(f"SET LOCAL search_path = {SCHEMA}_draft")
            run("SET LOCAL maintenance_work_mem = '512MB'")
            run_migrations(self._connection)
            yield Writer(self._connection)
            run(f"ANALYZE {', '.join([*tables.metadata.tables, 'search'])}")
            if self.exists:
                self._drop_tables()
            run(f"DROP SCHEMA IF EXISTS {SCHEMA}")
            run(f"ALTER SCHEMA {SCHEMA}_draft RENAME TO {SCHEMA}")

    def _drop_tables(self) -> None:
        """Drop our own tables, and fail rather than take anyone's views or tables with them.

        New readers queue behind our lock, so we step back whenever a slow one keeps us waiting.
        """
        run = self._connection.exec_driver_sql
        names = [f"{SCHEMA}.{name}" for name in (*tables.metadata.tables, "search")]
        run("SET LOCAL lock_timeout = '500ms'")
        for _ in range(_SWAP_ATTEMPTS):
            try:
                with self._connection.begin_nested():
                    run(f"LOCK TABLE {SCHEMA}.archive")
                    run(f"DROP TABLE {', '.join(names)}, {SCHEMA}.alembic_version")
                return
            except DBAPIError as error:
                if isinstance(error.orig, psycopg.errors.DependentObjectsStillExist):
                    raise InputError(
                        f"Views or other objects in {self.location} depend on the archive's "
                        "tables; drop them and build again."
                    ) from None
                if not isinstance(error.orig, psycopg.errors.LockNotAvailable):
                    raise
                time.sleep(2)
        raise InputError(f"A long transaction is reading {self.location}; end it and build again.")


def _busy(location: Location) -> InputError:
    return InputError(f"Another build is writing to {location}; try again when it has finished.")


@contextmanager
def claim(place: str | Path | Location) -> Iterator[Target]:
    """Become the only writer of a database that is empty or ours; refuse any other."""
    location = Location.parse(place)
    try:
        with location.explained(), ExitStack() as stack:
            file = location.file
            target = _File(location, file, stack) if file else _Server(location, stack)
            if target.exists:
                with open_archive(location):  # Migrates it, if its format is older.
                    pass
            yield target
    except (sqlite3.Error, psycopg.Error) as error:  # Bulk loads speak to the driver directly.
        raise location.failure(error) from None


@contextmanager
def amend(place: str | Path | Location) -> Iterator[Writer]:
    """A transaction on the archive as it stands."""
    location = Location.parse(place)
    if location.file and not location.file.exists():
        raise location.absent()
    with claim(location) as target:
        if not target.exists:
            raise location.absent()
        with location.connect(writable=True) as connection, connection.begin():
            connection.execute(tables.archive.update().values(edition=new_edition()))
            yield Writer(connection)


def store_report(place: str | Path | Location, name: str, body: object, *, fit: str) -> None:
    """Add a report about the fit named `fit`, unless the archive has been rebuilt since."""
    with amend(place) as writer:
        if writer.connection.scalar(tables.archive.select()) != fit:
            raise InputError("The archive has been rebuilt meanwhile; run this again.")
        writer.report(name, body)
