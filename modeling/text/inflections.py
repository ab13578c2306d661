"""Fold a word's inflections into one term, where the archive uses them alike.

A dictionary proposes which forms belong together, but it cannot tell the "leaves" of a plant from
the verb "leave". So, as in corpus-based stemming (Xu and Croft 1998), forms are joined only if they
turn up in the same texts. The measure is lift: how many times likelier than chance two tokens of
one text are these two forms. A form's lift with itself says how much agreement could be expected.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from simplemma.strategies import DefaultDictionaryFactory

from chronotopic.modeling.text.stream import Batch, Ids, tally

# Both were read off sorted lists of real pairs: below them, most pairs differ in meaning.
_MIN_AGREEMENT = 0.38
_MIN_AGREEMENT_OF_DERIVED = 0.55
_DERIVED = ("ing", "ed", "er", "est")  # Such forms often become words of their own: "boosting".
_PSEUDO_MEETINGS = 2  # Rare forms have had no chance to meet, so the dictionary is trusted.


def _is_regular_plural(word: str) -> bool:
    """For English words newer than the dictionary, such as "llms"."""
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is"))


class Inflections:
    """The families of an archive's words: those that share a dictionary form."""

    def __init__(self, words: Sequence[str], by_language: dict[str, list[int]]) -> None:
        self._words = words
        self._families: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._dictionaries = DefaultDictionaryFactory()
        for language, members in by_language.items():
            try:
                lookup = self._dictionaries.get_dictionary(language).get
            except ValueError:  # simplemma has no dictionary of this language.
                continue
            for i in members:
                word = words[i]
                # German nouns are listed with their capitals.
                lemma = (language == "de" and lookup(word.capitalize())) or lookup(word)
                if not lemma and language == "en" and _is_regular_plural(word):
                    lemma = word[:-1]
                self._families[language, (lemma or word).lower()].append(i)
        self._groups = [family for family in self._families.values() if len(family) > 1]
        self._group = np.full(len(words), -1, np.int64)
        for number, family in enumerate(self._groups):
            self._group[family] = number

    def meetings(self, batch: Batch) -> csr_array:
        """For two forms of one family: the pairs of their tokens in a text, over its length.

        The meetings of several batches add up.
        """
        size = len(self._words)
        related = self._group.take(batch.words) >= 0
        counts = tally(batch.texts[related], batch.words[related], (len(batch.lengths), size))
        texts, words = counts.tocoo().coords
        # With a row for each family in each text, the product pairs no forms of different families.
        _, rows = np.unique(texts * np.int64(size) + self._group[words], return_inverse=True)
        weights = counts.data / batch.lengths[texts]
        shape = len(rows) + 1, size
        pairs = csr_array((weights, (rows, words)), shape).T @ csr_array(
            (counts.data, (rows, words)), shape
        )
        return csr_array(pairs - diags_array(np.bincount(words, weights, size), dtype=float))

    def fold(self, meetings: csr_array, uses: NDArray[np.int64], texts: int) -> Ids:
        """For each word, the commonest form of its term."""
        met, used, total = dict(meetings.todok().items()), uses.tolist(), float(uses.sum())
        doubt = _PSEUDO_MEETINGS * texts / total

        def log_lift(a: int, b: int, extra: float = 0) -> float:
            lift = (met.get((a, b), 0) + extra) * total / max(used[a] * used[b], 1)
            return math.log(max(lift, 1))

        def agree(a: int, b: int) -> bool:
            # The ones let two forms agree when neither keeps to any subject: "show" and "shows".
            agreement = (1 + log_lift(a, b, doubt)) / (1 + max(log_lift(a, a), log_lift(b, b)))
            short, long = sorted((self._words[a], self._words[b]), key=len)
            derived = long != f"{short}s" and (short.endswith(_DERIVED) or long.endswith(_DERIVED))
            return agreement >= (_MIN_AGREEMENT_OF_DERIVED if derived else _MIN_AGREEMENT)

        term = np.arange(len(uses), dtype=np.int32)
        for family in self._groups:
            heads: list[int] = []
            for word in sorted(family, key=lambda i: -used[i]):
                term[word] = head = next((head for head in heads if agree(head, word)), word)
                if head == word:
                    heads.append(word)
        return term

    def unused_forms(self, term: Ids, uses: NDArray[np.int64]) -> dict[str, int]:
        """Dictionary forms that no text has, each with the term of its family's commonest word.

        Only English has few enough forms to list them all; other languages give their lemmas.
        """
        head = {
            key: int(term[max(family, key=uses.__getitem__)])
            for key, family in self._families.items()
        }
        forms = {lemma: word for (_, lemma), word in head.items()}
        if any(language == "en" for language, _ in head):
            for form, lemma in self._dictionaries.get_dictionary("en").items():
                if ("en", lemma) in head and form.isalpha() and form.islower():
                    forms[form] = head["en", lemma]
        present = set(self._words)
        return {form: word for form, word in forms.items() if form not in present}
