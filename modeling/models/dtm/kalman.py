"""Gaussian random walks seen through counts: the Kalman filter, the smoother and the bound.

Blei and Lafferty (2006), "Dynamic topic models", section 3.1 and appendix A. Given the normalisers,
each chain is independent of the rest:

    x[0] ~ N(level, steps[0]),  x[t] ~ N(x[t-1], steps[t]),  counts[t] ~ Poisson(exposure[t] e^x[t])

The paper takes q(x) to be the posterior under Gaussian "variational observations", and finds those
by conjugate gradients in O(T²). But the best Gaussian q has the prior's precision plus diag(lam),
where lam = exposure * E[e^x] (Opper and Archambeau 2009). So observations of precision h and value
m + (counts - lam) / h make one pass of the filter and smoother a Newton step, in O(T). With
h = max(lam, (lam + counts) / 2), the step does not overshoot where counts are far above lam.

| name     | paper          | shape  | meaning                                       |
|----------|----------------|--------|-----------------------------------------------|
| counts   | n_tw           | (T, C) | expected counts, for C chains side by side    |
| exposure | n_t / ζ_t      | (T, C) | the topic's tokens, over its normaliser       |
| level    | m_0            | (C,)   | the prior mean of the first value             |
| steps    | V_0, then σ²   | (T,)   | the variance gained before each value         |
| m, v     | m̃_t, Ṽ_t       |        | the smoothed mean and variance                |
| rate     | exp(m̃ + Ṽ / 2) | (T, C) | E[e^x]                                        |
| leverage |                | (T, C) | rate * v: how far one more count moves rate   |

C is a multiple of the vector width.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import types

from chronotopic.modeling.compute.simd import (
    LANES,
    Floats,
    exp,
    inlined,
    kernel,
    load,
    log,
    maximum,
    minimum,
    padded,
    store,
)
from chronotopic.modeling.compute.threads import SERIAL, Workers

_BLOCK_CELLS = 500_000  # A worker's job.
_TILE_CELLS = 16_000  # What the kernel works on at once, in cache.
_ONE = (0,)  # The width of one vector.


class Evidence(NamedTuple):
    counts: Floats
    exposure: Floats
    level: Floats


class Chains(NamedTuple):
    """The variational posterior, in the form that the E-step reads."""

    rate: Floats
    leverage: Floats


@inlined
def kalman_filter(
    evidence: Evidence, chains: Chains, steps: Floats, first: int, size: int, m: Floats, v: Floats
) -> None:
    """The forward pass of section 3.1: `m[t + 1]` and `v[t + 1]` given the observations to t."""
    for t in range(len(steps)):
        for j in range(0, size, LANES):
            cell = t, first + j
            n, rate = load(evidence.counts, cell, _ONE), load(chains.rate, cell, _ONE)
            last_mean = log(rate) - 0.5 * load(chains.leverage, cell, _ONE) / rate
            lam = rate * load(evidence.exposure, cell, _ONE)
            h = maximum(lam, 0.5 * (lam + n))
            mean, predicted = load(m, (t, j), _ONE), load(v, (t, j), _ONE) + steps[t]
            variance = predicted / (1 + predicted * h)
            store(m, (t + 1, j), mean + variance * (h * (last_mean - mean) + n - lam))
            store(v, (t + 1, j), variance)


@inlined
def kalman_smoother(
    evidence: Evidence,
    chains: Chains,
    steps: Floats,
    first: int,
    size: int,
    m: Floats,
    v: Floats,
    damped: bool,
) -> None:
    """The backward pass of section 3.1, which turns m and v into m̃ and Ṽ and updates the chains."""
    for t in range(len(steps) - 1, -1, -1):
        for j in range(0, size, LANES):
            cell = t, first + j
            mean, variance = load(m, (t + 1, j), _ONE), load(v, (t + 1, j), _ONE)
            if t + 1 < len(steps):
                gain = variance / (variance + steps[t + 1])
                mean += gain * (load(m, (t + 2, j), _ONE) - mean)
                variance = gain * (steps[t + 1] + gain * load(v, (t + 2, j), _ONE))
                store(m, (t + 1, j), mean)
                store(v, (t + 1, j), variance)
            if damped:  # Where counts are near zero, mean and variance would oscillate.
                last = load(chains.leverage, cell, _ONE) / load(chains.rate, cell, _ONE)
                variance = 0.5 * (variance + last)
            # A step may at most double a rate, or raise it to what its count supports. Under a
            # large drift, an unused word's variance would otherwise give it most of the topic.
            counts, exposure = (
                load(evidence.counts, cell, _ONE),
                load(evidence.exposure, cell, _ONE),
            )
            ceiling = maximum(2 * load(chains.rate, cell, _ONE), (counts + 1) / exposure)
            rate = minimum(exp(mean + 0.5 * variance), ceiling)
            store(chains.rate, cell, rate)
            store(chains.leverage, cell, rate * variance)


@kernel
def _newton(
    counts: Floats,
    exposure: Floats,
    level: Floats,
    rate: Floats,
    leverage: Floats,
    steps: Floats,
    passes: int,
    m: Floats,
    v: Floats,
) -> None:
    evidence, chains = Evidence(counts, exposure, level), Chains(rate, leverage)
    for first in range(0, len(level), m.shape[1]):
        size = min(m.shape[1], len(level) - first)
        for j in range(size):
            m[0, j] = level[first + j]
        for done in range(passes):
            kalman_filter(evidence, chains, steps, first, size, m, v)
            kalman_smoother(evidence, chains, steps, first, size, m, v, done > 0)


# One version serves views and copies alike; numba would otherwise compile one for each layout.
_f = types.float32
_rows, _row = (types.Array(_f, dimensions, "A", readonly=True) for dimensions in (2, 1))
_newton.compile(  # type: ignore[attr-defined]
    (_rows, _rows, _row, _f[:, :], _f[:, :], _row, types.int64, _f[:, ::1], _f[:, ::1])
)
_newton.disable_compile()  # type: ignore[attr-defined]


def _update_block(evidence: Evidence, chains: Chains, steps: Floats, passes: int) -> Chains:
    chains = Chains(*(np.require(array, requirements="W") for array in chains))
    tile = max(64, padded(_TILE_CELLS // len(steps)))
    _newton(*evidence, *chains, steps, passes, *np.zeros((2, len(steps) + 1, tile), np.float32))
    return chains


def in_blocks(evidence: Evidence, chains: Chains, *rest: Any) -> Iterator[tuple[Any, ...]]:
    """Views of some of the chains, for one job each, followed by the `rest` of its arguments."""
    epochs, count = chains.rate.shape
    size = padded(max(256, min(_BLOCK_CELLS // epochs, count // 4)))
    for first in range(0, count, size):
        some = np.s_[..., first : first + size]
        yield Evidence(*(x[some] for x in evidence)), Chains(*(x[some] for x in chains)), *rest


def update_chains(
    evidence: Evidence, chains: Chains, steps: Floats, passes: int, workers: Workers = SERIAL
) -> None:
    """Raise the bound in place, by `passes` Newton steps."""
    jobs = list(in_blocks(evidence, chains, steps, passes))
    for (_, block, *_), result in zip(jobs, workers.map(_update_block, jobs), strict=True):
        block.rate[:], block.leverage[:] = result  # A copy, where it comes from another machine.


def bound(evidence: Evidence, chains: Chains, steps: Floats) -> float:
    """The terms of the evidence lower bound (equation 4, appendix A) that depend on the chains.

    They are E[log p(counts | x)] - KL(q ‖ prior), without the counts' factorials. With q's
    precision the prior's plus diag(h), twice that divergence is the sum over t of

        (m[t] - m[t-1])² / steps[t]  -  h[t] v[t]  +  log(1 + h[t] * the filter's prediction)
    """
    total, before, filtered = 0.0, evidence.level, np.float32(0)
    for t, step in enumerate(steps):
        rate = chains.rate[t]
        v = chains.leverage[t] / rate
        m, lam = np.log(rate) - v / 2, evidence.exposure[t] * rate
        h = np.maximum(lam, (lam + evidence.counts[t]) / 2)
        growth = 1 + h * (filtered + step)
        divergence = (m - before) ** 2 / max(step, 1e-12) - h * v + np.log(growth)
        total += float((evidence.counts[t] * m - lam - divergence / 2).sum(dtype=np.float64))
        before, filtered = m, (filtered + step) / growth
    return total
