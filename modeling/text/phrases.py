"""Pairs of words that act as one term, such as "cell cycle" and "solar wind".

Pairs are scored by normalised pointwise mutual information (Bouma 2009).
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.text.stream import BREAK, Batch, Ids

SAMPLE_WORDS = 12_000_000
"""To bound memory, pairs are counted in evenly spaced texts with at most this many words."""

_MIN_NPMI = 0.42  # Below it, most pairs in real archives are turns of speech and not names.
_MIN_LOOSE_NPMI = 0.18  # Low enough for a name made of common words: "Bayesian networks".
_MAX_LOOSE = 30_000
_MIN_DOCUMENTS = 8  # Fewer would admit one author's habits.
_MIN_ORDER_RATIO = 5  # A phrase is so many times commoner than its reverse.
_MAX_FIXED_SHARE = 0.8  # Of a word's uses, beside one neighbour outside the phrase.


def count_pairs(batch: Batch, eligible: NDArray[np.bool_], stride: int) -> Ids:
    """Four rows, from every `stride`th text: first words, second words, uses and documents."""
    chosen = batch.sample(stride)
    words = batch.words[chosen]
    usable = eligible.take(words)
    starts = np.flatnonzero(usable[:-1] & usable[1:])
    if not len(starts):
        return np.empty((4, 0), np.int32)
    # One sort of a number for each use puts them in order of pair, then of text.
    candidates, rank = np.flatnonzero(eligible), np.cumsum(eligible) - 1
    shape = len(candidates), len(candidates), len(batch.lengths)
    use = rank.take(words[starts]), rank.take(words[starts + 1]), batch.texts[chosen][starts]
    cells, uses = np.unique(np.ravel_multi_index(use, shape), return_counts=True)
    pairs, firsts, texts = np.unique(cells // shape[2], return_index=True, return_counts=True)
    a, b = candidates[np.array(np.divmod(pairs, shape[1]))]
    return np.array([a, b, np.add.reduceat(uses, firsts), texts], np.int32)


def choose(pairs: Ids, totals: NDArray[np.float64], most: int) -> tuple[Ids, Ids]:
    """The phrases, and looser ones that are not counted as terms: rows of two words and their uses.

    There are at most `most` phrases, from the weakest to the strongest. `pairs` is from
    `count_pairs`, and `totals` counts each word in a sample of the same size.
    """
    shape = len(totals), len(totals)
    uses, documents = (csr_array((n, (pairs[0], pairs[1])), shape=shape) for n in pairs[2:])
    common = (documents >= _MIN_DOCUMENTS).tocoo()
    a, b = common.row, common.col
    if not len(a):
        return np.empty((0, 3), np.int32), np.empty((0, 3), np.int32)
    n, total = uses[a, b], totals.sum()
    npmi = np.log(n * total / (totals[a] * totals[b])) / np.log((total + 1) / n)
    # Words that merely share a subject meet in either order.
    ordered = n >= _MIN_ORDER_RATIO * uses[b, a]
    # A word that nearly always has the same neighbour on its other side is part of a formula.
    free = (uses.max(axis=0).toarray().ravel()[a] < _MAX_FIXED_SHARE * totals[a]) & (
        uses.max(axis=1).toarray().ravel()[b] < _MAX_FIXED_SHARE * totals[b]
    )
    loose = np.flatnonzero((npmi >= _MIN_LOOSE_NPMI) & ordered & free)
    loose = loose[np.argsort(-documents[a, b][loose], kind="stable")]
    good = loose[npmi[loose] >= _MIN_NPMI][:most]
    good = good[np.argsort(npmi[good], kind="stable")]
    rows = np.column_stack([a, b, n]).astype(np.int32)
    return rows[good], rows[loose[~np.isin(loose, good)][:_MAX_LOOSE]]


class Matcher:
    """Finds phrases among numbered words. Phrase i is term `size + i`."""

    def __init__(self, phrases: Ids, size: int) -> None:
        self._size = size
        ranks = np.arange(1, len(phrases) + 1, dtype=np.int32)
        self._strength = csr_array((ranks, tuple(phrases.T)), shape=(size, size))
        self._opens, self._closes = (np.bincount(side, minlength=size) > 0 for side in phrases.T)

    def find(self, words: Ids) -> tuple[NDArray[np.intp], Ids]:
        """Where each use of a phrase starts, overlapping or not, and which term it is."""
        starts = np.flatnonzero(self._opens.take(words[:-1]) & self._closes.take(words[1:]))
        if not len(starts):
            return starts, np.empty(0, np.int32)
        ranks = self._strength[words[starts], words[starts + 1]]
        return starts[ranks > 0], ranks[ranks > 0] + (self._size - 1)

    @staticmethod
    def join(words: Ids, starts: NDArray[np.intp], found: Ids) -> Ids:
        """The words with what `find` found put in. Of two that overlap, the stronger is taken."""
        links = np.zeros(len(words) + 2, np.int32)
        links[starts + 1] = found
        starts = starts[(links[starts] < found) & (found >= links[starts + 2])]
        joined = words.copy()
        joined[starts] = links[starts + 1]
        joined[starts + 1] = BREAK
        return joined


def commonest_forms(written: Ids) -> Ids:
    """Each phrase's two words as most often written, from rows of (phrase, first, second) uses."""
    tallied = pl.DataFrame(written, ["phrase", "a", "b"], orient="row").group_by(pl.all()).len()
    ranked = tallied.sort("phrase", "len", "a", "b", descending=[False, True, False, False])
    return ranked.unique("phrase", keep="first", maintain_order=True).select("a", "b").to_numpy()
