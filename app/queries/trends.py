"""Words' curves within one topic or subtopic, with their bands and the raw counts behind them."""

from functools import partial

import numpy as np
from pydantic import Field
from sqlalchemy import bindparam, select

from chronotopic.app.queries.crossing import Crossing, crossing
from chronotopic.app.queries.lines import JOINER, alternatives
from chronotopic.app.queries.periods import periods
from chronotopic.app.queries.schemas import Listing, Schema, Text
from chronotopic.app.queries.topic import TopicChoice, TopicDetail, moving_words, topic_detail
from chronotopic.app.queries.topics import (
    Topic,
    find_topic,
    leading_words,
    shown_topics,
)
from chronotopic.app.queries.vocabulary import Absence, absence, spelled, vocabulary
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.curves import read_curves
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import TOPICS, Grain
from chronotopic.modeling.storage.uses import by_slice, is_lower_bound, uses_of

MAX_WORDS = 8
_MAX_TERMS = 32  # As many as a search for them may have.
_Z_95 = 1.96
# By Markov's inequality, no more than 2.5% of a posterior lies above 40 times its mean. This holds
# the band of a word that a topic hardly uses, whose logarithm is far from normal.
_MARKOV = 40
_MAIN_TOPIC = select(tables.words.c.topic).filter_by(id=bindparam("word"))


class WordChoice(Schema):
    words: list[Text] = Field(default=[], max_length=MAX_WORDS)
    """Terms, separated by commas; `+` joins several into one line. By default, moving words."""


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


class Trends(Listing[Trend]):
    model_config = Schema.model_config

    topic: Topic
    missing: list[Absence]
    """Words asked for that the model does not have."""
    crossing: Crossing | None
    """For two words, if their bands and counts show that one overtakes the other in the topic."""
    raw_crossing: Crossing | None
    """The same by their raw counts in the whole archive."""


class TopicView(TopicChoice, WordChoice):
    pass


class PlottedTopic(TopicDetail):
    trends: Trends
    """The words that its page plots."""


def typed_words(s: Snapshot, typed: list[str]) -> list[str]:
    """Commas separate words, and so do spaces outside the model's own phrases."""
    words: list[str] = []
    for piece in ",".join(typed).split(","):
        phrase = spelled(s, piece.strip())
        words += [phrase] if phrase in vocabulary(s) else [spelled(s, w) for w in piece.split()]
    return list(dict.fromkeys(words))


def typed_lines(s: Snapshot, typed: list[str]) -> list[tuple[str, ...]]:
    """The terms of each line to plot."""
    lines: list[tuple[str, ...]] = []
    for piece in ",".join(typed).split(","):
        if len(terms := alternatives(piece)) > 1:
            lines.append(tuple(dict.fromkeys(spelled(s, term) for term in terms)))
        else:
            lines += zip(typed_words(s, [piece]))
    return list(dict.fromkeys(lines))


def _default_words(s: Snapshot, topic: int, grain: Grain) -> list[str]:
    """Of the words that fall and rise most, those that come nearest to vanishing or appearing."""
    falling = sorted(moving_words(s, topic, "falling", grain)[:4], key=lambda w: w.late / w.early)
    rising = sorted(moving_words(s, topic, "rising", grain)[:4], key=lambda w: w.early / w.late)
    moving = falling[:2] + rising[:2]
    return [w.word for w in moving] or leading_words(s, topic, tables.ALL_SLICES, grain)[:3]


def _trend(s: Snapshot, topic: int, terms: list[str], grain: Grain) -> Trend:
    """Several terms' probabilities are added, and their bands, which errs on the wide side."""
    ids = [vocabulary(s)[term] for term in terms]
    curves = read_curves(s, grain, ids, spreads=True)
    mean, reach = curves.probabilities()[..., topic], np.exp(_Z_95 * curves.spreads()[..., topic])
    high = np.minimum(mean * np.minimum(reach, _MARKOV), 1)
    band = (column.sum(axis=1).clip(max=1).tolist() for column in (mean, mean / reach, high))
    values = zip(periods(s), *band, *by_slice(s, uses_of(s, *terms)), strict=False)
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
        word=JOINER.join(terms),
        main_topic=shown_topics(s).get(
            s.connection.execute(_MAIN_TOPIC, {"word": ids[0]}).scalar_one()
        ),
        points=points,
        at_least=any(is_lower_bound(s, term) for term in terms),
    )


def trends(s: Snapshot, topic: int, choice: WordChoice, grain: Grain = TOPICS) -> Trends:
    found = find_topic(s, topic, grain)
    lines = typed_lines(s, choice.words) or list(zip(_default_words(s, topic, grain)))
    words = list(dict.fromkeys(word for line in lines for word in line))
    if len(lines) > MAX_WORDS or len(words) > _MAX_TERMS:
        raise InputError(f"Plot at most {MAX_WORDS} words, or lines of words, at a time.")
    counted = ([word for word in line if word in vocabulary(s)] for line in lines)
    items = [_trend(s, topic, terms, grain) for terms in counted if terms]
    plotted, points = [t.word for t in items], [t.points for t in items]
    return Trends(
        topic=found,
        items=items,
        total=len(items),
        missing=[absence(s, word) for word in words if word not in vocabulary(s)],
        crossing=crossing(plotted, points, raw=False),
        raw_crossing=crossing(plotted, points, raw=True),
    )


def plotted_topic(s: Snapshot, topic: int, view: TopicView, grain: Grain = TOPICS) -> PlottedTopic:
    detail = topic_detail(s, topic, view, grain)
    plot = partial(trends, s, topic, view, grain)
    curves = plot() if view.words else s.recent(("default trends", grain.name, topic), plot)
    return PlottedTopic(**dict(detail), trends=curves)
