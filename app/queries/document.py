"""One article in full, its words marked by topic, and two articles side by side."""

from typing import Any

import numpy as np
from pydantic import Field, JsonValue
from sqlalchemy import Row, bindparam, select

from chronotopic.app.queries import similar
from chronotopic.app.queries.articles import (
    Article,
    fields,
    find_article,
    proportion_matrix,
    proportions,
)
from chronotopic.app.queries.inference import LEAST_SUBTOPIC
from chronotopic.app.queries.reasons import Connection, Reason, connection, reasons
from chronotopic.app.queries.schemas import NotFoundError, Schema, Text
from chronotopic.app.queries.similar import By, Counterpart, Era, Links, Neighbour, Overlap
from chronotopic.app.queries.topics import Floats, Topic, TopicPart, parts, shown_topics
from chronotopic.app.queries.vocabulary import analyzer, probabilities, vocabulary
from chronotopic.app.text import counted
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS
from chronotopic.modeling.storage.privacy import public_columns

MARKED_TOPICS = 5
LISTED = 6
_PART_LENGTH = 40_000
_LEAST_LIFT = 3
_TEXT = select(tables.texts.c.text, tables.texts.c.extra).filter_by(document=bindparam("number"))
_INFLUENCE = (
    select(tables.influences)
    .filter_by(document=bindparam("number"))
    .order_by(tables.influences.c.score.desc(), tables.influences.c.topic)
)


class Influence(Topic):
    score: float
    words: list[str]
    """The words that the article brought into the topic."""


class Document(Article):
    url: str | None
    """Its source, if that is an http or https address."""
    tokens: int
    unmodelled: str | None
    """Why it has no topics; null when it has."""
    dirichlet: list[float] | None
    """The posterior Dirichlet parameters of its proportions, by topic id."""
    topics: list[TopicPart]
    subtopics: list[TopicPart]
    text: str | None
    """Null if it is withheld, or the source had only word counts."""
    extra: dict[str, JsonValue]
    """The source's other bibliographic columns, and those that the owner has chosen to show."""
    response: float | None
    prediction: float | None


class DocumentDetail(Document):
    influence: list[Influence]
    counterparts: list[Counterpart]
    """The best link from each era in which any article is related to it."""
    eras: list[Era]
    similar: list[Neighbour]
    overlap: list[Overlap]


class Mark(Schema):
    start: int
    """An offset in the passage, in Unicode code points."""
    end: int
    topic: int


class Passage(Schema):
    """A long text is read in parts."""

    text: str
    marks: list[Mark]
    part: int
    parts: int


class PartChoice(Schema):
    part: int = Field(default=1, ge=1)
    """Which part of a long text."""


class Pair(Schema):
    a: Text
    """One article's id."""
    b: Text
    """The other's."""


class Comparison(Schema):
    a: Document
    b: Document
    distance: float | None
    """Null if either article was not modelled."""
    strength: float | None
    """From 0 to 1: how strongly their subjects and words link them."""
    connection: Connection | None
    reasons: list[Reason]


def _document_fields(s: Snapshot, row: Row[Any], withhold: bool) -> dict[str, Any]:
    wanted = {"number": row.number}
    text, extra = s.connection.execute(_TEXT, wanted).one()
    subtopics = proportion_matrix(s, SUBTOPICS)[row.number : row.number + 1].toarray()[0]
    has_topics = row.unmodelled is None
    return fields(s, row) | {
        "url": row.url if (row.url or "").lower().startswith(("http://", "https://")) else None,
        "dirichlet": s.array("dirichlet")[row.number].tolist() if has_topics else None,
        "topics": parts(s, proportions(s)[row.number], row.slice) if has_topics else [],
        "subtopics": parts(s, subtopics, row.slice, LEAST_SUBTOPIC, SUBTOPICS),
        "text": None if withhold else text,
        "extra": public_columns(extra, s.archive.shown_columns, text_withheld=withhold),
    }


def _influence(s: Snapshot, number: int) -> list[Influence]:
    shown = shown_topics(s)
    return [
        Influence(id=row.topic, name=shown[row.topic].name, score=row.score, words=row.words)
        for row in s.connection.execute(_INFLUENCE, {"number": number})
        if row.topic in shown
    ]


def document(s: Snapshot, article_id: str, withhold: bool) -> Document:
    return Document(**_document_fields(s, find_article(s, article_id), withhold))


def document_detail(
    s: Snapshot, article_id: str, withhold: bool, by: By = "subject"
) -> DocumentDetail:
    row = find_article(s, article_id)
    links = Links.of_article(s, row.number, by)
    return DocumentDetail(
        **_document_fields(s, row, withhold),
        influence=_influence(s, row.number),
        counterparts=links.counterparts(),
        eras=links.eras,
        similar=links.best(similar.LinkChoice(limit=LISTED)).items,
        overlap=links.overlapping(LISTED),
    )


def compare(s: Snapshot, pair: Pair, withhold: bool) -> Comparison:
    a, b = find_article(s, pair.a), find_article(s, pair.b)
    links, other = Links.of_article(s, a.number, "subject"), similar.profile_of(s, b.number)
    modelled = not (a.unmodelled or b.unmodelled)
    return Comparison(
        a=Document(**_document_fields(s, a, withhold)),
        b=Document(**_document_fields(s, b, withhold)),
        distance=links.distances([b.number])[0] if modelled else None,
        strength=links.strengths([b.number])[0] if modelled else None,
        connection=connection(s, links.profile, other) if modelled else None,
        reasons=reasons(s, links.profile, other),
    )


def _cut(text: str, place: int) -> int:
    """The end of the first paragraph, or else word, soon after a place."""
    ends = (text.find(gap, place, place + 2_000) for gap in ("\n\n", "\n", " "))
    return next((end for end in ends if end > 0), place) if place else 0


def marked(
    s: Snapshot, text: str, mix: Floats, slice_id: int, topics: list[TopicPart], part: int = 1
) -> Passage:
    """One part of a text, with each characteristic word marked by its most likely topic.

    A word is characteristic if that topic is likelier than all others together, and uses the word
    several times as much as topics do on average.
    """
    count = max(round(len(text) / _PART_LENGTH), 1)
    if part > count:
        raise NotFoundError(f"This text has {counted(count, 'part')}.")
    end = _cut(text, part * _PART_LENGTH) if part < count else len(text)
    text = text[_cut(text, (part - 1) * _PART_LENGTH) : end]
    ids = vocabulary(s)
    spans = analyzer(s).spans(text) if topics else []
    words = list({term for _, _, term in spans})
    chosen: dict[str, int] = {}
    if words:
        likely = probabilities(s, [ids[word] for word in words], slice_id)[:, 0]
        joint = likely * mix
        best, rows = joint.argmax(axis=1), np.arange(len(words))
        characteristic = joint[rows, best] > joint.sum(axis=1) / 2
        characteristic &= likely[rows, best] >= likely.mean(axis=1) * min(_LEAST_LIFT, len(mix) / 2)
        keyed = {topic.id for topic in topics[:MARKED_TOPICS]}
        found = zip(words, best.tolist(), characteristic.tolist(), strict=True)
        chosen = {word: k for word, k, tells in found if tells and k in keyed}
    marks = [Mark(start=a, end=b, topic=chosen[term]) for a, b, term in spans if term in chosen]
    return Passage(text=text, marks=marks, part=part, parts=count)


def passage(s: Snapshot, article: Document, part: int = 1) -> Passage:
    """Empty if the article has no text to show."""
    row = find_article(s, article.id)
    mix = proportions(s)[row.number]
    return marked(s, article.text or "", mix, row.slice, article.topics, part)
