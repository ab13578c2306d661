"""One topic or subtopic in full, at one time or over the whole archive."""

import numpy as np
from sqlalchemy import select

from chronotopic.app.queries.articles import Article, fetch, largest, subject_shares
from chronotopic.app.queries.graph import Related, related
from chronotopic.app.queries.leaders import InfluentialArticle, Leader, influential, leaders
from chronotopic.app.queries.periods import Period, eras, periods, rows_in, slice_at
from chronotopic.app.queries.schemas import Schema, Time
from chronotopic.app.queries.subtopics import subtopics_of
from chronotopic.app.queries.succession import Succession, successions
from chronotopic.app.queries.topics import (
    MIN_SHARE,
    OfSubtopic,
    RankedWord,
    Ranking,
    Topic,
    TopicSummary,
    known,
    ranked_words,
    shares,
    summaries,
    word_slices,
)
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import TOPICS, Grain

_WORDS, _PERIOD_WORDS, _ARTICLES = 20, 10, 8


class TopicChoice(Schema):
    year: Time | None = None
    """Words and articles of the period that holds this year, or the nearest; else of all time."""
    ranking: Ranking = "probability"


class Share(Schema):
    period: str
    year: float
    """The start of the period."""
    share: float | None
    """The mean proportion of the period's modelled articles; null if it has none."""
    low: float | None
    """With `high`, a 95% interval."""
    high: float | None
    documents: int
    """The number of modelled articles, which is the share's denominator."""
    articles: int
    """Those of them in which the topic has 10% or more."""


class PeriodWords(Schema):
    period: str
    year: float
    words: list[str]


class MovingWord(Schema):
    word: str
    early: float
    """Its probability in the topic's early periods."""
    late: float


class LeadingArticle(Article):
    proportion: float


class TopicHistory(Topic):
    share: float
    documents: OfSubtopic = None
    """Only for a subtopic: the articles whose largest subtopic it is."""
    peak: str | None
    shares: list[Share]
    periods: list[PeriodWords]
    """Its top words at the start of each era; for a subtopic, in up to 12 periods of its life."""
    rising: list[MovingWord]
    falling: list[MovingWord]
    authors: list[Leader]
    venues: list[Leader]
    related: list[Related]
    influential: list[InfluentialArticle]
    subtopics: list[TopicSummary]
    """A topic's, the earliest first."""
    successions: list[Succession]
    """Which of them gave way to which."""


class TopicDetail(TopicHistory):
    period: Period | None
    """The period of `articles`; null for all time."""
    words_period: Period | None
    """That of `words`: the same, or for a subtopic the nearest of `periods`."""
    ranking: Ranking
    words: list[RankedWord]
    articles: list[LeadingArticle]
    """For a period without articles, those of the nearest periods on either side."""


def moving_words(s: Snapshot, topic: int, direction: str, grain: Grain) -> list[MovingWord]:
    query = select(grain.moving_words).filter_by(topic=topic, direction=direction).order_by("rank")
    return [MovingWord(**row) for row in s.connection.execute(query).mappings()]


def _word_slices(s: Snapshot, topic: int, grain: Grain, articles: list[int]) -> list[int]:
    """Where its words are listed. `articles` counts the topic's own in each slice."""
    if grain is TOPICS:
        return [era.slices[0] for era in eras(s) if era.modelled]
    alive = {t for era in eras(s) if any(articles[slice(*era.slices)]) for t in range(*era.slices)}
    return [t for t in word_slices(s, topic, grain) if t in alive]


def _history(s: Snapshot, topic: int, ranking: Ranking, grain: Grain) -> TopicHistory:
    summary, fine, column = summaries(s, grain)[topic], periods(s), subject_shares(s, grain, topic)
    mean, low, high = (known(values) for values in shares(s, grain)[:, topic])
    own = np.bincount(s.array("slices")[column >= MIN_SHARE], minlength=len(fine)).tolist()
    return TopicHistory(
        id=topic,
        name=summary.name,
        parent=summary.parent,
        share=summary.share,
        documents=summary.documents,
        peak=summary.peak,
        shares=[
            Share(
                period=p.label,
                year=p.start,
                share=mean[t],
                low=low[t],
                high=high[t],
                documents=p.modelled,
                articles=own[t],
            )
            for t, p in enumerate(fine)
        ],
        periods=[
            PeriodWords(
                period=fine[t].label,
                year=fine[t].start,
                words=[w.word for w in ranked_words(s, topic, t, ranking, _PERIOD_WORDS, grain)],
            )
            for t in _word_slices(s, topic, grain, own)
        ],
        rising=moving_words(s, topic, "rising", grain),
        falling=moving_words(s, topic, "falling", grain),
        authors=leaders(s, topic, "author", grain),
        venues=leaders(s, topic, "venue", grain),
        related=related(s, topic, grain),
        influential=influential(s, topic, grain),
        subtopics=subtopics_of(s, topic) if grain is TOPICS else [],
        successions=successions(s, topic) if grain is TOPICS else [],
    )


def _rows_near(s: Snapshot, slice_id: int, counts: list[int]) -> slice:
    """A slice's articles; if its count is 0, as far as the nearest with one on either side."""
    filled = [period for period, count in zip(periods(s), counts, strict=True) if count]
    filled = filled or periods(s)
    before = next((p for p in reversed(filled) if p.slices[0] <= slice_id), filled[0])
    after = next((p for p in filled if p.slices[0] >= slice_id), filled[-1])
    return slice(rows_in(s, before).start, rows_in(s, after).stop)


def topic_detail(s: Snapshot, topic: int, choice: TopicChoice, grain: Grain) -> TopicDetail:
    column, ranking = subject_shares(s, grain, topic), choice.ranking
    key = "history", grain.name, topic, ranking
    history = s.recent(key, lambda: _history(s, topic, ranking, grain))
    if grain is not TOPICS and column.max() >= MIN_SHARE:
        column = column * (column >= MIN_SHARE)  # It has too few articles to fill every list.
    period, words_period, rows = None, None, slice(0, None)
    if choice.year is not None and s.archive.dated:
        slice_id = slice_at(s, choice.year)
        period = words_period = periods(s)[slice_id]
        counts = [at.documents if grain is TOPICS else at.articles for at in history.shares]
        rows = _rows_near(s, slice_id, counts)
        if grain is not TOPICS:
            stored = (periods(s)[slice_at(s, listed.year)] for listed in history.periods)
            words_period = min(stored, key=lambda p: abs(p.slices[0] - slice_id), default=None)
    words_slice = words_period.slices[0] if words_period else tables.ALL_SLICES
    numbers = rows.start + largest(column[rows], _ARTICLES)
    return TopicDetail(
        **dict(history),
        period=period,
        words_period=words_period,
        ranking=ranking,
        words=ranked_words(s, topic, words_slice, ranking, _WORDS, grain),
        articles=[LeadingArticle(**a, proportion=column[a["number"]]) for a in fetch(s, numbers)],
    )
