"""The first look at an archive's words: their languages, their inflections and their frequency."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.text.analyzer import normalize
from chronotopic.modeling.text.inflections import Inflections
from chronotopic.modeling.text.options import TextOptions
from chronotopic.modeling.text.stops import (
    LANGUAGES,
    StopLists,
    languages_present,
    uses_by_language,
)
from chronotopic.modeling.text.stream import BREAK, Batch, Ids, summed, tally

Tallies = NDArray[np.int64]
Pass = Callable[[Callable[[Batch], Any]], Iterator[Any]]

_MIN_PART_TO_FOLD = 0.01  # A dictionary takes a second to load; a rarer language is not worth it.


@dataclass(frozen=True)
class Survey:
    """Arrays have an entry for each word. A term's figures stand at its commonest form."""

    term: Ids
    """The commonest form of the word's term."""
    documents: Tallies
    """The texts that have the term."""
    uses: Tallies
    stop: NDArray[np.bool_]
    """If it is a function word."""
    forms: list[int]
    """The words that were folded into another, the commonest first."""
    unused_forms: dict[str, int]
    languages: list[str | None]
    """Each article's language, where it could be told."""


def _frequency(counts: csr_array) -> Tallies:
    """Two rows: the texts that have each word, and its uses."""
    return np.array([np.bincount(counts.indices, minlength=counts.shape[1]), counts.sum(axis=0)])


def survey(words: list[str], each_batch: Pass, options: TextOptions) -> Survey:
    size, lists = len(words), StopLists(words)

    def detect(batch: Batch) -> tuple[tuple[csr_array, Tallies], Tallies, Tallies, csr_array]:
        counted = batch.words != BREAK
        both = tally(batch.texts[counted], batch.words[counted], (len(batch.lengths), size))
        counts = both[1::2]
        detected = lists.detect(counts)
        of_texts = np.array([detected, counts.sum(axis=1)])
        of_words = np.array([*_frequency(counts), both.sum(axis=0)])
        of_words[2, BREAK] = len(counted) - counted.sum()
        return (both, batch.lengths), of_texts, of_words, uses_by_language(detected, counts)

    blocks, of_texts, of_languages, of_words = [], [], [], np.zeros((3, size), np.int64)
    for block, texts, more, languages_uses in each_batch(detect):
        blocks.append(block)
        of_texts.append(texts)
        of_languages.append(languages_uses)
        of_words += more
    by_language = summed(of_languages)
    (detected, lengths), (documents, in_texts, uses) = np.hstack(of_texts), of_words
    present = languages_present(detected, by_language)
    spread = lists.spreads(documents, in_texts, lengths)
    if options.languages:
        stop = np.any([lists.of(language, spread) for language in options.languages], axis=0)
    else:
        stop = lists.choose(present, by_language, spread)
    stop[BREAK] = True

    term, unused = np.arange(size, dtype=np.int32), {}
    if options.fold_inflections:
        inflections = Inflections(words, _words_by_language(by_language, present, stop, options))
        term = inflections.fold(blocks, uses, len(detected))
        # A stop word takes its term's other forms with it only if it is the form that is shown.
        listed = set(map(normalize, options.stop_words))
        apart = [i for i, word in enumerate(words) if word in listed]
        term[apart] = apart
        unused = inflections.unused_forms(term, uses)
    folded = np.flatnonzero(term != np.arange(size))
    forms = folded[np.argsort(-uses[folded], kind="stable")].tolist()

    to_terms = csr_array(
        (np.ones(size, np.int32), term, np.arange(size + 1, dtype=np.int32)), (size, size)
    )
    by_term = (_frequency(counts[1::2] @ to_terms) for counts, _ in blocks)
    documents, uses = sum(by_term, np.zeros((2, size), np.int64))
    codes = {i: LANGUAGES[i] for i in present}
    languages = [codes.get(i) for i in detected.tolist()]
    return Survey(term, documents, uses, stop, forms, unused, languages)


def _words_by_language(
    uses: csr_array, present: list[int], stop: NDArray[np.bool_], options: TextOptions
) -> dict[str, list[int]]:
    """The content words, each under the language whose texts use it most."""
    if not present:
        return {(*options.languages, "en")[0]: np.flatnonzero(~stop).tolist()}
    lengths = uses.sum(axis=1)
    common = [i for i in present if lengths[i] >= _MIN_PART_TO_FOLD * lengths.sum()]
    best = uses[common].toarray().argmax(axis=0)
    return {
        LANGUAGES[i]: np.flatnonzero((best == n) & ~stop).tolist() for n, i in enumerate(common)
    }
