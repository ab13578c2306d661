"""Articles counted by period."""

import numpy as np

from chronotopic.app.queries.articles import Numbers
from chronotopic.app.queries.periods import periods
from chronotopic.app.queries.schemas import Schema
from chronotopic.modeling.storage.database import Snapshot


class Tally(Schema):
    period: str
    year: float
    """The start of the period."""
    count: int


def tally(s: Snapshot, numbers: Numbers) -> list[Tally]:
    """A count for every slice, so the counts add up to the length of the list."""
    zeros = s.cached(
        "no articles", lambda: [Tally(period=p.label, year=p.start, count=0) for p in periods(s)]
    )
    counts = np.bincount(s.array("slices")[numbers], minlength=len(zeros)).tolist()
    return [
        Tally(period=zero.period, year=zero.year, count=count) if count else zero
        for zero, count in zip(zeros, counts, strict=False)
    ]
