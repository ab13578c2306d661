"""Telling a change in what is written from a change in which venues an archive holds.

A venue that is absent from a period has no share there to reweigh. So a topic's share in a venue
and period is modelled as the product of an effect of each, fitted by iterative proportional
fitting, and the periods' effects are then applied to one mix of venues.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chronotopic.modeling.analysis.moments import Array

_ITERATIONS = 30  # On 41 venues of abstracts, more change no share by a hundredth of itself.
_PRIOR = 1.0  # Articles' worth of a topic that pull a venue's effect towards none.
_MOSTLY = 0.5  # A change is one of sources if less than this part of it remains with them fixed.
_STEPS, _LONGEST_STEP = 3, 2  # Over two periods, a biennial venue cancels out.
_LEAST_STEP = 1.2  # A smaller ratio between two periods is not read as a trend.
_LEAST_Z = 3  # Nor is a step that is within this many standard errors.


class FixedMix(NamedTuple):
    """Shares as counted and with the mix of venues fixed (periods, topics); NaN if empty."""

    counts: Array
    """(venues, periods): articles."""
    raw: Array
    fixed: Array
    effects: Array
    """(venues, topics): how many times the usual share each venue has."""


def fix_mix(counts: Array, by_venue: Array, by_period: Array) -> FixedMix:
    """From articles' summed proportions, (venues, topics) and (periods, topics).

    The fixed mix is that of all the articles. Venues that never share a period cannot be told from
    their periods, and their shares are left as they are.
    """
    effects = np.ones_like(by_venue)
    for _ in range(_ITERATIONS):
        levels = by_period / (counts.T @ effects + 1e-12)
        effects = (by_venue + _PRIOR) / (counts @ levels + _PRIOR)
    effects /= counts.sum(axis=1) @ effects / counts.sum()
    n = np.where(counts.any(axis=0), counts.sum(axis=0), np.nan)[:, None]
    raw = by_period / n
    return FixedMix(counts, raw, np.minimum(raw / (counts.T @ effects / n), 1), effects)


def is_of_sources(raw: Array, fixed: Array) -> Array:
    """Whether changes, as counted, mostly vanish or reverse with the mix of venues fixed."""
    return np.asarray(fixed * np.sign(raw) < _MOSTLY * np.abs(raw))


class Step(NamedTuple):
    """A change between two periods that is mostly due to the part of the articles in one venue."""

    before: int
    after: int
    venue: int
    strength: float


def steps_of_sources(mix: FixedMix) -> dict[int, list[Step]]:
    """For each topic that has any, its surest few steps that do not overlap, the surest first."""
    n = mix.counts.sum(axis=0)
    filled = np.flatnonzero(n)
    lag = np.subtract.outer(*[np.arange(len(filled))] * 2)
    after, before = (filled[t] for t in np.nonzero((lag > 0) & (lag <= _LONGEST_STEP)))
    root, raw, fixed = np.sqrt(mix.raw), np.log(mix.raw + 1e-9), np.log(mix.fixed + 1e-9)
    z = 2 * np.abs(root[after] - root[before]) / np.sqrt(1 / n[after] + 1 / n[before])[:, None]
    change = raw[after] - raw[before]
    found = (z > _LEAST_Z) & (np.abs(change) > np.log(_LEAST_STEP))
    found &= is_of_sources(change, fixed[after] - fixed[before])
    parts, steps = mix.counts / np.maximum(n, 1), dict[int, list[Step]]()
    pairs, topics = np.nonzero(found)
    for i, k in sorted(zip(pairs.tolist(), topics.tolist(), strict=True), key=lambda at: -z[at]):
        own, first, last = steps.setdefault(k, []), int(before[i]), int(after[i])
        if len(own) < _STEPS and all(last <= s.before or first >= s.after for s in own):
            excess = mix.effects[:, k] - (parts[:, first] + parts[:, last]) @ mix.effects[:, k] / 2
            venue = (np.sign(change[i, k]) * (parts[:, last] - parts[:, first]) * excess).argmax()
            own.append(Step(first, last, int(venue), float(z[i, k])))
    return steps


def gaps(counts: Array, filled: Array) -> list[tuple[int, int]]:
    """The first and last period of each run in which a venue is missing between its articles.

    Only the `filled` periods count. A single one is no gap, since some venues are biennial.
    """
    periods = np.flatnonzero(filled)
    present = np.flatnonzero(counts[periods])
    return [(periods[a + 1], periods[b - 1]) for a, b in pairwise(present) if b - a > 2]
