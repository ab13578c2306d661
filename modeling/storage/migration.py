"""Bringing an archive of an older format up to date, in place and in one transaction."""

from contextlib import suppress
from importlib.resources import files

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.location import Location, UnavailableError, first_line


def run_migrations(connection: Connection, revision: str = "head") -> None:
    """Apply the missing migrations within the caller's transaction."""
    from alembic import command  # Slow to import, and the site seldom needs it.
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(files("chronotopic.migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, revision)


def migrate(location: Location) -> None:
    """Migrate an older archive. After a failure or a crash it is still whole, in its old format."""
    try:
        with location.connect(writable=True) as connection, connection.begin():
            connection.exec_driver_sql("BEGIN EXCLUSIVE" if location.file else "LOCK TABLE archive")
            if location.format(connection) == tables.FORMAT:  # Another process was first.
                return
            run_migrations(connection)
            connection.execute(tables.archive.update().values(edition=tables.new_edition()))
    except DBAPIError as error:
        reason = first_line(error.orig)
        raise UnavailableError(
            f"{location} has an older format and could not be migrated ({reason}); run "
            f"`chronotopic migrate --db {location}` as a user who may write to it."
        ) from None
    if location.file:  # Give back the space of the tables that were copied, if the disk allows.
        with suppress(DBAPIError), location.connect(writable=True) as connection:
            connection.exec_driver_sql("VACUUM")
