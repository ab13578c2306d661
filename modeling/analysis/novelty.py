"""Novelty, transience and resonance (Barron, Huang, Spang and DeDeo 2018).

An article's novelty is the Kullback-Leibler divergence of its topics from those of the years just
before it, and its transience that from the years just after. Resonance is the first less the
second. The paper averages the divergences from single articles; here it is from their mean mix,
since two articles seldom share any of some hundreds of subtopics.
"""

import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling.analysis.moments import Array, Moments

_HORIZON = 0.1  # The part of the archive's span that counts as just before, or just after.
_LEAST_ARTICLES = 30  # Fewer give no mix to be surprised by.
_PRIOR = 0.5  # Jeffreys's, in articles' worth of each topic.


def surprises(
    matrix: csr_array, strata: Array, moments: Moments, times: Array
) -> tuple[Array, Array]:
    """Each article's novelty and transience in bits; NaN with too little on that side of it.

    `moments` and `times` are those of the strata, which are in order of time.
    """
    horizon = max(
        _HORIZON * np.ptp(times), 1.5 * np.median(np.diff(times)) if times[1:].size else 0
    )
    n, sums = (np.insert(x.cumsum(axis=0), 0, 0, axis=0) for x in (moments.n, moments.sums))
    own, sizes = np.arange(len(times)), np.diff(matrix.indptr)
    rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    log_own, cells = np.log2(matrix.data + 1e-20), (strata[rows], matrix.indices)

    def divergence(first: Array, end: Array) -> Array:
        mix = sums[end] - sums[first] + _PRIOR
        log_mix = np.log2(mix / mix.sum(axis=1, keepdims=True)).astype(np.float32)
        bits = np.bincount(rows, matrix.data * (log_own - log_mix[cells]), len(sizes))
        return np.where((n[end] - n[first] >= _LEAST_ARTICLES)[strata] & (sizes > 0), bits, np.nan)

    return (
        divergence(np.searchsorted(times, times - horizon), own),
        divergence(own + 1, np.searchsorted(times, times + horizon, "right")),
    )
