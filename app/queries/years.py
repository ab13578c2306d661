"""The archive year by year."""

import numpy as np

from chronotopic.app.queries.articles import (
    Article,
    Numbers,
    fetch,
    front_matter_last,
    mean_mix,
    proportions,
)
from chronotopic.app.queries.periods import Years
from chronotopic.app.queries.schemas import Listing, NotFoundError, Paging, Schema
from chronotopic.app.queries.topics import TopicPart, parts
from chronotopic.modeling.storage.database import Snapshot

_TOPICS = 10


class YearCount(Schema):
    year: int
    documents: int


class YearTopic(TopicPart):
    article: Article
    """The year's article in which the topic is largest."""


class YearDetail(YearCount):
    previous: int | None
    """The nearest earlier year with articles."""
    next: int | None
    topics: list[YearTopic]
    articles: Listing[Article]


def year_counts(s: Snapshot) -> list[YearCount]:
    """The years that have articles."""

    def count() -> list[YearCount]:
        years, counts = np.unique(s.array("years"), return_counts=True)
        return [YearCount(year=y, documents=n) for y, n in zip(years, counts, strict=True)]

    return s.cached("year counts", count) if s.archive.dated else []


def dated_years(s: Snapshot) -> list[YearCount]:
    """The same, for a view that makes no sense without dates."""
    if not s.archive.dated:
        raise NotFoundError("This archive has no dates.")
    return year_counts(s)


def _topics(s: Snapshot, numbers: Numbers) -> list[YearTopic]:
    mix = mean_mix(s, numbers)
    if mix is None:
        return []
    middle_slice = int(s.array("slices")[numbers[len(numbers) // 2]])
    leading = parts(s, mix, middle_slice, least=0.01)[:_TOPICS]
    best = [numbers[proportions(s)[numbers, topic.id].argmax()] for topic in leading]
    return [
        YearTopic(**dict(topic), article=Article(**row))
        for topic, row in zip(leading, fetch(s, best), strict=True)
    ]


def year_detail(s: Snapshot, year: int, paging: Paging) -> YearDetail:
    years = [count.year for count in dated_years(s)]
    if not years[0] <= year <= years[-1]:
        raise NotFoundError(f"This archive runs from {years[0]} to {years[-1]}.")
    numbers = np.flatnonzero(Years(year_from=year, year_to=year).mask(s))
    articles = [Article(**row) for row in fetch(s, front_matter_last(s, numbers)[paging.window])]
    return YearDetail(
        year=year,
        documents=len(numbers),
        previous=max((y for y in years if y < year), default=None),
        next=min((y for y in years if y > year), default=None),
        topics=s.cached(("year topics", year), lambda: _topics(s, numbers)),
        articles=Listing(items=articles, total=len(numbers)),
    )
