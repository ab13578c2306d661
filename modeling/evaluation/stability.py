"""Whether a topic comes back when the model is fitted again, from another seed, to other articles.

Another seed alone would not do: the start follows the data, and so finds the same pattern in noise.

Topics are compared by the articles that they claim. Their word probabilities would not do: every
topic has the archive's common words, so topics of shuffled text look alike too.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array, diags_array

# A topic whose proportion varies less than this, beside one that takes whole articles or nothing,
# claims no articles: it holds only the prior, which every seed repeats. Real topics are above 0.1.
_MIN_DISPERSION = 0.01


def random_half(X: csr_array, seed: int) -> csr_array:
    """The counts, with a random half of the articles that have words left empty."""
    worded, kept = np.flatnonzero(X.sum(axis=1)), np.zeros(X.shape[0], np.float32)
    kept[np.random.default_rng(seed).permutation(worded)[::2]] = 1
    return csr_array(diags_array(kept) @ X)


def _standardised(proportions: NDArray[Any], weights: NDArray[Any]) -> NDArray[np.float64]:
    """Columns whose dot products are weighted correlations; zeros for a topic with no articles."""
    means = weights @ proportions
    centred = (proportions - means) * np.sqrt(weights)[:, None]
    variances = np.sum(centred**2, axis=0)
    varied = variances > _MIN_DISPERSION * means * (1 - means)
    return np.asarray(centred / np.where(varied, np.sqrt(variances), np.inf))


def agreement(
    proportions: NDArray[Any], others: NDArray[Any], lengths: NDArray[Any]
) -> NDArray[np.float64]:
    """Each topic's correlation over articles with its match in another fit, from 0 to 1.

    Both fits are (articles, topics) proportions. Articles are weighted by their lengths, since a
    short one's proportions are mostly the prior's. Topics are matched one to one, so two that the
    other fit merges cannot both score high.
    """
    if proportions.shape[1] == 1:
        return np.ones(1)  # The only topic is the whole archive, whatever the seed.
    weights = lengths / lengths.sum(dtype=np.float64)
    correlations = _standardised(proportions, weights).T @ _standardised(others, weights)
    return np.asarray(correlations[linear_sum_assignment(correlations, maximize=True)].clip(0, 1))
