"""Topics shaped by a response.

Blei and McAuliffe (2007), "Supervised topic models": y ~ N(coef · zbar, sigma²), where zbar is the
mean of a document's assignments. To first order their E-step tilts each token's shares by

    exp(residual[d] * coef[k] / (N sigma²)).

That bends a training document's zbar to its own response, which a new one's cannot do, and one
response weighs little against N words. Here zbar and the residual come from the words alone, and

    tilt[d, k] = exp(residual[d] * strength * pole[k])

acts only on the counts that make the topics. The strength is chosen on held-out documents.

| symbol | shape  | meaning                                                               |
|--------|--------|-----------------------------------------------------------------------|
| y      | (D,)   | standardised responses                                                |
| zbar   | (D, K) | mean assignments                                                      |
| coef   | (K,)   | the response of a document wholly in each topic                       |
| pole   | (K,)   | 1, -1, 0, 0, ...; with coef here, one topic would take all the pull   |
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics
from chronotopic.modeling.models.core.extrapolation import extrapolate
from chronotopic.modeling.models.core.priors import refit_alpha, refit_eta
from chronotopic.modeling.models.lda.collapsed import LDAState, estimate, sweeps

Doubles = NDArray[np.float64]
_HELD_OUT = 5  # One document in so many.
_FIRST_STRENGTH = 0.4  # Gentle, while the topics are still forming.
_STRENGTHS = 0.6, 1.0, 1.6, 0.0  # At the last, the topics relax to LDA's.
_SLACK = 10  # The factor on the tolerance of the first sweeps, which are only a start.
_STAGE, _FINISH = 12, 24  # Sweeps at each strength, and then at the best with every document.
_MOST_TILT = 2.0  # In logs, so that no outlier remakes a topic.
_RIDGE = 0.05  # Keeps the regression solvable when a topic is nearly empty.


def regress(zbar: NDArray[Any], y: Doubles) -> Doubles:
    """Least squares, with a weak pull towards the mean that keeps unused topics finite."""
    gram = zbar.T @ zbar + _RIDGE * np.eye(zbar.shape[1])
    return np.asarray(y.mean() + np.linalg.solve(gram, (y - y.mean()) @ zbar))


def _zbar(words: LDAState, documents: Documents, n: Floats) -> Doubles:
    return np.asarray(n[:, : words.n_topics] / documents.lengths[:, None])


def _place(words: LDAState, documents: Documents) -> Floats:
    """The expected counts of documents that had no part in the topics."""
    n = np.zeros((len(documents), len(words.alpha)), np.float32)
    topics = Topics.fixed(words.topics().beta)
    return documents.assign(n, words.alpha[None], topics, rounds=15, tally=False).by_document


def tilted_counts(words: LDAState, documents: Documents, topics: Topics, pull: Doubles) -> Floats:
    """Counts by word, with each document's shares of the two poles tilted by exp(±pull)."""
    tilt = np.ones_like(words.by_document)
    tilt[:, :2] = np.exp(np.outer(pull.clip(-_MOST_TILT, _MOST_TILT), [1, -1]))
    return documents.assign(words.by_document * tilt, words.alpha * tilt, topics).by_word


def _sweeps(
    words: LDAState, documents: Documents, y: Doubles, strength: float, first: bool = False
) -> Iterator[None]:
    """Each sweep assigns the words twice: as they are, for zbar, and tilted, for the topics.

    At `first` the topics are noise, so the response itself stands for the residual.
    """
    K, leading = words.n_topics, words.by_word
    for sweep in count(1):
        topics = estimate(leading, words.eta)
        found = documents.assign(words.by_document, words.alpha[None], topics, tally=False)
        words.by_document = found.by_document
        zbar = _zbar(words, documents, words.by_document)
        residual = y if first else y - zbar @ regress(zbar, y)
        by_word = tilted_counts(words, documents, topics, strength * residual)
        leading, words.by_word = extrapolate(by_word, words.by_word, 0.7), by_word
        if sweep % 4 == 0:
            words.alpha[:K] = refit_alpha(words.by_document[:, :K], words.alpha[:K])
            words.eta = refit_eta(by_word[:, :K], words.eta)
        yield


def _coefficients(words: LDAState, documents: Documents, y: Doubles) -> Doubles:
    topics = words.topics()
    found = documents.assign(words.by_document, words.alpha[None], topics, rounds=5, tally=False)
    return regress(_zbar(words, documents, found.by_document), y)


@dataclass
class Supervised:
    """The state of a fit, on documents that all have words and a response."""

    words: LDAState
    strength: float = 0.0
    coef: Doubles = field(default_factory=lambda: np.zeros(0))


def steps(fit: Supervised, documents: Documents, response: Doubles) -> Iterator[int]:
    """From a random start, try each strength in turn, go back to the best and finish there.

    Topics that were pulled towards the training responses overrate them, so the coefficients
    shrink by the factor that suited the held-out documents.
    """
    centre, spread = response.mean(), response.std() or 1.0
    y, held = (response - centre) / spread, documents.every(_HELD_OUT)
    rest = np.delete(np.arange(len(y)), held.rows)
    kept = documents.part(rest)
    left = count(_STAGE * len(_STRENGTHS) + _FINISH - 1, -1)

    def run(job: Iterator[Any], length: int) -> Iterator[int]:
        return (next(left) for _ in zip(range(length), job, strict=False))

    trial = replace(fit.words, by_document=fit.words.by_document[rest], history=[])
    yield from run(_sweeps(trial, kept, y[rest], _FIRST_STRENGTH, first=True), _STAGE)
    least, trust, actual = np.inf, 0.0, y[held.rows]
    for strength in _STRENGTHS:
        if strength:
            yield from run(_sweeps(trial, kept, y[rest], strength), _STAGE)
        else:  # LDA's own sweeps can leave a local optimum that the pull has led into.
            yield from (_FINISH + more for more in sweeps(trial, kept, _SLACK))
        predicted = _zbar(trial, held, _place(trial, held)) @ _coefficients(trial, kept, y[rest])
        factor = np.clip(predicted @ actual / (predicted @ predicted + 1e-12), 0, 1)
        if (error := np.mean((actual - factor * predicted) ** 2)) <= least:
            fit.words, fit.strength, least, trust = deepcopy(trial), strength, error, factor
    fit.words.by_document = _place(fit.words, documents)
    yield from run(_sweeps(fit.words, documents, y, fit.strength), _FINISH)
    fit.coef = centre + spread * trust * _coefficients(fit.words, documents, y)
