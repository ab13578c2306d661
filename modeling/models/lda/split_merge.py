"""A way out of the local optimum in which one subject has two topics and two subjects share one.

Split and merge, after Ueda, Nakano, Ghahramani and Hinton (2000). Both are priced alike: tokens
times s², where s is the correlation between documents and words within the topic or the pair.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.models.core.documents import Documents

_SAMPLE_CELLS = 2_000_000  # Counts times topics, which bounds a proposal's time and memory.
_ROUNDS = 12  # Of the power method.
_DAMPING = 3  # Tokens added to every margin, or rare words would pass for structure.


class Move(NamedTuple):
    """`freed` joins `kept`, and takes `fraction` of each word of `split` instead."""

    kept: int
    freed: int
    split: int
    fraction: Floats

    def apply(self, counts: Floats, fraction: Any = 0.5) -> Floats:
        """A copy of an array whose last axis is topics, after the move."""
        counts = counts.copy()
        counts[..., self.kept] += counts[..., self.freed]
        counts[..., self.freed] = counts[..., self.split] * fraction
        counts[..., self.split] -= counts[..., self.freed]
        return counts


def _distinctness(counts: Floats) -> NDArray[Any]:
    """For each pair of columns, from 0 if they are in proportion to 1 if they are disjoint."""
    roots = np.sqrt(counts / (counts.sum(axis=0) + 1e-9))
    return np.asarray(1 - (roots.T @ roots) ** 2)


def _divisions(
    documents: Documents, n: Floats, by_word: Floats, cells: int
) -> tuple[Floats, Floats]:
    """The gain of splitting each topic, and the fraction of each word that would leave it, by
    correspondence analysis of its tokens.

    Topic k has X[d, w] * n[d, k] * beta[w, k] / p[d, w] tokens of word w in document d, so one
    sparse product with X / p serves every topic at once.
    """
    sample = documents.every(1 + documents.X.nnz * n.shape[1] // cells)
    X, n, beta = sample.X, n[sample.rows] + 1e-6, (by_word + 1e-6) / (by_word.sum(axis=0) + 1)
    p = np.einsum("ik,ik->i", np.repeat(n, np.diff(X.indptr), axis=0), beta[X.indices])
    ratio = csr_array((X.data / p, X.indices, X.indptr), X.shape)
    rows, columns = n * (ratio @ beta), beta * (ratio.T @ n) + 1e-12
    scores = np.random.default_rng(0).standard_normal(beta.shape, np.float32)
    for _ in range(_ROUNDS):
        scores -= np.average(scores, axis=0, weights=columns)
        scores /= np.sqrt(np.average(scores**2, axis=0, weights=columns)) + 1e-9
        by_document = n * (ratio @ (beta * scores)) / (rows + _DAMPING)
        scores = beta * (ratio.T @ (n * by_document)) / (columns + _DAMPING)
    size = np.sqrt(np.average(scores**2, axis=0, weights=columns))
    return size * by_word.sum(axis=0), expit(2 * scores / (size + 1e-9))


def splits(documents: Documents, by_document: Floats, by_word: Floats, count: int) -> list[Move]:
    """Moves that fill the next `count` columns, which are empty, from the least uniform topics."""
    gains, fractions = _divisions(documents, by_document, by_word, 4 * _SAMPLE_CELLS)
    best = np.argsort(-gains, kind="stable")[:count].tolist()
    return [Move(k, empty, k, fractions[:, k]) for empty, k in enumerate(best, len(gains))]


def propose(documents: Documents, by_document: Floats, by_word: Floats) -> Move | None:
    """The cheapest merge and the best split, if they promise a gain. The counts are unpadded."""
    K, tokens = by_word.shape[1], by_word.sum(axis=0)
    if K < 3:
        return None
    balance = 4 * np.outer(tokens, tokens) / (tokens[:, None] + tokens + 1e-9)
    costs = balance * _distinctness(by_document) * _distinctness(by_word)
    np.fill_diagonal(costs, np.inf)
    kept, freed = divmod(int(costs.argmin()), K)
    gains, fractions = _divisions(documents, by_document, by_word, _SAMPLE_CELLS)
    gains[[kept, freed]] = 0
    split = int(gains.argmax())
    if gains[split] <= costs[kept, freed] / 2:  # Both are rough; the caller's score decides.
        return None
    return Move(kept, freed, split, fractions[:, split])
