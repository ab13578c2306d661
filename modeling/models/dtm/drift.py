"""The chains' prior, chosen by how well it predicts held-out documents.

EM would leave the drift where it started. Whole documents are held out, not single tokens: an
article repeats its own words, and a chain that chased them would seem to predict the rest.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.models.dtm.kalman import Chains, Evidence, smooth
from chronotopic.modeling.slices import Times

# Variances are tried at 2 ** rung; the drift's is that gained over the whole archive. A small
# archive cannot tell a little drift from none, so its ladder stops short of none, which would
# claim to know empty years.
_LEVEL_RUNGS = range(-1, 5)
_DRIFT_RUNGS = range(-3, 9)
_PASSES = 6


class Walk(NamedTuple):
    """The variance of a chain's first value, and what it gains in a year."""

    first: float = 8.0
    drift: float = 0.0

    def steps(self, times: Times) -> Floats:
        return np.asarray(np.r_[self.first, self.drift * np.diff(times)], np.float32)


def _climb(score: Callable[[float], float], rungs: range, near: float) -> float:
    """Go up or down the ladder while the score rises; end on a parabola through the top three."""
    at = cache(lambda rung: score(2.0**rung))
    best = int(np.clip(round(np.log2(near)), rungs[1], rungs[-2]))
    while best - 1 in rungs and best + 1 in rungs:
        below, top, above = at(best - 1), at(best), at(best + 1)
        if top >= max(below, above):
            return float(2 ** (best + (above - below) / (4 * top - 2 * (below + above) + 1e-12)))
        best += 1 if above > below else -1
    return 2.0**best


def choose_walk(
    kept: Evidence,
    held: Evidence,
    start: Chains,
    times: Times,
    near: Walk,
    learn_drift: bool,
    workers: Workers,
) -> Walk:
    """The walk under which chains fitted to `kept` give `held` the highest likelihood."""

    def likelihood(walk: Walk) -> float:
        chains = Chains(*(array.copy() for array in start))
        smooth(kept, chains, walk.steps(times), _PASSES, workers)
        terms = held.counts * np.log(chains.rate) - held.exposure * chains.rate
        return float(terms.sum(dtype=np.float64))

    first, drift = near
    if learn_drift and (span := float(np.ptp(times))):
        whole = _climb(lambda x: likelihood(Walk(first, x / span)), _DRIFT_RUNGS, drift * span or 2)
        drift = whole / span
    return Walk(_climb(lambda x: likelihood(Walk(x, drift)), _LEVEL_RUNGS, first), drift)
