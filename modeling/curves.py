"""A dynamic model's topics, kept in a form whose size follows the counts.

A topic has a chain of its own only for the words that it uses. For any other word it follows one
chain that all such topics share, times a weight of its own:

    p(w | k, t) = rate[t, chain(w, k)] * (1 if the chain is k's own, else weight[k]) / zeta[t, k]

Chains have a value for each epoch. An epoch is one slice that has documents, or a run of them
where the counts are too few for so many values. Between epochs, rate and zeta are interpolated.

| symbol   | shape  | meaning                                                          |
|----------|--------|------------------------------------------------------------------|
| rate     | (E, C) | E[e^x] of each chain                                             |
| spread   | (E, C) | the standard deviation of x                                      |
| zeta     | (E, K) | what normalises each topic                                       |
| weight   | (K,)   | how strongly each topic follows the shared chains                |
| position | (T,)   | each slice's place among the epochs: 1.5 is between 1 and 2      |
| bridge   | (T,)   | the variance that the walk adds at a slice away from any epoch   |

The site reads curves too, so this module needs NumPy alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Support:
    """Which chains there are. Word w has the chains from `starts[w]` up to `starts[w + 1]`.

    `topics` gives each chain's topic, ascending within a word. The shared chain comes last, as
    topic `n_topics`, and a word that every topic uses has none.
    """

    n_topics: int
    starts: NDArray[np.int64]
    topics: NDArray[np.uint16]

    @classmethod
    def of(cls, used: NDArray[np.bool_]) -> Self:
        """From (words, topics): whether the topic has a chain of its own for the word."""
        chains = np.column_stack([used, ~used.all(axis=1)])
        starts = np.r_[0, chains.sum(axis=1).cumsum()]
        return cls(used.shape[1], starts, (np.flatnonzero(chains) % chains.shape[1]).astype("u2"))

    def __len__(self) -> int:
        return len(self.topics)

    @cached_property
    def words(self) -> NDArray[np.int32]:
        """Each chain's word."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    @cached_property
    def own(self) -> NDArray[np.intp]:
        """The chains that belong to one topic."""
        return np.flatnonzero(self.topics < self.n_topics)

    @cached_property
    def chains(self) -> NDArray[np.int32]:
        """(words, topics): the chain that each pair follows."""
        chains = np.repeat(self.starts[1:, None].astype(np.int32) - 1, self.n_topics, axis=1)
        chains[self.words[self.own], self.topics[self.own]] = self.own
        return chains


@dataclass(frozen=True)
class Curves:
    """`curves[t]` is slice t's (topics, words) probabilities."""

    support: Support
    rate: Floats
    zeta: Floats
    weight: Floats
    position: NDArray[np.float64]
    bridge: Floats
    spread: Floats | None = None

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, t: int) -> Floats:
        return np.asarray(self.probabilities([t])[0].T)

    def at(self, slices: ArrayLike, by_epoch: NDArray[Any]) -> Floats:
        """Rows of values by epoch, interpolated at one slice or several."""
        position = self.position[np.asarray(slices)]
        before = position.astype(np.intp)
        if not (part := (position - before).astype(np.float32)[..., None]).any():
            return np.asarray(by_epoch[before])
        after = np.minimum(before + 1, len(by_epoch) - 1)
        return np.asarray((1 - part) * by_epoch[before] + part * by_epoch[after])

    @cached_property
    def _factors(self) -> Floats:
        shared = self.support.topics[self.support.chains] == self.support.n_topics
        return np.where(shared, self.weight, np.float32(1))

    def probabilities(self, slices: ArrayLike | None = None) -> Floats:
        """(slices, words, topics), for some slices or all."""
        slices = np.arange(len(self)) if slices is None else slices
        tables = self.at(slices, self.rate).take(self.support.chains, axis=1)
        tables *= self._factors
        tables /= self.at(slices, self.zeta)[:, None]
        return tables

    def spreads(self) -> Floats:
        """(slices, words, topics): the standard deviation of each log probability."""
        if self.spread is None:
            raise AttributeError("The bands come from `fit`, and not from `fit_topics`.")
        variance = self.at(np.arange(len(self)), self.spread**2) + self.bridge[:, None]
        return np.asarray(np.sqrt(variance).take(self.support.chains, axis=1))

    def of_topics(self, order: NDArray[np.intp]) -> Self:
        """The same topics in another order."""
        K = self.support.n_topics
        topics = np.append(np.argsort(order), K).astype(np.uint16)[self.support.topics]
        chains = np.argsort(self.support.words * np.int64(K + 1) + topics, kind="stable")
        rate, support = (
            self.rate.take(chains, axis=1),
            Support(K, self.support.starts, topics[chains]),
        )
        spread = None if self.spread is None else self.spread.take(chains, axis=1)
        zeta, weight = self.zeta[:, order], self.weight[order]
        return replace(self, support=support, rate=rate, spread=spread, zeta=zeta, weight=weight)

    def _epoch_weights(self, weights: NDArray[Any]) -> Floats:
        """(epochs, topics) factors on the rates that average slices by these weights."""
        slices = np.arange(len(self))
        weights = weights / weights.sum(axis=0) / self.at(slices, self.zeta)
        return np.asarray(self.at(slices, np.eye(len(self.rate))).T @ weights, np.float32)

    def own_average(self, weights: NDArray[Any]) -> Floats:
        """The probability in each of `support.own`, averaged by (slices, topics) weights."""
        factors, total = self._epoch_weights(weights), np.zeros(len(self.support), np.float32)
        for epoch in np.flatnonzero(factors.any(axis=1)):
            total += self.rate[epoch] * factors[epoch].take(self.support.topics, mode="clip")
        return total[self.support.own]

    def average(self, weights: NDArray[Any]) -> Floats:
        """(topics, words): each topic averaged over the slices, by (slices, topics) weights."""
        support, factors = self.support, self._epoch_weights(weights) * self.weight
        topics = factors.T @ self.rate.take(support.starts[1:] - 1, axis=1)
        topics[support.topics[support.own], support.words[support.own]] = self.own_average(weights)
        return np.asarray(topics)
