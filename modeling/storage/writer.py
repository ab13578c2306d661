"""Bulk loading: many rows per statement on SQLite, COPY on PostgreSQL."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import JSON, Connection, Table, Text

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.index import index_rows
from chronotopic.modeling.storage.packing import pack_array

Rows = Iterable[Sequence[Any]]

_ROWS_PER_STATEMENT = 64


def rows_of(*columns: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.tolist() for column in columns), strict=True)


def storable(value: str | None) -> str | None:
    """PostgreSQL refuses NUL, so both databases get the replacement character in its place."""
    return value and value.replace("\0", "\ufffd")


def _storable_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {_storable_json(key): _storable_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable_json(item) for item in value]
    if isinstance(value, float) and not abs(value) < float("inf"):
        return None
    return storable(value) if isinstance(value, str) else value


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


def _json(value: Any) -> str:
    if isinstance(value, np.ndarray):  # Of finite numbers, which need no cleaning.
        return _encode(value.tolist())
    return _encode(_storable_json(value))


class Writer:
    """Fills tables over an open transaction. A row is plain Python values, in column order."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._dialect = connection.dialect.name
        self._driver: Any = connection.connection.driver_connection

    def insert(self, table: Table, rows: Rows) -> None:
        columns = [column for column in table.columns if column.computed is None]
        converters: list[tuple[int, Callable[[Any], Any]]] = [
            (place, _json if isinstance(column.type, JSON) else storable)
            for place, column in enumerate(columns)
            if isinstance(column.type, JSON | Text)
        ]

        def convert(row: Sequence[Any]) -> list[Any]:
            values = list(row)
            for place, converter in converters:
                values[place] = converter(values[place])
            return values

        names = [column.name for column in columns]
        self._load(table.name, names, map(convert, rows) if converters else rows)

    def array(self, name: str, array: NDArray[Any]) -> None:
        self.insert(tables.arrays, ((name, *part) for part in enumerate(pack_array(array))))

    def arrays(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        for name, array in arrays.items():
            self.array(name, array)

    def report(self, name: str, body: Any) -> None:
        self.connection.execute(tables.reports.delete().where(tables.reports.c.name == name))
        self.insert(tables.reports, [(name, body)])

    def index(self, articles: Iterable[tuple[int, str, str]]) -> None:
        """Make articles, as (number, title, text), searchable. The index keeps no text."""
        rows = index_rows(self._dialect, articles)
        run = self.connection.exec_driver_sql
        if self._dialect == "sqlite":
            # Gather 64 MB of terms between writes, where the default 1 MB means many merges.
            run("INSERT INTO search (search, rank) VALUES ('hashsize', 67108864)")
            # A statement of several rows would make FTS5 write out its terms each time.
            self._driver.executemany(
                "INSERT INTO search (rowid, title, body) VALUES (?, ?, ?)", rows
            )
            return
        # GIN builds an index at once several times faster than it grows one.
        indexes = run(
            "SELECT indexname, indexdef FROM pg_indexes "
            "WHERE schemaname = current_schema() AND tablename = 'search'"
        ).all()
        for name, _ in indexes:
            run(f"DROP INDEX {name}")
        self._load("search", ("document", "is_title", "passage"), rows)
        for _, definition in indexes:
            run(definition)

    def _load(self, table: str, columns: Sequence[str], rows: Rows) -> None:
        target = f"""{table} ({", ".join(f'"{column}"' for column in columns)})"""
        if self._dialect == "sqlite":
            rows, marks = iter(rows), f"({','.join('?' * len(columns))})"
            while batch := list(islice(rows, _ROWS_PER_STATEMENT)):
                statement = f"INSERT INTO {target} VALUES {','.join([marks] * len(batch))}"
                self._driver.execute(statement, list(chain.from_iterable(batch)))
            return
        with self._driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
