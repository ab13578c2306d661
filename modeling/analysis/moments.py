"""Sums of articles' topic proportions by group, and intervals for weighted means of the groups.

Proportions are skewed: most articles have almost none of a topic, and a few have much. An interval
therefore treats a mean as a binomial proportion of an effective number of articles (Korn and
Graubard 1998), on the arcsine scale. Two are joined into one for their difference by the method of
variance estimates recovery (Newcombe 1998; Zou and Donner 2008).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, issparse
from scipy.special import ndtri

Array = NDArray[Any]

ALPHA = 0.05
_DENSE_FROM = 0.25  # With so many of its cells filled, a matrix is summed faster as a dense one.
_TINY = 1e-12


class Moments(NamedTuple):
    """For each group: its articles (groups,), their sums and their squares (groups, topics)."""

    n: Array
    sums: Array
    squares: Array

    @property
    def means(self) -> Array:
        """Zero in an empty group."""
        return np.asarray(self.sums / np.maximum(self.n, 1)[:, None])

    def merged(self, groups: Array, count: int) -> "Moments":
        """Sums over coarser groups. `groups` has each present group's new one, or -1 for none."""
        if np.array_equal(groups, np.arange(count)):
            return self
        kept = np.flatnonzero(groups >= 0)
        summing = csr_array((np.ones(len(kept)), (groups[kept], kept)), (count, len(groups)))
        return Moments(*(summing @ part for part in self))

    def take(self, rows: Array | slice) -> "Moments":
        return Moments(*(part[rows] for part in self))


def sum_runs(rows: csr_array, starts: Array) -> Array:
    """The sums of consecutive runs of a sparse matrix's rows, as a dense matrix."""
    # A run is read as one row with repeated columns, which `toarray` adds up.
    runs = rows.data, rows.indices, rows.indptr[starts]
    return np.asarray(csr_array(runs, (len(starts) - 1, rows.shape[1])).toarray())


class GroupSums:
    """Sums a matrix's rows within fixed groups, for many different sets of rows."""

    def __init__(self, matrix: csr_array, groups: Array, count: int) -> None:
        is_dense = matrix.nnz > _DENSE_FROM * np.prod(matrix.shape)
        self._values = matrix.toarray() if is_dense else matrix
        self._order = np.argsort(groups, kind="stable").astype(np.int32)
        self._sizes = np.bincount(groups, minlength=count)
        self._starts = np.cumsum([0, *self._sizes])
        self.totals = self._sum(self._order, self._starts)

    def _sum(self, rows: Array, starts: Array) -> Array:
        if issparse(self._values):
            return sum_runs(self._values[rows], starts).astype(np.float64)
        cells = np.ones(len(rows), np.float32), rows, starts.astype(np.int32)
        summing = csr_array(cells, (len(starts) - 1, len(self._order)))
        return np.asarray(summing @ self._values, np.float64)

    def __call__(self, members: Array) -> tuple[Array, Array]:
        """Each group's members, and their sums.

        Where the set is most of a group, the rest is summed and taken from the total.
        """
        members = members.take(self._order)
        n = np.diff(np.searchsorted(np.flatnonzero(members), self._starts))
        inverted = 2 * n > self._sizes
        places = np.flatnonzero(members ^ np.repeat(inverted, self._sizes))
        sums = self._sum(self._order[places], np.searchsorted(places, self._starts))
        sums[inverted] = np.maximum(self.totals[inverted] - sums[inverted], 0)
        return n.astype(np.float64), sums


class Proportions:
    """An (articles, topics) matrix, and each article's stratum, numbered from 0."""

    def __init__(self, matrix: csr_array, strata: Array) -> None:
        self.matrix, self.strata = matrix, strata
        both = hstack([matrix, matrix.power(2)], format="csr")
        self._sums = GroupSums(both, strata, strata.max() + 1)

    def by_stratum(self, members: Array) -> Moments:
        n, both = self._sums(members)
        return Moments(n, *np.hsplit(both, 2))

    def others(self, part: Moments, sizes: Array) -> Moments:
        """The moments of all articles outside a set. `sizes` counts each stratum's with topics."""
        n = sizes - part.n
        rest = np.maximum(self._sums.totals - np.hstack(part[1:]), 0) * (n > 0)[:, None]
        return Moments(n, *np.hsplit(rest, 2))


class Mean(NamedTuple):
    """A weighted mean of each topic, one article's variance about it, and Kish's effective n."""

    value: Array
    variance: Array
    n: float


def weighted_mean(moments: Moments, weights: Array, fitted: Array, leverage: Array) -> Mean:
    """The groups' means, by `weights` that sum to 1. No group may be empty.

    The variance is the sandwich estimate HC2, from residuals about each group's `fitted` mean.
    """
    n = moments.n
    each = (weights / n) ** 2  # The squared weight of one article.
    residual = moments.squares - 2 * fitted * moments.sums + n[:, None] * fitted**2
    size = 1 / float(each @ n)
    variance = size * (each / np.maximum(1 - leverage, 0.5)) @ np.maximum(residual, 0)
    return Mean((weights @ moments.means).clip(0, 1), variance, size)


class Difference(NamedTuple):
    """`a` less `b`, with a 95% interval. `clear` allows for the number of topics (Bonferroni)."""

    a: Array
    b: Array
    low: Array
    high: Array
    clear: Array

    @property
    def value(self) -> Array:
        return np.asarray(self.a - self.b)


def critical_value(tests: int) -> float:
    """The z that chance exceeds, in any of so many two-sided tests, one time in twenty."""
    return float(-ndtri(ALPHA / 2 / tests))


def difference(a: Mean, b: Mean) -> Difference:
    def binomial(mean: Mean) -> Array:
        return np.asarray(np.maximum(mean.value * (1 - mean.value), _TINY))

    # A small set that happens to lack a topic shows no variance in it, so the pooled dispersion is
    # a floor. One all-or-nothing article is added, for when both sets lack it.
    pooled = (a.n * a.variance + b.n * b.variance + 1) / (a.n * binomial(a) + b.n * binomial(b) + 1)

    def reach(mean: Mean, z: float) -> tuple[Array, Array]:
        dispersion = np.maximum(mean.variance / binomial(mean), pooled)
        trials = mean.n / np.minimum(dispersion, 1)
        count, half = mean.value * trials, z / (2 * np.sqrt(trials))
        low = np.arcsin(np.sqrt(count / (trials + 1))) - half
        high = np.arcsin(np.sqrt(np.minimum((count + 1) / (trials + 1), 1))) + half
        low, high = (np.sin(angle.clip(0, np.pi / 2)) ** 2 for angle in (low, high))
        return mean.value - low, high - mean.value

    def interval(z: float) -> tuple[Array, Array]:
        (a_down, a_up), (b_down, b_up) = reach(a, z), reach(b, z)
        gap = a.value - b.value
        return gap - np.hypot(a_down, b_up), gap + np.hypot(a_up, b_down)

    least, most = interval(critical_value(len(a.value)))
    return Difference(a.value, b.value, *interval(critical_value(1)), (least > 0) | (most < 0))
