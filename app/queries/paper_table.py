"""The table that a paper gives of its topics: name, words, share, trend and a typical article."""

import numpy as np

from chronotopic.app.queries.articles import Article, fetch, fullness
from chronotopic.app.queries.mixes import Kind, mixes_of
from chronotopic.app.queries.set_trends import GrainTrends, TopicTrend, span_of
from chronotopic.app.queries.sets import ArticleSet
from chronotopic.app.queries.topics import leading_words
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import GRAINS


class TopicRow(TopicTrend):
    words: list[str]
    """Its most distinctive; within a window of years, those of the set's middle period."""
    article: Article
    """The set's article of ordinary length in which it is largest."""


def paper_table(s: Snapshot, wanted: ArticleSet, kind: Kind = "topic") -> list[TopicRow]:
    """The largest topic first."""
    span, mixes = span_of(s, wanted), mixes_of(s, kind)
    rows = np.flatnonzero(span.inside)
    if not len(rows):
        return []
    found, tokens = GrainTrends(s, mixes, span), s.array("tokens")[rows]
    ranked = [k for k in mixes.ranked(found.shares) if found.shares[k] > 0]
    typical = rows[
        mixes.table.matrix[rows].multiply(fullness(tokens)[:, None]).tocsc().argmax(axis=0)
    ]
    middle = tables.ALL_SLICES if wanted.mask(s).all() else s.array("slices")[rows[len(rows) // 2]]
    return [
        TopicRow(
            **dict(found.of(k)),
            words=leading_words(s, k, int(middle), GRAINS[kind]),
            article=Article(**row),
        )
        for k, row in zip(ranked, fetch(s, typical[ranked]), strict=True)
    ]
