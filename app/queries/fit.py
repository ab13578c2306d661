"""The evidence for trusting a fit, and a methods paragraph drawn from it."""

import re
from collections import Counter

from pydantic import JsonValue

from chronotopic.app.queries.inputs import left_out_reasons, public_sources, unmodelled_reasons
from chronotopic.app.queries.methods import Paper, convergence, methods
from chronotopic.app.queries.schemas import Listing, Paging, Schema
from chronotopic.app.queries.topics import Topic, shown_topics, topic_rows
from chronotopic.modeling.evaluation.verdicts import Verdict, forecast_finding, stability_verdicts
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


class LeftOut(Exclusion):
    """Why records are not in the archive, and how many. The records themselves are private."""


class TopicQuality(Topic):
    share: float
    coherence: float | None
    exclusivity: float | None
    stability: float | None
    """How closely fits to half of the articles find it, from 0 to 1; null until `evaluate`."""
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


def _commonest(reasons: Counter[str]) -> list[Exclusion]:
    rows = reasons.most_common()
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
            "left_out": _commonest(left_out_reasons(s)),
            "unmodelled": _commonest(unmodelled_reasons(s)),
            "sources": public_sources(s),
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
    """Every reason for which records are not in the archive, the commonest first."""
    reasons = left_out_reasons(s).most_common()
    items = [LeftOut(reason=reason, count=count) for reason, count in reasons[paging.window]]
    return Listing(items=items, total=len(reasons))
