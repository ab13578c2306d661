"""Where an archive lives: a SQLite file, or the schema `chronotopic` of a PostgreSQL database."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.tables import FORMAT

SCHEMA = "chronotopic"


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
        if file := self.file:
            uri = f"{file.as_uri()}?mode={'rw' if writable else 'ro'}"

            def connect() -> sqlite3.Connection:
                connection = sqlite3.connect(uri, 30, uri=True, check_same_thread=False)
                if not writable:  # Curves and postings are read at random, a system call a page.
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
        options = f"{self.url.query.get('options', '')} -c search_path={SCHEMA}"
        if writable:  # Keeps an idle build's connection open, and frees a vanished one's lock.
            options += " -c tcp_keepalives_idle=60 -c tcp_keepalives_interval=10"
        else:
            options += " -c default_transaction_read_only=on -c statement_timeout=30s -c jit=off"
            # At the default of 4, the planner passes over the titles' index for common words.
            options += " -c random_page_cost=1.1"
        return create_engine(
            self.url,
            connect_args={"options": options, "connect_timeout": 10, "client_encoding": "utf8"},
            isolation_level="READ COMMITTED" if writable else "REPEATABLE READ",
            pool_size=8,
            pool_pre_ping=True,
            hide_parameters=True,
        )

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
        reason = str(cause).strip().partition("\n")[0].rstrip(".")
        return UnavailableError(f"Cannot use the database {self}: {reason}.")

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
