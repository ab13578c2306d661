"""When one word gives way to another. A crossing is claimed only where the evidence supports it."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import Floats

_Z_95 = 1.96
_NEAR = 20  # Both words must be in use within a twentieth of the time axis, which reads as "about".


class Crossing(Schema):
    """Where one word gives way to the other."""

    earlier: str
    later: str
    period: str
    year: float


class _Point(Protocol):
    @property
    def period(self) -> str: ...
    @property
    def year(self) -> float: ...


def _turn(lead: Floats) -> tuple[int, int] | None:
    """The period that best divides one word's lead from the other's, and which word leads first."""
    differing = np.flatnonzero(lead)
    lead = lead[differing]
    before = np.cumsum(lead)[:-1]
    after = lead.sum() - before
    turns = np.flatnonzero((before * after < 0) & (lead[:-1] * before > 0) & (lead[1:] * after > 0))
    if not len(turns):
        return None
    best = turns[np.abs(before - after)[turns].argmax()]
    return int(differing[best + 1]), int(before[best] < 0)


def _in_more_articles(leader: Floats, other: Floats) -> bool:
    """A sign test at 95%. It counts articles, since one article's uses are not independent."""
    return bool(leader.sum() - other.sum() > _Z_95 * np.sqrt(leader.sum() + other.sum()))


def crossing(
    words: Sequence[str], points: Sequence[Sequence[_Point]], *, raw: bool
) -> Crossing | None:
    """Of two words' curves in a topic or, if `raw`, of their counts in the whole archive.

    Each word must clearly lead on its own side: its band lies above the other's in a period that
    uses it, or, for counts, significantly more articles hold it. Both must be in use near the turn.
    """

    def column(name: str) -> Floats:
        return np.array([[getattr(point, name) for point in row] for row in points], float)

    if len(words) != 2:
        return None
    values = column("count" if raw else "probability")
    if (found := _turn(values[0] - values[1])) is None:
        return None
    turn, earlier = found
    later, used = 1 - earlier, column("count") > 0
    sides = (earlier, later, slice(turn)), (later, earlier, slice(turn, None))
    if raw:
        articles = column("documents")
        clear = all(_in_more_articles(articles[a, side], articles[b, side]) for a, b, side in sides)
    else:
        low, high = column("low"), column("high")
        clear = all(((low[a] > high[b]) & used[a])[side].any() for a, b, side in sides)
    # Periods without articles say nothing of either word, so they do not count as distance.
    filled = np.flatnonzero(column("modelled")[0])
    at, reach = int(np.searchsorted(filled, turn)), max(1, len(filled) // _NEAR)
    near = filled[max(0, at - reach) : at + reach + 1]
    if not (clear and used[:, near].any(axis=1).all()):
        return None
    # Smoothing lifts a curve before its word first appears.
    point = points[later][max(turn, int(used[later].argmax()))]
    return Crossing(
        earlier=words[earlier], later=words[later], period=point.period, year=point.year
    )
