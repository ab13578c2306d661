"""Words that suddenly spread through the articles.

As in Kleinberg (2003), a burst is weighed by how much better a raised rate explains the articles
that hold a word. The rate that it is raised from is that of the periods just before, and not that
of the whole archive, which in a growing archive is mostly the rate of its last years.
"""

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


def bursts(holders: Array, exposure: Array, count: int) -> list[Burst]:
    """The `count` weightiest, at most one for a word.

    `holders` is (periods, words): the articles that hold each word. `exposure` is each period's
    number of articles, scaled by their length, and is never zero.
    """
    lag = np.subtract.outer(*[np.arange(len(exposure))] * 2)
    earlier, during = (lag > 0) & (lag <= BASELINE), (lag <= 0) & (lag > -_RISE)
    n_before, n_during = earlier @ exposure + 1e-9, during @ exposure
    held_before, held = earlier.astype(np.float32) @ holders, during.astype(np.float32) @ holders
    # One article is added to the baseline, so that a word's absence from a few proves little.
    least = (held_before + 1) * (_LEAST_RATIO * n_during / n_before).astype(np.float32)[:, None]
    t, w = np.nonzero((held >= least) & (held >= _LEAST_ARTICLES))
    base, rate = (held_before[t, w] + 1) / n_before[t], held[t, w] / n_during[t]
    z = 2 * (np.sqrt(rate) - np.sqrt(base)) / np.sqrt(1 / n_before[t] + 1 / n_during[t])
    weights = (rate * np.log(rate / base) - rate + base) * (z > _LEAST_Z)
    found: dict[int, Burst] = {}
    for i in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist():
        if len(found) == count:
            break
        if (word := int(w[i])) not in found:
            curve = holders[:, word] / exposure
            first = int(t[i] + (curve[t[i]] < _LEAST_RATIO * base[i]))
            tail = curve[first:]
            faded = np.append(tail < _FADED * np.maximum.accumulate(tail), True)
            length = int(faded.argmax())
            peak, before = first + int(tail[:length].argmax()), held_before[t[i], word]
            span = first, peak, first + length - 1
            found[word] = Burst(word, *span, float(before / n_before[t[i]]), float(weights[i]))
    return list(found.values())
