"""Topic proportions from Dirichlet parameters. The site imports this, so it needs only NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def proportions(gamma: NDArray[Any]) -> NDArray[Any]:
    """The mean of each row's Dirichlet distribution. An unmodelled article's zeros stay zeros."""
    return np.asarray(gamma / np.maximum(gamma.sum(axis=1, keepdims=True), 1e-30))
