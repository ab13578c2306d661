"""Held-out fit by document completion: half of a document's words predict the other half.

Models are judged by their topics alone, all under one prior on proportions. Otherwise the DTM's
richer prior would pass for a gain from following time.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.models.core.base import infer, proportions
from chronotopic.modeling.models.core.documents import Documents

_ALPHA, _MOST_PSEUDO_COUNTS = 0.2, 4.0  # For each topic, and for all together.
_BLOCK_CELLS = 200_000


def halve(X: csr_array, seed: int) -> tuple[csr_array, csr_array]:
    """Deal each token to one of two matrices, at random."""
    first = X.astype(np.int64).sorted_indices()
    first.data = np.random.default_rng(seed).binomial(first.data, 0.5)
    first.eliminate_zeros()
    return first, X - first


def _log_likelihood(X: csr_array, theta: NDArray[Any], beta: NDArray[Any]) -> float:
    entries, total, step = X.tocoo(), 0.0, _BLOCK_CELLS // beta.shape[1]
    for start in range(0, X.nnz, step):
        part = slice(start, start + step)
        rows = theta.take(entries.row[part], axis=0), beta.take(entries.col[part], axis=0)
        total += float(
            np.sum(entries.data[part] * np.log(np.einsum("ik,ik->i", *rows)), dtype="f8")
        )
    return total


def log_likelihoods(X: csr_array, tables: list[NDArray[Any]], seed: int) -> NDArray[np.float64]:
    """Under each (topics, words) table, the log probability of all halves given the others."""
    first, second = halve(X, seed)
    given, scored = (vstack(pair, "csr", "f4") for pair in ([first, second], [second, first]))
    totals = []
    with thread_pool() as workers:
        documents = Documents.arrange(given.sorted_indices(), None, workers)
        for topics in tables:
            beta, K = np.ascontiguousarray(topics.T, np.float32), len(topics)
            alpha = np.full(K, min(_ALPHA, _MOST_PSEUDO_COUNTS / K))
            theta = proportions(infer(documents, [beta], alpha)).astype(np.float32)
            totals.append(_log_likelihood(scored, theta, beta))
    return np.array(totals)
