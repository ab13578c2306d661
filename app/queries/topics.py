"""Topics or subtopics as a set: their names, words and shares. Hidden ones are in no list."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import Select, bindparam, select

from chronotopic.app.queries.periods import Period, eras, periods
from chronotopic.app.queries.schemas import Listing, LongPaging, NotFoundError, Schema
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import TOPICS, Grain
from chronotopic.modeling.storage.vectors import topic_count as topic_count

Ranking = Literal["probability", "distinctiveness"]
Floats = NDArray[np.floating[Any]]

OfSubtopic = Annotated[int | None, Field(exclude_if=lambda value: value is None)]
"""A field that a topic's reply leaves out."""

NO_SUBTOPICS = "This archive has no subtopics; a new build would find them."
MIN_SHARE = 0.1  # A topic's articles are those with this much of it; less is often noise.
_WORDS = 10
_LEAST_PART = 0.02  # A smaller proportion is too slight to list among an article's topics.
_PRIOR_ARTICLES = 10  # A period of n articles has the weight n / (n + 10) in a peak.


class RankedWord(Schema):
    word: str
    probability: float


class Topic(Schema):
    id: int
    name: str
    """The owner's label, or else its most distinctive words."""
    parent: OfSubtopic = None
    """Only for a subtopic: the id of its topic."""

    @property
    def path(self) -> tuple[str, int]:
        """Of its page."""
        return "topics" if self.parent is None else "subtopics", self.id

    @property
    def ink(self) -> str:
        """The class that colours it. A subtopic has its topic's colour."""
        return f"t{self.id if self.parent is None else self.parent}"

    @property
    def filter(self) -> dict[str, int]:
        """The parameter that selects its articles."""
        return {"topic" if self.parent is None else "subtopic": self.id}


class TopicSummary(Topic):
    share: float
    """Its mean proportion over all modelled articles."""
    words: list[str]
    """Its most distinctive words over the whole archive."""
    documents: OfSubtopic = None
    """Only for a subtopic: the articles whose largest subtopic it is."""
    shares: list[float | None]
    """Its share in each of the archive's `periods`; null where a period has no articles."""
    peak: str | None
    """The period in which its share is highest, discounting those with few articles."""
    centre: float | None
    """The mean date of its curve of shares: low for an early topic, high for a late one."""


class TopicPart(Topic):
    """A topic's part in an article, a year or an author's work."""

    proportion: float
    words: list[str]
    """Its most distinctive words in `period`."""
    period: str | None = None
    """That of the article or year; for a subtopic, the nearest in which its words are stored."""


class TopicOrder(LongPaging):
    sort: Literal["share", "time", "name", "id"] = "id"
    """Largest first, earliest first, alphabetically or by id."""


def topic_rows(s: Snapshot, grain: Grain = TOPICS) -> dict[int, Any]:
    """The rows of the topics that are shown, by id. Hiding a topic hides its subtopics."""

    def read() -> dict[int, Any]:
        rows = s.connection.execute(grain.topics.select().filter_by(hidden=False).order_by("id"))
        return {row.id: row for row in rows.all() if grain is TOPICS or row.parent in topic_rows(s)}

    return s.cached(("topic rows", grain.name), read)


def shown_topics(s: Snapshot, grain: Grain = TOPICS) -> dict[int, Topic]:
    """The topics that the owner has not hidden, by id."""

    def name() -> dict[int, Topic]:
        return {
            k: Topic(id=k, name=row.label or row.name, parent=row._mapping.get("parent"))
            for k, row in topic_rows(s, grain).items()
        }

    return s.cached(("shown topics", grain.name), name)


def find_topic(s: Snapshot, topic: int, grain: Grain = TOPICS) -> Topic:
    if found := shown_topics(s, grain).get(topic):
        return found
    if not (count := topic_count(s, grain)):
        raise NotFoundError(NO_SUBTOPICS)
    if 0 <= topic < count:
        raise NotFoundError(f"The archive's owner has hidden {grain.name} {topic}.")
    raise NotFoundError(f"There is no {grain.name} {topic}; ids run from 0 to {count - 1}.")


def shares(s: Snapshot, grain: Grain = TOPICS) -> Floats:
    """Each topic's share and the ends of its interval, shaped (3, topics, slices); NaN if empty."""

    def read() -> Floats:
        c, shape = grain.shares.c, (3, topic_count(s, grain), max(len(periods(s)), 1))
        rows = s.connection.execute(select(c.share, c.low, c.high).order_by(c.topic, c.slice))
        return np.array([tuple(row) for row in rows], float).T.reshape(shape)

    return s.cached(("shares", grain.name), read)


def pooled(values: Floats, weights: Sequence[float] | NDArray[Any], bins: list[Period]) -> Floats:
    """Weighted means of (..., slices) within each bin; NaN where a bin has no weight."""
    firsts = [period.slices[0] for period in bins]
    totals = np.add.reduceat(np.asarray(weights, float), firsts)
    sums = np.add.reduceat(np.nan_to_num(values) * weights, firsts, axis=-1)
    return np.asarray(sums / np.where(totals > 0, totals, np.nan))


