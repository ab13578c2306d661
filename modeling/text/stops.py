"""Function words by language, and which languages an archive is written in."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import stopwordsiso
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.text.analyzer import normalize

LANGUAGES: list[str] = sorted(stopwordsiso.langs())

# The library's lists hold subject words too: "system", "empleo", "Recht". For these languages the
# function words are listed here, and the library's lists only help to tell the language.
_OWN_LISTS = ("de", "en", "es", "fr", "it", "la", "nl", "pt", "ru")
# A text is in a language if so many of its function words make up this part of it. Prose has 40%.
_MIN_DISTINCT, _MIN_SHARE = 4, 0.12
_ENOUGH_DISTINCT = 20  # More distinct words do not make a language likelier than its coverage says.
_MIN_PART = 0.0002  # A language with less of the archive is taken for a mistake of detection.
_MIN_RATE_RATIO = 4  # Of a word's rate in a minor language's texts to that in the main one's.
# Of another language's list, a word is a function word if it is this short, or if it is in this
# part of the texts that chance would put it in. A subject word bunches in fewer.
_SHORT, _MIN_SPREAD = 3, 0.8


def parse_list(text: str) -> list[str]:
    """Words separated by spaces, commas or lines; `#` starts a comment."""
    lines = (line.partition("#")[0] for line in text.splitlines())
    return " ".join(lines).replace(",", " ").split()


@cache
def function_words(language: str) -> frozenset[str]:
    if language == "none":
        return frozenset()
    if language not in LANGUAGES:
        raise InputError(
            f"There is no stop list for {language!r}; use none or one of {', '.join(LANGUAGES)}."
        )
    if language in _OWN_LISTS:
        own = files("chronotopic.modeling.text") / "lists" / f"{language}.txt"
        return frozenset(parse_list(own.read_text(encoding="utf-8")))
    return _common_words(language)


@cache
def _common_words(language: str) -> frozenset[str]:
    """The words by which a language is told. The library's English list would match any text."""
    if language in ("en", "la"):
        return function_words(language)
    listed = frozenset(map(normalize, stopwordsiso.stopwords(language)))
    return listed | function_words(language) if language in _OWN_LISTS else listed


def _unaccented(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


class StopLists:
    """Every language's function words among an archive's words."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        index = {word: i for i, word in enumerate(words)}
        members = [[index[w] for w in _common_words(code) if w in index] for code in LANGUAGES]
        # Printers accented Latin as they pleased: verò, quòd, eâdem.
        latin = function_words("la")
        members[LANGUAGES.index("la")] += [
            i for word, i in index.items() if not word.isascii() and _unaccented(word) in latin
        ]
        rows = np.array([i for found in members for i in found], np.int32)
        columns = np.repeat(np.arange(len(LANGUAGES)), [len(found) for found in members])
        shape = len(words), len(LANGUAGES)
        self._lists = csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape=shape)
        self._listed = np.unique(rows)

    def of(self, language: str, spread: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Which words are function words of this language. `spread` is from `spreads`."""
        found = np.zeros(len(self._words), bool)
        if own := function_words(language):
            for i in self._lists[:, [LANGUAGES.index(language)]].nonzero()[0]:
                word = self._words[i]
                if language in _OWN_LISTS:
                    found[i] = word in own or language == "la"
                else:
                    found[i] = len(word) <= _SHORT or spread[i] >= _MIN_SPREAD
        return found

    def spreads(
        self, documents: NDArray[np.int64], uses: NDArray[np.int64], lengths: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """For each listed word, its texts over those expected if its uses fell at random."""
        typical = np.quantile(lengths, np.linspace(0.005, 0.995, 100))
        each = typical / max(typical.sum() * len(lengths) / 100, 1)
        expected = -np.expm1(-np.outer(uses[self._listed], each)).mean(axis=1) * len(lengths)
        spread = np.zeros(len(uses))
        spread[self._listed] = documents[self._listed] / np.maximum(expected, 1e-9)
        return spread

    def detect(self, counts: csr_array) -> NDArray[np.int64]:
        """Each text's language, as a place in `LANGUAGES`, or -1 if there is too little to tell.

        It is the language whose list covers most of the text.
        """
        listed, lists = counts[:, self._listed], self._lists[self._listed]
        covered = (listed @ lists).toarray()
        distinct = (listed.sign() @ lists).toarray()
        texts = np.arange(counts.shape[0])
        best = (covered * np.minimum(distinct, _ENOUGH_DISTINCT)).argmax(axis=1)
        clear = (distinct[texts, best] >= _MIN_DISTINCT) & (
            covered[texts, best] >= _MIN_SHARE * counts.sum(axis=1)
        )
        return np.where(clear, best, -1)

    def choose(
        self, present: list[int], uses: csr_array, spread: NDArray[np.float64]
    ) -> NDArray[np.bool_]:
        """The archive's stop words, from its languages and each language's uses of each word.

        English and the main language lose them all. Another language loses only the words
        that are far commoner in its own texts, so Latin "sum" and French "car" stay English words.
        """
        rates = uses[:, self._listed].toarray() / np.maximum(uses.sum(axis=1), 1)[:, None]
        stop = self.of("en", spread)
        for i in present:
            # A minor language's words all bunch in its few texts, so their spread says nothing.
            words = self.of(LANGUAGES[i], spread if i == present[0] else np.ones(len(spread)))
            if i != present[0]:
                words[self._listed] &= rates[i] >= _MIN_RATE_RATIO * rates[present[0]]
            stop |= words
        return stop


def uses_by_language(languages: NDArray[np.int64], counts: csr_array) -> csr_array:
    """Shaped (languages, words), from each text's language and counts."""
    texts = np.flatnonzero(languages >= 0)
    shape = len(LANGUAGES), len(languages)
    return csr_array((np.ones(len(texts), np.int64), (languages[texts], texts)), shape) @ counts


def languages_present(languages: NDArray[np.int64], uses: csr_array) -> list[int]:
    """The languages with more than a trace of the texts or of their words, the commonest first."""
    texts = np.bincount(languages[languages >= 0], minlength=len(LANGUAGES))
    lengths = uses.sum(axis=1)
    enough = (texts > texts.sum() * _MIN_PART) | (lengths > lengths.sum() * _MIN_PART)
    return [i for i in np.argsort(-texts, kind="stable").tolist() if enough[i]]
