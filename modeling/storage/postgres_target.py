"""Publishing to PostgreSQL: one transaction loads a second schema and renames it."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psycopg
from platformdirs import user_cache_path
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.location import SCHEMA, Location
from chronotopic.modeling.storage.migration import run_migrations
from chronotopic.modeling.storage.target import (
    BUILD_LOCK_TIMEOUT,
    CarryOver,
    Target,
    added_names,
    busy,
)
from chronotopic.modeling.storage.writer import Writer

_DRAFT = f"{SCHEMA}_draft"
_LOCK_KEY = int.from_bytes(b"chronoto")
_SWAP_ATTEMPTS = 200  # About eight minutes of waiting for readers.

_NAMES = text("""
    WITH space AS (SELECT oid FROM pg_namespace WHERE nspname = :schema),
    own AS (SELECT oid, relname, relkind FROM pg_class WHERE relnamespace IN (TABLE space))
    SELECT relname || '' FROM own
    UNION SELECT relname || '.' || attname FROM own JOIN pg_attribute ON attrelid = own.oid
        WHERE relkind = 'r' AND attnum > 0 AND NOT attisdropped
    UNION SELECT tgname FROM own JOIN pg_trigger ON tgrelid = own.oid WHERE NOT tgisinternal
    UNION SELECT proname FROM pg_proc WHERE pronamespace IN (TABLE space)
    -- Views and foreign keys elsewhere that depend on the schema's tables.
    UNION SELECT CAST(CAST(ev_class AS regclass) AS text)
        FROM pg_depend JOIN pg_rewrite ON classid = to_regclass('pg_rewrite') AND objid = oid
        WHERE refobjid IN (SELECT oid FROM own) AND ev_class NOT IN (SELECT oid FROM own)
    UNION SELECT conname FROM pg_constraint
        WHERE confrelid IN (SELECT oid FROM own) AND conrelid NOT IN (SELECT oid FROM own)
""")
_RELATIONS = f"""
    SELECT string_agg('{SCHEMA}.' || quote_ident(relname), ', ') FROM pg_class
    WHERE relnamespace = to_regnamespace('{_DRAFT}') AND relkind = '{{kind}}'
"""
_FOREIGN_KEYS = f"""
    SELECT CAST(CAST(conrelid AS regclass) AS text), conname, pg_get_constraintdef(oid)
    FROM pg_constraint WHERE connamespace = to_regnamespace('{_DRAFT}') AND contype = 'f'
"""


class PostgresTarget(Target):
    def __init__(self, location: Location, stack: ExitStack) -> None:
        stack.enter_context(_driver_errors_explained(location))
        self._connection = connection = stack.enter_context(location.connect(writable=True))
        self._run = connection.exec_driver_sql
        self._run(f"SET LOCAL lock_timeout = '{BUILD_LOCK_TIMEOUT}s'")
        try:
            self._run(f"SELECT pg_advisory_lock({_LOCK_KEY})")
        except DBAPIError as error:
            if isinstance(error.orig, psycopg.errors.LockNotAvailable):
                raise busy(location) from None
            raise
        exists = bool(location.format(connection))
        # Check now what would otherwise fail only at the end of a long fit.
        if not self._run(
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

    def _create_draft(self) -> None:
        self._run(f"CREATE SCHEMA {_DRAFT}")
        self._run(f"SET LOCAL search_path = {_DRAFT}")
        run_migrations(self._connection)

    def additions(self) -> set[str]:
        with ExitStack() as stack:
            if not self._connection.in_transaction():  # No draft yet: make one to compare with.
                stack.callback(self._connection.rollback)
                self._create_draft()
            found, expected = (
                self._connection.scalars(_NAMES, {"schema": name}).all()
                for name in (SCHEMA, _DRAFT)
            )
        return added_names(found, expected)

    @contextmanager
    def replacement(self, carry_over: CarryOver) -> Iterator[Writer]:
        run = self._run
        with self._connection.begin():
            self._create_draft()
            run("SET LOCAL maintenance_work_mem = '512MB'")
            # Checking a foreign key once, after the load, is far faster than row by row.
            keys = run(_FOREIGN_KEYS).all()
            run(";".join(f"ALTER TABLE {table} DROP CONSTRAINT {name}" for table, name, _ in keys))
            writer = Writer(self._connection)
            yield writer
            own_tables, own_views = (
                run(_RELATIONS.format(kind=kind)).scalar_one() for kind in ("r", "v")
            )
            run(f"ANALYZE {own_tables.replace(f'{SCHEMA}.', '')}")
            run(";".join("ALTER TABLE {} ADD CONSTRAINT {} {}".format(*key) for key in keys))
            if self.exists:
                run(f"LOCK TABLE {SCHEMA}.archive IN EXCLUSIVE MODE")  # Edits wait; readers go on.
                self.refuse_additions()
                self._carry_over(carry_over, writer)
                self._drop_old(own_tables, own_views)
            run(f"DROP SCHEMA IF EXISTS {SCHEMA}")
            run(f"ALTER SCHEMA {_DRAFT} RENAME TO {SCHEMA}")

    def _drop_old(self, own_tables: str, own_views: str) -> None:
        """Drop the old archive without CASCADE, so that nothing of the owner's goes with it.

        New readers queue behind our lock, so we release it whenever a slow one keeps us waiting.
        """
        self._run("SET LOCAL lock_timeout = '500ms'")
        for _ in range(_SWAP_ATTEMPTS):
            try:
                with self._connection.begin_nested():
                    self._run(f"LOCK TABLE {SCHEMA}.archive")
                    self._run(f"DROP VIEW IF EXISTS {own_views}; DROP TABLE IF EXISTS {own_tables}")
                return
            except DBAPIError as error:
                if not isinstance(error.orig, psycopg.errors.LockNotAvailable):
                    raise
                time.sleep(2)
        raise InputError(f"A long transaction is reading {self.location}; end it and build again.")


@contextmanager
def _driver_errors_explained(location: Location) -> Iterator[None]:
    """Bulk loads use the driver directly, so SQLAlchemy does not wrap their errors."""
    try:
        yield
    except psycopg.Error as error:
        raise location.failure(error) from None
