"""Changing an archive so that readers, and a crash, only ever find a whole one.

There are two locks, and both end with their process. A build holds the build lock throughout. The
edit lock is held briefly: for an edit, and while a build carries edits over and publishes.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import select

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.location import Location
from chronotopic.modeling.storage.sqlite_target import SqliteTarget, edit_lock
from chronotopic.modeling.storage.target import Target
from chronotopic.modeling.storage.writer import Writer

_LATER_REPORTS = ("evaluation",)  # Those that commands add to an archive after its build.


@contextmanager
def claim(place: str | Path | Location) -> Iterator[Target]:
    """Become the only builder of a database that is empty or ours; refuse any other."""
    location = Location.parse(place)
    try:
        with location.explained(), ExitStack() as stack:
            if location.file:
                yield SqliteTarget(location, location.file, stack)
            else:  # Only PostgreSQL needs its driver imported.
                from chronotopic.modeling.storage.postgres_target import PostgresTarget

                yield PostgresTarget(location, stack)
    except sqlite3.Error as error:  # Bulk loads use the driver directly.
        raise location.failure(error) from None


@contextmanager
def amend(place: str | Path | Location, *, fit: str | None = None) -> Iterator[Writer]:
    """A transaction on the archive as it stands, even while a build runs.

    It is refused if the archive no longer has the fit named `fit`, by default the one it has now.
    """
    location = Location.parse(place)
    with open_archive(location) as snapshot:
        fit = fit or snapshot.archive.fit
    with (
        location.explained(),
        edit_lock(location.file) if location.file else nullcontext(),
        location.connect(writable=True) as connection,
        connection.begin(),
    ):
        # On PostgreSQL, this row's lock is the edit lock.
        connection.execute(tables.archive.update().values(edition=tables.new_edition()))
        if connection.scalar(select(tables.archive.c.fit)) != fit:
            raise InputError("The archive has been rebuilt meanwhile; run this again.")
        yield Writer(connection)


def store_report(place: str | Path | Location, name: str, body: object, *, fit: str) -> None:
    """Add a report about the fit named `fit`, unless the archive has another fit by now."""
    with amend(place, fit=fit) as writer:
        writer.report(name, body)


def carry_reports(old: Snapshot, writer: Writer) -> None:
    """Keep what was reported about the old archive's fit, for a new archive with the same fit."""
    for name in _LATER_REPORTS:
        if (body := old.report(name)) is not None:
            writer.report(name, body)
