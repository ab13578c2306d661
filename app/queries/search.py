"""Search with filters. The list and its histogram are cut from one array, so they agree."""

from typing import Literal

import numpy as np
from sqlalchemy import bindparam, func, select

from chronotopic.app.queries.alternatives import Alternative, alternatives
from chronotopic.app.queries.articles import (
    Article,
    Numbers,
    fetch,
    front_matter_last,
    largest,
    proportion_matrix,
    subject_shares,
)
from chronotopic.app.queries.authors import (
    Author,
    AuthorFilter,
    list_authors,
)
from chronotopic.app.queries.schemas import Listing, Paging, Schema
from chronotopic.app.queries.sets import ArticleSet, ranked
from chronotopic.app.queries.tally import Tally, tally
from chronotopic.app.queries.topics import Floats, TopicSummary, summaries
from chronotopic.app.queries.trends import MAX_WORDS, typed_words
from chronotopic.app.queries.vocabulary import absence, vocabulary
from chronotopic.app.queries.word import uses
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS, Grain
from chronotopic.modeling.storage.query import parse, sought
from chronotopic.modeling.storage.search import phrases_of
from chronotopic.modeling.storage.terms import Phrase, matches, terms

_NO_SLIP = 10  # A word in so many articles was left out for being common, and not misspelt.
_BEST_HITS = 100  # Later hits mostly mention a word in passing.
_SNIPPET, _LEAD_IN = 260, 80
_SCANNED = (2_000, 16_000, None)  # Most first hits come early, and folding a whole book is slow.
_NUMBER, _TEXT = tables.texts.c.document, tables.texts.c.text
_TEXTS = select(_NUMBER, _TEXT).where(_NUMBER.in_(bindparam("numbers")))
_OPENINGS = _TEXTS.with_only_columns(_NUMBER, func.substr(_TEXT, 1, _SNIPPET + 1))


class SearchFilter(ArticleSet, Paging):
    sort: Literal["relevance", "topic", "oldest", "newest"] = "relevance"
    """Without `q`, relevance is the topic's proportion, or else the date. Front matter is last."""


class Hit(Article):
    proportion: float | None
    """That of the subtopic or topic filtered by."""
    snippet: str | None
    highlights: list[tuple[int, int]]
    """Where the query's words start and end in the snippet."""


class Results(Listing[Hit]):
    model_config = Schema.model_config

    histogram: list[Tally]
    """All hits by period. The counts add up to `total`; an undated archive has none."""


class Leads(Schema):
    """What else in the archive a query may be after."""

    words: list[str]
    topics: list[TopicSummary]
    subtopics: list[TopicSummary]
    authors: list[Author]
    respellings: list[str]
    alternatives: list[Alternative]


def _page(s: Snapshot, numbers: Numbers, wanted: SearchFilter) -> Numbers:
    if wanted.sort in ("oldest", "newest"):
        numbers = np.sort(numbers)[:: 1 if wanted.sort == "oldest" else -1]
    elif wanted.subjects and (wanted.sort == "topic" or not wanted.q.strip()):
        numbers = numbers[
            largest(subject_shares(s, *wanted.subjects[-1])[numbers], wanted.window.stop)
        ]
    else:
        numbers = front_matter_last(s, numbers)
    return numbers[wanted.window]


def _snippet(query: tuple[Phrase, ...], text: str) -> tuple[str, list[tuple[int, int]]]:
    """The stretch around the first hit, or the opening; cut at spaces."""
    first = next(filter(None, (matches(query, text[:end], 1) for end in _SCANNED)), [])
    start = max(first[0][0] - _LEAD_IN, 0) if first else 0
    words = text[start : start + _SNIPPET].split()
    cut = start + _SNIPPET < len(text)
    if len(words) > 4:
        words = words[start > 0 : len(words) - cut]
    snippet = "… " * (start > 0) + " ".join(words) + " …" * cut
    return snippet, matches(query, snippet)


def results(s: Snapshot, wanted: SearchFilter, withhold: bool) -> Results:
    numbers = ranked(s, wanted)
    page = _page(s, numbers, wanted).tolist()
    texts: dict[int, str | None] = {}
    if not withhold:
        query = _TEXTS if wanted.q else _OPENINGS
        texts = dict(s.connection.execute(query, {"numbers": page}).all())
    hits, phrases = [], phrases_of(s, wanted.q)
    shares = subject_shares(s, *wanted.subjects[-1]) if wanted.subjects else None
    for number, row in zip(page, fetch(s, page), strict=True):
        snippet, highlights = (
            _snippet(phrases, whole) if (whole := texts.get(number)) else (None, [])
        )
        share = None if shares is None else shares[number]
        hits.append(Hit(**row, proportion=share, snippet=snippet, highlights=highlights))
    return Results(items=hits, total=len(numbers), histogram=tally(s, numbers))


def _subjects(s: Snapshot, query: str, fit: Floats, grain: Grain) -> list[TopicSummary]:
    """The topics that fit a query best, and then those whose names hold most of its words."""
    topics, typed = summaries(s, grain), set(terms(query))
    names = s.cached(("name terms", grain.name), lambda: [terms(t.name) for t in topics.values()])
    held = {k: len(typed.intersection(name)) for k, name in zip(topics, names, strict=True)}
    most = max([1, *held.values()])
    named = [k for k, count in held.items() if count == most]
    best = [k for k in largest(fit, 3).tolist() if k in topics and fit[k] >= fit.max() / 4]
    return [topics[k] for k in dict.fromkeys(best + named)]


def _use_of_all(s: Snapshot, words: list[str]) -> Floats:
    """For each topic, the geometric mean of its parts of the words' uses."""
    if not words:
        return np.zeros(0)
    totals = np.array([uses(s, word)[1].sum(axis=1) for word in words])
    return np.asarray(
        np.exp(np.log(totals / totals.sum(axis=1, keepdims=True) + 1e-6).mean(axis=0))
    )


def _among_hits(s: Snapshot, query: str) -> Floats:
    """How much of the best hits each subtopic holds."""
    best = ranked(s, ArticleSet(q=query))[:_BEST_HITS]
    return np.asarray(proportion_matrix(s, SUBTOPICS)[best].sum(axis=0))


def leads(s: Snapshot, query: str) -> Leads:
    """The query's own words, the subjects that they belong to, and namesakes."""
    clauses = [clause.typed for clause in sought(parse(query))][:MAX_WORDS]
    typed = typed_words(s, clauses)[:MAX_WORDS]
    words = [word for word in typed if word in vocabulary(s)]
    absent = [absence(s, word) for word in typed if word not in words]
    return Leads(
        words=words,
        topics=_subjects(s, query, _use_of_all(s, words), TOPICS)[:3],
        subtopics=_subjects(s, query, _among_hits(s, query), SUBTOPICS)[:5],
        authors=list_authors(s, AuthorFilter(q=query, limit=3)).items if terms(query) else [],
        alternatives=alternatives(s, query),
        respellings=[w for a in absent if a.documents < _NO_SLIP for w in a.near[:3]],
    )
