"""Neighbours: by topics under any filter, the nearest from each era, and by shared words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from chronotopic.app.queries.articles import Article, fetch, find_article, largest
from chronotopic.app.queries.periods import Years, eras, rows_in
from chronotopic.app.queries.schemas import Limit, Listing, Paging
from chronotopic.app.queries.topics import Floats, Topic, leading_words, shown_topics
from chronotopic.modeling.similarity import distances
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.vectors import read_matrix

_REASONS, _REASON_WORDS, _LEAST_REASON = 3, 6, 0.15
_LEAST_TERM = (
    0.05  # Below it, one article has only the trace of a topic that the prior gives to all.
)
_UNRELATED = 2


class Neighbour(Article):
    distance: float
    """The expected Hellinger distance: 0 for the same certain mix, 2 for no topic in common."""


class Reason(Topic):
    """A topic that two articles share, in the words of the time of each."""

    weight: float
    """The part of their likeness that it accounts for."""
    words: list[str]
    other_words: list[str]


class Counterpart(Neighbour):
    """The nearest article from one era."""

    era: str
    reasons: list[Reason]


class Overlap(Article):
    cosine: float
    """The tf-idf cosine of the two articles' words."""


class SimilarFilter(Years, Paging):
    limit: Limit = 10
    min_gap: float = Field(default=0, ge=0, le=20_000)
    """Leave out articles less than this many years away."""


def distances_from(s: Snapshot, root: Floats) -> Floats:
    """To every article, exactly. It is 2 for an article without topics."""
    # Stored by columns, the product is three times as fast.
    return distances(s.cached("roots", lambda: np.asfortranarray(s.array("roots"))), root)


def neighbours(
    s: Snapshot, apart: Floats, allowed: NDArray[np.bool_], paging: Paging
) -> Listing[Neighbour]:
    likeness = _UNRELATED - apart
    likeness *= allowed
    numbers = largest(likeness, paging.window.stop)[paging.window]
    items = [Neighbour(**row, distance=apart[row["number"]]) for row in fetch(s, numbers)]
    return Listing(items=items, total=int(np.count_nonzero(likeness > 0)))


def distances_from_article(s: Snapshot, number: int) -> Floats:
    """The same from one of the archive's articles, which is not its own neighbour."""
    apart = distances_from(s, s.array("roots")[number])
    apart[number] = _UNRELATED
    return apart


def similar(s: Snapshot, article_id: str, wanted: SimilarFilter) -> Listing[Neighbour]:
    number = find_article(s, article_id).number
    allowed, times = wanted.mask(s), s.array("times")
    if gap := wanted.min_gap:
        near = times[number] + np.array([-1, 1]) * (gap - 1e-9)
        allowed[slice(*np.searchsorted(times, near))] = False
    return neighbours(s, distances_from_article(s, number), allowed, wanted)


def reasons(s: Snapshot, root: Floats, slice_id: int, other: dict[str, Any]) -> list[Reason]:
    """Likeness is a sum with one term for each topic; these are its largest terms."""
    terms = (root * s.array("roots")[other["number"]]).tolist()
    total, shown = sum(terms), shown_topics(s)
    least = max(min(_LEAST_REASON * total, max(terms)), _LEAST_TERM)
    ranked = sorted(range(len(terms)), key=terms.__getitem__, reverse=True)[:_REASONS]
    return [
        Reason(
            id=k,
            name=shown[k].name,
            weight=terms[k] / total,
            words=leading_words(s, k, slice_id)[:_REASON_WORDS],
            other_words=leading_words(s, k, other["slice"])[:_REASON_WORDS],
        )
        for k in ranked
        if k in shown and terms[k] >= least
    ]


def counterparts(s: Snapshot, apart: Floats, root: Floats, slice_id: int) -> list[Counterpart]:
    """The nearest article from each era that has any."""
    spans = s.cached("era rows", lambda: [(e.label, rows_in(s, e)) for e in eras(s) if e.modelled])
    best = [(label, rows.start + int(apart[rows].argmin())) for label, rows in spans]
    best = [(label, number) for label, number in best if apart[number] < _UNRELATED]
    return [
        Counterpart(**row, era=label, distance=apart[n], reasons=reasons(s, root, slice_id, row))
        for (label, n), row in zip(best, fetch(s, [n for _, n in best]), strict=True)
    ]


def overlapping(s: Snapshot, number: int, limit: int) -> list[Overlap]:
    """What a search engine would call similar, which mostly stays within the article's era."""
    keywords = read_matrix(s, "keywords")
    scores = keywords @ keywords[[number]].toarray()[0]
    scores[number] = 0
    found = fetch(s, largest(scores, limit))
    return [Overlap(**row, cosine=scores[row["number"]]) for row in found]
