"""The dynamic topic model, as a scikit-learn estimator."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from numbers import Integral
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.compute.sparse import membership
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.curves import Curves
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.models.core.base import TopicModel, proportions
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Shard
from chronotopic.modeling.models.core.keywords import keyword_vectors
from chronotopic.modeling.models.core.mixture_prior import first_mixes
from chronotopic.modeling.models.dtm import bands, em, initialization
from chronotopic.modeling.models.dtm.e_step import ChainIndex
from chronotopic.modeling.models.dtm.inference import Posterior, infer_shard, topics_at
from chronotopic.modeling.models.dtm.shortlists import LEAST_PRIOR, Shortlists, shortlist
from chronotopic.modeling.models.dtm.state import DTMState
from chronotopic.modeling.models.dtm.subjects import Subjects
from chronotopic.modeling.models.lda.estimator import LDA
from chronotopic.modeling.progress import Progress, follow
from chronotopic.modeling.slices import MAX_SLICES, Slices, Times, Unit, decimal_years

MAX_DENSE_TOPICS = 64
"""With more topics than this, a document considers only a shortlist of them."""

Start = LDA | Subjects | None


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


def choose_slices(times: Times, width: int | Literal["auto"], unit: Unit) -> Slices:
    if width == "auto":
        return Slices.choose(times)
    slices = Slices.covering(times, width, unit)
    if slices.count > MAX_SLICES:
        raise InputError(
            f"Dates from {times.min():.0f} to {times.max():.0f} make {slices.count:,} slices "
            f"of {slices.span}, and the limit is {MAX_SLICES:,}; mend them, or widen slices."
        )
    return slices


class DTM(TopicModel):
    """The dynamic topic model (Blei and Lafferty 2006): topics whose words change over time.

    Parameters
    ----------
    n_components : the number of topics.
    slice_width, slice_unit : the length of a slice, in years, months or days; "auto" chooses both.
    drift : the variance that a word's log probability gains in a year; chosen unless given.
    max_iter : the most steps of EM.
    tol : EM ends when a step adds less than this to a held-out token's mean log probability.
    random_state : one seed gives one result, whatever `n_jobs` and the order of the rows.
    n_jobs : threads; by default, one for each core.
    progress : called with a stage's name, the steps done and an estimate of all its steps.
    checkpoint : is offered the state after every step, and asked for it at the start.
    scheduler : the address of a Dask scheduler, whose workers then do the fitting.

    Attributes
    ----------
    slices_ : the calendar periods, empty ones included.
    curves_ : the topics in every slice, largest first, in the compact form of `curves.Curves`.
    components_ : the same as (slices, topics, words) probabilities, made when first read.
    spread_ : the same shape; the standard deviation of each log probability.
    posterior_ : each document's Dirichlet parameters for the topics that it considered.
    gamma_ : the same as (documents, topics), in the input's order, made when first read.
    alpha_, mixes_ : the prior on proportions: a Dirichlet, and the typical mixes it leans towards.
    signatures_ : (topics, words) keyword vectors that choose shortlists; None without shortlists.
    drift_ : the drift that was used.
    bound_ : the terms of the evidence lower bound that depend on the chains.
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
        max_iter: int = 44,
        tol: float = 2e-3,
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
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress
        self.checkpoint = checkpoint
        self.scheduler = scheduler

    def fit(
        self, X: Any, y: Any = None, *, years: ArrayLike | None = None, start: Start = None
    ) -> Self:
        """Fit to a (documents, words) matrix of counts. Without years there is one slice.

        `start` is a fitted LDA whose topics to begin at, or `Subjects` found in these documents.
        """
        if y is not None and years is None:
            raise InputError("Give the years by name, as in fit(X, years=years); `y` is not used.")
        return self._fit(X, years, start, whole=True)

    def fit_topics(self, X: Any, *, years: ArrayLike | None = None, start: Start = None) -> Self:
        """The same without `gamma_`, `spread_` and `bound_`, which is quicker."""
        return self._fit(X, years, start, whole=False)

    def _fit(self, X: Any, years: ArrayLike | None, start: Start, whole: bool) -> Self:
        self._check_settings()
        X = self._counts(X, fitting=True)
        times = _times(years, X.shape[0])
        self.slices_ = choose_slices(times, self.slice_width, self.slice_unit)
        for name in ("components_", "spread_", "gamma_", "posterior_", "bound_"):
            self.__dict__.pop(name, None)
        with self._thread_pool(X) as threads, self._cluster() or nullcontext(threads) as workers:
            documents = Documents.arrange(X, self.slices_.locate(times), threads)
            state, keywords = self._start(documents, start)
            self._run(state, documents.in_epochs(state.epochs.of_slice, workers), threads)
            if whole:
                self.bound_ = em.bound(state, documents, threads)
            self._keep(state, documents, whole)
            if whole:
                del state
                self.posterior_ = self._infer(documents, keywords)
        return self

    def _check_settings(self) -> None:
        if self.drift is not None and not 0 < self.drift <= 100:
            raise InputError("The drift must be above 0 and at most 100; 0.01 is typical.")
        if not isinstance(self.max_iter, Integral) or self.max_iter < 1 or not self.tol >= 0:
            raise InputError("max_iter must be a whole number from 1, and tol at least 0.")

    def _cluster(self) -> AbstractContextManager[Workers] | None:
        if self.scheduler is None:
            return None
        if not find_spec("distributed"):
            raise InputError("Fitting on Dask needs an extra; install Chronotopic with [cluster].")
        from chronotopic.modeling.compute.cluster import join

        return join(self.scheduler)

    def _start(self, documents: Documents, start: Start) -> tuple[DTMState, csr_array | None]:
        """The first state, and the documents' keywords if they have shortlists."""
        K, starts, rng = self.n_components, self.slices_.edges[:-1], self._generator()
        threads, subjects = documents.workers, None
        self.signatures_, self.word_weights_ = None, None
        if self.progress:
            self.progress("Finding topics", 0, 0)
        if not isinstance(start, LDA):
            times = starts[documents.slices]
            found = start.of_rows(documents.rows) if start else None
            subjects = found or Subjects.find(documents.X, times, workers=threads)
            if subjects.signatures is None and K > MAX_DENSE_TOPICS:
                subjects = subjects.with_signatures(K, int(rng.integers(2**31)), threads)
            self.signatures_, self.word_weights_ = subjects.signatures, subjects.weights
        keywords = subjects.keywords if subjects and self.signatures_ is not None else None
        if self.checkpoint is not None and (saved := self.checkpoint.load()):
            return DTMState.from_arrays(saved), keywords
        if lists := self._shortlists(documents, keywords):
            state = initialization.from_shortlists(lists, K, documents, starts)
        elif isinstance(start, LDA):
            state = initialization.from_static(
                start.state(K, documents.X.shape[1]), documents, starts
            )
        elif subjects:
            static = initialization.static_topics(documents, subjects, K, rng, self.progress)
            state = initialization.from_static(static, documents, starts)
        state.drift = self.drift or state.drift
        return state, keywords

    def _shortlists(self, documents: Documents, keywords: csr_array | None) -> Shortlists | None:
        if self.signatures_ is None or self.word_weights_ is None:
            return None
        if keywords is None:
            keywords = keyword_vectors(documents.X, self.word_weights_, workers=documents.workers)
        return shortlist(keywords, documents.lengths, self.signatures_.T.tocsr(), documents.workers)

    def _run(self, state: DTMState, documents: Documents, threads: Workers) -> None:
        def steps() -> Iterator[int]:
            for left in em.steps(
                state, documents, not self.drift, self.max_iter, self.tol, threads
            ):
                if self.checkpoint is not None:
                    self.checkpoint.save(state.to_arrays())
                yield left

        follow(steps(), "Following topics through time", self.progress)

    def _keep(self, state: DTMState, documents: Documents, whole: bool) -> None:
        """Take the results from the last state, with the largest topic first."""
        state.counts = state.counts[:0].copy()  # Make room.
        K, starts = self.n_components, self.slices_.edges[:-1]
        layout = state.epochs.interpolation(starts, state.drift)
        curves = Curves(
            state.support,
            state.chains.rate[:, : len(state.support)],
            state.zeta,
            state.weight,
            *layout,
        )
        n = Posterior.of(state.shortlists, state.by_document).matrix(K)
        if whole:
            tokens = (membership(documents.slices, len(starts)) @ n).toarray() + 1e-9
            spread = bands.spreads(state, curves.average(tokens).T, n, documents)
            curves = replace(curves, spread=spread)
        order = np.argsort(-n.sum(axis=0, dtype=np.float64), kind="stable")
        self.curves_ = curves.of_topics(order)
        if self.signatures_ is None:
            self.alpha_ = np.full(K, initialization.ALPHA)
            self.mixes_ = first_mixes(state.by_document, state.prior[0])[:, order]
        else:
            self.alpha_, self.mixes_ = np.full(K, LEAST_PRIOR), np.zeros((0, K), np.float32)
            self.signatures_ = self.signatures_[order]
        self.drift_, self.history_, self.n_iter_ = state.drift, state.history, state.n_iter
        self.converged_ = em.converged(state.history, self.tol)

    @property
    def _n_features_out(self) -> int:
        return len(self.alpha_)

    @cached_property
    def components_(self) -> Floats:
        return self.curves_.probabilities().transpose(0, 2, 1)

    @cached_property
    def spread_(self) -> Floats:
        return self.curves_.spreads().transpose(0, 2, 1)

    @cached_property
    def gamma_(self) -> NDArray[np.float64]:
        return self.posterior_.dense(self.alpha_)

    def _infer(self, documents: Documents, keywords: csr_array | None) -> Posterior:
        lists, workers = self._shortlists(documents, keywords), documents.workers
        index = ChainIndex.of(self.curves_.support)

        def infer(part: slice, shard: Shard) -> Posterior:
            topics = topics_at(self.curves_, index, documents.slices[part.start])
            some = lists and Shortlists(lists.topics[part], lists.priors[part])
            return infer_shard(shard, topics, self.alpha_, self.mixes_, some)

        parts = zip(*workers.map(infer, documents.shards_in_slices), strict=True)
        return Posterior(*(documents.restore(np.concatenate(arrays)) for arrays in parts))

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
            return self._infer(Documents.arrange(X, slices, workers), None).dense(self.alpha_)

    def transform(self, X: Any, *, years: ArrayLike | None = None) -> NDArray[np.float64]:
        """Each document's expected topic proportions; see `posterior`."""
        return proportions(self.posterior(X, years=years))

    def fit_transform(
        self, X: Any, y: Any = None, *, years: ArrayLike | None = None
    ) -> NDArray[np.float64]:
        return proportions(self.fit(X, y, years=years).gamma_)
