"""The words that set some articles apart from others."""

import re
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from sqlalchemy import select

from chronotopic.app.queries.articles import Numbers, largest
from chronotopic.app.queries.mixes import strata
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import Floats
from chronotopic.modeling.analysis import keyness
from chronotopic.modeling.analysis.moments import critical_value
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.packing import unpack_entries

BUDGET = 250_000
"""Word counts read for one side of a comparison: about 3,500 abstracts, or 400 full texts."""
_LISTED_Z = 2.5  # Enough for a description: a word that is frequent in two articles can pass.
_LONG, _LEAST_USES = 200, 3  # In longer texts, a word used less is often of a heading or a byline.
_NUMERAL = re.compile(r"(?=.{3})m{0,2}(?:cm|cd|d?c{0,4})(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})")
_MOST_USES = 255  # Of one word in one article. A byte for each count keeps the matrix small.


class KeyWord(Schema):
    word: str
    rate: float
    """Its mean uses per 10,000 words of an article; for a large set, in an even sample."""
    other_rate: float
    """The same in the articles that the set is compared with."""
    clear: bool
    """If the difference holds after allowing for the number of words."""


class WordCounts(NamedTuple):
    words: list[str]
    topics: list[int]
    """The topic that uses each most."""
    matrix: csr_array
    """(articles, words), without Roman numerals or, among long texts, passing mentions."""


def word_counts(s: Snapshot) -> WordCounts:
    def read() -> WordCounts:
        rows = s.connection.execute(
            select(tables.words.c.word, tables.words.c.topic).order_by(tables.words.c.id)
        ).all()
        words, topics = [row.word for row in rows], [row.topic for row in rows]
        query = select(tables.postings.c.entries).order_by(tables.postings.c.word)
        uses, numbers, starts = unpack_entries(s.connection.scalars(query))
        counts = np.minimum(uses, _MOST_USES).astype(np.uint8)
        cells = counts, numbers, starts.astype(np.int32)
        if np.median(s.array("tokens")) > _LONG:
            counts[counts < _LEAST_USES] = 0
        for w in (w for w, word in enumerate(words) if _NUMERAL.fullmatch(word)):
            counts[starts[w] : starts[w + 1]] = 0
        matrix = csc_array(cells, (s.archive.documents, len(words)))
        matrix.eliminate_zeros()
        return WordCounts(words, topics, matrix.tocsr())

    return s.cached("word counts", read)


def rates(s: Snapshot, articles: Numbers, weights: Floats, budget: int = BUDGET) -> keyness.Rates:
    """`weights` has the weight of one article in each stratum. Some must have a weight."""
    each = weights[strata(s).of_article[articles]]
    articles, each = articles[each > 0], each[each > 0]
    return keyness.rates(word_counts(s).matrix, s.array("tokens"), articles, each, budget)


def key_words(
    s: Snapshot, a: keyness.Rates, b: keyness.Rates, limit: int, among: Numbers | None = None
) -> list[KeyWord]:
    """Those that `a` uses more than `b`, of all words or `among` some, by a lower bound."""
    ids = np.flatnonzero(a.mean) if among is None else among
    a, b = (keyness.Rates(x.mean[ids], x.square[ids], x.n) for x in (a, b))
    (gap, error), words = keyness.keyness(a, b), word_counts(s).words
    # Twice the number of words, since variances of rare words are themselves roughly known.
    z = critical_value(2 * len(words if among is None else among) or 1)
    return [
        KeyWord(
            word=words[ids[i]],
            rate=10_000 * a.mean[i],
            other_rate=10_000 * b.mean[i],
            clear=bool(gap[i] > z * error[i]),
        )
        for i in largest(gap - _LISTED_Z * error, limit).tolist()
    ]
