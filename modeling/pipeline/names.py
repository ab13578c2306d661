"""Automatic names for topics, from the keywords of their articles."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling.compute.sparse import largest_in_rows, per_entry, with_values
from chronotopic.modeling.pipeline.fitted import FittedGrain

_CANDIDATES, _WORDS = 25, 3
_THIN = 20  # Articles added to every slice, so that a nearly empty one does not decide a name.


def join_name(ranked: Sequence[str]) -> str:
    """The first three words that do not repeat one another, as "magnet" and "magnetic" would."""

    def alike(a: str, b: str) -> bool:
        stem = max(min(len(a), len(b), 7) - 1, 3)
        return a[:stem] == b[:stem]

    chosen: list[str] = []
    for word in ranked:
        if not any(alike(a, b) for a in word.split() for other in chosen for b in other.split()):
            chosen.append(word)
    return ", ".join(chosen[:_WORDS])


def name_topics(
    grain: FittedGrain, keywords: csr_array, words: Sequence[str], evenness: float
) -> list[str]:
    """A name should fit a topic's whole life, and no other topic.

    So at an `evenness` of 1 every slice counts alike, however many articles it has. A word scores
    by the roots of its weights in the two halves of that life, and by the topic's share of it.
    """
    theta = grain.proportions
    each = (np.bincount(grain.slices)[grain.slices] + _THIN) ** -evenness
    members = with_values(theta, theta.data**2 * per_entry(theta, each)).T.tocsr()
    totals = members.sum(axis=1)
    before = members.data.cumsum() - per_entry(members, totals.cumsum() - totals)
    early = before - members.data / 2 < per_entry(members, totals) / 2
    halves = (with_values(members, members.data * half) @ keywords for half in (early, ~early))
    first, second = (half.sqrt() for half in halves)
    weights = csr_array((first + second).power(2))
    own = weights.data / weights.sum(axis=0)[weights.indices]
    best = largest_in_rows(with_values(weights, weights.data * np.sqrt(own)), _CANDIDATES).columns
    usual = np.argsort(-grain.topic_words[best[:, 0] < 0], axis=1)[:, :_CANDIDATES]
    best[best[:, 0] < 0, : usual.shape[1]] = usual  # A topic without articles.
    return [join_name([words[w] for w in row if w >= 0]) for row in best.tolist()]
