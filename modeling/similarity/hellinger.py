"""The expected Hellinger distance between articles (Blei and Lafferty 2007), in closed form.

With independent posteriors, E sum_k (sqrt(theta_ik) - sqrt(theta_jk))² = 2 - 2 r_i · r_j, where
r = E sqrt(theta). An article's distance to itself is therefore its own uncertainty, and not zero.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import poch

Floats = NDArray[np.float32]


def root_proportions(gamma: ArrayLike) -> Floats:
    """r_k = Γ(g_k + ½) Γ(g_0) / (Γ(g_k) Γ(g_0 + ½)) for each Dirichlet(g); 0 for a row of zeros."""
    g = np.asarray(gamma, np.float64)
    total = g.sum(axis=-1, keepdims=True)
    return np.asarray(poch(g, 0.5) / poch(np.where(total > 0, total, 1), 0.5), np.float32)


def distances(roots: NDArray[Any], root: NDArray[Any]) -> Floats:
    """From one article to each of many: 0 for the same certain mix, 2 for no topic in common."""
    return np.asarray(np.maximum(2 - 2 * (roots @ root), 0), np.float32)
