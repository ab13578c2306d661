"""LDA by collapsed variational inference: the default `LDA`, and the start of every other model.

| symbol      | shape  | meaning                                      |
|-------------|--------|----------------------------------------------|
| by_document | (D, K) | expected count of each topic in each document|
| by_word     | (V, K) | expected count of each word in each topic    |
| alpha       | (K,)   | the Dirichlet prior on proportions, fitted   |
| eta         |        | the symmetric prior on topics, fitted        |
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from chronotopic.modeling.compute.simd import Floats, pad
from chronotopic.modeling.models.core.convergence import steps_left
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics
from chronotopic.modeling.models.core.extrapolation import extrapolate
from chronotopic.modeling.models.core.priors import refit_alpha, refit_eta
from chronotopic.modeling.models.lda.split_merge import propose, splits

_FIRST_ALPHA, _FIRST_ETA = 0.1, 0.3  # Smooth enough for random topics to move; both are refitted.
_TOLERANCE = 2e-4  # Gain in log probability, for a token in a sweep.
_NEGLIGIBLE = 3.0  # In log probability, over all the tokens of a small collection.
_MAX_SWEEPS = 300  # A guard: real text settles in about a hundred.
_WORTH_A_MOVE = 10 * _TOLERANCE  # More than the further sweeps alone would gain.
_REFIT = 5  # Sweeps between updates of the priors, which change slowly.
_FORMING = 15  # Sweeps before the first such update, so that random topics can form.
_SHARPER = 0.1  # The factor on alpha in the last sweeps; it gains about 0.4% in perplexity.
_RANDOM_START_FRACTION = 5 / 8  # Of the topics; splitting makes the rest, and more coherent ones.


@dataclass
class LDAState:
    by_document: Floats
    by_word: Floats
    alpha: Floats
    eta: float
    warm: bool = False
    history: list[float] = field(default_factory=list)

    @classmethod
    def begin(
        cls, documents: Documents, K: int, rng: np.random.Generator, previous: Self | None = None
    ) -> Self:
        """A random start, or the topics of a previous fit, whose words are the first of ours."""
        words = documents.X.shape[1]
        even = pad(np.repeat(documents.lengths[:, None] / K, K, axis=1))
        if previous and previous.n_topics == K and len(previous.by_word) <= words:
            known = np.pad(previous.by_word, [(0, words - len(previous.by_word)), (0, 0)])
            topics = Topics.fixed(estimate(known, previous.eta).beta)
            found = documents.assign(even, previous.alpha[None], topics, rounds=4)
            return cls(found.by_document, found.by_word, previous.alpha.copy(), previous.eta, True)
        by_word = documents.frequencies[:, None] / K * rng.standard_exponential((words, K))
        return cls(even, pad(by_word), pad(np.full(K, _FIRST_ALPHA)), _FIRST_ETA)

    @property
    def n_topics(self) -> int:
        return int(np.count_nonzero(self.alpha))

    @property
    def converged(self) -> bool:
        return len(self.history) < _MAX_SWEEPS

    def topics(self) -> Topics:
        return estimate(self.by_word, self.eta)


def estimate(by_word: Floats, eta: float) -> Topics:
    """The posterior mean of the topics."""
    beta = by_word + np.float32(eta)
    leverage: Floats = np.reciprocal(np.ones((1, len(beta)), np.float32) @ beta)
    beta *= leverage
    return Topics(beta, np.ones_like(leverage), leverage, eta)


def predictive(score: float, documents: Documents, prior: Floats) -> float:
    """An E-step's score as the mean log probability of a token, given all the other tokens."""
    lengths = documents.lengths
    others = np.maximum(lengths - 1, 0) + prior.sum(axis=1)
    return float((score - lengths @ np.log(others)) / lengths.sum())


