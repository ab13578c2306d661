"""Passages that many records repeat, such as a vendor's notice, which are left out of the counts.

They are found as shingles (Broder 1997), runs of a few words, that many texts share. A stock phrase
of the field is shared too, but each text goes on from it in its own way. The shingles of a copied
passage are all in about equally many texts.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.text.stream import BREAK, Batch, WordStream

Hashes = NDArray[np.uint64]
Places = NDArray[np.intp]

_SHINGLE = 8  # Words: few runs of this length recur by chance.
_CORE = 8  # Shingles in a row, so fifteen words: longer than any stock phrase that was seen.
_EVENNESS = 0.8  # Within a core, the rarest shingle is in this part of the commonest one's texts.
_FRINGE, _GAP = 0.5, 10  # A passage takes in shingles half as common, across a name of ten words.
_MAX_SPREAD = 14  # A shingle with more punctuation than this allows is a table or a word list.
_MIN_TEXTS, _MIN_SHARE = 5, 0.0025  # A rarer passage is too little to make a topic.
_MIN_TAG_SHARE = 0.1  # A closing tag is short, so it takes many texts to rule out chance.
_SAMPLE_WORDS = 5_000_000  # Enough to meet a passage of `_MIN_SHARE` in any archive.
_MIN_REST = 3  # Where fewer words would be left, the passage is the text, and it stays.
_FILTER = 1 << 20  # A table of this size rules out most shingles before they are searched for.
_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, as in Fibonacci hashing.


class _Words(NamedTuple):
    """A batch's words without punctuation or titles: each one's place, text and hash."""

    places: Places
    texts: NDArray[np.int32]
    hashes: Hashes

    @classmethod
    def of(cls, batch: Batch, stride: int = 1) -> "_Words":
        places = np.flatnonzero(batch.sample(stride) & (batch.words != BREAK))
        hashes = batch.words.take(places).astype(np.uint64) * _MIX
        return cls(places, batch.texts.take(places), hashes ^ (hashes >> np.uint64(29)))

    def shingles(self) -> tuple[Places, Hashes]:
        """The words that start a shingle, and its hash."""
        hashes, last = self.hashes, _SHINGLE - 1
        for step in (1, 2, 4):
            hashes = (hashes[:-step] * _MIX + hashes[step:]) * _MIX
            hashes ^= hashes >> np.uint64(31)
        whole = self.texts[:-last] == self.texts[last:]
        compact = self.places[last:] - self.places[:-last] < _MAX_SPREAD
        varied = (self.hashes[:-1] != self.hashes[1:])[: len(hashes)]
        starts = np.flatnonzero(whole & compact & varied)
        return starts, hashes.take(starts)


class _Ending(NamedTuple):
    clause: bytes
    places: range
    rest: int
    """A hash of the text before the clause."""


def remove_repeated(stream: WordStream, texts: int) -> None:
    """Blank the repeated passages in a stream of so many texts."""
    known, counts = _repeated_shingles(stream, texts)
    maybe = np.zeros(_FILTER, bool)
    maybe[known % _FILTER] = True

    def passages(batch: Batch) -> Places:
        words = _Words.of(batch)
        starts, hashes = words.shingles()
        near = np.flatnonzero(maybe.take((hashes & np.uint64(_FILTER - 1)).astype(np.intp)))
        slots = np.searchsorted(known, hashes[near]).clip(max=len(known) - 1)
        hit = known[slots] == hashes[near]
        return words.places[_covered(words.texts, starts[near[hit]], counts[slots[hit]])]

    if len(known) >= _CORE:
        stream.blank(list(stream.map(passages)))
    _remove_tags(stream, texts)


def _repeated_shingles(stream: WordStream, texts: int) -> tuple[Hashes, NDArray[np.int64]]:
    """Their hashes in order, and how many of the sampled texts have each."""
    stride = stream.length // _SAMPLE_WORDS + 1

    def once_a_text(batch: Batch) -> Hashes:
        words = _Words.of(batch, stride)
        starts, hashes = words.shingles()
        order = np.argsort(hashes + words.texts[starts].astype(np.uint64))
        hashes, owners = hashes[order], words.texts[starts[order]]
        return np.delete(hashes, np.flatnonzero((np.diff(hashes) == 0) & (np.diff(owners) == 0)))

    hashes, counts = np.unique(np.concatenate(list(stream.map(once_a_text))), return_counts=True)
    common = counts >= max(_MIN_TEXTS, _MIN_SHARE * texts / stride)
    return hashes[common], counts[common]


def _covered(texts: NDArray[np.int32], starts: Places, counts: NDArray[np.int64]) -> Places:
    """The words in passages, from where the repeated shingles start and how common each is."""
    found = [np.zeros(0, np.intp)]
    if len(starts) < _CORE:
        return found[0]
    windows = np.lib.stride_tricks.sliding_window_view(counts, _CORE)
    in_a_row = starts[_CORE - 1 :] - starts[: len(windows)] == _CORE - 1
    cores = np.flatnonzero(in_a_row & (windows.min(axis=1) >= _EVENNESS * windows.max(axis=1)))
    owners = texts[starts]
    for text in np.unique(owners[cores]):
        own = slice(*np.searchsorted(owners, [text, text + 1]))
        own_cores = cores[slice(*np.searchsorted(cores, [own.start, own.stop]))]
        chosen = starts[own][counts[own] >= _FRINGE * counts[own_cores].max()]
        runs = np.split(chosen, np.flatnonzero(np.diff(chosen) > _SHINGLE + _GAP) + 1)
        held = starts[own_cores[counts[own_cores] >= _FRINGE * counts[own_cores].max()]]
        covered = np.concatenate(
            [
                np.arange(r[0], r[-1] + _SHINGLE)
                for r in runs
                if ((r[0] <= held) & (held <= r[-1])).any()
            ]
        )
        if np.ptp(np.searchsorted(texts, [text, text + 1])) - len(covered) >= _MIN_REST:
            found.append(covered)
    return np.concatenate(found)


def _remove_tags(stream: WordStream, texts: int) -> None:
    """Blank a last clause of two words or more that many texts end in: "Abstract from author"."""
    least = max(_MIN_TEXTS, _MIN_TAG_SHARE * texts)

    def last_clauses(batch: Batch) -> tuple[Places, NDArray[np.int64]]:
        """Rows of where a text and its last clause start and end, and its last two words as one."""
        clauses = np.flatnonzero(np.diff(batch.words != BREAK, prepend=False)).reshape(-1, 2)
        bounds = np.searchsorted(clauses[:, 0], np.cumsum(batch.lengths)).reshape(-1, 2)
        bounds = bounds[bounds[:, 1] - bounds[:, 0] > 1]
        spans = np.column_stack([clauses[bounds[:, 0], 0], clauses[bounds[:, 1] - 1]])
        widths = spans[:, 2] - spans[:, 1]
        spans = spans[(widths > 1) & (widths < _SHINGLE + _CORE)]
        return spans, batch.words[spans[:, 2:] - [2, 1]].view(np.int64).ravel()

    # Most archives have no tag, and the last two words are enough to show it.
    last_words = np.concatenate([pairs for _, pairs in stream.map(last_clauses)])
    if np.unique(last_words, return_counts=True)[1].max(initial=0) < least:
        return

    def endings_of(batch: Batch) -> list[_Ending]:
        return [
            _Ending(batch.words[a:b].tobytes(), range(a, b), hash(batch.words[first:a].tobytes()))
            for first, a, b in last_clauses(batch)[0].tolist()
        ]

    endings = list(stream.map(endings_of))
    # Copies of one text end alike too, so only different texts count.
    distinct = {(ending.clause, ending.rest) for found in endings for ending in found}
    counts = Counter(clause for clause, _ in distinct)
    tags = {clause for clause, n in counts.items() if n >= least}
    places = ([i for e in found if e.clause in tags for i in e.places] for found in endings)
    stream.blank([np.array(blanked, np.intp) for blanked in places])
