"""Fold a word's inflections into one term, where the archive uses them alike.

A dictionary proposes which forms belong together, but it cannot tell the "leaves" of a plant from
the verb "leave". So, as in corpus-based stemming (Xu and Croft 1998), forms are joined only if they
turn up in the same texts. The measure is lift: how many times likelier than chance two tokens of
one text are these two forms. A form's lift with itself says how much agreement could be expected.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import starmap

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from simplemma.strategies import DefaultDictionaryFactory

from chronotopic.modeling.text.stream import Ids, summed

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
        self._members = np.array([i for family in self._groups for i in family], np.int32)
        self._group = np.repeat(np.arange(len(self._groups)), list(map(len, self._groups)))

    def _meetings(self, counts: csr_array, lengths: NDArray[np.int64]) -> csr_array:
        """For two members of one family: the pairs of their tokens in a text, over its length."""
        size = len(self._members)
        related = counts[:, self._members].tocsc().tocsr()  # The quickest way to sort each row.
        (texts, members), uses = related.tocoo().coords, related.data
        # With a row for each family in each text, the product pairs no forms of different families.
        keys = texts * np.int64(size) + self._group.take(members)
        starts = np.flatnonzero(np.diff(keys, prepend=-1, append=-2))
        weights, shape = uses / lengths.take(texts), (len(starts) - 1, size)
        pairs = csr_array((weights, members, starts), shape).T @ csr_array(
            (uses, members, starts), shape
        )
        return csr_array(pairs - diags_array(np.bincount(members, weights, size), dtype=float))

    def fold(
        self,
        blocks: Iterable[tuple[csr_array, NDArray[np.int64]]],
        uses: NDArray[np.int64],
        texts: int,
    ) -> Ids:
        """For each word, the commonest form of its term. A block is texts' counts and lengths."""
        used, total = uses.tolist(), float(uses.sum())
        if not self._groups:
            return np.arange(len(uses), dtype=np.int32)
        meetings = summed(list(starmap(self._meetings, blocks))).tocoo()
        firsts, seconds = (self._members[side].tolist() for side in meetings.coords)
        met = dict(zip(zip(firsts, seconds, strict=True), meetings.data.tolist(), strict=True))
        doubt = _PSEUDO_MEETINGS * texts / total

        def log_lift(a: int, b: int, extra: float = 0) -> float:
            lift = (met.get((a, b), 0) + extra) * total / max(used[a] * used[b], 1)
            return math.log(max(lift, 1))

        own_lift = {word: log_lift(word, word) for word in self._members.tolist()}

        def agree(a: int, b: int) -> bool:
            # The ones let two forms agree when neither keeps to any subject: "show" and "shows".
            agreement = (1 + log_lift(a, b, doubt)) / (1 + max(own_lift[a], own_lift[b]))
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
        present = set(self._words)
        forms = {lemma: word for (_, lemma), word in head.items()}
        if english := {lemma: word for (language, lemma), word in head.items() if language == "en"}:
            lemma_of = self._dictionaries.get_dictionary("en")
            for form in lemma_of:
                absent = form.isalpha() and form.islower() and form not in present
                if absent and (lemma := lemma_of[form]) in english:
                    forms[form] = english[lemma]
        return {form: word for form, word in forms.items() if form not in present}
