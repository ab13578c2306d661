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


def batches(numbers: Numbers) -> Iterator[Numbers]:
    return (numbers[first : first + _BATCH] for first in range(0, len(numbers), _BATCH))


def _extras(s: Snapshot, batch: Numbers) -> list[dict[str, Any]]:
    shown, withheld = s.archive.shown_columns, s.archive.text_withheld
    stored = dict(s.connection.execute(_EXTRAS, {"numbers": batch.tolist()}).all())
    return [public_columns(stored[n], shown, text_withheld=withheld) for n in batch.tolist()]


def references(s: Snapshot, batch: Numbers) -> list[Reference]:
    subtopics = shown_topics(s, SUBTOPICS)
    rows = fetch(s, batch)
    for row, extra in zip(rows, _extras(s, batch), strict=True):
        row.update(subtopic=subtopics.get(row["subtopic"]), extra=extra)
    return [Reference(**row) for row in rows]


def article_table(s: Snapshot, numbers: Numbers) -> tuple[list[str], Iterator[list[Any]]]:
    """A header and a row for each article: its citation, other columns, and each topic's share."""
    topics = list(shown_topics(s))
    own = ["id", "title", "year", "date", "authors", "venue", "url", "topic", "topic_name"]
    own += ["subtopic", "subtopic_name"]
    shares = [f"topic_{k}" for k in topics]
    others = {name: 0 for batch in batches(numbers) for one in _extras(s, batch) for name in one}

    def rows() -> Iterator[list[Any]]:
        for batch in batches(numbers):
            mixes = proportions(s)[batch][:, topics].astype(float).round(_DIGITS).tolist()
            for a, mix, known in zip(references(s, batch), mixes, modelled(s)[batch], strict=True):
                yield [
                    *(a.id, a.title, a.year, a.date, "; ".join(a.authors), a.venue, a.url),
                    *((a.topic.id, a.topic.name) if a.topic else (None, None)),
                    *((a.subtopic.id, a.subtopic.name) if a.subtopic else (None, None)),
                    *map(a.extra.get, others),
                    *(mix if known else [None] * len(topics)),
                ]

    taken = {*own, *shares}
    return [*own, *(f"source_{n}" if n in taken else n for n in others), *shares], rows()
