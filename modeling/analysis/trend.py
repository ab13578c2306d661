"""Topics that rise, fall or are born, and the diversity of a period's topics."""

from typing import NamedTuple

import numpy as np

from chronotopic.modeling.analysis.moments import Array, Moments, difference, weighted_mean

_PRIOR_ARTICLES = 10  # A period of n articles has the weight n / (n + 10), so thin ones count less.
_ONSET = 0.2  # A topic has arrived once it reaches this part of its peak share,
_LEAST_MASS = 3  # with at least so many articles' worth of it in one period.
_LEAP = 8  # It is born then if it goes on to be so many times what it was in all earlier time,
_LEAST_MISSED = 8  # and earlier time would have held this many articles' worth at the later share.


class Slopes(NamedTuple):
    """Each topic's change of share in a unit of time, with a 95% interval."""

    value: Array
    low: Array
    high: Array
    clear: Array


def period_weights(n: Array) -> Array:
    return np.asarray(n / (n + _PRIOR_ARTICLES))


def slope_coefficients(n: Array, times: Array) -> Array:
    """What each period's mean is multiplied by in a weighted least-squares slope."""
    weights = period_weights(n)
    centred = times - np.average(times, weights=weights)
    return np.asarray(weights * centred / (weights @ centred**2))


def slopes(moments: Moments, times: Array) -> Slopes | None:
    """A line through the periods' mean proportions (Griffiths and Steyvers 2004); None for one.

    A slope is a multiple of the difference between a mean of the later periods and one of the
    earlier, and takes its interval from that difference.
    """
    moments, times = moments.take(moments.n > 0), times[moments.n > 0]
    if len(times) < 2:
        return None
    weights, coefficients = period_weights(moments.n), slope_coefficients(moments.n, times)
    centred = times - np.average(times, weights=weights)
    line = weights @ moments.means / weights.sum() + np.outer(centred, coefficients @ moments.means)
    leverage = (weights / weights.sum() + coefficients * centred) / moments.n
    scale = np.abs(coefficients).sum() / 2
    late, early = (
        weighted_mean(moments, np.maximum(sign * coefficients, 0) / scale, line, leverage)
        for sign in (1, -1)
    )
    gap = difference(late, early)
    return Slopes(scale * gap.value, scale * gap.low, scale * gap.high, gap.clear)


class Births(NamedTuple):
    """The topics that were born, the period of each birth, and their shares before and at most."""

    topics: Array
    periods: Array
    before: Array
    peak: Array


def births(moments: Moments) -> Births:
    """Topics that were all but absent from many articles, and then arrived."""
    shares = np.where(moments.sums >= _LEAST_MASS, moments.means, 0)
    peak, topics = shares.max(axis=0), np.arange(shares.shape[1])
    onset = (shares >= _ONSET * peak).argmax(axis=0)
    n_before = (moments.n.cumsum() - moments.n)[onset]
    before = (moments.sums.cumsum(axis=0) - moments.sums)[onset, topics] / np.maximum(n_before, 1)
    periods = np.arange(len(shares))[:, None]
    rising = (periods >= onset) & (periods <= shares.argmax(axis=0))
    after = (moments.means * rising).sum(axis=0) / rising.sum(axis=0)
    born = (after >= _LEAP * before) & (after * n_before >= _LEAST_MISSED) & (peak > 0)
    return Births(topics[born], onset[born], before[born], peak[born])


def diversity(moments: Moments) -> Array:
    """Each period's effective number of topics: the inverse of Simpson's index.

    The index is taken over pairs of different articles, so it does not depend on how many there
    are. It is NaN in a period too thin for that to be steady.
    """
    pairs = moments.n * (moments.n - 1)
    alike = (moments.sums**2 - moments.squares).sum(axis=1)
    effective = np.minimum(pairs / np.maximum(alike, 1e-12), moments.sums.shape[1])
    return np.where(moments.n >= _PRIOR_ARTICLES, effective, np.nan)
