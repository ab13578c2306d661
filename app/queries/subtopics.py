"""The subtopics, grouped under their topics."""

import numpy as np

from chronotopic.app.queries.articles import Article, fetch, fullness, proportion_columns
from chronotopic.app.queries.periods import periods
from chronotopic.app.queries.schemas import Listing
from chronotopic.app.queries.topics import (
    TopicOrder,
    TopicSummary,
    find_topic,
    shares,
    sorted_topics,
)
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS

_LIFE = 0.1, 0.9  # The quantiles that bound a life, so that a stray article does not stretch it.
_THIN = 10  # A period with fewer articles can have a large share by chance, so it counts for less.


class SubtopicFilter(TopicOrder):
    topic: int | None = None
    """Only those of this topic."""


def list_subtopics(s: Snapshot, wanted: SubtopicFilter) -> Listing[TopicSummary]:
    if wanted.topic is not None:
        find_topic(s, wanted.topic)
    every = sorted_topics(s, wanted.sort, SUBTOPICS)
    return wanted.of([one for one in every if wanted.topic in (None, one.parent)])


def subtopics_of(s: Snapshot, topic: int, sort: str = "time") -> list[TopicSummary]:
    every = s.cached(("sorted subtopics", sort), lambda: sorted_topics(s, sort, SUBTOPICS))
    return [one for one in every if one.parent == topic]


def lives(s: Snapshot) -> list[tuple[float, float]]:
    """For each subtopic, the years that hold the middle 80% of its curve of shares."""
    bins = periods(s)
    weights = np.array([p.modelled / (p.modelled + _THIN) for p in bins])
    running = (np.nan_to_num(shares(s, SUBTOPICS)[0]) * weights).cumsum(axis=1)
    first, last = ((running >= q * running[:, -1:]).argmax(axis=1).tolist() for q in _LIFE)
    return [(bins[a].start, bins[b].end) for a, b in zip(first, last, strict=True)]


def typical_articles(s: Snapshot, subtopics: list[int], count: int) -> dict[int, list[Article]]:
    """For each subtopic, the articles that have most of it, unless they are very short."""
    columns, chosen = proportion_columns(s, SUBTOPICS), {}
    for k in subtopics:
        own = slice(*columns.indptr[k : k + 2])
        numbers, parts = columns.indices[own], columns.data[own]
        parts = parts * fullness(s.array("tokens")[numbers])
        chosen[k] = sorted(numbers[np.argsort(-parts, kind="stable")[:count]].tolist())
    found = iter(fetch(s, (number for numbers in chosen.values() for number in numbers)))
    return {k: [Article(**next(found)) for _ in numbers] for k, numbers in chosen.items()}
