"""Every article of a set, with its public columns and its topics, for taking away."""

from collections.abc import Iterator
from typing import Any

from pydantic import JsonValue
from sqlalchemy import bindparam, select

from chronotopic.app.queries.articles import Article, Numbers, fetch, modelled, proportions
from chronotopic.app.queries.topics import Topic, shown_topics
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS
from chronotopic.modeling.storage.privacy import public_columns

_BATCH = 2_000  # Both databases limit the values that one statement may bind.
_DIGITS = 5  # Proportions are estimated far less finely.
_EXTRAS = select(tables.texts.c.document, tables.texts.c.extra).where(
    tables.texts.c.document.in_(bindparam("numbers"))
)


class Reference(Article):
    subtopic: Topic | None
    url: str | None
    extra: dict[str, JsonValue]
    """The source's other public columns."""


def references(s: Snapshot, numbers: Numbers) -> Iterator[Reference]:
    shown, withheld = s.archive.shown_columns, s.archive.text_withheld
    for first in range(0, len(numbers), _BATCH):
        batch = numbers[first : first + _BATCH].tolist()
        extras = dict(s.connection.execute(_EXTRAS, {"numbers": batch}).all())
        for number, row in zip(batch, fetch(s, batch), strict=True):
            extra = public_columns(extras[number], shown, text_withheld=withheld)
            subtopic = shown_topics(s, SUBTOPICS).get(row["subtopic"])
            yield Reference(**row | {"subtopic": subtopic}, extra=extra)


def article_table(s: Snapshot, numbers: Numbers) -> tuple[list[str], list[list[Any]]]:
    """A header and a row for each article: its citation, other columns, and each topic's share."""
    topics, found = list(shown_topics(s)), list(references(s, numbers))
    own = ["id", "title", "year", "date", "authors", "venue", "url", "topic", "topic_name"]
    own += ["subtopic", "subtopic_name"]
    shares = [f"topic_{k}" for k in topics]
    others = list(dict.fromkeys(name for one in found for name in one.extra))
    mixes = proportions(s)[numbers][:, topics].astype(float).round(_DIGITS).tolist()
    rows = [
        [
            *(a.id, a.title, a.year, a.date, "; ".join(a.authors), a.venue, a.url),
            *((a.topic.id, a.topic.name) if a.topic else (None, None)),
            *((a.subtopic.id, a.subtopic.name) if a.subtopic else (None, None)),
            *map(a.extra.get, others),
            *(mix if has_topics else [None] * len(topics)),
        ]
        for a, mix, has_topics in zip(found, mixes, modelled(s)[numbers].tolist(), strict=True)
    ]
    taken = {*own, *shares}
    return [*own, *(f"source_{n}" if n in taken else n for n in others), *shares], rows
