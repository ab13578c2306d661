"""The standard deviation of each chain, corrected for what the mean field forgets.

The smoother takes expected counts for observed ones, which would make bands too narrow.

- A token's topic is uncertain: its Fisher information is its share squared, not its share.
- An article repeats its words, so counts vary more than Poisson ones do, by their dispersion.
- Topics that overlap could all lie nearer to their mean, or further from it, with proportions to
  match. More documents hardly settle that, so it adds a variance of its own.
"""

import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import Floats, pad
from chronotopic.modeling.compute.sparse import with_values
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.dtm.kalman import Chains, Evidence, update_chains
from chronotopic.modeling.models.dtm.state import DTMState

_SAMPLE, _SAMPLE_A_TOPIC = 400, 2  # Documents over which the Fisher information is averaged.
_VAGUE = 16.0  # The first value's variance here: a word that a topic never uses may be very rare.
_SHARED_VARIANCE = 3.0  # Among the topics that follow one shared chain.
_DISCOUNT = 0.75  # For the doubt about proportions and drift. Like the next, it was
_OVERLAP_ERROR = 0.13  # set on planted topics; `benchmarks.planted` checks it on others.


def effective_count(usual: Floats, n: csr_array, documents: Documents) -> Floats:
    """(words, topics): the information in an expected count, where a sure, lone token has 1."""
    X, K = documents.X, n.shape[1]
    some = n[:: -(-n.shape[0] // max(_SAMPLE, _SAMPLE_A_TOPIC * K))].toarray()
    some = np.vstack([some, np.eye(K, dtype=np.float32)])
    certainty = usual * ((1 / (usual @ some.T + 1e-20)) @ some**2) / some.sum(axis=0)
    squares = np.ones(X.shape[0], np.float32) @ with_values(X, X.data**2)
    expected = ((usual @ (n.T @ n).toarray()) * usual).sum(axis=1)
    dispersion = np.maximum((squares - expected) / (documents.frequencies + 1e-9), 1)
    return np.asarray(certainty / dispersion[:, None])


def _overlap_variance(usual: Floats, state: DTMState) -> Floats:
    """For each own chain. Its topic may move along the line through the mean of all topics, by an
    amount that grows without limit as its affinity with the others nears one."""
    tokens, own = state.by_topic[:, 0].sum(axis=0), state.support.own
    mean = usual @ (tokens / tokens.sum())
    others = (mean[:, None] * tokens.sum() - usual * tokens).clip(0) / (tokens.sum() - tokens + 1)
    affinity = np.minimum(np.sqrt(others * usual).sum(axis=0) ** 2, 0.95) * (len(tokens) > 1)
    words, topics = state.support.words[own], state.support.topics[own]
    move = (1 - mean[words] / (usual[words, topics] + 1e-20)).clip(-2, 1)
    return np.asarray(
        (_OVERLAP_ERROR * (affinity / (1 - affinity))[topics]) ** 2 * (move**2 + 0.25)
    )


def spreads(state: DTMState, usual: Floats, n: csr_array, documents: Documents) -> Floats:
    """(epochs, chains), by a pass of the smoother over counts that equal their expectation.

    `usual` is the (words, topics) probabilities over all time, and `n` the documents' counts.
    """
    support, worth = state.support, effective_count(usual, n, documents)
    by_chain = worth.mean(axis=1)[support.words]
    by_chain[support.own] = worth[support.words[support.own], support.topics[support.own]]
    lam = state.exposure(state.by_topic[:, 0], documents.workers)
    lam *= state.chains.rate
    lam *= pad(by_chain * _DISCOUNT)
    np.maximum(lam, 1e-20, out=lam)
    chains, ones = Chains(lam.copy(), np.zeros(lam.shape, np.float32)), np.ones_like(lam[0])
    agreed = Evidence(lam, np.broadcast_to(ones, lam.shape), 0 * ones)
    update_chains(
        agreed, chains, np.r_[_VAGUE, state.steps[1:]].astype(np.float32), 1, documents.workers
    )
    extra = np.full(len(support), _SHARED_VARIANCE, np.float32)
    extra[support.own] = _overlap_variance(usual, state)
    variance = np.divide(chains.leverage, chains.rate, out=lam)[:, : len(support)]
    variance *= 1 + np.minimum(variance, 4) / 2  # A curve is E[e^x], which is above its median.
    variance += extra
    return np.sqrt(variance, out=variance)
