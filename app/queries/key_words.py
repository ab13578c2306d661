"""The words that set some articles apart from others."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from sqlalchemy import select

from chronotopic.app.queries.articles import Numbers, largest
from chronotopic.app.queries.facets import Mask
from chronotopic.app.queries.mixes import strata
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import Floats
from chronotopic.modeling.analysis import keyness
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.packing import ENTRY

BUDGET = 250_000
"""Word counts read for one side of a comparison: about 3,500 abstracts, or 400 full texts."""
_MOST_USES = 255  # Of one word in one article. A byte for each count keeps the matrix small.


class KeyWord(Schema):
    word: str
    rate: float
    """Its mean uses per 10,000 words of an article; for a large set, in an even sample."""
    other_rate: float
    """The same in the articles that the set is compared with."""


class WordCounts(NamedTuple):
    words: list[str]
    matrix: csr_array
    """(articles, words), as the model counted them."""


def word_counts(s: Snapshot) -> WordCounts:
    def read() -> WordCounts:
        words = list(s.connection.scalars(select(tables.words.c.word).order_by(tables.words.c.id)))
        query = select(tables.postings.c.entries).order_by(tables.postings.c.word)
        packed = s.connection.scalars(query).all()
        starts = np.cumsum([0, *map(len, packed)]) // ENTRY.itemsize
        entries = np.frombuffer(b"".join(packed), ENTRY)
        del packed
        counts = np.minimum(entries["count"], _MOST_USES).astype(np.uint8)
        cells = counts, entries["index"].astype(np.int32), starts.astype(np.int32)
        return WordCounts(words, csc_array(cells, (s.archive.documents, len(words))).tocsr())

    return s.cached("word counts", read)


def rates(s: Snapshot, articles: Numbers, weights: Floats, budget: int = BUDGET) -> keyness.Rates:
    """`weights` has the weight of one article in each stratum. Some must have a weight."""
    each = weights[strata(s).of_article[articles]]
    articles, each = articles[each > 0], each[each > 0]
    return keyness.rates(word_counts(s).matrix, s.array("tokens"), articles, each, budget)


def key_words(
    s: Snapshot, a: keyness.Rates, b: keyness.Rates, z: float, limit: int, among: Mask | bool = True
) -> list[KeyWord]:
    words = word_counts(s).words
    return [
        KeyWord(word=words[w], rate=10_000 * a.mean[w], other_rate=10_000 * b.mean[w])
        for w in largest(keyness.keyness(a, b, z) * among, limit).tolist()
    ]
