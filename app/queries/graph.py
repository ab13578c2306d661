"""Which topics are written about together."""

import numpy as np
from pydantic import Field
from sqlalchemy import select

from chronotopic.app.queries.articles import largest, proportion_columns, proportion_matrix
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import Topic, shown_topics, summaries, topic_rows
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS, Grain

_RELATED = 5
_LEAST_COSINE = 0.02  # Less can come from a single article that two subtopics share.


class Node(Topic):
    share: float
    words: list[str]
    x: float
    y: float


class Edge(Schema):
    source: int
    target: int
    weight: float
    penalty: float
    """The lasso penalty at which the edge enters the graph: the larger, the surer."""


class Graph(Schema):
    nodes: list[Node]
    edges: list[Edge]
    """The surest first."""
    total_edges: int


class Related(Topic):
    weight: float


class EdgeChoice(Schema):
    edges: int | None = Field(default=None, ge=0)
    """How many of the surest edges. The default is three for every two topics."""


def _edges(s: Snapshot) -> list[Edge]:
    def read() -> list[Edge]:
        c, shown = tables.edges.c, shown_topics(s)
        rows = s.connection.execute(select(tables.edges).order_by(c.penalty.desc(), c.a, c.b))
        return [
            Edge(source=row.a, target=row.b, weight=row.weight, penalty=row.penalty)
            for row in rows
            if row.a in shown and row.b in shown
        ]

    return s.cached("edges", read)


def _default_edges(s: Snapshot) -> int:
    """Three edges a topic on average, which a reader can still follow."""
    return 3 * len(shown_topics(s)) // 2


def graph(s: Snapshot, choice: EdgeChoice) -> Graph:
    rows, edges = topic_rows(s), _edges(s)
    nodes = [
        Node(id=k, name=t.name, share=t.share, words=t.words, x=rows[k].x or 0, y=rows[k].y or 0)
        for k, t in summaries(s).items()
    ]
    count = _default_edges(s) if choice.edges is None else choice.edges
    return Graph(nodes=nodes, edges=edges[:count], total_edges=len(edges))


def _related_subtopics(s: Snapshot, subtopic: int) -> list[Related]:
    """By the cosine between their proportions over all articles."""
    columns, shown = proportion_columns(s, SUBTOPICS), shown_topics(s, SUBTOPICS)
    norms = s.cached("subtopic norms", lambda: np.sqrt(columns.power(2).sum(axis=1)) + 1e-12)
    products = (columns[[subtopic]] @ proportion_matrix(s, SUBTOPICS)).toarray()[0]
    cosines = products / norms / norms[subtopic]
    others = (k for k in largest(cosines, len(cosines)).tolist() if k != subtopic and k in shown)
    close = [k for k in others if cosines[k] >= _LEAST_COSINE]
    return [Related(**dict(shown[k]), weight=cosines[k]) for k in close[:_RELATED]]


def related(s: Snapshot, topic: int, grain: Grain = TOPICS) -> list[Related]:
    """A topic's neighbours on the map as it first opens, the surest first."""
    if grain is SUBTOPICS:
        return _related_subtopics(s, topic)
    shown = shown_topics(s)
    return [
        Related(**dict(shown[edge.source + edge.target - topic]), weight=edge.weight)
        for edge in _edges(s)[: _default_edges(s)]
        if topic in (edge.source, edge.target)
    ]
