"""One text's terms, exactly as counting finds them. The site loads this from the database."""

from dataclasses import dataclass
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
    """`words` are the columns of the counts. `phrases` run from the weakest to the strongest."""

    words: list[str]
    phrases: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"words": self.words, "phrases": self.phrases}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["words"], stored["phrases"])

    @cached_property
    def index(self) -> dict[str, int]:
        """Each term's column."""
        return {word: column for column, word in enumerate(self.words)}

    @cached_property
    def _strength(self) -> dict[tuple[str | None, ...], int]:
        return {tuple(phrase.split(" ")): rank for rank, phrase in enumerate(self.phrases, 1)}

    def spans(self, text: str) -> list[tuple[int, int, str]]:
        """The text's terms in order, each after its start and end in the original."""
        places, terms = tokens(mask(text)[0])
        # links[i] is the strength of the phrase that would join token i to the one before it.
        links = [0, *map(self._strength.get, pairwise(terms), repeat(0)), 0]
        for i in compress(count(), links):
            if links[i - 1] < links[i] >= links[i + 1]:
                terms[i - 1 : i + 1] = f"{terms[i - 1]} {terms[i]}", None
                places[i - 1] = places[i - 1][0], places[i][1]
        known = self.index
        return [(a, b, term) for (a, b), term in zip(places, terms, strict=True) if term in known]

    def terms(self, text: str) -> list[str]:
        return [term for _, _, term in self.spans(text)]
