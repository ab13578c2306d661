"""How two sets of articles differ in their topics, within strata such as years."""

import numpy as np
from scipy.special import rel_entr

from chronotopic.modeling.analysis.moments import (
    Array,
    Difference,
    Moments,
    difference,
    weighted_mean,
)


def regression_weights(a: Array, b: Array) -> Array:
    """From each stratum's sizes, its weight in a regression with a term for every stratum."""
    return np.asarray(a * b / np.maximum(a + b, 1))


def first_sets_weights(a: Array, b: Array) -> Array:
    """Weights that give the second set the first one's spread over the strata."""
    return np.asarray(a * (b > 0))


def adjusted_difference(a: Moments, b: Moments, weights: Array) -> Difference:
    """The weighted mean of the differences within strata. The sets must share no article."""
    kept = weights > 0
    a, b, weights = a.take(kept), b.take(kept), weights[kept] / weights.sum()
    n = a.n + b.n
    gap, pooled = weights @ (a.means - b.means), (a.sums + b.sums) / n[:, None]
    means = (
        weighted_mean(
            own,
            weights,
            fitted=pooled + sign * np.outer(other.n / n, gap),
            leverage=1 / n + weights * other.n / (n * own.n),
        )
        for own, other, sign in ((a, b, 1), (b, a, -1))
    )
    return difference(*means)


def divergence(a: Moments, b: Moments) -> tuple[Array, Array]:
    """In each group, the Jensen-Shannon divergence of the mean mixes, and what chance would give.

    Both are in bits. Chance is the second-order term for a random split of the same articles into
    sets of these sizes. They are NaN where a set has fewer than two articles.
    """
    middle = (a.means + b.means) / 2
    observed = (rel_entr(a.means, middle) + rel_entr(b.means, middle)).sum(axis=1) / 2
    n = np.maximum(a.n + b.n, 2)[:, None]
    mean = (a.sums + b.sums) / n
    variance = np.maximum(a.squares + b.squares - n * mean**2, 0) / (n - 1)
    spread = (1 / np.maximum(a.n, 1) + 1 / np.maximum(b.n, 1))[:, None]
    # No topic can add more than its own share, which matters for the rare ones of small sets.
    chance = np.minimum(variance * spread / (8 * mean + 1e-12), np.log(2) * mean).sum(axis=1)
    enough = np.where(np.minimum(a.n, b.n) >= 2, 1 / np.log(2), np.nan)
    return observed * enough, chance * enough
