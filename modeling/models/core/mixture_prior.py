"""A prior on proportions that knows which topics go together: a mixture of Dirichlets.

Seventy words say little about fifty topics, and under one Dirichlet prior the noise in an
abstract's proportions hides its true neighbours. So the archive's documents are clustered into
typical mixes, and each document's prior leans towards the mixes that it resembles.

On the square roots of proportions, a Dirichlet-multinomial with concentration s and N tokens is
close to a Gaussian of precision 4 N s / (N + s). That gives the responsibilities as one matrix
product, and the clustering as k-means on the sphere. We use half that precision, because the counts
that choose a prior have themselves been pulled by it.

| symbol | shape  | meaning                                                          |
|--------|--------|------------------------------------------------------------------|
| n      | (D, K) | expected count of each topic in each document                    |
| alpha  | (K,)   | the plain Dirichlet prior, which an empty document keeps         |
| mixes  | (C, K) | each typical mix, scaled so that its row sums to its documents   |
"""

import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import Floats

_CONCENTRATION = 45.0  # s: the prior weighs as much as a short abstract's words.
_MIXES_A_TOPIC = 6  # Room for a topic alone, and with each of its usual partners.
_BATCH = 2_000


def _roots(weights: Floats) -> Floats:
    return np.asarray(np.sqrt(weights / weights.sum(axis=1, keepdims=True)))


def first_mixes(n: Floats, alpha: Floats) -> Floats:
    """Cluster documents, starting from some of each largest topic."""
    count = max(1, min(_MIXES_A_TOPIC * int(np.count_nonzero(alpha)), len(n) // 10))
    mixes = n[np.argsort(n.argmax(axis=1), kind="stable")[:: len(n) // count][:count]] + alpha
    for _ in range(4):
        mixes = refit_mixes(n, alpha, mixes)
    return mixes


def refit_mixes(n: Floats, alpha: Floats, mixes: Floats) -> Floats:
    """One step of k-means, on at most a hundred documents for each mix. Empty mixes go."""
    roots = _roots(n[:: -(-len(n) // (100 * len(mixes)))] + alpha)
    nearest = (roots @ _roots(mixes).T).argmax(axis=1)
    members = csr_array((np.ones(len(roots), np.float32), (nearest, np.arange(len(roots)))))
    members = members[np.unique(nearest)]
    centres = (members @ roots) ** 2
    return np.asarray(centres * (members.sum(axis=1) / centres.sum(axis=1))[:, None])


def priors(n: Floats, alpha: Floats, mixes: Floats) -> Floats:
    """Each document's Dirichlet prior: from alpha towards its mixes, further if it is longer."""
    if not len(mixes):
        return alpha[None]
    s = np.float32(_CONCENTRATION)
    centres, out = _roots(mixes).T.copy(), np.empty_like(n)
    for start in range(0, len(n), _BATCH):
        batch = n[start : start + _BATCH]
        tokens = batch.sum(axis=1, keepdims=True)
        trust = tokens / (tokens + s)
        weights = (_roots(batch + alpha) * (2 * s * trust)) @ centres
        weights -= weights.max(axis=1, keepdims=True)
        np.exp(np.maximum(weights, -40, out=weights), out=weights)
        expected = weights @ mixes
        expected *= s * trust / expected.sum(axis=1, keepdims=True)
        out[start : start + _BATCH] = (1 - trust) * alpha + expected
    return out
