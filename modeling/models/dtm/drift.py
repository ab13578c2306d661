"""The random walks' prior, and its drift, chosen by how well it predicts held-out documents.

EM would leave the drift where it started. Whole documents are held out, not single tokens: an
article repeats its own words, and a chain that chased them would seem to predict the rest.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import Floats, padded
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.models.dtm.kalman import Chains, Evidence, update_chains
from chronotopic.modeling.slices import Times

INITIAL_VARIANCE = 4.0
"""Of a chain's first value. More predicts real text no better, and exaggerates planted topics."""

# The variance gained over the whole archive is tried at these powers of two. A small archive cannot
# tell a little drift from none, so they stop short of none, which would claim to know empty years.
_POWERS = range(-3, 9)
_PASSES = 6  # Newton steps for each drift that is tried; its score has settled by then.
_SAMPLE_CELLS, _LEAST_CHAINS = 400_000, 8_000  # Of the chains on which drifts are tried.


def step_variances(drift: float, times: Times) -> Floats:
    """The paper's σ² before each value, in proportion to the time that has passed."""
    return np.asarray(np.r_[INITIAL_VARIANCE, drift * np.diff(times)], np.float32)


def typical_drift(times: Times) -> float:
    """Where the search begins: a variance of 2 over the whole archive."""
    return 2 / span if (span := float(np.ptp(times))) else 0.0


def _line_search(score: Callable[[float], float], near: float) -> float:
    """Double or halve while the score rises, and end on a parabola through the best three."""
    at = cache(lambda power: score(2.0**power))
    best = int(np.clip(round(np.log2(near)), _POWERS[1], _POWERS[-2]))
    while best - 1 in _POWERS and best + 1 in _POWERS:
        below, top, above = at(best - 1), at(best), at(best + 1)
        if top >= max(below, above):
            return float(2 ** (best + (above - below) / (4 * top - 2 * (below + above) + 1e-12)))
        best += 1 if above > below else -1
    return 2.0**best


def choose_drift(
    kept: Evidence,
    held: Evidence,
    start: Chains,
    own: NDArray[np.intp],
    times: Times,
    near: float,
    workers: Workers,
) -> float:
    """The drift under which chains fitted to `kept` give `held` the highest likelihood.

    It is tried on a sample of the chains that are a topic's `own`.
    """
    some = own[:: max(1, min(len(own) * len(times) // _SAMPLE_CELLS, len(own) // _LEAST_CHAINS))]
    some, span = np.resize(some, padded(len(some))), float(np.ptp(times))
    kept, held = (Evidence(*(x.take(some, axis=-1) for x in part)) for part in (kept, held))
    start = Chains(*(x.take(some, axis=-1) for x in start))

    def likelihood(variance: float) -> float:
        chains = Chains(*(array.copy() for array in start))
        update_chains(kept, chains, step_variances(variance / span, times), _PASSES, workers)
        terms = held.counts * np.log(chains.rate) - held.exposure * chains.rate
        return float(terms.sum(dtype=np.float64))

    return _line_search(likelihood, near * span) / span
