"""Each period's articles scored given only earlier ones (Blei and Lafferty 2006, section 4).

Three models learn from the same words and are scored on the same tokens. All that a model knows
comes from its own training rows: the start, the priors, the drift, and the vocabulary too. The DTM
starts from whichever LDA predicted the period before better, so that it differs from its nearest
rival by time and not by luck.
"""

from collections.abc import Iterable, Iterator
from copy import copy
from itertools import pairwise
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling import DTM, LDA
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.evaluation.completion import log_likelihoods
from chronotopic.modeling.models.core.sampling import sample_rows
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.slices import Slices, Times, Unit

_MOST_PERIODS = 50
_BUDGET = 9.0  # The pasts of all periods may add up to this many archives.
_DECAYS = 0.0, 0.25, 0.5, 0.75, 1.0
_HANDICAP = 1.02  # The last period's LDA lacks the older articles, which the DTM will add.
_CROWD = 2_000  # Articles in a slice that halve them.
_WIDTHS: dict[Unit, tuple[int, ...]] = {
    "year": (2, 5, 10, 20, 25, 50, 100, 200, 500),
    "month": (2, 3, 6, 12, 24, 60, 120),
    "day": (2, 7, 14, 28, 56, 91, 182, 364),
}


class Forecast(TypedDict):
    """A period's perplexity under each model. `start` and `stop` are decimal years."""

    period: str
    start: float
    stop: float
    documents: int
    dtm: float
    lda_all: float
    lda_last: float


def affordable_periods(X: csr_array, times: Times, slices: Slices) -> Slices:
    """The archive's own slices, or else the shortest runs of them that keep a curve affordable."""
    usual = [width for width in _WIDTHS[slices.unit] if width % slices.width == 0]
    width = slices.width
    while True:
        periods = Slices.covering(times, width, slices.unit)
        sizes = np.bincount(periods.locate(times), np.diff(X.indptr))
        pasts = sizes[sizes > 0].cumsum()[:-1]
        if len(pasts) < _MOST_PERIODS and pasts.sum() <= _BUDGET * X.nnz:
            return periods
        width = next((wider for wider in usual if wider > width), 2 * width)


def _arrivals(X: csr_array, located: NDArray[Any], min_documents: int) -> NDArray[np.float64]:
    """The period in which each word reaches `min_documents` documents. Rows are in time order."""
    by_word = X.tocsc()
    enough = np.diff(by_word.indptr) >= min_documents
    arrivals = np.full(X.shape[1], np.inf)
    arrivals[enough] = located[by_word.indices[by_word.indptr[:-1][enough] + min_documents - 1]]
    return arrivals


def _outlook(components: NDArray[Any], tokens: NDArray[Any], latest: int) -> NDArray[Any]:
    """The DTM's topics for the next period: its slices, weighted by tokens times decay ** age.

    A walk's own forecast is its last value, a decay of 0. But a slice also holds passing fashions,
    such as one author's series of papers, so this is the mean over several decays. They shrink as
    the `latest` slice has more articles, among which fashions cancel.
    """
    ages = np.cumsum(tokens[::-1] > 0)[::-1] - 1
    decays = np.array(_DECAYS) / (1 + (latest / _CROWD) ** 2)
    weights = tokens * decays[:, None] ** ages
    weights = (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0, dtype=np.float32)
    return np.tensordot(weights, components.transpose(0, 2, 1), 1).T


class _Step(NamedTuple):
    """A period, and what was known before it. `latest` are the past's rows from its last period."""

    period: int
    held: csr_array
    past: csr_array
    times: Times
    latest: NDArray[np.intp]


def _steps(X: csr_array, times: Times, periods: Slices, min_documents: int) -> Iterator[_Step]:
    order = np.argsort(times, kind="stable")
    X, times = X[order], times[order]
    located = periods.locate(times)
    arrivals = _arrivals(X, located, min_documents)
    # The vocabulary only ever grows at its end.
    X = X[:, np.argsort(arrivals, kind="stable")].sorted_indices()
    occupied = np.unique(located[np.diff(X.indptr) > 0])
    for last, period in pairwise(occupied[1:]):
        known = X[
            : np.searchsorted(located, period, "right"), : np.count_nonzero(arrivals < period)
        ]
        worded = np.flatnonzero(np.diff(known.indptr))
        past, present = np.split(worded, [np.searchsorted(located[worded], period)])
        latest = np.flatnonzero(located[past] == last)
        if len(latest) and len(present):
            yield _Step(period, known[present], known[past], times[past], latest)


def _perplexities(held: csr_array, tables: list[NDArray[Any]], seed: int) -> list[float]:
    return list(np.exp(-log_likelihoods(held, tables, seed) / held.sum()).tolist())


def _rivals(
    steps: Iterable[_Step], topics: int, seed: int
) -> Iterator[tuple[_Step, LDA, float, float]]:
    """Each step with the DTM's start, and the perplexities of LDA on all the past and the last."""
    lda_all, lda_last = LDA(topics, random_state=seed), LDA(topics, random_state=seed)
    at_cold_start, start = 0, lda_all
    for step in steps:
        # A warm start alone would keep the poor topics of the first few articles for ever.
        size, seen = len(step.times), 0
        if size >= 2 * at_cold_start:
            sample = sample_rows(step.past, np.ones(size, bool), seed)
            lda_all.set_params(warm_start=False).fit_topics(step.past[sample])
            at_cold_start, seen = size, len(sample)
        if seen < size:
            lda_all.set_params(warm_start=True).fit_topics(step.past)
        lda_last.fit_topics(step.past[step.latest])
        on_all, on_last = _perplexities(
            step.held, [lda_all.components_, lda_last.components_], seed
        )
        yield step, copy(start), on_all, on_last
        start = lda_last if on_last < _HANDICAP * on_all else lda_all


def forecast(
    X: csr_array,
    times: Times,
    periods: Slices,
    topics: int,
    *,
    drift: float | None = None,
    min_documents: int = 1,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Forecast]:
    """Score every period that has two earlier ones with articles. The DTM's slices are the periods.

    A word counts once `min_documents` earlier articles have it. Give the rule that chose the
    columns of `X`: a rarer word is among them only because later articles use it.
    """

    def score(step: _Step, start: LDA, lda_all: float, lda_last: float) -> Forecast:
        dtm = DTM(topics, slice_width=periods.width, slice_unit=periods.unit, drift=drift)
        dtm.fit_topics(step.past, years=step.times, start=start)
        tokens = np.bincount(dtm.slices_.locate(step.times), step.past.sum(axis=1))
        outlook = _outlook(dtm.components_, tokens, len(step.latest))
        return Forecast(
            period=periods.labels[step.period],
            start=float(periods.edges[step.period]),
            stop=float(periods.edges[step.period + 1]),
            documents=step.held.shape[0],
            dtm=_perplexities(step.held, [outlook], seed)[0],
            lda_all=lda_all,
            lda_last=lda_last,
        )

    work = np.bincount(periods.locate(times), np.diff(X.indptr)).cumsum().cumsum()

    def reported(steps: Iterable[_Step]) -> Iterator[_Step]:
        for step in steps:
            progress("Predicting each period from its past", work[step.period - 1], work[-1])
            yield step

    rivals = _rivals(reported(_steps(X, times, periods, min_documents)), topics, seed)
    with thread_pool(
        2
    ) as workers:  # A period's DTM fills the gaps in the work of the next one's LDAs.
        return list(workers.map(score, rivals))
