"""One text's terms, exactly as counting finds them. The site loads this from the database."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import compress, count, pairwise, repeat
from typing import Any, Self

from chronotopic.modeling.text.markup import mask
from chronotopic.modeling.text.words import tokens, words_of


def normalize(typed: str) -> str:
    """A word or phrase as a user types it, in the spelling that the vocabulary has."""
    return " ".join(filter(None, words_of(typed))) or typed.strip().lower()


@dataclass(frozen=True)
class Analyzer:
    """Turns text into the terms of one archive."""

    words: list[str]
    """The terms, in the order of the columns of the counts."""
    phrases: list[str]
    """Terms of two words, from the weakest to the strongest."""
    forms: dict[str, str] = field(default_factory=dict)
    """The texts' inflected forms, each with the commonest form of its word."""
    unused_forms: dict[str, str] = field(default_factory=dict)
    """The same for forms that no text of the archive has, but a reader may type."""
    loose_phrases: list[str] = field(default_factory=list)
    """Phrases that are counted as two words, but have a page since they were renamed."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each term's column."""
        return {word: column for column, word in enumerate(self.words)}

    @cached_property
    def _commonest(self) -> dict[Any, Any]:
        return self.unused_forms | self.forms

    def _folded(self, words: Sequence[str | None]) -> list[str | None]:
        return list(map(self._commonest.get, words, words))

    @cached_property
    def _strength(self) -> dict[tuple[str | None, ...], int]:
        """Each phrase's rank, by the commonest forms of its words."""
        pairs = (tuple(self._folded(phrase.split(" "))) for phrase in self.phrases)
        return {pair: rank for rank, pair in enumerate(pairs, 1)}

    @cached_property
    def _inflections(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for form, word in self.forms.items():
            found.setdefault(word, [word]).append(form)
        return found

    @cached_property
    def _phrase_names(self) -> dict[tuple[str | None, ...], str]:
        names = self.phrases + self.loose_phrases
        return {tuple(self._folded(name.split(" "))): name for name in names}

    def term(self, typed: str) -> str:
        """The term that a word or phrase, in any of its forms, is counted as."""
        plain = typed if typed in self.index else normalize(typed)
        words = tuple(self._folded(plain.split(" ")))
        return (words[0] or plain) if len(words) == 1 else self._phrase_names.get(words, plain)

    def inflections(self, word: str) -> list[str]:
        """The forms of one word that the texts use, the commonest first."""
        word = self._commonest.get(word, word)
        return self._inflections.get(word, [word])

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """The text's terms in order, each after its start and end in the original."""
        places, words = tokens(mask(text)[0])
        terms = self._folded(words)
        # links[i] is the strength of the phrase that would join token i to the one before it.
        links = [0, *map(self._strength.get, pairwise(terms), repeat(0)), 0]
        for i in compress(count(), links):
            if links[i - 1] < links[i] >= links[i + 1]:
                terms[i - 1 : i + 1] = self.phrases[links[i] - 1], None
                places[i - 1] = places[i - 1][0], places[i][1]
        known = self.index
        return [(a, b, term) for (a, b), term in zip(places, terms, strict=True) if term in known]

    def terms(self, text: str) -> list[str]:
        return [term for _, _, term in self.spans(text)]
