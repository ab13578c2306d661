"""The correlated topic model, as a scikit-learn estimator."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import pad
from chronotopic.modeling.models.core.base import TopicModel, proportions
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics
from chronotopic.modeling.models.core.extrapolation import extrapolate
from chronotopic.modeling.models.ctm.em import Correlated, expected_proportions
from chronotopic.modeling.models.lda import collapsed
from chronotopic.modeling.progress import Progress, follow


def _steps(fit: Correlated, words: collapsed.LDAState, documents: Documents) -> Iterator[int]:
    """Improve the prior in `fit` and the topics in `words` until they settle."""
    leading = words.by_word
    while left := fit.steps_left:
        by_word = fit.step(documents, collapsed.estimate(leading, words.eta), tally=True)
        leading, words.by_word = extrapolate(by_word, words.by_word), by_word
        yield left - 1


class CTM(TopicModel):
    """The correlated topic model (Blei and Lafferty 2007), by variational EM from LDA's topics.

    Parameters
    ----------
    n_components : the number of topics.
    random_state : one seed gives one result, whatever `n_jobs` and the order of the rows.
    n_jobs : threads; by default, one for each core.
    progress : called with a stage's name, the steps done and an estimate of all its steps.

    Attributes
    ----------
    components_ : (topics, words) probabilities, largest topic first.
    mean_, covariance_ : the normal prior whose softmax is a document's proportions.
    history_ : each step's score, which follows the log probability of a token given the others.
    n_iter_, converged_ : the steps taken, and whether the score had settled by then.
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

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit to a (documents, words) matrix of counts."""
        X, K = self._counts(X, fitting=True), self.n_components
        with self._thread_pool(X) as workers:
            documents = Documents.arrange(X[X.sum(axis=1) > 0], None, workers)
            words = collapsed.LDAState.begin(documents, K, self._generator())
            follow(collapsed.sweeps(words, documents), "Finding topics", self.progress)
            fit = Correlated.starting_at(words.by_document[:, :K], documents)
            follow(_steps(fit, words, documents), "Correlating topics", self.progress)
        weights = words.by_word[:, :K].T + np.float64(words.eta)
        order = np.argsort(-weights.sum(axis=1), kind="stable")
        self.components_ = proportions(weights[order])
        self.mean_, self.covariance_ = fit.mean[0, order], fit.covariance[np.ix_(order, order)]
        self.history_, self.n_iter_, self.converged_ = fit.history, len(fit.history), fit.converged
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each document's expected topic proportions."""
        X = self._counts(X, fitting=False)
        topics = Topics.fixed(pad(self.components_.T))
        with self._thread_pool(X) as workers:
            documents = Documents.arrange(X, None, workers)
            theta = expected_proportions(documents, self.mean_[None], self.covariance_, topics)
        return proportions(theta.astype(np.float64))
