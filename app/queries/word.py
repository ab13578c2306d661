"""One word: how often it is used, and by which topics at which times."""

import numpy as np
from scipy.sparse import csr_array
from sqlalchemy import bindparam, select

from chronotopic.app.queries.articles import proportion_columns, proportions
from chronotopic.app.queries.periods import eras, periods
from chronotopic.app.queries.schemas import NotFoundError, Schema
from chronotopic.app.queries.topics import Floats, Topic, known, peak, pooled, shown_topics
from chronotopic.app.queries.vocabulary import (
    Absence,
    absence,
    analyzer,
    near_spellings,
    probabilities,
    spelled,
    vocabulary,
)
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS, Grain
from chronotopic.modeling.storage.packing import unpack_counts
from chronotopic.modeling.storage.uses import by_slice, is_lower_bound, uses_of

_TOPICS, _LEAST_SHARE = 8, 0.02  # More or thinner bands could not be labelled.
_COUNTS = select(tables.words.c.documents, tables.words.c.counts).filter_by(id=bindparam("word"))


class UnknownWordError(NotFoundError):
    def __init__(self, absent: Absence) -> None:
        near = f" Near spellings: {', '.join(absent.near)}." if absent.near else ""
        super().__init__(f"“{absent.word}” was not counted in this archive.{near}")
        self.absent = absent


class WordPeriod(Schema):
    period: str
    year: float
    """The start of the period."""
    count: int
    documents: int
    """The period's articles that hold the word."""
    tokens: float
    """All the terms that the model counted in the period."""


class WordTopic(Topic):
    share: float
    """The part of the word's uses that the model gives to this topic."""
    shares: list[float | None]
    """The same in each of `periods`; null where the word is not used."""
    peak: str | None
    """The period in which the topic uses it most, discounting those with few articles."""


class Word(Schema):
    word: str
    reason: str | None
    """Why the model leaves it out; null for a word of the model."""
    forms: list[str]
    """The inflections that are counted as this word, the commonest first."""
    documents: int
    count: int | None
    """Its uses in titles and texts, inside phrases too; null for a stop word or a rare word."""
    at_least: bool
    """If the counts may be too low: a phrase of a migrated archive that overlaps another."""
    near: list[str]
    """Words of the model that are spelled nearly alike."""
    periods: list[WordPeriod]
    topics: list[WordTopic]
    subtopics: list[WordTopic]

    @classmethod
    def outside(cls, absent: Absence) -> "Word":
        return cls(
            **dict(absent),
            forms=[absent.word],
            count=None,
            at_least=False,
            periods=[],
            topics=[],
            subtopics=[],
        )


def topic_tokens(s: Snapshot, grain: Grain) -> Floats:
    """How many words each topic drew in each slice. A share would overweight short articles."""

    def count() -> Floats:
        shape = s.archive.documents, max(len(periods(s)), 1)
        cells = s.array("tokens").astype(np.float32), s.array("slices"), np.arange(shape[0] + 1)
        shares = proportions(s).T if grain is TOPICS else proportion_columns(s, grain)
        drawn = shares @ csr_array(cells, shape)
        return np.asarray(drawn if grain is TOPICS else drawn.toarray(), float)

    return s.cached(("topic tokens", grain.name), count)


def uses(s: Snapshot, word: str, grain: Grain = TOPICS) -> tuple[int, Floats]:
    """How many articles use a word, and its count divided among (topics, slices) by Bayes' rule."""
    word_id = vocabulary(s)[word]
    row = s.connection.execute(_COUNTS, {"word": word_id}).one()
    joint = probabilities(s, [word_id], grain=grain)[0].T * topic_tokens(s, grain)
    return row.documents, joint / np.maximum(joint.sum(axis=0), 1e-300) * unpack_counts(row.counts)


def word_detail(s: Snapshot, typed: str) -> Word:
    word = spelled(s, typed)
    absent = None if word in vocabulary(s) else absence(s, word)
    found = uses_of(s, word)
    if absent and not (absent.documents or len(found.documents)):
        raise UnknownWordError(absent)
    forms = analyzer(s).inflections(word)
    if absent and not len(found.documents):
        return Word.outside(absent).model_copy(update={"forms": forms})
    return Word(
        word=word,
        reason=absent.reason if absent else None,
        forms=forms,
        documents=len(found.documents),
        count=int(found.counts.sum()),
        at_least=is_lower_bound(s, word),
        near=near_spellings(s, word),
        periods=[
            WordPeriod(period=p.label, year=p.start, count=count, documents=held, tokens=p.tokens)
            for p, count, held in zip(periods(s), *by_slice(s, found), strict=False)
        ],
        topics=[] if absent else _topics(s, word, TOPICS),
        subtopics=[] if absent or not shown_topics(s, SUBTOPICS) else _topics(s, word, SUBTOPICS),
    )


def _topics(s: Snapshot, word: str, grain: Grain) -> list[WordTopic]:
    _, divided = uses(s, word, grain)
    counts, overall = divided.sum(axis=0), divided.sum(axis=1) / max(divided.sum(), 1)
    fine, bins, shown = periods(s), eras(s), shown_topics(s, grain)
    ranked = [k for k in np.argsort(-overall, kind="stable").tolist() if k in shown]

    def topic(k: int) -> WordTopic:
        shares = divided[k] / np.where(counts > 0, counts, np.nan)
        height = None
        if fine:
            tokens = np.array([p.tokens for p in fine])
            rates = pooled(divided[k] / np.maximum(tokens, 1), tokens, bins)
            height = peak(rates, bins)
        curve = known(shares) if fine else []
        return WordTopic(**dict(shown[k]), share=overall[k], shares=curve, peak=height)

    return [topic(k) for k in ranked[:_TOPICS] if overall[k] >= _LEAST_SHARE or k == ranked[0]]


def word_query(word: str) -> str:
    """The search that finds just the articles in which a term is counted."""
    return f'word:"{word}"'
