"""Whole tables for R and pandas: plain values, joined by `topic`, `subtopic`, `slice` and `id`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Select, Table, func, select

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.proportions import proportions
from chronotopic.modeling.storage import tables as t
from chronotopic.modeling.storage.curves import read_curves
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.folders import contents, draft_in
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS
from chronotopic.modeling.storage.privacy import public_reason
from chronotopic.modeling.storage.spreadsheet import save_csv
from chronotopic.modeling.storage.vectors import topic_count

Sheet = Iterator[Sequence[Any]]
"""A header, then rows."""


def export_tables(
    place: str | Path,
    directory: Path,
    *,
    texts: bool = False,
    curves: bool = False,
    withhold_text: bool = False,
    progress: Progress = silent,
) -> list[Path]:
    """Write a CSV for each table into a new or empty folder, all from one snapshot."""
    if contents(directory):
        raise InputError(f"{directory} is not empty; export to a new folder.")
    with open_archive(place) as snapshot, draft_in(directory) as draft:
        withhold_text |= snapshot.archive.text_withheld
        if texts and withhold_text:
            raise InputError("This archive's text is withheld; export it without --texts.")
        queries = _queries(texts, withhold_text)
        sheets = {name: _rows(snapshot, query) for name, query in queries.items()}
        sheets |= {"proportions": _proportions(snapshot), "topic_words": _topic_words(snapshot)}
        if withhold_text:
            sheets["left_out"] = _without_quotations(sheets["left_out"])
        if curves:
            sheets["curves"] = _curves(snapshot)
        for done, (name, sheet) in enumerate(sheets.items()):
            progress("Writing tables", done, len(sheets))
            save_csv(draft / f"{name}.csv", next(sheet), sheet)
        return [(draft / f"{name}.csv").replace(directory / f"{name}.csv") for name in sheets]


def _without_quotations(left_out: Sheet) -> Sheet:
    return ([*row[:-1], public_reason(row[-1])] for row in left_out)


def _by_subtopic(table: Table) -> Select[Any]:
    """A table whose first column is a subtopic's id, with that column named for it."""
    return select(table.c[0].label("subtopic"), *table.c[1:]).order_by(*table.primary_key)


def _queries(texts: bool, withhold_text: bool) -> dict[str, Select[Any]]:
    document, other, near = t.documents.c, t.documents.alias(), t.neighbours.c
    title = document.title if withhold_text else func.coalesce(document.opening, document.title)
    record = dict(document.items()[1:]) | {"title": title.label("title")}
    del record["opening"]
    whole = (t.shares, t.top_words, t.moving_words, t.leaders, t.edges, t.dropped_words, t.left_out)
    fine = SUBTOPICS.shares, SUBTOPICS.top_words, SUBTOPICS.moving_words
    parts = SUBTOPICS.proportions.c
    queries: dict[str, Any] = {
        "topics": select(t.topics.c.id.label("topic"), *t.topics.c[1:]).order_by("topic"),
        "subtopics": _by_subtopic(t.subtopics),
        **{table.name: _by_subtopic(table) for table in fine},
        "subtopic_proportions": select(document.id, parts.topic.label("subtopic"), parts.proportion)
        .where(document.number == parts.document)
        .order_by(parts.document, parts.topic),
        "slices": select(t.slices.c.id.label("slice"), *t.slices.c[1:]).order_by("slice"),
        "words": select(*t.words.c[1:-1]).order_by(t.words.c.id),
        "documents": select(*record.values()).order_by(document.number),
        "unmodelled": select(*t.unmodelled.c[1:], document.id, record["title"])
        .add_columns(document.unmodelled.label("reason"))
        .outerjoin_from(t.documents, t.unmodelled)
        .where(document.unmodelled.is_not(None))
        .order_by(document.number),
        "neighbours": select(document.id, near.other_era, near.rank)
        .add_columns(other.c.id.label("neighbour"), near.distance, near.strength)
        .where(document.number == near.document, other.c.number == near.neighbour)
        .order_by(*t.neighbours.primary_key),
        "influences": select(document.id, *t.influences.c[1:])
        .where(document.number == t.influences.c.document)
        .order_by(*t.influences.primary_key),
        **{table.name: table.select().order_by(*table.primary_key) for table in whole},
    }
    if texts:
        queries["texts"] = (
            select(document.id, t.texts.c.text)
            .where(document.number == t.texts.c.document)
            .order_by(document.number)
        )
    return queries


def _rows(snapshot: Snapshot, query: Select[Any]) -> Sheet:
    result = snapshot.connection.execute(query.execution_options(yield_per=1000))
    yield list(result.keys())
    for row in result:
        yield ["; ".join(cell) if isinstance(cell, list) else cell for cell in row]


def _rounded(values: Any) -> list[float]:
    return [float(f"{value:.6g}") for value in values.tolist()]


def _wide(first: str, names: Sequence[str], matrix: Any) -> Sheet:
    """A column for each topic. A row of zeros, an article that was not modelled, is left blank."""
    topics = range(matrix.shape[1])
    yield [first, *(f"topic_{k}" for k in topics)]
    for name, row in zip(names, matrix, strict=True):
        yield [name, *(_rounded(row) if row.any() else (None for _ in topics))]


def _proportions(snapshot: Snapshot) -> Sheet:
    ids = snapshot.connection.scalars(select(t.documents.c.id).order_by(t.documents.c.number))
    return _wide("id", ids.all(), proportions(snapshot.array("dirichlet")))


def _topic_words(snapshot: Snapshot) -> Sheet:
    words = snapshot.connection.scalars(select(t.words.c.word).order_by(t.words.c.id))
    return _wide("word", words.all(), snapshot.array("topic_words").T)


def _curves(snapshot: Snapshot) -> Sheet:
    yield ["word", "slice", *(f"topic_{k}" for k in range(topic_count(snapshot)))]
    words = snapshot.connection.scalars(select(t.words.c.word).order_by(t.words.c.id)).all()
    for first in range(0, len(words), 1000):
        ids = list(range(len(words))[first : first + 1000])
        for word, curves in zip(
            ids, read_curves(snapshot, TOPICS, ids).probabilities().swapaxes(0, 1), strict=True
        ):
            for number, row in enumerate(curves):
                yield [words[word], number, *_rounded(row)]
