"""What the pages say about each topic, worked out once from a fitted model. Arrays in and out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import stdtrit

from chronotopic.modeling.compute.sparse import largest_in_rows, membership
from chronotopic.modeling.curves import Curves

Array = NDArray[Any]

_CLEAR_CHANGE = 1.25  # A smaller factor would not show on a chart.


def shares_by_slice(
    proportions: csr_array, slices: Array, count: int
) -> tuple[Array, Array, Array]:
    """Each topic's mean proportion in each slice, and a 95% interval; NaN in an empty slice.

    The interval is Wilson's, with the number of articles raised as far as they vary less than
    all-or-nothing draws would. One such draw is added to the variance, and Student's t stands
    for the normal, so thin slices stay wide.
    """
    member = membership(slices, count)
    n = np.bincount(slices, minlength=count)[:, None].astype(np.float64)
    n[n == 0] = np.nan
    proportions = proportions.astype(np.float64)
    mean = ((member @ proportions).toarray() / n).clip(0, 1)
    squares = np.maximum((member @ proportions.power(2)).toarray() - n * mean**2, 0)
    dispersion = (squares / np.maximum(mean * (1 - mean), 1e-12) + 1) / n
    pull = stdtrit(n + 2, 0.975) ** 2 * np.minimum(dispersion, 1) / n
    centre = (mean + pull / 2) / (1 + pull)
    half = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return mean, (centre - half).clip(0, mean), (centre + half).clip(mean, 1)


def top(scores: Array, count: int) -> Array:
    """The columns of each row's `count` highest scores, highest first."""
    count = min(count, scores.shape[1])
    chosen = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
    order = np.argsort(-np.take_along_axis(scores, chosen, axis=1), axis=1, kind="stable")
    return np.take_along_axis(chosen, order, axis=1)


def landmarks(mass: Array, count: int) -> Array:
    """(slices, topics): at most `count` slices for each topic, spread evenly over its life."""
    life = np.sqrt(mass).cumsum(axis=0)
    quantiles = (np.arange(count) + 0.5) / count
    marked = np.zeros(mass.shape, bool)
    for k in range(mass.shape[1]):
        marked[life[:, k].searchsorted(quantiles * life[-1, k]), k] = True
    return marked


class OwnWords:
    """Rankings of the words for which topics have their own chains. Values follow `support.own`."""

    def __init__(self, curves: Curves, mass: Array) -> None:
        """`mass` is the (slices, topics) number of words."""
        self.curves, self.mass, support = curves, mass, curves.support
        self.topics, self.words = support.topics[support.own], support.words[support.own]
        # Words are set against one mix of topics in all slices, as an empty slice has none.
        self._shares = (mass.sum(axis=0) / mass.sum()).astype(np.float32)[self.topics]
        self._by_topic = np.argsort(self.topics, kind="stable").astype(np.int32)
        self._starts = self.topics[self._by_topic].searchsorted(np.arange(mass.shape[1] + 1))

    def matrix(self, values: Array) -> csr_array:
        """(topics, words)."""
        shape = self.mass.shape[1], len(self.curves.support.starts) - 1
        return csr_array((values[self._by_topic], self.words[self._by_topic], self._starts), shape)

    def _best(self, scores: Array, count: int, topics: Array | None = None) -> tuple[Array, ...]:
        """The topic, rank and place of each topic's highest positive scores."""
        places = csr_array((scores[self._by_topic], self._by_topic, self._starts))
        chosen = np.arange(places.shape[0]) if topics is None else np.flatnonzero(topics)
        best = largest_in_rows(places if topics is None else places[chosen], count).columns
        row, rank = np.nonzero(best >= 0)
        return chosen[row], rank, best[row, rank]

    def distinctiveness(self, values: Array) -> Array:
        """p(w | k) / sqrt(p(w)): relevance (Sievert and Shirley 2014) at λ = ½."""
        overall = np.bincount(self.words, values * self._shares) + 1e-30
        return np.asarray(values / np.sqrt(overall, dtype=np.float32)[self.words])

    def top(self, t: int | None, topics: Array | None, count: int) -> list[tuple[Array, ...]]:
        """(topic, rank, word, probability) by probability, and then by distinctiveness.

        In one slice or over all, and for the topics in a mask or for all.
        """
        curves = self.curves
        if t is None:
            values = curves.own_average(self.mass)
        else:
            values = (
                curves.at(t, curves.rate)[curves.support.own]
                / curves.at(t, curves.zeta)[self.topics]
            )
        ranked = (self._best(x, count, topics) for x in (values, self.distinctiveness(values)))
        return [(k, rank, self.words[place], values[place]) for k, rank, place in ranked]

    def moving(self, count: int) -> Iterator[tuple[int, str, int, int, float, float]]:
        """(topic, direction, rank, word, early, late), between a topic's first and last quarter.

        The root of its mass measures the quarters, so that neither a few thin years nor a late
        flood of articles stands for the topic. A word that all topics share counts for little: its
        change is the language's.
        """
        weight = np.sqrt(self.mass) / np.sqrt(self.mass).sum(axis=0)
        through, overall = weight.cumsum(axis=0), self.curves.own_average(self.mass)
        early = self.curves.own_average((0.25 - (through - weight)).clip(0, weight))
        late = self.curves.own_average((through - 0.75).clip(0, weight))
        ratio = np.log((late + 1e-12) / (early + 1e-12))
        own = overall / (np.bincount(self.words, overall)[self.words] + 1e-30)
        change = (late - early) * np.abs(ratio) * own
        for direction, sign in (("rising", 1), ("falling", -1)):
            k, rank, place = self._best(
                sign * change * (sign * ratio > np.log(_CLEAR_CHANGE)), count
            )
            columns = k, rank, self.words[place], early[place], late[place]
            for row in zip(*(column.tolist() for column in columns), strict=True):
                yield row[0], direction, *row[1:]  # type: ignore[misc]
