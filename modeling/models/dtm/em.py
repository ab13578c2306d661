"""Variational EM for the dynamic topic model (Blei and Lafferty 2006, section 3).

Topic k at time t is the softmax over words of the random walks x[t, k, :] (equation 1). The
variational posterior (equation 3) has a Gaussian chain for each walk, a Dirichlet for each
document's proportions, and a share of each token for each topic. EM raises the bound (equation 4):

- The E-step shares the tokens out among the topics, and gives the expected counts n_tw.
- The M-step fits the chains to those counts, by the Kalman filter and smoother in `kalman`.

The bound cannot choose the walks' variance: EM leaves that where it starts. So some documents are
held out. They choose it, and they end the fit once their score stops rising. The last steps then
take them in.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from chronotopic.modeling.compute.simd import Floats, pad
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.models.core.documents import Documents, prior_rows
from chronotopic.modeling.models.core.e_step import Shard
from chronotopic.modeling.models.core.extrapolation import extrapolate
from chronotopic.modeling.models.dtm import kalman
from chronotopic.modeling.models.dtm.drift import choose_drift
from chronotopic.modeling.models.dtm.e_step import expect
from chronotopic.modeling.models.dtm.state import DTMState
from chronotopic.modeling.models.lda.collapsed import predictive

_CHOOSING = 0, 2  # The steps that choose the drift: at once, and again when the topics have moved.
_FEWEST_STEPS = 3  # So that the second choice is made.
_FINAL_STEPS = 4  # With all documents. Twice as many gain 0.1% in perplexity.
_MOMENTUM = 0.8  # Saves about two steps in eleven, and predicts slightly better.
_PASSES = 2  # Newton steps in an M-step. A third gains nothing.
_SHARED_LEVEL = 2.0  # One prior deviation lower: a shared chain is for topics that avoid the word.
_WEIGHT_PRIOR = 10.0  # Tokens that hold a topic's weight near 1 where it follows few shared chains.


class Statistics(NamedTuple):
    """Expected counts by epoch, as in `e_step.Expectation`, and a token's mean log probability."""

    by_chain: Floats
    by_topic: Floats
    score: float


def e_step(state: DTMState, documents: Documents, unseen: bool = False) -> Statistics:
    """Share out the tokens of some documents, each under its own epoch's topics."""
    n, prior = state.extrapolated[documents.rows], prior_rows(state.prior, documents.rows)
    shards, shortlisted = documents.shards_in_slices, len(state.shortlists) > 0
    epochs = [int(documents.slices[part.start]) for part, _ in shards]

    def job(epoch: int, part: slice, shard: Shard) -> tuple[Any, ...]:
        shortlists = state.shortlists[documents.rows[part]] if shortlisted else None
        return shard, n[part], prior_rows(prior, part), shortlists, state.topics(epoch, unseen)

    jobs = (job(t, *shard) for t, shard in zip(epochs, shards, strict=True))
    by_chain, score = np.zeros(state.chains.rate.shape, np.float32), 0.0
    by_topic = np.zeros((len(by_chain), 2, len(state.weight)), np.float32)
    results = documents.workers.map(expect, jobs)
    for t, (part, _), found in zip(epochs, shards, results, strict=True):
        by_chain[t] += found.by_chain
        by_topic[t] += found.by_topic
        score += found.score
        rows = documents.rows[part]
        state.extrapolated[rows] = extrapolate(
            found.by_document, state.by_document[rows], _MOMENTUM
        )
        state.by_document[rows] = found.by_document
    return Statistics(by_chain, by_topic, predictive(score, documents, prior))


def _evidence(
    state: DTMState, found: Statistics, level: Floats, threads: Workers
) -> kalman.Evidence:
    return kalman.Evidence(found.by_chain, state.exposure(found.by_topic[:, 0], threads), level)


def m_step(
    state: DTMState, found: Statistics, level: Floats, workers: Workers, threads: Workers
) -> None:
    """Fit the chains to the counts, and then the topics' weights and normalisers."""
    kalman.update_chains(
        _evidence(state, found, level, threads), state.chains, state.steps, _PASSES, workers
    )
    sums, (tokens, shared) = state.rate_sums(threads), found.by_topic.transpose(1, 0, 2)
    expected = (tokens / state.zeta * sums[:, 1]).sum(axis=0)
    state.weight = ((shared.sum(axis=0) + _WEIGHT_PRIOR) / (expected + _WEIGHT_PRIOR)).astype("f4")
    state.normalise(sums)
    state.n_iter += 1


def _with_momentum(
    state: DTMState, found: Statistics, afresh: bool, threads: Workers
) -> Statistics:
    """The counts carried on in the direction of their last step, in the last counts' buffer."""
    last, last_by_topic = state.counts, state.by_topic
    state.counts, state.by_topic = found.by_chain, found.by_topic
    if afresh:
        return found
    jobs = ((new, old, _MOMENTUM, old) for new, old in zip(found.by_chain, last, strict=True))
    list(threads.map(extrapolate, jobs))
    by_topic = extrapolate(pad(found.by_topic), pad(last_by_topic), _MOMENTUM)
    return Statistics(last, by_topic[..., : len(state.weight)], found.score)


def _best_drift(
    state: DTMState, kept: Statistics, held: Statistics, level: Floats, threads: Workers
) -> float:
    seen, unseen = (_evidence(state, part, level, threads) for part in (kept, held))
    own, times = state.support.own, state.epochs.times
    return choose_drift(seen, unseen, state.chains, own, times, state.drift, threads)


def levels(state: DTMState, documents: Documents) -> Floats:
    """The prior mean of each chain's first value: the log of its word's overall frequency."""
    frequency = (documents.frequencies + 0.01) / documents.frequencies.sum()
    shared = state.support.topics == state.support.n_topics
    return pad(np.log(frequency)[state.support.words] - _SHARED_LEVEL * shared)


def converged(history: list[float], tol: float) -> bool:
    return len(history) >= _FEWEST_STEPS and history[-1] - history[-2] < tol


def steps(
    state: DTMState,
    documents: Documents,
    learn_drift: bool,
    max_iter: int,
    tol: float,
    threads: Workers,
) -> Iterator[int]:
    """Improve `state` until it settles, yielding an estimate of the steps left."""
    final, level = min(_FINAL_STEPS, (max_iter + 1) // 2), levels(state, documents)
    held, kept = map(documents.part, documents.hold_out())
    while not converged(state.history, tol) and state.n_iter < max_iter - final:
        found, unseen = e_step(state, kept), e_step(state, held, unseen=True)
        state.history.append(unseen.score)
        if learn_drift and len(state.epochs.times) > 1 and state.n_iter in _CHOOSING:
            state.drift = _best_drift(state, found, unseen, level, threads)
        del unseen
        found = _with_momentum(state, found, state.n_iter == 0, threads)
        m_step(state, found, level, documents.workers, threads)
        yield final + (0 if converged(state.history, tol) else max(1, 5 - state.n_iter))
    del held, kept
    while left := len(state.history) + final - state.n_iter:
        found = _with_momentum(state, e_step(state, documents), left == final, threads)
        m_step(state, found, level, documents.workers, threads)
        yield left - 1


def bound(state: DTMState, documents: Documents, threads: Workers) -> float:
    """The chains' part of the evidence lower bound, at the last step's counts."""
    found = Statistics(state.counts, state.by_topic, 0)
    evidence = _evidence(state, found, levels(state, documents), threads)
    return sum(threads.map(kalman.bound, kalman.in_blocks(evidence, state.chains, state.steps)))
