"""Words' curves within one topic, with their bands and the raw counts behind them."""

import numpy as np
from pydantic import Field
from sqlalchemy import bindparam, select

from chronotopic.app.queries.periods import periods
from chronotopic.app.queries.schemas import Listing, Schema, Text
from chronotopic.app.queries.topic import moving_words
from chronotopic.app.queries.topics import (
    Topic,
    find_topic,
    leading_words,
    shown_topics,
    topic_count,
)
from chronotopic.app.queries.vocabulary import Absence, absence, spelled, vocabulary
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage import packing, tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.uses import by_slice, is_lower_bound, uses_of

MAX_WORDS = 8
_Z_95 = 1.96
# By Markov's inequality, no more than 2.5% of a posterior lies above 40 times its mean. This holds
# the band of a word that a topic hardly uses, whose logarithm is far from normal.
_MARKOV = 40
_CURVE = (
    select(tables.curves, tables.words.c.topic)
    .join_from(tables.words, tables.curves, tables.words.c.id == tables.curves.c.word)
    .where(tables.curves.c.word == bindparam("word"))
)


class WordChoice(Schema):
    words: list[Text] = Field(default=[], max_length=MAX_WORDS)
    """Words or phrases, separated by commas. The default is those that rise and fall most."""


class TrendPoint(Schema):
    period: str
    year: float
    """The start of the period."""
    probability: float
    low: float
    """With `high`, a 95% band."""
    high: float
    count: int
    """Its uses in the period's articles, in all topics."""
    documents: int
    """The period's articles that hold it."""
    modelled: int
    """All the period's modelled articles."""


class Trend(Schema):
    word: str
    main_topic: Topic | None
    """The topic that uses it most, unless that is hidden."""
    points: list[TrendPoint]
    at_least: bool
    """If the counts may be too low: a phrase of a migrated archive that overlaps another."""


class Crossing(Schema):
    """Where one word gives way to the other."""

    earlier: str
    later: str
    period: str
    year: float


class Trends(Listing[Trend]):
    model_config = Schema.model_config

    topic: Topic
    missing: list[Absence]
    """Words asked for that the model does not have."""
    crossing: Crossing | None
    """For two words, if one overtakes the other in the topic."""
    raw_crossing: Crossing | None
    """The same by their raw counts in the whole archive."""


def typed_words(s: Snapshot, typed: list[str]) -> list[str]:
    """Commas separate words, and so do spaces outside the model's own phrases."""
    words: list[str] = []
    for piece in ",".join(typed).split(","):
        phrase = spelled(s, piece.strip())
        words += [phrase] if phrase in vocabulary(s) else [spelled(s, w) for w in piece.split()]
    return list(dict.fromkeys(words))


def _telling_words(s: Snapshot, topic: int) -> list[str]:
    """Of the words that fall and rise most, those that come nearest to vanishing or appearing."""
    falling = sorted(moving_words(s, topic, "falling")[:4], key=lambda w: w.late / w.early)
    rising = sorted(moving_words(s, topic, "rising")[:4], key=lambda w: w.early / w.late)
    moving = falling[:2] + rising[:2]
    return [w.word for w in moving] or leading_words(s, topic, tables.ALL_SLICES)[:3]


def _trend(s: Snapshot, topic: int, word: str) -> Trend:
    row = s.connection.execute(_CURVE, {"word": vocabulary(s)[word]}).one()
    mean = packing.unpack_probabilities(row.probabilities, topic_count(s))[:, topic]
    reach = np.exp(_Z_95 * packing.unpack_spreads(row.spreads, topic_count(s))[:, topic])
    high = np.minimum(mean * np.minimum(reach, _MARKOV), 1)
    band = (column.tolist() for column in (mean, mean / reach, high))
    values = zip(periods(s), *band, *by_slice(s, uses_of(s, word)), strict=False)
    points = [
        TrendPoint(
            period=p.label,
            year=p.start,
            probability=probability,
            low=low,
            high=high,
            count=count,
            documents=documents,
            modelled=p.modelled,
        )
        for p, probability, low, high, count, documents in values
    ]
    return Trend(
        word=word,
        main_topic=shown_topics(s).get(row.topic),
        points=points,
        at_least=is_lower_bound(s, word),
    )


def _crossing(trends: list[Trend], measure: str) -> Crossing | None:
    """The one division of time that best has one word ahead before it and the other after."""
    if len(trends) != 2:
        return None
    first, second = np.array([[getattr(p, measure) for p in t.points] for t in trends], float)
    lead = first - second
    differing = np.flatnonzero(lead)
    lead = lead[differing]
    before = np.cumsum(lead)[:-1]
    after = lead.sum() - before
    turns = np.flatnonzero((before * after < 0) & (lead[:-1] * before > 0) & (lead[1:] * after > 0))
    if not len(turns):
        return None
    turn = turns[np.abs(before - after)[turns].argmax()]
    earlier, later = trends if before[turn] > 0 else trends[::-1]
    point = later.points[differing[turn + 1]]
    return Crossing(earlier=earlier.word, later=later.word, period=point.period, year=point.year)


def trends(s: Snapshot, topic: int, choice: WordChoice) -> Trends:
    found = find_topic(s, topic)
    words = typed_words(s, choice.words) or _telling_words(s, topic)
    if len(words) > MAX_WORDS:
        raise InputError(f"Plot at most {MAX_WORDS} words at a time.")
    items = [_trend(s, topic, word) for word in words if word in vocabulary(s)]
    return Trends(
        topic=found,
        items=items,
        total=len(items),
        missing=[absence(s, word) for word in words if word not in vocabulary(s)],
        crossing=_crossing(items, "probability"),
        raw_crossing=_crossing(items, "count"),
    )
