"""Held-out fit by document completion: half of a document's words predict the other half.

Models are judged by their topics alone, all under one prior on proportions. Otherwise the DTM's
richer prior would pass for a gain from following time.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.models.core.base import infer
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.proportions import proportions

# The prior on proportions is weak, so that an article's words decide: 0.2 for each topic, and with
# many topics no more in all than four words.
_ALPHA, _MAX_ALPHA_SUM = 0.2, 4.0
_BLOCK_CELLS = 200_000  # Entries × topics worked on at once; it bounds memory, not results.


def halve(X: csr_array, seed: int) -> tuple[csr_array, csr_array]:
    """Assign each token to one of two matrices, at random."""
    first = X.astype(np.int64).sorted_indices()
    first.data = np.random.default_rng(seed).binomial(first.data, 0.5)
    first.eliminate_zeros()
    return first, X - first


def token_probabilities(X: csr_array, theta: NDArray[Any], beta: NDArray[Any]) -> NDArray[Any]:
    """p(word | document) for each entry of X, given (documents, topics) and (words, topics)."""
    documents = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    probabilities, step = np.empty(X.nnz, np.float32), _BLOCK_CELLS // beta.shape[1]
    for start in range(0, X.nnz, step):
        part = slice(start, start + step)
        rows = theta.take(documents[part], axis=0), beta.take(X.indices[part], axis=0)
        probabilities[part] = np.einsum("ik,ik->i", *rows)
    return probabilities


def log_likelihoods(X: csr_array, tables: list[NDArray[Any]], seed: int) -> NDArray[np.float64]:
    """Under each (topics, words) table, the log probability of all halves given the others."""
    first, second = halve(X, seed)
    given, scored = (vstack(pair, "csr", "f4") for pair in ([first, second], [second, first]))
    totals = []
    with thread_pool() as workers:
        documents = Documents.arrange(given.sorted_indices(), None, workers)
        for topics in tables:
            beta, K = np.ascontiguousarray(topics.T, np.float32), len(topics)
            alpha = np.full(K, min(_ALPHA, _MAX_ALPHA_SUM / K))
            theta = proportions(infer(documents, [beta], alpha)).astype(np.float32)
            terms = scored.data * np.log(token_probabilities(scored, theta, beta))
            totals.append(terms.sum(dtype=np.float64))
    return np.array(totals)
