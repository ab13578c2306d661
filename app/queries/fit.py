"""The evidence for trusting a fit, and a methods paragraph drawn from it."""

import re

from pydantic import JsonValue
from sqlalchemy import func, select

from chronotopic.app.queries.methods import Paper, convergence, methods
from chronotopic.app.queries.schemas import Listing, Paging, Schema
from chronotopic.app.queries.topics import Topic, shown_topics, topic_rows
from chronotopic.modeling.evaluation.verdicts import Verdict, forecast_finding, stability_verdicts
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot

_MOST_REASONS = 30


class Source(Schema):
    name: str
    format: str
    sha256: str
    records: int
    columns: dict[str, str]


class Exclusion(Schema):
    reason: str
    count: int


class LeftOut(Schema):
    file: str
    row: int | None
    id: str | None
    title: str | None
    reason: str


class TopicQuality(Topic):
    share: float
    coherence: float | None
    exclusivity: float | None
    stability: float | None
    """How closely fits from other seeds find it again, from 0 to 1; null until `evaluate`."""
    verdict: Verdict | None
    """Null too where `stability` is version 0.1's cosine of words, which supports no verdict."""


class Candidate(Schema):
    """One number of topics that was tried."""

    topics: int
    perplexity: float
    coherence: float


class Forecast(Schema):
    """The perplexity of a period's articles, given only earlier ones."""

    period: str
    start: float
    stop: float
    dtm: float
    lda_recounted: float | None = None
    """Static topics recounted by period, blended as the DTM's are; null from version 0.1."""
    lda_all: float
    lda_last: float


class Fit(Schema):
    fit: str
    version: str
    built: str
    sources: list[Source]
    settings: dict[str, JsonValue]
    notes: list[str]
    records: int
    documents: int
    modelled: int
    words: int
    left_out: list[Exclusion]
    """Records that are not in the archive, by their commonest reasons."""
    unmodelled: list[Exclusion]
    """Articles that can be read and searched, but have no topics."""
    dropped_words: list[Exclusion]
    slice_span: str | None
    drift: float
    """The variance that a word's log probability in a topic gains in a year."""
    iterations: int
    converged: bool
    history: list[float]
    """The mean log probability of held-out words, at each step that held them out."""
    convergence: str
    topics: list[TopicQuality]
    choice: list[Candidate]
    """Empty unless the number of topics was chosen from the data."""
    forecast: list[Forecast]
    """Empty until `evaluate` has been run, and where there are too few periods."""
    forecast_finding: str | None
    """What the forecast shows, or why there is none; null until `evaluate` has been run."""
    seeds: int
    """The number of other fits that `stability` rests on."""
    methods: str
    references: list[str]
    papers: list[Paper]


def _reasons(s: Snapshot, table: str, column: str) -> list[Exclusion]:
    reason = tables.metadata.tables[table].c[column]
    query = select(reason, func.count()).where(reason.is_not(None)).group_by(reason)
    rows = sorted(
        dict(s.connection.execute(query).all()).items(), key=lambda row: (-row[1], row[0])
    )
    if len(rows) > _MOST_REASONS:
        rows[_MOST_REASONS:] = [("other reasons", sum(n for _, n in rows[_MOST_REASONS:]))]
    return [Exclusion(reason=reason, count=count) for reason, count in rows]


def _dropped_words(notes: list[str]) -> list[Exclusion]:
    """The counts in the build's note. The table `dropped_words` lists only the commonest words."""
    listed = "".join(note.partition("; words set aside: ")[2] for note in notes)
    counts = re.findall(r"([\d,]+) (.+?)(?:, |\.$)", listed)
    return [Exclusion(reason=reason, count=int(n.replace(",", ""))) for n, reason in counts]


def fit(s: Snapshot) -> Fit:
    def read() -> Fit:
        evaluation, choice = s.report("evaluation") or {}, s.report("choice") or {}
        stability = dict(enumerate(evaluation.get("stability", [])))
        verdicts = dict(enumerate(stability_verdicts(evaluation)))
        paragraph, papers = methods(s)
        topics = [
            TopicQuality(
                **(topic_rows(s)[k]._asdict() | dict(topic)),
                stability=stability.get(k),
                verdict=verdicts.get(k),
            )
            for k, topic in shown_topics(s).items()
        ]
        found = {
            "left_out": _reasons(s, "left_out", "reason"),
            "unmodelled": _reasons(s, "documents", "unmodelled"),
            "dropped_words": _dropped_words(s.report("fit")["notes"]),
            "topics": topics,
            "choice": choice.get("curve", []),
            "forecast": evaluation.get("forecast", []),
            "forecast_finding": forecast_finding(evaluation) if evaluation else None,
            "seeds": evaluation.get("seeds", 0),
            "convergence": convergence(s.report("fit")),
            "methods": paragraph,
            "references": [paper.reference for paper in papers],
            "papers": papers,
        }
        return Fit(**(s.archive._asdict() | s.report("fit") | found))

    return s.cached("fit reply", read)


def left_out(s: Snapshot, paging: Paging) -> Listing[LeftOut]:
    """Every record that is not in the archive."""
    number = tables.left_out.c.number
    query = select(tables.left_out).where(number >= paging.offset).order_by(number)
    rows = s.connection.execute(query.limit(paging.limit)).mappings()
    return Listing(items=[LeftOut(**row) for row in rows], total=s.report("fit")["left_out"])
