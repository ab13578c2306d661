"""The dynamic topic model, as a scikit-learn estimator."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.models.core.base import TopicModel, infer, proportions
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.dtm import curves, em, initialization
from chronotopic.modeling.models.dtm.drift import Walk
from chronotopic.modeling.models.lda.collapsed import LDAState
from chronotopic.modeling.models.lda.estimator import LDA
from chronotopic.modeling.progress import Progress, follow
from chronotopic.modeling.slices import MAX_SLICES, Slices, Times, Unit, decimal_years


class Checkpoint(Protocol):
    """Somewhere to keep a fit's state. It must not give back that of another fit."""

    def load(self) -> dict[str, NDArray[Any]] | None: ...

    def save(self, state: dict[str, NDArray[Any]]) -> None: ...


def _times(years: ArrayLike | None, documents: int) -> Times:
    try:
        times = decimal_years(0 if years is None else years)
    except (TypeError, ValueError):
        raise InputError("Years must be numbers, dates or text such as 1880-03-01.") from None
    if times.ndim == 0:
        times = np.full(documents, times)
    if times.shape != (documents,):
        raise InputError(f"There are {documents:,} documents but {times.size:,} years.")
    if len(missing := np.flatnonzero(~(np.abs(times) < 1e6))):
        raise InputError(f"Row {missing[0]} has no usable year; give it one, or leave it out.")
    return times


