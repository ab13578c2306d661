"""Other searches for the same thing: by its name in another era, or in another spelling."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np

from chronotopic.app.queries.authors import by_namesakes
from chronotopic.app.queries.schemas import MAX_QUERY, Schema
from chronotopic.app.queries.vocabulary import analyzer, spelled
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.equivalents import equivalents
from chronotopic.modeling.storage.index import find
from chronotopic.modeling.storage.query import Clause, parse, sought
from chronotopic.modeling.storage.search import search
from chronotopic.modeling.storage.spellings import respellings
from chronotopic.modeling.storage.terms import Phrase

Kind = Literal["earlier", "later", "spelling"]

_MAX_CLAUSES, _MAX_TRIED, _MAX_OFFERED = 6, 10, 6  # Each alternative costs a search.
_MIN_PART = 3  # Shorter halves would make "the rapist" of "therapist" far too often.
_MIN_ARTICLES = 2  # A spelling of one article is likely a slip of the scanner.


class Alternative(Schema):
    word: str
    instead_of: str
    kind: Kind
    """An earlier or a later name, or another spelling."""
    q: str
    """The search with this word in place of the other."""
    total: int
    """The articles that it finds in the whole archive."""


def alternatives(s: Snapshot, query: str) -> list[Alternative]:
    """Only those that find an article that the query does not."""
    find_all = partial(search, s, authors=partial(by_namesakes, s))
    options: dict[str, tuple[str, str, Kind]] = {}
    for clause in _replaceable(query):
        for word, kind in _other_terms(s, clause):
            start, end = clause.span
            written = f'"{word}"' if " " in word else word
            options.setdefault(query[:start] + written + query[end:], (word, clause.typed, kind))
    hits = find_all(query if options else "")
    offered = []
    for q, (word, typed, kind) in list(options.items())[:_MAX_TRIED]:
        if len(q) <= MAX_QUERY and not np.isin(found := find_all(q), hits).all():
            offered.append(
                Alternative(word=word, instead_of=typed, kind=kind, q=q, total=len(found))
            )
    return offered[:_MAX_OFFERED]


def _replaceable(query: str) -> list[Clause]:
    """Two plain words in a row, which may be one term, and then each clause."""
    clauses = [c for c in sought(parse(query)) if c.field != "author" and not c.prefix]
    clauses = clauses[:_MAX_CLAUSES]
    pairs = [
        Clause(f"{a.typed} {b.typed}", a.terms + b.terms, span=(a.span[0], b.span[1]))
        for a, b in pairwise(clauses)
        if query[a.span[1] : b.span[0]].isspace() and not (a.quoted or b.quoted)
    ]
    return pairs + clauses


def _other_terms(s: Snapshot, clause: Clause) -> Iterator[tuple[str, Kind]]:
    for words in _spellings(s, clause.terms):
        if find(s, Phrase(tuple((word,) for word in words))).sum() >= _MIN_ARTICLES:
            yield " ".join(words), "spelling"
    term = spelled(s, clause.typed)
    for other in equivalents(s, [term], None, None).get(term, [])[:3]:
        yield other.word, "earlier" if other.earlier else "later"


def _spellings(s: Snapshot, words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Two words run together, one word in two, and regular differences such as "colour"."""
    if len(words) == 2:
        yield ("".join(words),)
    if len(words) == 1:
        word, known = words[0], analyzer(s).index
        for cut in range(_MIN_PART, len(word) - _MIN_PART + 1):
            halves = word[:cut], word[cut:]
            if any(spelled(s, part) in known for part in (*halves, " ".join(halves))):
                yield halves
        yield from ((other,) for other in respellings(word))
