"""What was it called then? The terms that stood in a word's place, with passages that show it."""

from typing import Literal

import numpy as np
from pydantic import Field

from chronotopic.app.queries.schemas import Limit, Listing, Schema, Year
from chronotopic.app.queries.search import Hit, SearchFilter, results
from chronotopic.app.queries.vocabulary import absence, spelled, vocabulary
from chronotopic.app.queries.word import UnknownWordError, word_query
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage import equivalents as stored
from chronotopic.modeling.storage.database import Snapshot

_PASSAGES = 2


class EquivalentChoice(Schema):
    year_from: Year | None = None
    """The first year of the other era. Without years, every era is looked at."""
    year_to: Year | None = None
    """Its last year."""
    limit: Limit = 10


class Equivalent(Schema):
    word: str
    strength: float
    """From 0 to 1: how sure it is that the two terms took one another's place."""
    direction: Literal["earlier", "later"]
    """Whether it came before or after the word that was asked about."""
    year_from: int
    """With `year_to`, the years of the middle eight in ten of all its articles."""
    year_to: int
    documents: int
    """The articles that hold it in the years asked for."""
    leading: bool
    """False if a stronger one was in use in the middle of its years."""
    passages: list[Hit]
    """First any that gives both names, then its use in those years. None if texts are withheld."""


class Equivalents(Listing[Equivalent]):
    model_config = Schema.model_config

    word: str
    available: bool = Field(description="False if the archive needs a new build to have them.")


def list_equivalents(
    s: Snapshot, typed: str, choice: EquivalentChoice, withhold: bool
) -> Equivalents:
    word, first, last = spelled(s, typed), choice.year_from, choice.year_to
    if first is not None and last is not None and first > last:
        raise InputError(f"year_from is after year_to; give {last} first and {first} second.")
    if word not in vocabulary(s) and not (absent := absence(s, word)).documents:
        raise UnknownWordError(absent)
    years = None if first is None and last is None else (first, last)
    found = stored.equivalents(s, [word], None, years).get(word, [])

    spans: list[list[int]] = []

    def item(other: stored.Equivalent) -> Equivalent:
        usual = np.quantile(stored.years_of(s, other.word), [0.1, 0.9], method="nearest").tolist()
        leading = not any(start <= sum(usual) / 2 <= end for start, end in spans)
        spans.append(usual)
        return Equivalent(
            leading=leading,
            word=other.word,
            strength=other.strength,
            direction="earlier" if other.earlier else "later",
            year_from=usual[0],
            year_to=usual[1],
            documents=other.documents,
            passages=[] if withhold else _passages(s, word, other.word, years or tuple(usual)),
        )

    items = [item(other) for other in found[: choice.limit]]
    return Equivalents(word=word, items=items, total=len(found), available=stored.has_renamings(s))


def _passages(s: Snapshot, word: str, other: str, years: stored.Span) -> list[Hit]:
    # Hyphens join words into a phrase whose inflections still match.
    glosses = [f"{a} or {b}".replace(" ", "-") for a, b in ((word, other), (other, word))]
    searches = (
        SearchFilter(q=" OR ".join(glosses), limit=1),
        SearchFilter(
            q=word_query(other), year_from=years[0], year_to=years[1], limit=2 * _PASSAGES
        ),
    )
    found: dict[str, Hit] = {}
    for wanted in searches:
        for hit in results(s, wanted, withhold=False).items:
            if hit.highlights:
                found.setdefault(hit.id, hit)
    return list(found.values())[:_PASSAGES]