class DTM(TopicModel):
    """The dynamic topic model (Blei and Lafferty 2006): topics whose words change over time.

    Parameters
    ----------
    n_components : the number of topics.
    slice_width, slice_unit : the length of a slice, in years, months or days; "auto" chooses both.
    drift : the variance that a word's log probability gains in a year; chosen unless given.
    random_state : one seed gives one result, whatever `n_jobs` and the order of the rows.
    n_jobs : threads; by default, one for each core.
    progress : called with a stage's name, the steps done and an estimate of all its steps.
    checkpoint : is offered the state after every step, and asked for it at the start.
    scheduler : the address of a Dask scheduler, whose workers then do the fitting.

    Attributes
    ----------
    slices_ : the calendar periods, empty ones included.
    components_ : (slices, topics, words) probabilities, largest topic first.
    spread_ : the same shape; the standard deviation of each log probability.
    gamma_ : (documents, topics) posterior Dirichlet parameters, in the input's order.
    alpha_, mixes_ : the prior on proportions: a Dirichlet, and the typical mixes it leans towards.
    drift_ : the drift that was used.
    history_ : the mean log probability of held-out tokens, at each step before they are taken in.
    n_iter_, converged_ : the steps taken, and whether that score had stopped rising.
    """

    def __init__(
        self,
        n_components: int = 20,
        *,
        slice_width: int | Literal["auto"] = 1,
        slice_unit: Unit = "year",
        drift: float | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
        progress: Progress | None = None,
        checkpoint: Checkpoint | None = None,
        scheduler: str | None = None,
    ) -> None:
        self.n_components = n_components
        self.slice_width = slice_width
        self.slice_unit = slice_unit
        self.drift = drift
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress
        self.checkpoint = checkpoint
        self.scheduler = scheduler

    def fit(
        self, X: Any, y: Any = None, *, years: ArrayLike | None = None, start: LDA | None = None
    ) -> Self:
        """Fit to a (documents, words) matrix of counts. Without years there is one slice.

        `start` is a fitted LDA whose topics to begin at, in place of finding topics that last.
        """
        with self._fitting(X, years, start) as (documents, n, walk):
            beta = self.components_.transpose(0, 2, 1)
            occupied = self._occupied
            self.gamma_ = infer(documents, [beta[t] for t in occupied], self.alpha_, self.mixes_)
            sizes = np.zeros(beta.shape[::2], np.float32)
            sizes[occupied] = documents.sum_by_slice(n)
            worth = curves.token_worth(beta, sizes, documents, n)
            steps = walk.steps(self.slices_.edges[:-1])
            spread = curves.spreads(beta, sizes, worth, steps, documents.workers)
        self.spread_ = spread.transpose(0, 2, 1)
        return self

    def fit_topics(
        self, X: Any, *, years: ArrayLike | None = None, start: LDA | None = None
    ) -> Self:
        """The same without `gamma_` and `spread_`, which is quicker."""
        with self._fitting(X, years, start):
            return self

    @contextmanager
    def _fitting(
        self, X: Any, years: ArrayLike | None, start: LDA | None
    ) -> Iterator[tuple[Documents, Floats, Walk]]:
        """Fit the topics, and then lend the documents, their counts by topic and the walk."""
        if self.drift is not None and not 0 < self.drift <= 100:
            raise InputError("The drift must be above 0 and at most 100; 0.01 is typical.")
        X = self._counts(X, fitting=True)
        static = None if start is None else start.state(self.n_components, X.shape[1])
        times = _times(years, X.shape[0])
        self.slices_ = self._slices(times)
        self._occupied, slices = np.unique(self.slices_.locate(times), return_inverse=True)
        with self._thread_pool(X) as threads, self._cluster() or nullcontext(threads) as workers:
            documents = Documents.arrange(X, slices, workers)
            fit = self._run(documents, self.slices_.edges[self._occupied], static, threads)
            sizes = fit.by_document[:, : self.n_components].sum(axis=0, dtype=np.float64)
            order = np.argsort(-sizes, kind="stable")
            self.alpha_, self.mixes_ = fit.alpha[order].astype(np.float64), fit.mixes[:, order]
            self.drift_, self.history_ = fit.walk.drift, fit.history
            self.n_iter_, self.converged_ = fit.done, fit.converged
            rate, n, walk = fit.rate, fit.by_document[:, order], fit.walk
            del fit  # Its tables are as large as the results, so they go first.
            self.components_ = curves.probabilities(rate, self._occupied, order).transpose(0, 2, 1)
            del rate
            yield documents, n, walk

    def _cluster(self) -> AbstractContextManager[Workers] | None:
        if self.scheduler is None:
            return None
        if not find_spec("distributed"):
            raise InputError("Fitting on Dask needs an extra; install Chronotopic with [cluster].")
        from chronotopic.modeling.compute.cluster import join

        return join(self.scheduler)

    def _slices(self, times: Times) -> Slices:
        if self.slice_width == "auto":
            return Slices.choose(times)
        slices = Slices.covering(times, self.slice_width, self.slice_unit)
        if slices.count > MAX_SLICES:
            raise InputError(
                f"Dates from {times.min():.0f} to {times.max():.0f} make {slices.count:,} slices "
                f"of {slices.span}, and the limit is {MAX_SLICES:,}; mend them, or widen slices."
            )
        return slices

    def _run(
        self, documents: Documents, times: Times, start: LDAState | None, threads: Workers
    ) -> em.DTMState:
        if self.checkpoint is not None and (state := self.checkpoint.load()):
            fit = em.DTMState.resume(state)
        else:
            if start is None:
                sample = initialization.even_sample(documents, self.n_components, threads)
                start = LDAState.begin(sample, self.n_components, self._generator())
                follow(initialization.sweeps(start, sample), "Finding topics", self.progress)
            fit = em.DTMState.begin(start, documents, Walk(drift=self.drift or 0.0))

        def steps() -> Iterator[int]:
            for left in em.steps(fit, documents, times, self.drift is None, threads):
                if self.checkpoint is not None:
                    self.checkpoint.save(fit.state())
                yield left

        follow(steps(), "Following topics through time", self.progress)
        return fit

    def posterior(self, X: Any, *, years: ArrayLike | None = None) -> NDArray[np.float64]:
        """Each document's Dirichlet parameters; for one with no words, `alpha_`.

        `years` is one for all, or one each. A year outside the slices takes the nearest, which
        is the walk's forecast.
        """
        X = self._counts(X, fitting=False)
        if years is None and self.slices_.count > 1:
            raise InputError("These topics change over time, so give the documents' years=.")
        slices = self.slices_.locate(_times(years, X.shape[0]))
        with self._thread_pool(X) as workers:
            beta = self.components_.transpose(0, 2, 1)
            return infer(Documents.arrange(X, slices, workers), beta, self.alpha_, self.mixes_)

    def transform(self, X: Any, *, years: ArrayLike | None = None) -> NDArray[np.float64]:
        """Each document's expected topic proportions; see `posterior`."""
        return proportions(self.posterior(X, years=years))

    def fit_transform(
        self, X: Any, y: Any = None, *, years: ArrayLike | None = None
    ) -> NDArray[np.float64]:
        return proportions(self.fit(X, years=years).gamma_)
