"""Recognising a topic in another fit, by a short list of its words.

A word's weight in a topic is p(word | topic)² / Σₖ p(word | k): its probability, times the part of
it that falls to this topic. A signature is the heaviest words, with weights that sum to 1. Two
signatures are compared by the Bhattacharyya coefficient, Σ √(a b), which runs from 0 to 1.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

Signature = Mapping[str, float]
Distributions: TypeAlias = NDArray[Any] | csr_array
"""(topics, words): each topic's probabilities."""

SIGNATURE_WORDS = 200  # About 4 kB, and the words that tell a topic from the others.
# Half of a topic, or a topic merged with another, scores √½ = 0.71, and must not count as it.
_MIN_SIMILARITY = 0.72
_MAX_DISTANCE_RATIO = 0.6  # A match is clear if it is this much nearer than the runner-up.
# Between refits of real archives, topics that score less than this seldom share their articles.
_MIN_RESEMBLANCE = 0.3
_NEARLY_BEST = 0.8  # The parts of a topic that has split score within this factor of each other.


def signatures(words: Sequence[str], topics: Distributions) -> list[dict[str, float]]:
    """The signature of each topic."""
    totals = np.asarray(topics.sum(axis=0), np.float64) + 1e-30
    found = []
    for k in range(topics.shape[0]):
        row: Any = topics[[k]]
        weights = np.square(row.toarray()[0] if issparse(row) else row[0], dtype=float) / totals
        heaviest = np.argsort(-weights, kind="stable")[:SIGNATURE_WORDS]
        heaviest = heaviest[weights[heaviest] > 0]
        shares = weights[heaviest] / weights[heaviest].sum()
        found.append({words[w]: float(f"{x:.3g}") for w, x in zip(heaviest, shares, strict=True)})
    return found


def respell(signature: Signature, term_of: Callable[[str], str]) -> Signature:
    """The signature in another vocabulary, which may count "cells" and "cell" as one term."""
    terms: Counter[str] = Counter()
    for word, weight in signature.items():
        terms.update({term_of(word): weight})
    return terms


def similarities(old: Sequence[Signature], new: Sequence[Signature]) -> NDArray[np.float64]:
    """The Bhattacharyya coefficient of each pair, shaped (old, new)."""
    columns = {word: i for i, word in enumerate({w: 0 for one in (*old, *new) for w in one})}

    def roots(some: Sequence[Signature]) -> csr_array:
        weights = np.array([weight for one in some for weight in one.values()], float)
        indices = np.array([columns[word] for one in some for word in one], int)
        starts = np.cumsum([0, *map(len, some)])
        return csr_array((np.sqrt(weights), indices, starts), (len(some), len(columns)))

    return np.asarray((roots(old) @ roots(new).T).toarray())


def clear_matches(similarity: NDArray[np.float64]) -> dict[int, int]:
    """Old topic to new topic, where the two are alike and no other new topic comes close.

    The ratio test is Lowe's (2004, section 7.1). Of several old topics, the most alike wins.
    """
    matches: dict[int, int] = {}
    for old in np.argsort(-similarity.max(axis=1, initial=0), kind="stable").tolist():
        *_, rival, best = np.sort([0, 0, *similarity[old]])
        if best >= _MIN_SIMILARITY and 1 - best < _MAX_DISTANCE_RATIO * (1 - rival):
            matches.setdefault(int(similarity[old].argmax()), old)
    return {old: new for new, old in matches.items()}


def lookalikes(similarity: NDArray[np.float64]) -> list[int]:
    """From one old topic's similarities, the new topics that may hold much of it, best first."""
    least = max(_MIN_RESEMBLANCE, _NEARLY_BEST * similarity.max(initial=0))
    return [k for k in np.argsort(-similarity).tolist() if similarity[k] >= least]
