"""What the archive is."""

from typing import Any

from sqlalchemy import func, select

from chronotopic.app.queries.facets import owners_facets
from chronotopic.app.queries.periods import Period, periods
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import shown_topics, topic_count
from chronotopic.app.queries.years import year_counts
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS


class Archive(Schema):
    title: str
    description: str
    fit: str
    """Names the fit in citations. Equal inputs and settings give an equal name."""
    built: str
    version: str
    documents: int
    modelled: int
    """The articles that have topics."""
    tokens: float
    words: int
    """The size of the vocabulary."""
    topics: int
    """Hidden ones are not counted."""
    subtopics: int
    """Likewise."""
    has_subtopics: bool
    """Whether the build found any, hidden or not."""
    authors: int
    facets: list[str]
    """The filters that the owner added to `author` and `venue`."""
    dated: bool
    min_year: int | None
    max_year: int | None
    slice_span: str | None
    """The length of a period, in words."""
    periods: list[Period]
    response: str | None
    """The column that the supervised model predicts, if one was fitted."""
    text_withheld: bool


def archive(s: Snapshot, withhold: bool) -> Archive:
    def read() -> Archive:
        years, fit, response = year_counts(s), s.report("fit"), s.report("response")
        row: dict[str, Any] = s.archive._asdict() | {"text_withheld": withhold}
        return Archive(
            **row,
            words=fit["words"],
            topics=len(shown_topics(s)),
            subtopics=len(shown_topics(s, SUBTOPICS)),
            has_subtopics=topic_count(s, SUBTOPICS) > 0,
            authors=s.connection.scalar(select(func.count()).select_from(tables.authors)) or 0,
            facets=[facet.parameter for facet in owners_facets(s)],
            min_year=years[0].year if years else None,
            max_year=years[-1].year if years else None,
            slice_span=fit["slice_span"],
            periods=periods(s),
            response=response["column"] if response else None,
        )

    return s.cached(("archive", withhold), read)
