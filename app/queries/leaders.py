"""A topic's leading authors, venues and articles. A subtopic's are worked out on request."""

from typing import Literal

import numpy as np
from sqlalchemy import bindparam, select

from chronotopic.app.queries.articles import Article, fetch, largest, subject_shares
from chronotopic.app.queries.facets import authorships, venue_facet
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import MIN_SHARE, shown_topics
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import TOPICS, Grain

_LEADERS, _ARTICLES = 10, 8
_CANDIDATES = 5_000  # Both databases limit the values that one statement may bind.
_scores, _documents = tables.influences.c, tables.documents.c
_INFLUENCES = (
    select(tables.influences)
    .where(_scores.score > 0)
    .order_by(_scores.score.desc(), _scores.document)
)
_OF_TOPIC = _INFLUENCES.where(_scores.topic == bindparam("topic")).limit(_ARTICLES)
_OF_SUBTOPIC = (
    _INFLUENCES.join(tables.documents)
    .where(_scores.document.in_(bindparam("numbers")), _documents.subtopic == bindparam("topic"))
    .limit(4 * _ARTICLES)  # An article may have a score in each of several topics.
)


class Leader(Schema):
    name: str
    weight: float
    """The sum of the topic's proportion over their articles."""
    documents: int


class InfluentialArticle(Article):
    score: float
    words: list[str]
    """The words that it brought into the topic."""


def leaders(
    s: Snapshot, topic: int, kind: Literal["author", "venue"], grain: Grain
) -> list[Leader]:
    if grain is TOPICS:
        stored = select(tables.leaders).filter_by(topic=topic, kind=kind).order_by("rank")
        return [Leader(**row) for row in s.connection.execute(stored).mappings()]
    table = tables.authors if kind == "author" else tables.venues
    members = authorships(s) if kind == "author" else venue_facet(s).members
    weights = members @ subject_shares(s, grain, topic)
    ids = [n for n in largest(weights, _LEADERS).tolist() if weights[n] >= MIN_SHARE]
    rows = {row.id: row for row in s.connection.execute(select(table).where(table.c.id.in_(ids)))}
    return [Leader(name=rows[n].name, weight=weights[n], documents=rows[n].documents) for n in ids]


def influential(s: Snapshot, topic: int, grain: Grain) -> list[InfluentialArticle]:
    """For a subtopic: of the articles in which it is largest, those that moved a topic most."""
    if grain is TOPICS:
        found = s.connection.execute(_OF_TOPIC, {"topic": topic}).all()
    else:
        column = subject_shares(s, grain, topic)
        numbers = np.sort(largest(column * (column >= MIN_SHARE), _CANDIDATES)).tolist()
        found = s.connection.execute(_OF_SUBTOPIC, {"topic": topic, "numbers": numbers}).all()
        found = [row for row in found if row.topic in shown_topics(s)]
    best = {row.document: row for row in reversed(found)}
    rows = [row for row in found if best[row.document] is row][:_ARTICLES]
    return [
        InfluentialArticle(**article, score=row.score, words=row.words)
        for row, article in zip(rows, fetch(s, [row.document for row in rows]), strict=True)
    ]
