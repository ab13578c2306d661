"""Which topics are written about together."""

from pydantic import Field
from sqlalchemy import select

from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import Topic, shown_topics, summaries, topic_rows
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot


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


def related(s: Snapshot, topic: int) -> list[Related]:
    """Its neighbours on the map as it first opens, the surest first."""
    shown = shown_topics(s)
    return [
        Related(**dict(shown[edge.source + edge.target - topic]), weight=edge.weight)
        for edge in _edges(s)[: _default_edges(s)]
        if topic in (edge.source, edge.target)
    ]
