"""The full-text index: its rows, and the articles that hold a phrase.

SQLite indexes each article in FTS5. PostgreSQL keeps at most 256 positions of a word in a tsvector,
so it indexes overlapping passages shorter than that, and phrases are found in a text of any length.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import reduce
from itertools import islice, product
from operator import add, and_
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import text

from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.terms import Phrase, fold, terms

Mask = NDArray[np.bool_]
Bits = NDArray[np.uint8]

_PASSAGE = 250
_PIECE = 16  # A longer phrase is found as overlapping pieces of this many words.
_MAX_WORDINGS = 64  # A Latin verb has dozens of forms, and those of a phrase multiply.
_POSITIONS = [f":{position} " for position in range(1, _PASSAGE + 1)]
_CACHE_BYTES = 32 << 20


def index_rows(dialect: str, articles: Iterable[tuple[int, str, str]]) -> Iterator[tuple[Any, ...]]:
    """The rows of the table `search`, from articles as (number, title, text)."""
    titles: list[tuple[Any, ...]] = []
    for number, title, body in articles:
        if dialect == "sqlite":
            yield number, fold(title), fold(body)
        else:
            titles += ((number, True, passage) for passage in _passages(title))
            yield from ((number, False, passage) for passage in _passages(body))
    yield from titles  # Side by side, they are searched without reading the whole table.


def _passages(content: str) -> Iterator[str]:
    """A text as tsvectors."""
    words = terms(content)
    for start in range(0, max(len(words) - _PIECE + 1, 1), _PASSAGE - _PIECE + 1):
        yield "".join(map(add, words[start : start + _PASSAGE], _POSITIONS))


def find(snapshot: Snapshot, phrase: Phrase, *, in_title: bool = False) -> Mask:
    """Which articles hold the phrase."""

    def finder() -> Callable[..., Bits]:
        # Common words cost the most to find, and come up again in other queries and other pages.
        recent: LRUCache[Hashable, Bits] = LRUCache(_CACHE_BYTES, lambda bits: len(bits) + 1000)
        return cached(recent, key=lambda _, *sought: sought, lock=Lock())(_look_up)

    look_up, pieces = snapshot.cached("phrase finder", finder), []
    for start in range(0, max(len(phrase.words) - 1, 1), _PIECE - 1):
        prefix = phrase.prefix and start + _PIECE >= len(phrase.words)
        piece = Phrase(phrase.words[start : start + _PIECE], prefix)
        pieces.append(look_up(snapshot, piece, in_title))
    return np.unpackbits(reduce(and_, pieces), count=snapshot.archive.documents).view(bool)


def _look_up(snapshot: Snapshot, phrase: Phrase, in_title: bool) -> Bits:
    """Terms hold no punctuation, so they can be quoted as they are."""
    wordings = list(islice(product(*phrase.words), _MAX_WORDINGS))
    if snapshot.connection.dialect.name == "sqlite":
        sql = "SELECT group_concat(rowid) FROM search WHERE search MATCH :phrase"
        either = " OR ".join(f'"{" ".join(words)}"' + "*" * phrase.prefix for words in wordings)
        query = f"title:({either})" if in_title else either
    else:
        sql = "SELECT string_agg(CAST(document AS text), ',') FROM search "
        sql += "WHERE passage @@ CAST(:phrase AS tsquery)" + " AND is_title" * in_title
        query = " | ".join(
            " <-> ".join(f"'{word}'" for word in words) + ":*" * phrase.prefix for words in wordings
        )
    found = np.zeros(snapshot.archive.documents, bool)
    if numbers := snapshot.connection.scalar(text(sql), {"phrase": query}):
        found[np.fromstring(numbers, np.intp, sep=",")] = True
    return np.packbits(found)
