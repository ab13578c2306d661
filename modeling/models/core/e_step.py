"""The E-step of every model here: share each word of each document out among the topics.

The update is CVB0 (Asuncion, Welling, Smyth and Teh 2009), which leaves a token's own share out of
the counts that predict it. CVB0 stores those shares, K numbers for each word of each document. We
store none, and leave out a first guess instead:

    guess[k]  ∝  (n[k] + prior[k]) * scale[k] * beta[w, k]
    share[k]  ∝  max(n[k] + prior[k] - guess[k], prior[k]) * scale[k]
                 * max(beta[w, k] - guess[k] * leverage[w, k], floor * leverage[w, k])

| symbol   | shape          | meaning                                                       |
|----------|----------------|---------------------------------------------------------------|
| n        | (D, K)         | a document's expected count of each topic                     |
| prior    | (D or 1, K)    | its Dirichlet prior                                           |
| beta     | (V, K)         | topics, not necessarily normalised                            |
| scale    | (T or 1, K)    | what normalises them in each slice                            |
| leverage | (V or 1, K)    | how far one token moves beta; zero for a new document         |
| floor    |                | the pseudo-count that remains when every token is left out    |

With n and leverage zero nothing is left out, and share ∝ prior * beta: the mean-field update.
K is padded to a row's width throughout, with zeros in `prior`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import (
    LANES,
    Floats,
    Width,
    kernel,
    load,
    log,
    maximum,
    store,
    total,
    width_of,
    zeros,
)


class Shard(NamedTuple):
    """Some documents: the three arrays of a CSR matrix, and each one's slice."""

    starts: NDArray[np.int64]
    words: NDArray[np.uint32]
    counts: Floats
    slices: NDArray[np.int64]

    @classmethod
    def of_one(cls, counts: NDArray[Any]) -> "Shard":
        """One document, whose words are numbered in the order of its counts."""
        starts, words = np.array([0, len(counts)], np.int64), np.arange(len(counts), dtype="u4")
        return cls(starts, words, np.array(counts, np.float32), np.zeros(1, np.int64))


class Topics(NamedTuple):
    beta: Floats
    scale: Floats
    leverage: Floats
    floor: float

    @classmethod
    def fixed(cls, beta: Floats) -> "Topics":
        """Topics that owe nothing to the documents at hand."""
        return cls(beta, np.ones_like(beta[:1]), np.zeros_like(beta[:1]), 0.0)


class Assignment(NamedTuple):
    """Expected counts, and the sum over tokens of the log of what normalised their shares."""

    by_document: Floats
    by_word: Floats
    score: float


def assign(
    shard: Shard, n: Floats, prior: Floats, topics: Topics, rounds: int = 1, tally: bool = True
) -> Assignment:
    """Update each document from `n`, up to `rounds` times; `tally` also counts by word."""
    n = n.copy()
    by_word = np.zeros((len(topics.beta) * tally, n.shape[1]), np.float32)
    room = int(np.diff(shard.starts).max(initial=0)) + LANES
    scratch = np.empty((room, n.shape[1]), np.float32), np.empty((2, room), np.float32)
    score = assign_kernel(
        *shard, n, prior, *topics[:3], np.float32(topics.floor), rounds, by_word, *scratch,
        width_of(n),
    )  # fmt: skip
    return Assignment(n, by_word, score)


_SETTLED = 1e-3  # A document stops once its proportions move less than this in a round.


@kernel
def assign_kernel(
    starts: NDArray[np.int64],
    all_words: NDArray[np.uint32],
    all_counts: Floats,
    slices: NDArray[np.int64],
    n: Floats,
    priors: Floats,
    beta: Floats,
    scales: Floats,
    leverages: Floats,
    floor: np.float32,
    rounds: int,
    by_word: Floats,
    shares: Floats,
    notes: Floats,
    row: Width,
) -> float:
    # Each loop over words has a short chain of dependent steps, so the processor overlaps several.
    score = 0.0
    by_row = len(leverages) > 1
    for d in range(len(starts) - 1):
        words = all_words[starts[d] : starts[d + 1]]
        counts = all_counts[starts[d] : starts[d + 1]]
        size = len(words)
        prior = load(priors, d * (len(priors) > 1), row)
        scale = load(scales, slices[d] * (len(scales) > 1), row)
        found = load(n, d, row)
        for _ in range(rounds):
            gamma = found + prior
            scaled = gamma * scale
            for i in range(size):
                notes[0, i] = np.float32(1) / total(scaled * load(beta, words[i], row))
            for i in range(size):
                topic = load(beta, words[i], row)
                leverage = load(leverages, words[i] * by_row, row)
                guess = scaled * topic * notes[0, i]
                rest = maximum(topic - guess * leverage, floor * leverage)
                share = maximum(gamma - guess, prior) * scale * rest
                store(shares, i, share)
                notes[0, i] = total(share)
            found = zeros(row)
            for i in range(size):
                notes[1, i] = counts[i] / notes[0, i]
                found += load(shares, i, row) * notes[1, i]
            moved = found + prior - gamma
            if total(maximum(moved, 0 - moved)) < _SETTLED * total(gamma):
                break
        store(n, d, found)
        if len(by_word):
            for i in range(size):
                added = load(shares, i, row) * notes[1, i]
                store(by_word, words[i], load(by_word, words[i], row) + added)
        for i in range(size, size + LANES):
            notes[0, i], notes[1, i] = 1, 0
        for i in range(0, size, LANES):
            sums = load(notes, (0, i), (0,))
            score += total(log(sums) * sums * load(notes, (1, i), (0,)))
    return score
