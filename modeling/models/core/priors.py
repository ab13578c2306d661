"""Dirichlet priors fitted to expected counts, by Minka's (2000) fixed point.

The fixed point wants whole counts. A small expected count is mostly a chance of a count of zero,
and treating it as exact inflates the prior. So each is taken as the mean of a negative binomial
count of shape prior + mean, which is exact for a topic that has only the prior behind it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

_SAMPLE_CELLS = 20_000  # Enough counts to fix a few numbers to about one percent.
_STRIDE = 1.8  # The counts follow the prior slowly, so each step goes further.
_LIMITS = 1e-3, 50.0  # Beyond these, single precision fails or the prior swamps a text.


def _gain(counts: NDArray[Any], prior: Any) -> Any:
    """E[digamma(n + prior) - digamma(prior)], summed over rows."""
    counts = np.maximum(counts, 1e-9, dtype=np.float64)
    shape = prior + counts
    present = -np.expm1(-shape * np.log1p(counts / shape))
    return (present * (digamma(counts / present + prior) - digamma(prior))).sum(axis=0)


def _sample(counts: NDArray[Any]) -> NDArray[Any]:
    return counts[:: max(1, min(counts.size // _SAMPLE_CELLS, len(counts) // 1_000))]


def refit_alpha(by_document: NDArray[Any], alpha: NDArray[Any]) -> NDArray[Any]:
    """One step towards the prior on proportions, from (documents, topics) counts."""
    counts, whole = _sample(by_document), float(alpha.sum())
    loss = (digamma(counts.sum(axis=1, dtype=np.float64) + whole) - digamma(whole)).sum()
    ratio = _gain(counts, alpha) / max(loss, 1e-9)
    return np.asarray(np.clip(alpha * ratio**_STRIDE, *_LIMITS))


def refit_eta(by_word: NDArray[Any], eta: float) -> float:
    """One step towards the symmetric prior on topics, from (words, topics) counts."""
    counts, words = _sample(by_word), len(by_word)
    totals = np.ones(words, np.float32) @ by_word
    loss = (digamma(totals + words * eta) - digamma(words * eta)).sum()
    return float(np.clip(eta * _gain(counts, eta).sum() / len(counts) / loss, *_LIMITS))
