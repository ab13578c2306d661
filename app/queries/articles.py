"""Articles as they appear in lists."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sqlalchemy import Row, bindparam, select

from chronotopic.app.queries.schemas import NotFoundError, Schema
from chronotopic.app.queries.topics import Floats, Topic, find_topic, shown_topics
from chronotopic.modeling.proportions import proportions as mean_proportions
from chronotopic.modeling.proportions import sparse_proportions
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import TOPICS, Grain
from chronotopic.modeling.storage.privacy import public_title
from chronotopic.modeling.storage.vectors import dirichlet_matrix

Numbers = NDArray[np.intp]

_SHORT = 0.75  # Of the median length. A shorter text is often a note, and all of one topic.
_ARTICLES = select(tables.documents, tables.bylines.c.people).outerjoin(tables.bylines)
_BY_NUMBER = _ARTICLES.where(tables.documents.c.number.in_(bindparam("numbers")))
_COLUMNS = [str(column.name) for column in _ARTICLES.selected_columns]
_BY_ID = _ARTICLES.where(tables.documents.c.id == bindparam("id"))
_BY_FORMER_ID = _ARTICLES.join_from(tables.documents, tables.addresses).where(
    tables.addresses.c.id == bindparam("id")
)


class Article(Schema):
    id: str
    title: str
    year: int | None
    date: str | None
    time: float | None
    """Its date as a decimal year."""
    authors: list[str]
    """As printed."""
    people: list[str]
    """For each of those, the name of the author's own page."""
    venue: str | None
    topic: Topic | None
    """Its largest topic; null if it was not modelled or that topic is hidden."""


def find_article(s: Snapshot, article_id: str) -> Row[Any]:
    """The article with this id, or the one that was once published under it."""
    for query in (_BY_ID, _BY_FORMER_ID):
        if row := s.connection.execute(query, {"id": article_id}).first():
            return row
    raise NotFoundError(f"There is no article with the id “{article_id}”.")


def fields(s: Snapshot, row: Row[Any]) -> dict[str, Any]:
    """A row of `documents` as the fields of an `Article` and of the shapes that extend it."""
    title = public_title(s.archive, row.title, row.opening)
    topic, people = shown_topics(s).get(row.topic), row.people or row.authors
    return dict(zip(_COLUMNS, row, strict=True), title=title, topic=topic, people=people)


def fetch(s: Snapshot, numbers: Iterable[int]) -> list[dict[str, Any]]:
    """The `fields` of several articles, in the order given."""
    wanted = [int(number) for number in numbers]
    rows = {row.number: row for row in s.connection.execute(_BY_NUMBER, {"numbers": wanted}).all()}
    return [fields(s, rows[number]) for number in wanted]


def proportions(s: Snapshot) -> Floats:
    """Posterior mean proportions, (articles, topics); a row of zeros if not modelled."""

    def compute() -> Floats:
        # Stored by column, since most callers take one topic.
        return np.asfortranarray(mean_proportions(s.array("dirichlet")))

    return s.cached("proportions", compute)


def proportion_matrix(s: Snapshot, grain: Grain) -> csr_array:
    """The same for either grain, as a sparse matrix. An article has at most eight subtopics."""
    return s.cached(
        ("proportions", grain.name), lambda: sparse_proportions(dirichlet_matrix(s, grain))
    )


def proportion_columns(s: Snapshot, grain: Grain) -> csr_array:
    """Its transpose, (topics, articles)."""
    return s.cached(("columns", grain.name), lambda: proportion_matrix(s, grain).T.tocsr())


def subject_shares(s: Snapshot, grain: Grain, topic: int) -> Floats:
    """One topic's or subtopic's proportion of every article."""
    find_topic(s, topic, grain)
    if grain is TOPICS:
        return proportions(s)[:, topic]
    return np.asarray(proportion_columns(s, grain)[[topic]].toarray()[0])


def modelled(s: Snapshot) -> NDArray[np.bool_]:
    """Which articles have topics."""
    return s.cached("modelled", lambda: np.asarray(s.array("dirichlet").any(axis=1)))


def front_matter_last(s: Snapshot, numbers: Numbers) -> Numbers:
    """The same order, but with indexes, errata and the like after the articles."""

    def read() -> NDArray[np.bool_]:
        query = select(tables.documents.c.number).filter_by(unmodelled=tables.FRONT_MATTER)
        return np.isin(np.arange(s.archive.documents), s.connection.scalars(query).all())

    last = s.cached("front matter", read)[numbers]
    return np.concatenate([numbers[~last], numbers[last]])


def fullness(tokens: NDArray[Any]) -> Floats:
    """Weights that discount the short ones among articles of these lengths."""
    return np.minimum(tokens / (_SHORT * np.median(tokens)), 1) if len(tokens) else tokens


def mean_mix(s: Snapshot, numbers: Numbers) -> Floats | None:
    """The mean proportions of those among the articles that have topics."""
    numbers = numbers[modelled(s)[numbers]]
    return proportions(s)[numbers].mean(axis=0, dtype=float) if len(numbers) else None


def largest(scores: Floats, count: int) -> Numbers:
    """Where the highest positive scores are, best first. Ties go to the earlier, so pages join."""
    # A threshold taken from a sample leaves few scores to sort.
    sample = scores[:: max(len(scores) // (200 * count), 1)]
    bar = np.sort(sample)[-count] if count < len(sample) else 0
    kept = np.flatnonzero(scores >= bar if bar > 0 else scores > 0)
    return kept[np.argsort(-scores[kept], kind="stable")[:count]]
