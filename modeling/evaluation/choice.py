"""Choosing the number of topics by held-out fit and coherence.

    criterion(K) = gain(K) * (1 + coherence(K)) / K ** penalty

The gain is the log probability of a held-out token, over what one topic gives it. On real text it
rises slowly for ever, so more topics are penalised. Candidates are dynamic models, as a static one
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

_GRID = (2, 3, 5, 8, 12, 16, 24, 32, 48, 72, 104)  # Each is about 1.5 times the last.
_ALWAYS_TRIED = 8  # Fits with so few topics are cheap, and their scores vary with the seed.
# The search stops after two candidates that are worse than the best. Above `_MANY_TOPICS`, where
# scores vary less with the seed and fits cost more, one that falls to `_STOP_RATIO` of it suffices.
_MANY_TOPICS, _STOP_RATIO = 24, 0.97
_RESOLUTION = 1.2  # The search ends once the best's neighbours are within this ratio.
_PENALTY = 0.15  # A convention: a doubling of the topics must raise the gain by a tenth.
# The sample's size bounds the cost. It has at least `_SAMPLE_ROWS` articles, however long.
_SAMPLE_ENTRIES, _SAMPLE_WORDS, _SAMPLE_ROWS = 2_000_000, 10_000, 2_000
_PERIODS = 8  # Enough to follow a topic's change, at a fraction of the full model's cost.
_HELD_OUT = 5  # One document in this many, as in five-fold cross-validation.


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


def _criterion(curve: dict[int, Candidate], topics: int) -> float:
    gain = math.log(curve[1]["perplexity"] / curve[topics]["perplexity"])
    return gain * (1 + curve[topics]["coherence"]) / math.pow(topics, _PENALTY)


def _best(curve: dict[int, Candidate]) -> int:
    """The candidate with the highest criterion; one topic, where no other predicts better."""
    return max(sorted(curve), key=partial(_criterion, curve))


def _next_candidate(curve: dict[int, Candidate], most: int) -> int | None:
    """Go up the grid until the criterion falls, then bisect the gaps beside the best."""
    best, tried = _best(curve), sorted(curve)
    higher = [topics for topics in _GRID if tried[-1] < topics <= most]
    floor = _STOP_RATIO * _criterion(curve, best)
    fallen = tried[-1] > _MANY_TOPICS and _criterion(curve, tried[-1]) < floor
    if higher and not fallen and (tried[-1] < _ALWAYS_TRIED or best >= tried[-2]):
        return higher[0]
    gaps = [(b / a, a, b) for a, b in pairwise(tried) if best in (a, b) and b - a > 1]
    ratio, a, b = max(gaps, default=(1, best, best))
    return round(math.sqrt(a * b)) if ratio > _RESOLUTION else None


def choose_topics(
    X: csr_array, times: Times | None = None, *, seed: int = 0, progress: Progress = silent
) -> Choice:
    """The number of topics for these counts, up to about a hundred, and the scores of all tried."""
    sample, periods = _sample(X, times, seed)
    curve: dict[int, Candidate] = {}
    topics: int | None = 1
    while topics:
        progress("Choosing the number of topics", len(curve), max(len(_GRID), len(curve)) + 3)
        curve[topics] = _score(sample, periods, topics, seed)
        topics = _next_candidate(curve, most=len(periods) // 3)
    return Choice(chosen=_best(curve), curve=[curve[topics] for topics in sorted(curve)])
