"""Full-text search. The database's own index finds the articles, and one formula ranks them.

SQLite indexes each article in FTS5. PostgreSQL keeps at most 256 positions of a word in a tsvector,
so it indexes overlapping passages shorter than that, and phrases are found in a text of any length.
"""

import math
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import reduce
from operator import add, and_
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray
from sqlalchemy import bindparam, select, text

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.packing import Floats, unpack_entries
from chronotopic.modeling.storage.terms import Clause, fold, parse, terms

Mask = NDArray[np.bool_]
Bits = NDArray[np.uint8]

_PASSAGE = 250
_PHRASE = 16  # A longer phrase is found as overlapping pieces of this many words.
_POSITIONS = [f":{position} " for position in range(1, _PASSAGE + 1)]
_K1, _B, _TITLE = 1.2, 0.75, 1.0
_KEPT_BYTES = 32 << 20
_POSTINGS = (
    select(tables.postings.c.entries)
    .join_from(tables.words, tables.postings, tables.words.c.id == tables.postings.c.word)
    .where(tables.words.c.word.in_([bindparam("typed"), bindparam("bare")]))
    .order_by(tables.words.c.documents.desc(), tables.words.c.id)
    .limit(1)
)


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
    for start in range(0, max(len(words) - _PHRASE + 1, 1), _PASSAGE - _PHRASE + 1):
        yield "".join(map(add, words[start : start + _PASSAGE], _POSITIONS))


def search(snapshot: Snapshot, query: str) -> NDArray[np.intp]:
    """The numbers of all articles that satisfy every clause, best first, then oldest first.

    The score is BM25 (Robertson and Zaragoza 2009) with a bonus for a hit in the title.
    """
    clauses = parse(query)
    total = snapshot.archive.documents
    found = np.full(total, bool(clauses))
    rarities = {}
    for clause in clauses:
        hits = _find(snapshot, clause, title_only=False)
        found &= ~hits if clause.excluded else hits
        if not found.any():
            return np.zeros(0, np.intp)
        if not clause.excluded:
            users = np.count_nonzero(hits)
            rarities[clause] = math.log1p((total - users + 0.5) / (users + 0.5))
    numbers = np.flatnonzero(found)
    scores, penalty = np.zeros(len(numbers), np.float32), _length_penalty(snapshot)[numbers]
    for clause, rarity in rarities.items():
        counts = _counts(snapshot, clause)[numbers]
        in_title = _find(snapshot, clause, title_only=True)[numbers]
        scores += rarity * (counts * (_K1 + 1) / (counts + penalty) + _TITLE * in_title)
    # Positive floats order as their bits do, and sorting one key is ten times a stable argsort.
    keys = (-scores.view(np.int32).astype(np.int64) << 32) | numbers
    return np.sort(keys) & 0xFFFFFFFF


def _length_penalty(snapshot: Snapshot) -> Floats:
    def compute() -> Floats:
        tokens = snapshot.array("tokens")
        # An article that was not modelled has no counted length: take the usual one.
        relative = np.where(tokens > 0, tokens / tokens[tokens > 0].mean(), 1)
        return np.asarray(_K1 * (1 - _B + _B * relative), np.float32)

    return snapshot.cached("length penalty", compute)


def _counts(snapshot: Snapshot, clause: Clause) -> Floats:
    """How often each article uses the clause: as the model counted it, or else once."""
    typed = unicodedata.normalize("NFKC", clause.typed).lower().replace("\0", " ")
    entries = snapshot.connection.scalar(
        _POSTINGS, {"typed": typed, "bare": " ".join(clause.terms)}
    )
    counts = np.ones(snapshot.archive.documents, np.float32)
    if entries:
        numbers, counted = unpack_entries(entries)
        counts[numbers] = np.maximum(counted, 1)
    return counts


def _find(snapshot: Snapshot, clause: Clause, *, title_only: bool) -> Mask:
    def finder() -> Callable[..., Bits]:
        # Common words cost the most to find, and come up again in other queries and other pages.
        recent: LRUCache[Hashable, Bits] = LRUCache(_KEPT_BYTES, lambda bits: len(bits) + 1000)
        return cached(recent, key=lambda _, *phrase: phrase, lock=Lock())(_find_phrase)

    find, pieces = snapshot.cached("phrase finder", finder), []
    for start in range(0, max(len(clause.terms) - 1, 1), _PHRASE - 1):
        prefix = clause.prefix and start + _PHRASE >= len(clause.terms)
        pieces.append(find(snapshot, clause.terms[start : start + _PHRASE], prefix, title_only))
    return np.unpackbits(reduce(and_, pieces), count=snapshot.archive.documents).view(bool)


def _find_phrase(
    snapshot: Snapshot, words: tuple[str, ...], prefix: bool, title_only: bool
) -> Bits:
    """Terms hold no punctuation, so they can be quoted as they are."""
    if snapshot.connection.dialect.name == "sqlite":
        sql = "SELECT group_concat(rowid) FROM search WHERE search MATCH :phrase"
        phrase = "title:" * title_only + f'"{" ".join(words)}"' + "*" * prefix
    else:
        sql = "SELECT string_agg(CAST(document AS text), ',') FROM search "
        sql += "WHERE passage @@ CAST(:phrase AS tsquery)" + " AND is_title" * title_only
        phrase = " <-> ".join(f"'{word}'" for word in words) + ":*" * prefix
    found = np.zeros(snapshot.archive.documents, bool)
    if numbers := snapshot.connection.scalar(text(sql), {"phrase": phrase}):
        found[np.fromstring(numbers, np.intp, sep=",")] = True
    return np.packbits(found)
