"""Where an archive lives: a SQLite file, or the schema `chronotopic` of a PostgreSQL database."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    QueuePool,
    create_engine,
    event,
    inspect,
    make_url,
    text,
)
from sqlalchemy.exc import ArgumentError, DBAPIError

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.tables import FORMAT

SCHEMA = "chronotopic"
SQLITE_TIMEOUT = 30  # Seconds to wait for another connection's lock.

# Keep an idle build's connection open, and free the lock of one that has vanished.
_WRITER_SETTINGS = {"tcp_keepalives_idle": "60", "tcp_keepalives_interval": "10"}
_READER_SETTINGS = {
    "default_transaction_read_only": "on",
    "statement_timeout": "30s",
    "jit": "off",
    "random_page_cost": "1.1",  # At the default of 4, common words skip the titles' index.
}


class UnavailableError(InputError):
    """The database holds no archive that can be used, or has stopped answering."""


@dataclass(frozen=True, repr=False)
class Location:
    """A parsed `--db`. It prints without its password."""

    url: URL

    @classmethod
    def parse(cls, place: "str | Path | Location") -> "Location":
        """From a path, a `sqlite:///` URL or a `postgresql://` URL."""
        if isinstance(place, Location):
            return place
        if "://" not in str(place):
            return cls(URL.create("sqlite", database=str(Path(place).expanduser())))
        try:
            url = make_url(str(place))
        except (ArgumentError, ValueError):
            url = URL.create("unknown")
        if url.get_backend_name() == "sqlite" and url.database:
            return cls.parse(url.database)
        if url.get_backend_name() in ("postgres", "postgresql") and "@" not in (url.host or ""):
            return cls(url.set(drivername="postgresql+psycopg"))
        raise InputError(
            "Give the database as a file's path or as postgresql://USER:PASSWORD@HOST/NAME, "
            "writing any @ in the password as %40."
        )

    @cached_property
    def file(self) -> Path | None:
        """The SQLite file, behind any links; None on PostgreSQL."""
        return Path(str(self.url.database)).resolve() if self.url.drivername == "sqlite" else None

    def __repr__(self) -> str:
        if self.file:
            return str(self.url.database)
        url = self.url
        return str(URL.create("postgresql", url.username, None, url.host, url.port, url.database))

    def engine(self, *, writable: bool = False) -> Engine:
        """Connections that cannot write unless asked to. None of them creates a file."""
        if self.file:
            return _sqlite_engine(self.file, writable)
        return _postgres_engine(self.url, writable)

    def recover(self) -> bool:
        """Roll back a SQLite write that was killed, which no read-only connection can do.

        Returns whether there was a journal of one.
        """
        if not (self.file and Path(f"{self.file}-journal").exists()):
            return False
        try:
            with self.connect(writable=True) as connection:
                connection.exec_driver_sql("PRAGMA schema_version")
        except DBAPIError as error:
            raise UnavailableError(
                f"A write to {self} was cut short and could not be undone ({first_line(error.orig)}"
                f"); run `chronotopic migrate --db {self}` as a user who may write to it."
            ) from None
        return True

    @contextmanager
    def connect(self, *, writable: bool = False) -> Iterator[Connection]:
        """One connection, outside any pool."""
        engine = self.engine(writable=writable)
        try:
            with engine.connect() as connection:
                yield connection
        finally:
            engine.dispose()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a failure of the database into one sentence."""
        try:
            yield
        except DBAPIError as error:
            raise self.failure(error.orig) from None

    def failure(self, cause: BaseException | None) -> UnavailableError:
        return UnavailableError(f"Cannot use the database {self}: {first_line(cause)}.")

    def format(self, connection: Connection) -> str | None:
        """The archive's format, or None for an empty database. Newer and foreign ones raise."""
        inspector = inspect(connection)
        own = inspector.get_table_names(None if self.file else SCHEMA)
        if "alembic_version" in own:
            found = str(connection.scalar(text("SELECT version_num FROM alembic_version")))
            if found.startswith("chronotopic_"):
                if found <= FORMAT:
                    return found
                raise UnavailableError(
                    f"{self} was written by a newer version of Chronotopic; upgrade to use it."
                )
        schemas = set(inspector.get_schema_names()) - {"information_schema"}
        if any(inspector.get_table_names(schema) for schema in schemas):
            raise UnavailableError(
                f"{self} holds tables that are not a Chronotopic archive, and was left untouched; "
                "choose another --db."
            )
        return None

    def absent(self) -> UnavailableError:
        return UnavailableError(
            f"There is no archive in {self}; make one with `chronotopic build`."
        )


def first_line(cause: BaseException | None) -> str:
    """A driver's message, without its details or its full stop."""
    return str(cause).strip().partition("\n")[0].rstrip(".")


def sqlite_uri(file: PurePath) -> str:
    """SQLite refuses a host in a URI, so a network drive's server goes into the path."""
    uri = file.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _sqlite_engine(file: Path, writable: bool) -> Engine:
    uri = f"{sqlite_uri(file)}?mode={'rw' if writable else 'ro'}"

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(uri, SQLITE_TIMEOUT, uri=True, check_same_thread=False)
        if not writable:  # Curves and postings are read at random; save a system call a page.
            connection.execute(f"PRAGMA mmap_size = {1 << 31}")
        return connection

    return create_engine(
        "sqlite://",
        creator=connect,
        poolclass=QueuePool,
        pool_size=8,
        max_overflow=-1,
        hide_parameters=True,
    )


def _postgres_engine(url: URL, writable: bool) -> Engine:
    engine = create_engine(
        url,
        connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
        isolation_level="READ COMMITTED" if writable else "REPEATABLE READ",
        pool_size=8,
        pool_pre_ping=True,
        hide_parameters=True,
    )
    settings = {"search_path": SCHEMA} | (_WRITER_SETTINGS if writable else _READER_SETTINGS)

    @event.listens_for(engine, "connect", insert=True)
    def configure(connection: Any, _: object) -> None:
        """By statements, since pgbouncer refuses settings that come with the connection."""
        connection.execute(";".join(f"SET {name} = '{value}'" for name, value in settings.items()))
        connection.commit()

    return engine
