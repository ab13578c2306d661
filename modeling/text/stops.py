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

# The library's English list takes words such as "system", and its Latin list is 49 words long.
_OWN_LISTS = ("en", "la")
_MIN_DISTINCT, _MIN_SHARE = 4, 0.12
_MIN_PART = 0.0002
_TELLING_RATIO = 4


def parse_list(text: str) -> list[str]:
    """Words apart by spaces, commas or lines; `#` starts a comment."""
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
    return frozenset(normalize(word) for word in stopwordsiso.stopwords(language))


def _unaccented(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


class StopLists:
    """Every language's function words among an archive's words."""

    def __init__(self, words: Sequence[str]) -> None:
        index = {word: i for i, word in enumerate(words)}
        members = [[index[w] for w in function_words(code) if w in index] for code in LANGUAGES]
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

    def of(self, language: str) -> NDArray[np.bool_]:
        """Which words are on this language's list."""
        if not function_words(language):
            return np.zeros(self._lists.shape[0], bool)
        return np.asarray(self._lists[:, [LANGUAGES.index(language)]].toarray().ravel() > 0)

    def detect(self, counts: csr_array) -> NDArray[np.int64]:
        """Each text's language, as a place in `LANGUAGES`, or -1 if there is too little to tell.

        It is the language whose list covers most of the text.
        """
        listed, lists = counts[:, self._listed], self._lists[self._listed]
        covered = (listed @ lists).toarray()
        distinct = (listed.sign() @ lists).toarray()
        texts = np.arange(counts.shape[0])
        best = (covered * np.minimum(distinct, 20)).argmax(axis=1)
        clear = (distinct[texts, best] >= _MIN_DISTINCT) & (
            covered[texts, best] >= _MIN_SHARE * counts.sum(axis=1)
        )
        return np.where(clear, best, -1)

    def choose(self, present: list[int], uses: csr_array) -> NDArray[np.bool_]:
        """The archive's stop words, from its languages and each language's uses of each word.

        English and the main language lose their whole lists. Another language loses only the words
        that are far commoner in its own texts, so Latin "sum" and French "car" stay English words.
        """
        rates = uses[:, self._listed].toarray() / np.maximum(uses.sum(axis=1), 1)[:, None]
        stop = self.of("en")
        for i in present:
            words = self.of(LANGUAGES[i])
            if i != present[0]:
                words[self._listed] &= rates[i] >= _TELLING_RATIO * rates[present[0]]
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
