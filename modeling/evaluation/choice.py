"""Choosing the number of topics by held-out fit and coherence.

    merit(K) = gain(K) * (1 + coherence(K)) / K ** price

The gain is the log probability of a held-out token, over what one topic gives it. On real text it
rises slowly for ever, so more topics have a price. Candidates are dynamic models, as a static one
would count a topic that changes as several.
"""

import math
from functools import partial
from itertools import pairwise
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling import DTM
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.evaluation.completion import log_likelihoods
from chronotopic.modeling.evaluation.quality import coherence
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.slices import Times

_LADDER = (2, 3, 5, 8, 12, 16, 24, 32, 48, 72, 104)
_ALWAYS_TRIED = 8
# It takes two worse rungs to end the climb; but past so many topics, where luck counts for less and
# fits cost more, one that falls to this part of the best merit.
_STEADY, _FALL = 24, 0.97
_CLOSE_ENOUGH = 1.2  # The ratio between the best candidate and its neighbours.
_PRICE = 0.15
_SAMPLE_ENTRIES, _SAMPLE_WORDS = 2_000_000, 10_000  # At most,
_SAMPLE_ROWS = 2_000  # but this many articles however long they are.
_PERIODS = 8
_HELD_OUT = 5  # One document in this many.


class Candidate(TypedDict):
    topics: int
    perplexity: float
    coherence: float


class Choice(TypedDict):
    chosen: int
    curve: list[Candidate]


def _sample(X: csr_array, times: Times | None, seed: int) -> tuple[csr_array, NDArray[Any]]:
    """Articles in random order, of bounded size, and their times as a few equal periods."""
    sizes = np.diff(X.indptr)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
    if len(rows) < 2 * _HELD_OUT:
        raise InputError(
            f"Choosing the number of topics takes at least {2 * _HELD_OUT} articles with words; "
            "give --topics a number."
        )
    rows = rows[: max(int(np.searchsorted(sizes[rows].cumsum(), _SAMPLE_ENTRIES)), _SAMPLE_ROWS)]
    X, when = X[rows], np.zeros(len(rows)) if times is None else times[rows]
    documents = np.bincount(X.indices)
    words = np.argsort(-documents, kind="stable")[: min(np.count_nonzero(documents), _SAMPLE_WORDS)]
    periods = np.round((when - when.min()) / (np.ptp(when) or 1) * (_PERIODS - 1))
    return X[:, np.sort(words)], periods


def _score(X: csr_array, periods: NDArray[Any], topics: int, seed: int) -> Candidate:
    """Hold out the first rows, and fit the rest."""
    cut = len(periods) // _HELD_OUT
    held, train = X[:cut], X[cut:]
    model = DTM(topics, random_state=seed).fit_topics(train, years=periods[cut:])
    slices, tables = model.slices_.locate(periods), model.components_
    total = sum(
        log_likelihoods(held[slices[:cut] == t], [tables[t]], seed)[0]
        for t in np.unique(slices[:cut])
    )
    overall = np.tensordot(np.bincount(slices[cut:]), tables, 1)
    return Candidate(
        topics=topics,
        perplexity=math.exp(-total / max(held.sum(), 1)),
        coherence=float(coherence(overall, train).mean()),
    )


def _merit(curve: dict[int, Candidate], topics: int) -> float:
    gain = math.log(curve[1]["perplexity"] / curve[topics]["perplexity"])
    return gain * (1 + curve[topics]["coherence"]) / math.pow(topics, _PRICE)


def _best(curve: dict[int, Candidate]) -> int:
    """The candidate of most merit; one topic, where no other predicts better."""
    return max(sorted(curve), key=partial(_merit, curve))


def _next_candidate(curve: dict[int, Candidate], most: int) -> int | None:
    """Climb the ladder until it has turned down, then narrow the gaps beside the best."""
    best, tried = _best(curve), sorted(curve)
    higher = [topics for topics in _LADDER if tried[-1] < topics <= most]
    fallen = tried[-1] > _STEADY and _merit(curve, tried[-1]) < _FALL * _merit(curve, best)
    if higher and not fallen and (tried[-1] < _ALWAYS_TRIED or best >= tried[-2]):
        return higher[0]
    gaps = [(b / a, a, b) for a, b in pairwise(tried) if best in (a, b) and b - a > 1]
    ratio, a, b = max(gaps, default=(1, best, best))
    return round(math.sqrt(a * b)) if ratio > _CLOSE_ENOUGH else None


def choose_topics(
    X: csr_array, times: Times | None = None, *, seed: int = 0, progress: Progress = silent
) -> Choice:
    """The number of topics for these counts, up to about a hundred, and the scores of all tried."""
    sample, periods = _sample(X, times, seed)
    curve: dict[int, Candidate] = {}
    topics: int | None = 1
    while topics:
        progress("Choosing the number of topics", len(curve), max(len(_LADDER), len(curve)) + 3)
        curve[topics] = _score(sample, periods, topics, seed)
        topics = _next_candidate(curve, most=len(periods) // 3)
    return Choice(chosen=_best(curve), curve=[curve[topics] for topics in sorted(curve)])