def peak(values: Floats, bins: list[Period]) -> str:
    """The bin of highest value, with each pulled towards the usual one if it has few articles."""
    articles = np.array([period.modelled for period in bins])
    values = np.nan_to_num(values)
    excess = (
        (values - np.average(values, weights=articles)) * articles / (articles + _PRIOR_ARTICLES)
    )
    return bins[int(np.where(articles > 0, excess, -np.inf).argmax())].label


def known(values: Floats) -> list[float | None]:
    """JSON has no NaN."""
    return [None if value != value else value for value in values.tolist()]


def leading_words(s: Snapshot, topic: int, slice_id: int, grain: Grain = TOPICS) -> list[str]:
    """A topic's most distinctive words in one slice, or in `ALL_SLICES`.

    Its most probable would often begin with filler that all topics share, such as "method".
    """

    def read() -> list[str]:
        return [w.word for w in ranked_words(s, topic, slice_id, "distinctiveness", _WORDS, grain)]

    return s.cached(("leading words", grain.name, topic, slice_id), read)


@cache
def _top_words(grain: Grain) -> Select[Any, Any]:
    c = grain.top_words.c
    wanted: dict[str, Any] = {name: bindparam(name) for name in ("topic", "slice", "ranking")}
    return (
        select(c.word, c.probability).filter_by(**wanted).order_by(c.rank).limit(bindparam("limit"))
    )


def word_slices(s: Snapshot, topic: int, grain: Grain) -> list[int]:
    """The slices in which a topic's top words are stored: all, or for a subtopic a few."""
    c = grain.top_words.c
    query = select(c.slice).distinct().where(c.topic == topic, c.slice >= 0).order_by(c.slice)
    return s.cached(("word slices", grain.name, topic), lambda: list(s.connection.scalars(query)))


def word_slice(s: Snapshot, topic: int, slice_id: int, grain: Grain) -> int:
    """The nearest of a topic's `word_slices`."""
    if grain is TOPICS or slice_id == tables.ALL_SLICES:
        return slice_id
    return min(word_slices(s, topic, grain), key=lambda t: abs(t - slice_id), default=slice_id)


def ranked_words(
    s: Snapshot, topic: int, slice_id: int, ranking: Ranking, limit: int, grain: Grain = TOPICS
) -> list[RankedWord]:
    """A subtopic's are those of the nearest of its `word_slices`."""
    slice_id = word_slice(s, topic, slice_id, grain)
    wanted = {"topic": topic, "slice": slice_id, "ranking": ranking, "limit": limit}
    rows = s.connection.execute(_top_words(grain), wanted)
    return [RankedWord(word=word, probability=probability) for word, probability in rows]


def parts(
    s: Snapshot,
    proportions: Floats,
    slice_id: int,
    least: float = _LEAST_PART,
    grain: Grain = TOPICS,
) -> list[TopicPart]:
    """The shown topics that hold at least `least` of a mix, and its largest, largest first."""
    shown, dated = shown_topics(s, grain), s.archive.dated and slice_id != tables.ALL_SLICES
    ranked = [k for k in np.argsort(-proportions, kind="stable").tolist() if k in shown]
    return [
        TopicPart(
            **dict(shown[k]),
            proportion=proportions[k],
            words=leading_words(s, k, slice_id, grain),
            period=periods(s)[word_slice(s, k, slice_id, grain)].label if dated else None,
        )
        for k in ranked
        if proportions[k] >= least or (k == ranked[0] and proportions[k] > 0)
    ]


def summaries(s: Snapshot, grain: Grain = TOPICS) -> dict[int, TopicSummary]:
    """Every shown topic, by id."""

    def summary(topic: Topic) -> TopicSummary:
        curve, fine, bins = shares(s, grain)[0, topic.id], periods(s), eras(s)
        height = centre = None
        if fine:
            coarse = np.nan_to_num(pooled(curve, [p.modelled for p in fine], bins))
            height = peak(coarse, bins)
            centre = np.average([(p.start + p.end) / 2 for p in bins], weights=coarse + 1e-12)
        row = topic_rows(s, grain)[topic.id]
        return TopicSummary(
            **dict(topic),
            share=row.share,
            documents=row._mapping.get("documents"),
            words=leading_words(s, topic.id, tables.ALL_SLICES, grain),
            shares=known(curve) if fine else [],
            peak=height,
            centre=centre,
        )

    return s.cached(
        ("summaries", grain.name),
        lambda: {k: summary(t) for k, t in shown_topics(s, grain).items()},
    )


def sorted_topics(s: Snapshot, sort: str, grain: Grain = TOPICS) -> list[TopicSummary]:
    keys = {
        "share": lambda t: -t.share,
        "time": lambda t: t.centre or 0,
        "name": lambda t: t.name.casefold(),
        "id": lambda t: t.id,
    }
    return sorted(summaries(s, grain).values(), key=keys[sort])


def list_topics(s: Snapshot, order: TopicOrder) -> Listing[TopicSummary]:
    return order.of(sorted_topics(s, order.sort))
