"""Words that suddenly spread through the articles.

As in Kleinberg (2003), a burst is weighed by how much better a raised rate explains the articles
that hold a word. The rate that it is raised from is that of the periods just before, and not that
of the whole archive, which in a growing archive is mostly the rate of its last years.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chronotopic.modeling.analysis.moments import Array

BASELINE = 3
"""The periods before a burst that it is measured against."""
_RISE = 2  # Its rate is that of its first two periods.
_LEAST_RATIO = 3  # A venue that joins an archive can double the rate of its usual words.
_LEAST_ARTICLES = 6
_LEAST_Z = 4.5  # About one false burst in 300,000 pairs of a word and a period.
_FADED = 0.4  # It ends when the rate falls below this part of the highest so far.


class Burst(NamedTuple):
    """`first`, `peak` and `last` are periods, and `before` is the baseline's rate."""

    word: int
    first: int
    peak: int
    last: int
    before: float
    weight: float


def bursts(holders: Array, exposure: Array, start: int, each: int) -> Iterator[Burst]:
    """Those from period `start` on, the weightiest first: one for a word, and `each` for a period.

    `holders` is (periods, words): the articles that hold each word. `exposure` is each period's
    number of articles, scaled by their length, and is never zero.
    """
    lag = np.subtract.outer(*[np.arange(len(exposure))] * 2)
    earlier, during = (lag > 0) & (lag <= BASELINE), (lag <= 0) & (lag > -_RISE)
    n_before, n_during = earlier @ exposure + 1e-9, during @ exposure
    held_before, held = earlier.astype(np.float32) @ holders, during.astype(np.float32) @ holders
    # One article is added to the baseline, so that a word's absence from a few proves little.
    least = (held_before + 1) * (_LEAST_RATIO * n_during / n_before).astype(np.float32)[:, None]
    t, w = np.divmod(np.flatnonzero((held >= least) & (held >= _LEAST_ARTICLES)), held.shape[1])
    base, rate = (held_before[t, w] + 1) / n_before[t], held[t, w] / n_during[t]
    z = 2 * (np.sqrt(rate) - np.sqrt(base)) / np.sqrt(1 / n_before[t] + 1 / n_during[t])
    weights = (rate * np.log(rate / base) - rate + base) * (z > _LEAST_Z)
    firsts = t + (holders[t, w] / exposure[t] < _LEAST_RATIO * base)
    order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
    order = order[firsts[order] >= start]
    order = order[np.sort(np.unique(w[order], return_index=True)[1])]
    listed: Counter[int] = Counter()
    for i, word, first in zip(order, w[order].tolist(), firsts[order].tolist(), strict=True):
        listed[first] += 1
        if listed[first] <= each:
            tail = holders[first:, word] / exposure[first:]
            length = int(np.append(tail < _FADED * np.maximum.accumulate(tail), True).argmax())
            span = first, first + int(tail[:length].argmax()), first + length - 1
            before = held_before[t[i], word] / n_before[t[i]]
            yield Burst(word, *span, float(before), float(weights[i]))
