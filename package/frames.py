"""Data frames in and out, of polars or of pandas, which need not be installed."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel

from chronotopic.app.queries.topics import Topic

Library = Literal["polars", "pandas"]
Frame = Any


def library_of(source: object) -> Library | None:
    """None for what is not a data frame."""
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return "polars"
    return "pandas" if hasattr(source, "to_json") and hasattr(source, "columns") else None


def write_frame(frame: Frame, path: Path) -> None:
    """As JSON Lines, which keeps lists and needs no Arrow. A named index becomes a column."""
    if library_of(frame) == "polars":
        frame.lazy().sink_ndjson(path)
        return
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    # pandas would write these in UTC, which can be another day, or cannot write them at all.
    times = [n for n, kind in frame.dtypes.items() if str(kind).startswith(("period", "datetime"))]
    frame = frame.astype(dict.fromkeys(times, "string"))
    frame.to_json(path, orient="records", lines=True, date_format="iso", default_handler=str)


def from_rows(library: Library, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Frame:
    if library == "pandas":
        return import_module("pandas").DataFrame(list(rows), columns=list(columns))
    return pl.DataFrame(list(rows), list(columns), orient="row", infer_schema_length=None)


def _flat(item: BaseModel) -> Mapping[str, Any]:
    """A reply's fields. A topic within it becomes its id and its name."""
    fields = item.model_dump(mode="json")
    for name in fields.keys() & {"topic", "subtopic"}:
        topic: Topic | None = getattr(item, name)
        fields |= {name: topic and topic.id, f"{name}_name": topic and topic.name}
    return fields


def from_replies(library: Library, kind: type[BaseModel], items: Sequence[BaseModel]) -> Frame:
    """A row for each item. `kind` gives the columns of an empty frame."""
    rows = list(map(_flat, items))
    columns = list(rows[0] if rows else kind.model_fields)
    return from_rows(library, columns, ([row[name] for name in columns] for row in rows))
