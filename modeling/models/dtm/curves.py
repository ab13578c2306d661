"""A fitted model's curves: each word's probability in each topic and slice, and its spread."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import Floats, pad
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.dtm.kalman import Chains, Evidence, blocks, smooth_block

_SAMPLE = 400  # Documents over which the Fisher information is averaged.


def probabilities(rate: Floats, occupied: NDArray[np.intp], order: NDArray[np.intp]) -> Floats:
    """(slices, words, topics) for the topics in `order`, and for empty slices too.

    Between two slices with documents, a walk's expected path is a straight line in log probability.
    """
    beta = np.empty((occupied[-1] + 1, rate.shape[1], len(order)), np.float32)
    ones = np.ones(rate.shape[1])

    def normalise(t: int) -> None:
        beta[t] *= (1 / (ones @ beta[t])).astype(np.float32)

    for i, t in enumerate(occupied):
        np.take(rate[i], order, axis=1, out=beta[t], mode="clip")
        normalise(t)
        if i and (gap := t - occupied[i - 1]) > 1:
            growth = (beta[t] / beta[t - gap]) ** np.float32(1 / gap)
            for empty in range(t - gap + 1, t):
                np.multiply(beta[empty - 1], growth, out=beta[empty])
                normalise(empty)
    return beta


def _spread_block(beta: Floats, sizes: Floats, worth: Floats, steps: Floats) -> Floats:
    """A pass of the smoother over counts that equal their expectation, so that h = lam."""
    lam = np.maximum(pad(beta * sizes[:, None] * worth), 1e-20)
    agreed = Evidence(lam.copy(), np.ones_like(lam[:, :1]), np.zeros(lam.shape[1], np.float32))
    chains, _ = smooth_block(agreed, Chains(lam, np.zeros_like(lam)), steps, 1)
    return np.asarray(np.sqrt(chains.leverage / chains.rate))[..., : beta.shape[2]]


def token_worth(beta: Floats, sizes: Floats, documents: Documents, n: Floats) -> Floats:
    """(words, topics): the information in an expected count, where a sure, lone token has 1.

    Two things that the mean field forgets would make bands too narrow. A token's topic is
    uncertain: its Fisher information is its share squared, not its share. And an article repeats
    its words, so counts vary more than Poisson ones do, by their dispersion.
    """
    usual = np.einsum("twk,tk->wk", beta, sizes / (sizes.sum(axis=0) + 1e-9)) + 1e-12
    some = n[:: -(-len(n) // _SAMPLE)] + 1e-6
    certainty = usual * ((1 / (usual @ some.T)) @ some**2) / some.sum(axis=0)
    X = documents.X
    squares = np.ones(len(n), np.float32) @ csr_array((X.data**2, X.indices, X.indptr), X.shape)
    expected = ((usual @ (n.T @ n)) * usual).sum(axis=1)
    dispersion = np.maximum((squares - expected) / (documents.frequencies + 1e-9), 1)
    return np.asarray(certainty / dispersion[:, None])


def spreads(beta: Floats, sizes: Floats, worth: Floats, steps: Floats, workers: Workers) -> Floats:
    """The standard deviation of each log probability, given each topic's tokens in each slice."""
    spread, parts = np.empty_like(beta), list(blocks(beta.shape))
    jobs = ((beta[:, words], sizes, worth[words], steps) for words in parts)
    for words, block in zip(parts, workers.map(_spread_block, jobs), strict=True):
        spread[:, words] = block
    return spread
