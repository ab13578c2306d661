"""How often the articles use a word, whether or not the model counted it there.

The model counts "carbonic acid" as one term, and `postings` holds only what the model counted.
`other_uses` holds the rest: uses inside another term, and those of words too common to model.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, select, union_all

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.packing import unpack_entries

_ENTRIES = union_all(
    select(tables.postings.c.entries)
    .join_from(tables.words, tables.postings, tables.words.c.id == tables.postings.c.word)
    .where(tables.words.c.word == bindparam("term")),
    select(tables.other_uses.c.entries).where(tables.other_uses.c.word == bindparam("term")),
)


class Uses(NamedTuple):
    """The numbers of the articles that hold a term, ascending, and its count in each."""

    documents: NDArray[np.intp]
    counts: NDArray[np.int64]


def uses_of(snapshot: Snapshot, *terms: str) -> Uses:
    """Of all the terms together. Those of stop words and rare words are not stored."""
    asked = ({"term": term.replace("\0", " ")} for term in terms)
    packed = [row for one in asked for row in snapshot.connection.scalars(_ENTRIES, one)]
    counts, numbers, _ = unpack_entries(packed)
    totals = np.bincount(numbers, counts).astype(np.int64)
    documents = np.flatnonzero(totals)
    return Uses(documents, totals[documents])


def by_slice(snapshot: Snapshot, uses: Uses) -> tuple[list[int], list[int]]:
    """In each slice, the term's count and the number of articles that hold it."""
    slices = snapshot.array("slices")
    size = snapshot.cached("slice count", lambda: _slice_count(snapshot))
    held_in = slices[uses.documents]
    counts = np.bincount(held_in, uses.counts, size).astype(np.int64)
    return counts.tolist(), np.bincount(held_in, minlength=size).tolist()


def _slice_count(snapshot: Snapshot) -> int:
    return len(snapshot.connection.scalars(select(tables.slices.c.id)).all())


def is_lower_bound(snapshot: Snapshot, term: str) -> bool:
    """If an archive of the first format may have counted this phrase as part of another."""
    return term in snapshot.cached(
        "overlapped phrases", lambda: frozenset(snapshot.report("overlapped_phrases") or ())
    )
