"""Supervised latent Dirichlet allocation, as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.models.core.base import TopicModel, infer, proportions
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.lda import collapsed
from chronotopic.modeling.models.slda import em
from chronotopic.modeling.progress import Progress, follow


def _responses(y: ArrayLike, documents: int) -> NDArray[np.float64]:
    try:
        values = np.asarray(y, np.float64).ravel()
    except (TypeError, ValueError):
        raise InputError("The response must be numbers, with NaN for a blank.") from None
    if len(values) != documents:
        raise InputError(
            f"There are {documents:,} documents but {len(values):,} responses; give one each."
        )
    if np.isinf(values).any():
        raise InputError("The response has an infinite value; correct it, or make it NaN.")
    return values


class SLDA(RegressorMixin, TopicModel):  # type: ignore[misc]
    """Supervised LDA (Blei and McAuliffe 2007): topics that predict a number for each document.

    Parameters
    ----------
    n_components : the number of topics.
    random_state : one seed gives one result, whatever `n_jobs` and the order of the rows.
    n_jobs : threads; by default, one for each core.
    progress : called with a stage's name, the steps done and an estimate of all its steps.

    Attributes
    ----------
    components_ : (topics, words) probabilities, largest topic first.
    coef_ : the prediction for a document wholly in each topic. There is no intercept.
    alpha_ : the prior on proportions.
    strength_ : how hard the response pulled on the topics, as chosen on held-out responses.
    """

    def __init__(
        self,
        n_components: int = 20,
        *,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.n_components = n_components
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Fit to (documents, words) counts and their responses. Rows with NaN are left out."""
        X, K = self._counts(X, fitting=True), self.n_components
        response = _responses(y, X.shape[0])
        usable = (X.sum(axis=1) > 0) & ~np.isnan(response)
        if usable.sum() < 2:
            raise InputError("At least two documents must have both words and a response.")
        with self._thread_pool(X) as workers:
            documents = Documents.arrange(X[usable], None, workers)
            fit = em.Supervised(collapsed.LDAState.begin(documents, K, self._generator()))
            steps = em.steps(fit, documents, response[usable][documents.rows])
            follow(steps, "Finding topics", self.progress)
        weights = fit.words.by_word[:, :K].T + np.float64(fit.words.eta)
        order = np.argsort(-weights.sum(axis=1), kind="stable")
        self.components_ = proportions(weights[order])
        self.alpha_ = fit.words.alpha[order].astype(np.float64)
        self.coef_, self.strength_ = fit.coef[order], fit.strength
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """The share of each document's words in each topic; for one with no words, the prior's."""
        X = self._counts(X, fitting=False)
        with self._thread_pool(X) as workers:
            gamma = infer(
                Documents.arrange(X, None, workers), self.components_.T[None], self.alpha_
            )
        return proportions(np.maximum(gamma - self.alpha_, 1e-9 * self.alpha_))

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each document's expected response, from its words alone."""
        return np.asarray(self.transform(X) @ self.coef_)
