"""Topics for the next period, from each past period's. The DTM and its rival share this rule."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.evaluation.completion import token_probabilities

Array = NDArray[Any]

# Evenly spaced from "the last period alone" to "all the past alike", so that none has to be chosen.
_DECAYS = np.linspace(0, 1, 5)
# Pseudo-counts a word by which a period's recounted topic is drawn towards the static one. These
# span the best values of large and of small archives; the forecast starts with the first.
_SMOOTHING = np.array([0.2, 0.03, 1.5], np.float32)


def period_weights(tokens: Array) -> Array:
    """(2, periods): a blend of recent periods, and the last period alone.

    The last is a random walk's own forecast. But a period also holds passing fashions, such as one
    author's series of papers, so the blend weights each by tokens × decay ** age, and averages
    that over the decays.
    """
    weights = tokens * _DECAYS[:, None] ** np.arange(len(tokens))[::-1]
    weights /= weights.sum(axis=1, keepdims=True)
    return np.array([weights.mean(axis=0), weights[0]], np.float32)


def weighted_means(weights: Array, by_period: Iterable[Array]) -> list[Array]:
    """For each row of `weights`, the mean of the periods' topics, which are read one at a time."""
    means: list[Any] = [0] * len(weights)
    for column, topics in zip(weights.T, by_period, strict=True):
        for row in np.flatnonzero(column):
            means[row] += column[row] * topics
    return means


def recount(X: csr_array, proportions: Array, topics: Array) -> Array:
    """(smoothings, topics, words): static topics estimated again from one period's articles.

    Each token is shared among the topics as LDA's E-step would, and the shares are added up.
    """
    theta, beta = proportions.astype(np.float32), np.ascontiguousarray(topics.T, np.float32)
    ratios = X.data.astype(np.float32) / token_probabilities(X, theta, beta)
    counts = (csr_array((ratios, X.indices, X.indptr), X.shape).T @ theta * beta).T
    smoothed = counts + _SMOOTHING[:, None, None] * len(beta) * beta.T
    return np.asarray(smoothed / smoothed.sum(axis=2, keepdims=True))
