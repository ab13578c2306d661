"""Which of a topic's subtopics gave way to which, where the intervals of their shares show it.

At each boundary between eras, the stretch before is set against the stretch after. One subtopic
gives way to another if it clearly falls, the other clearly rises, it is clearly the larger before,
and clearly the smaller after. The two must also be close in their words.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from chronotopic.app.queries.articles import Numbers, modelled
from chronotopic.app.queries.mixes import mixes_of, strata
from chronotopic.app.queries.periods import eras, span_label
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import Topic, shown_topics
from chronotopic.modeling.analysis.moments import Mean, Moments, difference
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS
from chronotopic.modeling.storage.vectors import read_matrix

_MOST = 4
_NEAREST = 2  # Beyond the nearest few by their words, "gave way to" joins unrelated subjects.
_STRETCHES = 4  # Each stretch is a quarter of the archive's time; shorter ones have few articles.


class Succession(Schema):
    earlier: Topic
    later: Topic
    periods: tuple[str, str]
    """The two stretches that are compared."""
    year: float
    """The start of the second."""
    earlier_shares: tuple[float, float]
    """Its share of the archive in each stretch."""
    later_shares: tuple[float, float]


def _by_era(s: Snapshot) -> Moments:
    def add_up() -> Moments:
        by_stratum = mixes_of(s, "subtopic").table.by_stratum(modelled(s))
        return by_stratum.merged(strata(s).bins(eras(s)), len(eras(s)))

    return s.cached("subtopics by era", add_up)


def _mean(moments: Moments, ids: list[int]) -> Mean:
    n = float(moments.n.sum())
    mean, square = (part[:, ids].sum(axis=0) / n for part in moments[1:])
    return Mean(mean.clip(0, 1), np.maximum(square - mean**2, 0), n)


def _leads(mean: Mean, first: Numbers, second: Numbers) -> NDArray[np.bool_]:
    a, b = (Mean(mean.value[k], mean.variance[k], mean.n) for k in (first, second))
    return np.asarray(difference(a, b).low > 0)


def _reversals(before: Mean, after: Mean) -> Iterator[tuple[int, int]]:
    """The pairs that pass all four tests. A fall or a rise allows for the number of subtopics."""
    change = difference(after, before)
    fall, rise = (change.clear & (sign * change.value > 0) for sign in (-1, 1))
    a, b = np.nonzero(np.outer(fall, rise))
    if len(a):
        clear = _leads(before, a, b) & _leads(after, b, a)
        yield from zip(a[clear].tolist(), b[clear].tolist(), strict=True)


def successions(s: Snapshot, topic: int) -> list[Succession]:
    """The largest changes between subtopics of like words, in order of time."""
    own = [one for one in shown_topics(s, SUBTOPICS).values() if one.parent == topic]
    ids, bins = [one.id for one in own], eras(s)
    if len(own) < 2 or len(bins) < 2:
        return []
    roots = read_matrix(s, "subtopic_words")[ids].sqrt()
    likeness = (roots @ roots.T).toarray() + 1e-6
    near = likeness >= np.sort(likeness)[:, -_NEAREST - 1 :][:, :1]  # Each is its own nearest.
    width, found = -(-len(bins) // _STRETCHES), []
    for turn in range(1, len(bins)):
        sides = slice(max(turn - width, 0), turn), slice(turn, turn + width)
        if not all(_by_era(s).n[side].any() for side in sides):
            continue
        before, after = (_mean(_by_era(s).take(side), ids) for side in sides)
        shares = np.column_stack([before.value, after.value])
        change = np.abs(np.diff(np.sqrt(shares))[:, 0])  # Roots have about equal variances.
        found += [
            (min(change[a], change[b]) * likeness[a, b], a, b, sides, shares)
            for a, b in _reversals(before, after)
            if near[a, b] or near[b, a]
        ]
    chosen: list[Succession] = []
    for _, a, b, sides, shares in sorted(found, key=lambda one: -one[0]):
        if len(chosen) < _MOST and all(
            ids[a] != c.earlier.id and ids[b] != c.later.id for c in chosen
        ):
            chosen.append(
                Succession(
                    earlier=own[a],
                    later=own[b],
                    periods=(span_label(bins[sides[0]]), span_label(bins[sides[1]])),
                    year=bins[sides[1].start].start,
                    earlier_shares=shares[a].tolist(),
                    later_shares=shares[b].tolist(),
                )
            )
    return sorted(chosen, key=lambda one: one.year)
