"""The words that tell one set of articles from another.

The unit is the article and not the word, since one article can repeat a word at will (Lijffijt et
al. 2016). Rates are compared by their square roots, whose variance does not grow with the rate.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling.analysis.moments import Array

_LEAST_RATIO = 1.5  # In large sets, slighter differences are sure but say little.


class Rates(NamedTuple):
    """Each word's mean part of an article, and the mean of its square, by weights of articles."""

    mean: Array
    square: Array
    n: float
    """Kish's effective number of articles."""


def thinned(weights: Array, size: float) -> tuple[Array, Array]:
    """A systematic sample of about `size` places, in proportion to weight, with new weights."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    chance = np.minimum(weights * (size / weights.sum()), 1)
    chosen = np.flatnonzero(np.diff(np.cumsum(chance).astype(np.int32), prepend=np.int32(0)))
    return chosen, weights[chosen] / chance[chosen]


def rates(counts: csr_array, lengths: Array, rows: Array, weights: Array, budget: int) -> Rates:
    """Those of some rows of (articles, words), or of a sample with about `budget` entries."""
    chosen, weights = thinned(weights, budget * counts.shape[0] / max(counts.nnz, 1))
    rows, weights = rows[chosen], weights / weights.sum()
    part = counts[rows].T
    part.data = part.data.astype(np.float32)
    mean = part @ (weights / lengths[rows]).astype(np.float32)
    part.data **= 2
    square = part @ (weights / lengths[rows] ** 2).astype(np.float32)
    return Rates(mean, square, 1 / float(weights @ weights))


def keyness(a: Rates, b: Rates) -> tuple[Array, Array]:
    """How much more `a` uses each word than `b` does, and the standard error of that."""
    tiny = np.float32(1e-20)
    # A set that lacks a word shows no variance in it, so the pooled burstiness is a floor.
    spreads = [np.maximum(x.square - x.mean**2 * (1 - 1 / x.n), 0) for x in (a, b)]
    pooled = (a.n * spreads[0] + b.n * spreads[1]) / (a.n * a.mean + b.n * b.mean + tiny)
    variance = sum(
        np.maximum(spread / (x.mean + tiny), pooled) / (4 * x.n)
        for x, spread in zip((a, b), spreads, strict=True)
    )
    gap = (np.sqrt(a.mean) - np.sqrt(b.mean)) * (a.mean > _LEAST_RATIO * b.mean)
    return gap, np.sqrt(variance)
