"""Latent Dirichlet allocation, as a scikit-learn estimator."""

from itertools import chain
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.models.core.base import TopicModel, infer, proportions
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.lda import collapsed, meanfield
from chronotopic.modeling.progress import Progress, follow

_SLACK = 0.25  # The factor on the tolerance: a result needs more care than a warm start.


class LDA(TopicModel):
    """Latent Dirichlet allocation (Blei, Ng and Jordan 2003), with both priors fitted.

    Parameters
    ----------
    n_components : the number of topics.
    method : "collapsed" is faster and predicts better; "mean-field" is the paper's algorithm.
    warm_start : begin a collapsed fit at the last one's topics, whose words must come first.
    random_state : one seed gives one result, whatever `n_jobs` and the order of the rows.
    n_jobs : threads; by default, one for each core.
    progress : called with a stage's name, the steps done and an estimate of all its steps.

    Attributes
    ----------
    components_ : (topics, words) probabilities, largest topic first.
    gamma_ : (documents, topics) posterior Dirichlet parameters.
    alpha_, eta_ : the priors on proportions and on topics.
    history_ : each step's score. Collapsed: the mean log probability of a token given the
        others. Mean-field: the evidence lower bound.
    n_iter_, converged_ : the steps taken, and whether the score had settled by then.
    """

    def __init__(
        self,
        n_components: int = 20,
        *,
        method: Literal["collapsed", "mean-field"] = "collapsed",
        warm_start: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit to a (documents, words) matrix of counts."""
        self.gamma_ = self.fit_topics(X).posterior(X)
        return self

    def fit_topics(self, X: Any) -> Self:
        """The same without `gamma_`, which is quicker."""
        if self.method not in ("collapsed", "mean-field"):
            raise InputError(
                f'The method must be "collapsed" or "mean-field", not {self.method!r}.'
            )
        X, K = self._counts(X, fitting=True), self.n_components
        with self._thread_pool(X) as workers:
            documents = Documents.arrange(X, None, workers)
            fit: collapsed.LDAState | meanfield.MeanField
            if self.method == "collapsed":
                previous = getattr(self, "_start", None) if self.warm_start else None
                fit = self._start = collapsed.LDAState.begin(
                    documents, K, self._generator(), previous
                )
                slack = 1 if fit.warm else _SLACK
                steps = chain(
                    collapsed.grow(fit, documents), collapsed.sweeps(fit, documents, slack)
                )
                follow(steps, "Finding topics", self.progress)
                follow(collapsed.sharpen(fit, documents), "Sharpening topics", self.progress)
                weights = fit.by_word[:, :K].T + np.float64(fit.eta)
            else:
                fit = meanfield.MeanField.random(documents, K, self._generator())
                follow(meanfield.steps(fit, documents), "Finding topics", self.progress)
                weights = fit.lam
            order = np.argsort(-weights.sum(axis=1), kind="stable")
            self.components_ = proportions(weights[order])
            self.alpha_, self.eta_ = fit.alpha[order].astype(np.float64), fit.eta
        self.history_, self.n_iter_, self.converged_ = fit.history, len(fit.history), fit.converged
        return self

    def state(self, topics: int, words: int) -> collapsed.LDAState:
        """The counts of the last collapsed fit, for a model of this size to start from."""
        state: collapsed.LDAState | None = getattr(self, "_start", None)
        if state is None or (state.n_topics, len(state.by_word)) != (topics, words):
            raise InputError(f"Start from a collapsed LDA of {topics} topics on the same words.")
        return state

    def posterior(self, X: Any) -> NDArray[np.float64]:
        """Each document's Dirichlet parameters; for one with no words, the prior's."""
        X = self._counts(X, fitting=False)
        with self._thread_pool(X) as workers:
            return infer(Documents.arrange(X, None, workers), self.components_.T[None], self.alpha_)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each document's expected topic proportions."""
        return proportions(self.posterior(X))

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        return proportions(self.fit(X).gamma_)
