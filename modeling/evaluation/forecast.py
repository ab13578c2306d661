"""Each period's articles scored given only earlier ones (Blei and Lafferty 2006, section 4).

Four models learn from the same words and are scored on the same tokens:

| name          | topics                                                                  |
|---------------|-------------------------------------------------------------------------|
| lda_all       | LDA on all the past                                                     |
| lda_last      | LDA on the last period                                                  |
| lda_recounted | those of `lda_all`, recounted in each period and blended                |
| dtm           | the DTM, started from `lda_all`, with its periods blended the same way  |

The last two differ only in how they follow words through time. All that a model knows comes from
earlier articles: the start, the priors, the drift, and the vocabulary too.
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
from chronotopic.modeling.evaluation.blending import period_weights, recount, weighted_means
from chronotopic.modeling.evaluation.completion import log_likelihoods
from chronotopic.modeling.models.core.sampling import sample_rows
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.slices import Slices, Times, Unit

# Periods are widened until there are at most so many, and until their pasts add up to at most so
# many archives. That keeps the forecast's cost near that of ten fits.
_MAX_PERIODS, _MAX_ARCHIVES = 50, 9.0
_ROUND_WIDTHS: dict[Unit, tuple[int, ...]] = {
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
    lda_recounted: float
    lda_all: float
    lda_last: float


def affordable_periods(X: csr_array, times: Times, slices: Slices) -> Slices:
    """The archive's own slices, or else the shortest runs of them that keep a curve affordable."""
    usual = [width for width in _ROUND_WIDTHS[slices.unit] if width % slices.width == 0]
    width = slices.width
    while True:
        periods = Slices.covering(times, width, slices.unit)
        sizes = np.bincount(periods.locate(times), np.diff(X.indptr))
        pasts = sizes[sizes > 0].cumsum()[:-1]
        if len(pasts) < _MAX_PERIODS and pasts.sum() <= _MAX_ARCHIVES * X.nnz:
            return periods
        width = next((wider for wider in usual if wider > width), 2 * width)


def _entry_periods(X: csr_array, located: NDArray[Any], min_documents: int) -> NDArray[np.float64]:
    """The period by which each word is in `min_documents` documents. Rows are in time order."""
    by_word = X.tocsc()
    enough = np.diff(by_word.indptr) >= min_documents
    entries = np.full(X.shape[1], np.inf)
    entries[enough] = located[by_word.indices[by_word.indptr[:-1][enough] + min_documents - 1]]
    return entries


class _Split(NamedTuple):
    """A period, and what was known before it. `latest` are the past's rows from its last period."""

    period: int
    held: csr_array
    past: csr_array
    times: Times
    latest: NDArray[np.intp]


def _splits(X: csr_array, times: Times, periods: Slices, min_documents: int) -> Iterator[_Split]:
    order = np.argsort(times, kind="stable")
    X, times = X[order], times[order]
    located = periods.locate(times)
    entries = _entry_periods(X, located, min_documents)
    # Order the words by entry, so that each period's vocabulary extends the last one's.
    X = X[:, np.argsort(entries, kind="stable")].sorted_indices()
    occupied = np.unique(located[np.diff(X.indptr) > 0])
    for last, period in pairwise(occupied[1:]):
        known = X[: np.searchsorted(located, period, "right"), : np.count_nonzero(entries < period)]
        worded = np.flatnonzero(np.diff(known.indptr))
        past, present = np.split(worded, [np.searchsorted(located[worded], period)])
        latest = np.flatnonzero(located[past] == last)
        if len(latest) and len(present):
            yield _Split(period, known[present], known[past], times[past], latest)


def _with_lda(splits: Iterable[_Split], topics: int, seed: int) -> Iterator[tuple[_Split, LDA]]:
    """Each split with LDA on all its past, which starts from the previous split's topics."""
    lda, size_at_restart = LDA(topics, random_state=seed), 0
    for split in splits:
        # Restart whenever the past has doubled, or the first few articles' topics would persist.
        size, fitted = len(split.times), 0
        if size >= 2 * size_at_restart:
            sample = sample_rows(split.past, np.ones(size, bool), seed)
            lda.set_params(warm_start=False).fit_topics(split.past[sample])
            size_at_restart, fitted = size, len(sample)
        if fitted < size:
            lda.set_params(warm_start=True).fit_topics(split.past)
        yield split, copy(lda)


def _variants(
    split: _Split, lda: LDA, periods: Slices, drift: float | None
) -> dict[str, list[NDArray[Any]]]:
    """Each model's (topics, words) forecasts, one for each of its blends and smoothings."""
    past, topics = split.past, lda.n_components
    dtm = DTM(topics, slice_width=periods.width, slice_unit=periods.unit, drift=drift)
    dtm.fit_topics(past, years=split.times, start=lda)
    occupied, period_of = np.unique(dtm.slices_.locate(split.times), return_inverse=True)
    weights = period_weights(np.bincount(period_of, past.sum(axis=1)))
    theta, components = lda.transform(past), dtm.components_
    members = (period_of == t for t in range(len(occupied)))
    recounted = (recount(past[rows], theta[rows], lda.components_) for rows in members)
    last = LDA(topics, random_state=lda.random_state).fit_topics(past[split.latest])
    return {
        "dtm": weighted_means(weights, (components[t] for t in occupied)),
        "lda_recounted": list(np.concatenate(weighted_means(weights, recounted))),
        "lda_all": [lda.components_],
        "lda_last": [last.components_],
    }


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

    A model with several variants is scored by the one that predicted the period before best.

    A word counts once `min_documents` earlier articles have it. Give the rule that chose the
    columns of `X`: a rarer word is among them only because later articles use it.
    """
    work = np.bincount(periods.locate(times), np.diff(X.indptr)).cumsum().cumsum()

    def reported(splits: Iterable[_Split]) -> Iterator[_Split]:
        for split in splits:
            progress("Predicting each period from its past", work[split.period - 1], work[-1])
            yield split

    def score(split: _Split, lda: LDA) -> tuple[int, int, dict[str, NDArray[np.float64]]]:
        perplexities = {
            model: np.exp(-log_likelihoods(split.held, tables, seed) / split.held.sum())
            for model, tables in _variants(split, lda, periods, drift).items()
        }
        return split.period, split.held.shape[0], perplexities

    jobs = _with_lda(reported(_splits(X, times, periods, min_documents)), topics, seed)
    curve: list[Forecast] = []
    best: dict[str, int] = {}
    with thread_pool(2) as workers:  # Periods are scored while the next one's LDA is fitted.
        for period, documents, scores in workers.map(score, jobs):
            chosen = {model: float(scores[model][best.get(model, 0)]) for model in scores}
            best = {model: int(scores[model].argmin()) for model in scores}
            curve.append(
                Forecast(
                    period=periods.labels[period],
                    start=float(periods.edges[period]),
                    stop=float(periods.edges[period + 1]),
                    documents=documents,
                    dtm=chosen["dtm"],
                    lda_recounted=chosen["lda_recounted"],
                    lda_all=chosen["lda_all"],
                    lda_last=chosen["lda_last"],
                )
            )
    return curve
