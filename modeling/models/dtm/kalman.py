"""Gaussian random walks seen through counts: the variational Kalman filter and smoother.

Blei and Lafferty (2006), "Dynamic topic models". Given the softmax normalisers, each chain is

    x[0] ~ N(level, steps[0]),  x[t] ~ N(x[t-1], steps[t]),  counts[t] ~ Poisson(exposure[t] e^x[t])

The best Gaussian q has the prior's precision plus diag(lam), lam = exposure * E[e^x] (Opper and
Archambeau 2009). So one pass of the filter and smoother, over observations of precision h and value
m + (counts - lam) / h, is one Newton step, in O(T). h = max(lam, (lam + counts) / 2) keeps the
mean's fixed point and does not overshoot where counts are far above lam.

| symbol   | shape          | meaning                                       |
|----------|----------------|-----------------------------------------------|
| counts   | (T, W, K)      | W * K chains side by side                     |
| rate     | (T, W, K)      | E[e^x] = exp(m + v / 2)                       |
| leverage | (T, W, K)      | rate * v: how far one more count moves rate   |
| exposure | (T, 1, K)      | a topic's tokens, over its normaliser         |
| level    | (W,)           | the prior mean of a word's first value        |
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import types

from chronotopic.modeling.compute.simd import LANES, Floats, exp, kernel, load, log, maximum, store
from chronotopic.modeling.compute.threads import Workers

_BLOCK_CELLS = 500_000  # A worker's job.
_TILE_CELLS = 16_000  # What the kernel works on at once, in cache.


class Evidence(NamedTuple):
    counts: Floats
    exposure: Floats
    level: Floats

    def of(self, words: slice) -> "Evidence":
        return Evidence(self.counts[:, words], self.exposure, self.level[words])


class Chains(NamedTuple):
    rate: Floats
    leverage: Floats

    def of(self, words: slice) -> "Chains":
        return Chains(self.rate[:, words], self.leverage[:, words])


def blocks(shape: tuple[int, ...]) -> Iterator[slice]:
    """Ranges of words that make one job each."""
    slices, words, width = shape
    size = max(16, min(_BLOCK_CELLS // (slices * width), -(-words // 4)))
    return (slice(start, start + size) for start in range(0, words, size))


def smooth_block(
    evidence: Evidence, chains: Chains, steps: Floats, passes: int
) -> tuple[Chains, Floats]:
    """Newton steps, in place where that is allowed; also the sum of rates over words."""
    chains = Chains(*(np.require(array, requirements="W") for array in chains))
    slices, _, width = chains.rate.shape
    tile = max(1, 64 // width, _TILE_CELLS // (slices * width))
    filtered = np.zeros((slices + 1, tile, 2, width), np.float32)
    sums = np.zeros((slices, width), np.float32)
    _smooth(*evidence, *chains, steps, passes, filtered, sums)
    return chains, sums


def smooth(
    evidence: Evidence, chains: Chains, steps: Floats, passes: int, workers: Workers
) -> Floats:
    """Update all chains in place, and return the normalisers: rates summed over words."""
    parts = list(blocks(chains.rate.shape))
    jobs = ((evidence.of(words), chains.of(words), steps, passes) for words in parts)
    zeta = np.zeros(chains.rate.shape[::2])
    for words, (block, sums) in zip(parts, workers.map(smooth_block, jobs), strict=True):
        chains.rate[:, words], chains.leverage[:, words] = block
        zeta += sums
    return zeta.astype(np.float32)


def _given(dimensions: int) -> types.Array:
    return types.Array(types.float32, dimensions, "A", readonly=True)


_f = types.float32
_SIGNATURE = (
    _given(3), _given(3), _given(1), _f[:, :, :], _f[:, :, :], _given(1), types.int64,
    _f[:, :, :, ::1], _f[:, ::1],
)  # fmt: skip


@kernel
def _smooth(
    counts: Floats,
    exposure: Floats,
    level: Floats,
    rate: Floats,
    leverage: Floats,
    steps: Floats,
    passes: int,
    filtered: Floats,
    sums: Floats,
) -> None:
    """`filtered[t + 1, j]` holds a mean and a variance after slice t: filtered, then smoothed."""
    slices, words, width = rate.shape
    tile, one = filtered.shape[1], (0,)
    for first in range(0, words, tile):
        size = min(tile, words - first)
        for j in range(size):
            for k in range(width):
                filtered[0, j, 0, k] = level[first + j]
        for done in range(passes):
            for t in range(slices):
                for j in range(size):
                    w = first + j
                    for k in range(0, width, LANES):
                        n, u = load(counts, (t, w, k), one), load(rate, (t, w, k), one)
                        m = log(u) - 0.5 * load(leverage, (t, w, k), one) / u
                        lam = u * load(exposure, (t, 0, k), one)
                        h = maximum(lam, 0.5 * (lam + n))
                        mean = load(filtered, (t, j, 0, k), one)
                        variance = load(filtered, (t, j, 1, k), one) + steps[t]
                        variance /= 1 + variance * h
                        mean += variance * (h * (m - mean) + n - lam)
                        store(filtered, (t + 1, j, 0, k), mean)
                        store(filtered, (t + 1, j, 1, k), variance)
            for t in range(slices - 1, -1, -1):
                for j in range(size):
                    w = first + j
                    for k in range(0, width, LANES):
                        m = load(filtered, (t + 1, j, 0, k), one)
                        v = load(filtered, (t + 1, j, 1, k), one)
                        if t + 1 < slices:
                            gain = v / (v + steps[t + 1])
                            m += gain * (load(filtered, (t + 2, j, 0, k), one) - m)
                            v = gain * (steps[t + 1] + gain * load(filtered, (t + 2, j, 1, k), one))
                            store(filtered, (t + 1, j, 0, k), m)
                            store(filtered, (t + 1, j, 1, k), v)
                        if done:  # Where counts are near zero, m and v would chase each other.
                            last = load(leverage, (t, w, k), one) / load(rate, (t, w, k), one)
                            v = 0.5 * (v + last)
                        u = exp(m + 0.5 * v)
                        store(rate, (t, w, k), u)
                        store(leverage, (t, w, k), u * v)
                        if done + 1 == passes:
                            store(sums, (t, k), load(sums, (t, k), one) + u)


# One version serves views and copies alike; numba would otherwise compile one for each layout.
_smooth.compile(_SIGNATURE)  # type: ignore[attr-defined]
_smooth.disable_compile()  # type: ignore[attr-defined]