def _sweep(
    fit: LDAState, documents: Documents, extrapolated: tuple[Floats, Floats] | None
) -> tuple[Floats, Floats]:
    """One E-step from the extrapolated counts, if there are any yet. Returns the next ones."""
    by_document, by_word = extrapolated or (fit.by_document, fit.by_word)
    found = documents.assign(by_document, fit.alpha[None], estimate(by_word, fit.eta))
    before = (fit.by_document, fit.by_word) if extrapolated else found[:2]
    fit.by_document, fit.by_word = found[:2]
    fit.history.append(predictive(found.score, documents, fit.alpha[None]))
    return extrapolate(found.by_document, before[0]), extrapolate(found.by_word, before[1])


def _settle(fit: LDAState, documents: Documents, slack: float) -> Iterator[int]:
    K, extrapolated = fit.n_topics, None
    fewest, tolerance = (6, 5 * _TOLERANCE) if fit.warm else (25, _TOLERANCE)
    tolerance = max(slack * tolerance, _NEGLIGIBLE / documents.lengths.sum())
    fewest += len(fit.history)
    while left := steps_left(fit.history, tolerance, fewest, _MAX_SWEEPS):
        extrapolated = _sweep(fit, documents, extrapolated)
        if len(fit.history) % _REFIT == 0 and (fit.warm or len(fit.history) > _FORMING):
            fit.alpha[:K] = refit_alpha(fit.by_document[:, :K], fit.alpha[:K])
            fit.eta = refit_eta(fit.by_word[:, :K], fit.eta)
        yield left - 1


def grow(fit: LDAState, documents: Documents) -> Iterator[int]:
    """From a random start, let some of the topics form, and make the rest by splitting those.

    Fewer topics find the main subjects more surely, and a split follows the data's own grain.
    """
    K = fit.n_topics
    first = math.ceil(_RANDOM_START_FRACTION * K)
    if fit.warm or first == K:
        return
    for counts in (fit.by_document, fit.by_word):
        counts *= (np.arange(len(fit.alpha)) < first) * np.float32(K / first)
    fit.alpha[first:] = 0
    yield from (3 * left for left in _settle(fit, documents, slack=10))
    for move in splits(documents, fit.by_document[:, :first], fit.by_word[:, :first], K - first):
        fit.by_document = move.apply(fit.by_document)
        fit.by_word = move.apply(fit.by_word, move.fraction)
        fit.alpha[move.freed] = fit.alpha[move.split]


def sweeps(fit: LDAState, documents: Documents, slack: float = 1) -> Iterator[int]:
    """Improve `fit` until it settles, yielding an estimate of the sweeps left.

    Then, while that raises the score, merge two topics that say the same and split another.
    """
    K = fit.n_topics
    yield from _settle(fit, documents, slack)
    for _ in range(0 if fit.warm else K):
        move = propose(documents, fit.by_document[:, :K], fit.by_word[:, :K])
        if move is None:
            return
        counts = move.apply(fit.by_document), move.apply(fit.by_word, move.fraction)
        trial = LDAState(*counts, move.apply(fit.alpha), fit.eta)
        yield from _settle(trial, documents, slack)
        if trial.history[-1] < fit.history[-1] + _WORTH_A_MOVE:
            return
        vars(fit).update(vars(trial))


def sharpen(fit: LDAState, documents: Documents) -> Iterator[int]:
    """Go on for half as many sweeps again, under a tenth of the prior on proportions.

    CVB0 takes a document's assignments as independent, which leaves every topic a little of every
    document and so blurs the topics. The fitted priors stay as they are.
    """
    trial = replace(fit, alpha=_SHARPER * fit.alpha, history=[])
    yield from fixed_sweeps(trial, documents, len(fit.history) // 2)
    fit.by_document, fit.by_word = trial.by_document, trial.by_word


def fixed_sweeps(fit: LDAState, documents: Documents, count: int) -> Iterator[int]:
    """Go on for `count` sweeps under the priors as they are."""
    extrapolated = None
    for sweep in range(1, count + 1):
        extrapolated = _sweep(fit, documents, extrapolated)
        yield count - sweep
