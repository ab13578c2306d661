"""Reading an archive that may be replaced at any moment.

A snapshot sees one archive from start to end. A SQLite rebuild moves a new file into place, and
open connections keep the old one. A PostgreSQL rebuild swaps schemas under an exclusive lock on
the table `archive`, which every snapshot locks first.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar, cast

from cachetools import LRUCache
from numpy.typing import NDArray
from sqlalchemy import Connection, Row, bindparam, literal, select
from sqlalchemy.exc import DBAPIError

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.location import Location
from chronotopic.modeling.storage.migration import migrate
from chronotopic.modeling.storage.packing import unpack_array

T = TypeVar("T")

_RECENT = 200  # A topic's page keeps four values, so this holds the last fifty.
_REPORT = select(tables.reports.c.body).filter_by(name=bindparam("name"))


@dataclass
class _Edition:
    """Values cached for one state of the archive, shared by its snapshots."""

    archive: Row[Any]
    values: dict[Hashable, Any] = field(default_factory=dict)
    locks: dict[Hashable, Lock] = field(default_factory=dict)
    recent: LRUCache[Hashable, Any] = field(default_factory=lambda: LRUCache(_RECENT))
    recent_lock: Lock = field(default_factory=Lock)


class Snapshot:
    """A read-only view of one archive. `archive` is the row of the table of that name."""

    def __init__(self, connection: Connection, edition: _Edition) -> None:
        self.connection = connection
        self.archive = edition.archive
        self._edition = edition

    def close(self) -> None:
        """Release the cached arrays, which a lingering reference to this snapshot would keep."""
        self._edition = _Edition(self.archive)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, kept until the archive changes. Keys must come from a bounded set."""
        values = self._edition.values
        if key not in values:
            with self._edition.locks.setdefault(key, Lock()):
                if key not in values:
                    values[key] = compute()
        return cast(T, values[key])

    def recent(self, key: Hashable, compute: Callable[[], T]) -> T:
        """As `cached`, for large values of which there are too many to keep them all."""
        recent, lock = self._edition.recent, self._edition.recent_lock
        with lock:
            if key in recent:
                return cast(T, recent[key])
        value = compute()
        with lock:
            recent[key] = value
        return value

    def read_array(self, name: str) -> NDArray[Any]:
        """A packed array, which is not kept."""
        arrays = tables.arrays.c
        query = select(arrays.npy).where(arrays.name == name).order_by(arrays.part)
        return unpack_array(self.connection.scalars(query))

    def array(self, name: str) -> NDArray[Any]:
        """A packed array, read once and not to be changed."""

        def read() -> NDArray[Any]:
            array = self.read_array(name)
            array.flags.writeable = False
            return array

        return self.cached(("array", name), read)

    def has_array(self, name: str) -> bool:
        names = select(tables.arrays.c.name)
        return name in self.cached("array names", lambda: set(self.connection.scalars(names)))

    def report(self, name: str) -> Any:
        """A JSON report, or None if this archive has none of that name."""
        return self.cached(
            ("report", name), lambda: self.connection.scalar(_REPORT, {"name": name})
        )


class Database:
    """Hands out snapshots of whichever archive is current. Safe to share between threads.

    With `withhold_text`, every snapshot says that its archive's text is withheld.
    """

    def __init__(self, place: str | Path | Location, *, withhold_text: bool = False) -> None:
        columns = dict(tables.archive.c.items())
        withheld = {"text_withheld": literal(True).label("text_withheld")} if withhold_text else {}
        self._archive = select(*(columns | withheld).values())
        self.location = Location.parse(place)
        self._file = self.location.file
        self._engine = self.location.engine()
        self._stamp: tuple[int, int] | None = None
        self._edition: _Edition | None = None

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """Migrates an older archive first. Raises `UnavailableError` if none can be used."""
        self._follow_file()
        with (
            self.location.explained(),
            self._engine.connect() as connection,
            closing(Snapshot(connection, self._begin(connection))) as snapshot,
        ):
            yield snapshot

    def close(self) -> None:
        self._engine.dispose()

    def _follow_file(self) -> None:
        """Close connections to a file that has been replaced."""
        if self._file is None:
            return
        if not self._file.is_file():
            raise self.location.absent()
        status = self._file.stat()
        stamp = status.st_ino, status.st_mtime_ns
        if stamp != self._stamp:
            self._engine.dispose()
            self._stamp = stamp

    def _begin(self, connection: Connection, may_recover: bool = True) -> _Edition:
        try:
            connection.exec_driver_sql(
                "BEGIN" if self._file else "LOCK TABLE archive IN ACCESS SHARE MODE"
            )
            current = connection.exec_driver_sql("SELECT edition FROM archive").scalar_one()
        except DBAPIError:
            connection.rollback()
            if may_recover and self.location.recover():
                return self._begin(connection, may_recover=False)
            if self.location.format(connection):
                raise
            raise self.location.absent() from None
        edition = self._edition
        if edition is None or edition.archive.edition != current:
            if self.location.format(connection) != tables.FORMAT:
                connection.rollback()
                migrate(self.location)
                return self._begin(connection)
            edition = self._edition = _Edition(connection.execute(self._archive).one())
        return edition


@contextmanager
def open_archive(
    place: str | Path | Location, *, withhold_text: bool = False
) -> Iterator[Snapshot]:
    """One snapshot, for a script or a command."""
    database = Database(place, withhold_text=withhold_text)
    try:
        with database.snapshot() as snapshot:
            yield snapshot
    finally:
        database.close()
