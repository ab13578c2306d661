"""A bound on the work of an analysis that gains little from more documents."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_DOCUMENTS, _ENTRIES = 20_000, 4_000_000  # Correlations are then good to about 0.01.


def sample_rows(X: csr_array, eligible: NDArray[np.bool_], seed: int) -> NDArray[np.intp]:
    """The eligible rows in a random order, cut short where there are too many or too long."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(eligible))[:_DOCUMENTS]
    return rows[: np.searchsorted(np.diff(X.indptr)[rows].cumsum(), _ENTRIES) + 1]
