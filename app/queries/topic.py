"""One topic in full, at one time or over the whole archive."""

from sqlalchemy import select

from chronotopic.app.queries.articles import Article, fetch, largest, proportions
from chronotopic.app.queries.graph import Related, related
from chronotopic.app.queries.periods import Period, eras, periods, rows_in, slice_at
from chronotopic.app.queries.schemas import Schema, Time
from chronotopic.app.queries.topics import (
    RankedWord,
    Ranking,
    Topic,
    find_topic,
    known,
    ranked_words,
    shares,
    summaries,
)
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot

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


class PeriodWords(Schema):
    period: str
    year: float
    words: list[str]


class MovingWord(Schema):
    word: str
    early: float
    """Its probability in the topic's early periods."""
    late: float


class Leader(Schema):
    name: str
    weight: float
    """The sum of the topic's proportion over their articles."""
    documents: int


class LeadingArticle(Article):
    proportion: float


class InfluentialArticle(Article):
    score: float
    words: list[str]
    """The words that it brought into the topic."""


class TopicHistory(Topic):
    share: float
    peak: str | None
    shares: list[Share]
    periods: list[PeriodWords]
    """Its top words at the start of each era."""
    rising: list[MovingWord]
    falling: list[MovingWord]
    authors: list[Leader]
    venues: list[Leader]
    related: list[Related]
    influential: list[InfluentialArticle]


class TopicDetail(TopicHistory):
    period: Period | None
    """The period of `words` and `articles`; null for all time."""
    ranking: Ranking
    words: list[RankedWord]
    articles: list[LeadingArticle]
    """For a period without articles, those of the nearest periods on either side."""


def moving_words(s: Snapshot, topic: int, direction: str) -> list[MovingWord]:
    query = select(tables.moving_words).filter_by(topic=topic, direction=direction).order_by("rank")
    return [MovingWord(**row) for row in s.connection.execute(query).mappings()]


def _leaders(s: Snapshot, topic: int, kind: str) -> list[Leader]:
    query = select(tables.leaders).filter_by(topic=topic, kind=kind).order_by("rank")
    return [Leader(**row) for row in s.connection.execute(query).mappings()]


def _influential(s: Snapshot, topic: int) -> list[InfluentialArticle]:
    c = tables.influences.c
    query = select(tables.influences).where(c.topic == topic, c.score > 0)
    rows = s.connection.execute(query.order_by(c.score.desc(), c.document).limit(_ARTICLES)).all()
    return [
        InfluentialArticle(**article, score=row.score, words=row.words)
        for row, article in zip(rows, fetch(s, [row.document for row in rows]), strict=True)
    ]


def _history(s: Snapshot, topic: int, ranking: Ranking) -> TopicHistory:
    summary, fine = summaries(s)[topic], periods(s)
    mean, low, high = (known(values) for values in shares(s)[:, topic])
    firsts = [era.slices[0] for era in eras(s) if era.modelled]
    return TopicHistory(
        id=topic,
        name=summary.name,
        share=summary.share,
        peak=summary.peak,
        shares=[
            Share(
                period=p.label,
                year=p.start,
                share=mean[t],
                low=low[t],
                high=high[t],
                documents=p.modelled,
            )
            for t, p in enumerate(fine)
        ],
        periods=[
            PeriodWords(
                period=fine[t].label,
                year=fine[t].start,
                words=[w.word for w in ranked_words(s, topic, t, ranking, _PERIOD_WORDS)],
            )
            for t in firsts
        ],
        rising=moving_words(s, topic, "rising"),
        falling=moving_words(s, topic, "falling"),
        authors=_leaders(s, topic, "author"),
        venues=_leaders(s, topic, "venue"),
        related=related(s, topic),
        influential=_influential(s, topic),
    )


def _rows_near(s: Snapshot, slice_id: int) -> slice:
    """A slice's articles; if it has none, those of the nearest slice on either side that has."""
    filled = [period for period in periods(s) if period.modelled]
    before = next((p for p in reversed(filled) if p.slices[0] <= slice_id), filled[0])
    after = next((p for p in filled if p.slices[0] >= slice_id), filled[-1])
    return slice(rows_in(s, before).start, rows_in(s, after).stop)


def topic_detail(s: Snapshot, topic: int, choice: TopicChoice) -> TopicDetail:
    find_topic(s, topic)
    ranking = choice.ranking
    history = s.cached(("history", topic, ranking), lambda: _history(s, topic, ranking))
    period, slice_id, rows = None, tables.ALL_SLICES, slice(0, None)
    if choice.year is not None and s.archive.dated:
        slice_id = slice_at(s, choice.year)
        period = periods(s)[slice_id]
        rows = _rows_near(s, slice_id)
    column = proportions(s)[:, topic]
    numbers = rows.start + largest(column[rows], _ARTICLES)
    return TopicDetail(
        **dict(history),
        period=period,
        ranking=ranking,
        words=ranked_words(s, topic, slice_id, ranking, _WORDS),
        articles=[LeadingArticle(**a, proportion=column[a["number"]]) for a in fetch(s, numbers)],
    )
