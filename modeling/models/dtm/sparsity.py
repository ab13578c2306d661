"""Which chains a model has, and at which times: the two choices that tie its size to the counts."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import Floats, kernel
from chronotopic.modeling.curves import Support
from chronotopic.modeling.slices import Times

_LEAST_COUNT = 0.5  # Expected uses that earn a chain. A lower bar predicts no better.
_LEAST_COUNT_SHORTLISTED = 1.5  # There a stray token goes almost wholly to one topic.
_LEAST_CHAINS = 3  # Even a topic with hardly any tokens has words to show.
_FREE_CELLS, _CELLS_A_COUNT = 8_000_000, 1  # The first takes a tenth of a second a step.


def choose_support(by_word: Floats, shortlisted: bool) -> Support:
    """From (words, topics) expected counts."""
    used = by_word >= (_LEAST_COUNT_SHORTLISTED if shortlisted else _LEAST_COUNT)
    for k in np.flatnonzero(used.sum(axis=0) < _LEAST_CHAINS):
        used[np.argsort(-by_word[:, k], kind="stable")[:_LEAST_CHAINS], k] = True
    return Support.of(used)


class Epochs(NamedTuple):
    """The epoch of each slice, and the time of each epoch."""

    of_slice: NDArray[np.intp]
    times: Times

    @classmethod
    def choose(cls, starts: Times, documents: NDArray[Any], chains: int, counts: int) -> Self:
        """One for each slice that has documents, unless chains x epochs would outgrow the counts.

        Neighbouring slices are then pooled, the thin ones sooner than the crowded.
        """
        filled = np.flatnonzero(documents)
        most = max((_FREE_CELLS + _CELLS_A_COUNT * counts) // chains, 2)
        groups = np.arange(len(filled))
        if len(filled) > most:
            weights = np.sqrt(documents) + 0.5 * np.sqrt(documents[filled]).mean()
            middles = (weights.cumsum() - weights / 2) / weights.sum()
            groups = np.unique((middles[filled] * most).astype(int), return_inverse=True)[1]
        of_slice = np.zeros(len(starts), np.intp)
        of_slice[filled] = groups
        firsts = starts[filled[np.searchsorted(groups, np.arange(groups[-1] + 1))]]
        later = np.bincount(groups, documents[filled] * (starts[filled] - firsts[groups]))
        return cls(of_slice, firsts + later / np.bincount(groups, documents[filled]))

    def interpolation(self, starts: Times, drift: float) -> tuple[Times, Floats]:
        """`Curves.position` and `Curves.bridge` for slices that start at these times."""
        position = np.interp(starts, self.times, np.arange(len(self.times)))
        before, after = self.times[position.astype(int)], self.times[np.ceil(position).astype(int)]
        outside = np.abs(starts - starts.clip(self.times[0], self.times[-1]))
        years = (after - before) * (position % 1) * (1 - position % 1) + outside
        return position, (drift * years).astype(np.float32)


@kernel
def sum_by_topic(
    starts: NDArray[np.int64], topics: NDArray[np.uint16], rate: Floats, sums: NDArray[np.float64]
) -> None:
    """Add up each topic's own rates in `sums[0]`, and the shared ones that it follows in `sums[1]`.

    Both rows have a spare last column.
    """
    K, every = sums.shape[1] - 1, 0.0
    for w in range(len(starts) - 1):
        shared = rate[starts[w + 1] - 1] * (topics[starts[w + 1] - 1] == K)
        every += shared
        for c in range(np.uint64(starts[w]), np.uint64(starts[w + 1])):
            sums[0, topics[c]] += rate[c]
            sums[1, topics[c]] -= shared
    for k in range(K):
        sums[1, k] = max(sums[1, k] + every, 0.0)


@kernel
def spread_over_chains(
    starts: NDArray[np.int64], topics: NDArray[np.uint16], values: NDArray[np.float64], out: Floats
) -> None:
    """The transpose of `sum_by_topic`: an own chain gets its topic's value in `values[0]`, and a
    shared one the sum of `values[1]` over the topics that follow it. The spare column is zero."""
    K, every = values.shape[1] - 1, 0.0
    for k in range(K):
        every += values[1, k]
    for w in range(len(starts) - 1):
        rest = every
        for c in range(np.uint64(starts[w]), np.uint64(starts[w + 1])):
            out[c] = values[0, topics[c]]
            rest -= values[1, topics[c]]
        if topics[starts[w + 1] - 1] == K:
            out[starts[w + 1] - 1] = max(rest, 0.0)
