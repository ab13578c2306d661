"""What the estimators share: checks on their input, and inference under fitted topics."""

from contextlib import AbstractContextManager
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from chronotopic.modeling.compute.threads import Workers, thread_pool
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.inference import infer_shard
from chronotopic.modeling.proportions import proportions as proportions

MAX_TOPICS = 500
_WORTH_THREADS = 500_000  # Counts times topics. With fewer, one thread is faster.


class TopicModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer from word counts to topic proportions."""

    n_components: int
    random_state: Any
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    @property
    def _n_features_out(self) -> int:
        return int(self.components_.shape[-2])

    def _counts(self, X: Any, fitting: bool) -> csr_array:
        """X as a float32 CSR matrix with sorted, distinct entries. The caller's is not touched."""
        if not fitting:
            check_is_fitted(self)
        X = csr_array(validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=fitting))
        check_non_negative(X, type(self).__name__)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
        if fitting:
            if (
                not isinstance(self.n_components, Integral)
                or not 0 < self.n_components <= MAX_TOPICS
            ):
                raise InputError(
                    f"The number of topics must be a whole number from 1 to {MAX_TOPICS}."
                )
            if not X.data.any():
                raise InputError("No document has any words, so there is nothing to fit.")
        return X

    def _thread_pool(self, X: csr_array) -> AbstractContextManager[Workers]:
        small = X.nnz * self.n_components < _WORTH_THREADS
        return thread_pool(self.n_jobs or (1 if small else None))

    def _generator(self) -> np.random.Generator:
        if isinstance(self.random_state, Integral | np.random.Generator):
            return np.random.default_rng(self.random_state)  # type: ignore[arg-type]
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))


def infer(
    documents: Documents, beta: Any, alpha: NDArray[Any], mixes: NDArray[Any] | None = None
) -> NDArray[np.float64]:
    """Dirichlet parameters in the input's order, under (slices, words, topics) probabilities."""
    jobs = (
        (shard, beta[documents.slices[part.start]], alpha, mixes)
        for part, shard in documents.shards_in_slices
    )
    return documents.restore(np.concatenate(list(documents.workers.map(infer_shard, jobs))))
