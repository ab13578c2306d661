"""Variational EM for the dynamic topic model, from a static start.

Blei and Lafferty (2006), "Dynamic topic models". Topic k in slice t is the softmax over words of
the chains x[t, :, k].

Some documents are held out of the start and of the counts. They choose the drift, and they end the
fit when their score stops rising; the last steps then take them in.

| symbol | shape     | meaning                                              |
|--------|-----------|------------------------------------------------------|
| counts | (T, V, K) | expected count of each word in each topic and slice  |
| rate   | (T, V, K) | E[e^x]                                               |
| zeta   | (T, K)    | the bound on the normaliser: rate summed over words  |
| lead   | (D, K)    | counts by document, run ahead by momentum            |

T counts only the slices that have documents. See `chains` for leverage, and `mixes` for the prior.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics
from chronotopic.modeling.models.core.extrapolation import ahead
from chronotopic.modeling.models.core.mixture_prior import first_mixes, priors
from chronotopic.modeling.models.dtm.drift import Walk, choose_walk
from chronotopic.modeling.models.dtm.kalman import Chains, Evidence, smooth
from chronotopic.modeling.models.lda.collapsed import LDAState, predictive
from chronotopic.modeling.slices import Times

_CHOOSING = 0, 2  # The steps in which the walk is chosen.
_SAMPLE_CELLS = 400_000  # Of the chains on which walks are tried.
_TOLERANCE = 2e-3  # Gain in held-out log probability, for a token in a step.
_FEWEST_STEPS, _MAX_STEPS, _LAST_STEPS = 3, 40, 4
_MOMENTUM = 0.8
_PASSES = 2  # Of the smoother, in a step.


@dataclass
class DTMState:
    by_document: Floats
    lead: Floats
    alpha: Floats
    mixes: Floats
    counts: Floats
    rate: Floats
    leverage: Floats
    zeta: Floats
    walk: Walk
    done: int = 0
    history: list[float] = field(default_factory=list)

    @classmethod
    def begin(cls, start: LDAState, documents: Documents, walk: Walk) -> Self:
        """Every slice starts with the static topics."""
        beta, scale, leverage, _ = start.topics()
        n = np.zeros((len(documents), len(start.alpha)), np.float32)
        n = documents.assign(n, start.alpha[None], Topics.fixed(beta), 4, tally=False).by_document
        del documents.shards  # The steps cut their own, and a cluster need not keep these.
        tables = beta, np.minimum(leverage, beta * walk.first), scale[0]
        rate, leverage, zeta = (np.repeat(x[None], documents.n_slices, axis=0) for x in tables)
        mixes, counts = first_mixes(start.by_document, start.alpha), np.zeros(rate.shape, "f4")
        return cls(n, n.copy(), start.alpha, mixes, counts, rate, leverage, zeta, walk)

    @classmethod
    def resume(cls, state: dict[str, NDArray[Any]]) -> Self:
        plain = {name: state[name].tolist() for name in ("walk", "done", "history")}
        plain["walk"] = Walk(*plain["walk"])
        return cls(**(state | plain))  # type: ignore[arg-type]

    def state(self) -> dict[str, NDArray[Any]]:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @property
    def converged(self) -> bool:
        """Whether the held-out score has stopped rising."""
        scores = self.history
        return len(scores) >= _FEWEST_STEPS and scores[-1] - scores[-2] < _TOLERANCE


def _expect(
    fit: DTMState, part: Documents, counts: Floats, words: slice = slice(None), unseen: bool = False
) -> float:
    """The E-step for part of the documents: fill `counts` for some words, and return the score."""
    leverage = np.zeros_like(fit.zeta[:, None]) if unseen else fit.leverage
    tables = zip(fit.rate, 1 / fit.zeta[:, None], leverage, strict=True)
    topics = [Topics(*table, floor=1 / fit.walk.first) for table in tables]
    n = fit.lead[part.rows]
    prior, score, filled = priors(n, fit.alpha, fit.mixes), 0.0, -1
    counts[np.setdiff1d(np.arange(len(counts)), part.slices)] = 0
    for t, rows, found in part.assign_by_slice(n, prior, topics):
        counts[t] = found.by_word[words] + counts[t] if t == filled else found.by_word[words]
        places, filled = part.rows[rows], t
        fit.lead[places] = ahead(found.by_document, fit.by_document[places], _MOMENTUM)
        fit.by_document[places] = found.by_document
        score += found.score
    return predictive(score, part, prior)


def steps(
    fit: DTMState, documents: Documents, times: Times, learn_drift: bool, threads: Workers
) -> Iterator[int]:
    """Improve `fit` until it settles, yielding an estimate of the steps left."""
    held, kept = map(documents.part, documents.hold_out())
    level = np.log((documents.frequencies + 0.01) / documents.frequencies.sum())
    sample = slice(None, None, max(1, min(fit.rate.size // _SAMPLE_CELLS, len(level) // 400)))
    counts, held_counts = np.empty_like(fit.rate), np.empty_like(fit.rate[:, sample])
    chains, ones = Chains(fit.rate, fit.leverage), np.ones_like(level)

    def on_sample(part: Documents, counts: Floats) -> Evidence:
        sizes = part.sum_by_slice(fit.by_document[part.rows])
        return Evidence(counts, (sizes / fit.zeta)[:, None], level[sample])

    def maximise(momentum: bool) -> None:
        nonlocal counts
        fit.counts, counts = counts, fit.counts  # The last step's make room for those run ahead.

        def lead(new: Floats, old: Floats) -> Floats:
            return np.asarray(ones @ ahead(new, old if momentum else new, _MOMENTUM, out=old))

        sizes = np.array(list(threads.map(lead, zip(fit.counts, counts, strict=True))))
        evidence = Evidence(counts, (sizes / fit.zeta)[:, None], level)
        fit.zeta = smooth(evidence, chains, fit.walk.steps(times), _PASSES, documents.workers)
        fit.done += 1

    while not fit.converged and fit.done < _MAX_STEPS:
        _expect(fit, kept, counts)
        fit.history.append(_expect(fit, held, held_counts, sample, unseen=True))
        if fit.done in _CHOOSING:
            both = on_sample(kept, counts[:, sample].copy()), on_sample(held, held_counts)
            fit.walk = choose_walk(*both, chains.of(sample), times, fit.walk, learn_drift, threads)
        maximise(momentum=fit.done > 0)
        yield _LAST_STEPS + (0 if fit.converged else max(2, 6 - fit.done))
    del held, kept
    everything = documents.every(1)
    while left := len(fit.history) + _LAST_STEPS - fit.done:
        _expect(fit, everything, counts)
        maximise(momentum=left < _LAST_STEPS)
        yield left - 1
