"""Topic proportions from Dirichlet parameters. The site imports this, so it needs only NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def proportions(gamma: NDArray[Any]) -> NDArray[Any]:
    """The mean of each row's Dirichlet distribution. An unmodelled article's zeros stay zeros."""
    return np.asarray(gamma / np.maximum(gamma.sum(axis=-1, keepdims=True), 1e-30))


def sparse_proportions(gamma: csr_array) -> csr_array:
    """The same over the topics that each article considered."""
    theta = gamma.copy()
    theta.data /= np.repeat(gamma.sum(axis=1), np.diff(gamma.indptr))
    return theta
