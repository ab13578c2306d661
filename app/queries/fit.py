"""The evidence for trusting a fit, and a methods paragraph drawn from it."""

from pydantic import JsonValue
from sqlalchemy import func, select

from chronotopic.app.queries.schemas import Listing, Paging, Schema
from chronotopic.app.queries.topics import Topic, shown_topics, topic_count, topic_rows
from chronotopic.app.text import counted
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot

_REFERENCES = {
    "Blei, Ng and Jordan 2003": "Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet "
    "allocation. Journal of Machine Learning Research 3, 993–1022.",
    "Blei and Lafferty 2006": "Blei, D. M. and Lafferty, J. D. (2006). Dynamic topic models. "
    "Proceedings of the 23rd International Conference on Machine Learning, 113–120.",
    "Blei and Lafferty 2007": "Blei, D. M. and Lafferty, J. D. (2007). A correlated topic model of "
    "Science. Annals of Applied Statistics 1(1), 17–35.",
    "Blei and McAuliffe 2007": "Blei, D. M. and McAuliffe, J. D. (2007). Supervised topic models. "
    "Advances in Neural Information Processing Systems 20, 121–128.",
    "Gerrish and Blei 2010": "Gerrish, S. M. and Blei, D. M. (2010). A language-based approach to "
    "measuring scholarly impact. Proceedings of the 27th International Conference on Machine "
    "Learning, 375–382.",
}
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
    """The mean log probability of held-out words, step by step."""
    topics: list[TopicQuality]
    choice: list[Candidate]
    """Empty unless the number of topics was chosen from the data."""
    forecast: list[Forecast]
    """Empty until `evaluate` has been run."""
    methods: str
    references: list[str]


def _reasons(s: Snapshot, table: str, column: str) -> list[Exclusion]:
    reason = tables.metadata.tables[table].c[column]
    query = select(reason, func.count()).where(reason.is_not(None)).group_by(reason)
    rows = sorted(
        dict(s.connection.execute(query).all()).items(), key=lambda row: (-row[1], row[0])
    )
    if len(rows) > _MOST_REASONS:
        rows[_MOST_REASONS:] = [("other reasons", sum(n for _, n in rows[_MOST_REASONS:]))]
    return [Exclusion(reason=reason, count=count) for reason, count in rows]


def _methods(s: Snapshot) -> str:
    archive, report, response = s.archive, s.report("fit"), s.report("response")
    topics = counted(topic_count(s), "topic")
    part = "all" if archive.modelled == report["records"] else f"{archive.modelled:,} of the"
    sentences = [
        f"We modelled {part} {report['records']:,} records of "
        f"“{archive.title}”, comprising {archive.tokens:,.0f} occurrences of {report['words']:,} "
        "words and phrases after pruning the vocabulary."
    ]
    if archive.dated:
        years = s.array("years")
        sentences.append(
            f"We fitted a dynamic topic model (Blei and Lafferty 2006) with {topics} to slices of "
            f"{report['slice_span']} from {years[0]} to {years[-1]}, by variational inference, "
            f"with a drift variance of {report['drift']:.2g} a year."
        )
    else:
        sentences.append(
            f"We fitted a topic model (Blei, Ng and Jordan 2003) with {topics} by variational "
            "inference."
        )
    if s.report("choice"):
        sentences.append("The number of topics was chosen by held-out fit and coherence.")
    ending = "converged in" if report["converged"] else "was stopped before converging, after"
    sentences += [
        "The prior on topic proportions was a mixture of Dirichlets, fitted to the data.",
        f"The fit {ending} {counted(report['iterations'], 'step')}.",
        "Articles were compared by the expected Hellinger distance between their topic "
        "proportions, and topics were linked by a correlated topic model and the lasso "
        "(Blei and Lafferty 2007).",
    ]
    if s.connection.scalar(select(tables.influences.c.document).limit(1)) is not None:
        sentences.append("The influence of articles follows Gerrish and Blei 2010.")
    if response:
        sentences.append(
            f"We predicted “{response['column']}” by supervised LDA (Blei and McAuliffe 2007), "
            f"with a cross-validated R² of {response['r2_slda']:.2f}."
        )
    sentences.append(f"All analyses used Chronotopic {archive.version} (fit {archive.fit}).")
    return " ".join(sentences)


def fit(s: Snapshot) -> Fit:
    def read() -> Fit:
        evaluation, choice = s.report("evaluation") or {}, s.report("choice") or {}
        stability = dict(enumerate(evaluation.get("stability", [])))
        methods = _methods(s)
        topics = [
            TopicQuality(**(topic_rows(s)[k]._asdict() | dict(topic)), stability=stability.get(k))
            for k, topic in shown_topics(s).items()
        ]
        found = {
            "left_out": _reasons(s, "left_out", "reason"),
            "unmodelled": _reasons(s, "documents", "unmodelled"),
            "dropped_words": _reasons(s, "dropped_words", "reason"),
            "topics": topics,
            "choice": choice.get("curve", []),
            "forecast": evaluation.get("forecast", []),
            "methods": methods,
            "references": [full for short, full in _REFERENCES.items() if short in methods],
        }
        return Fit(**(s.archive._asdict() | s.report("fit") | found))

    return s.cached("fit reply", read)


def left_out(s: Snapshot, paging: Paging) -> Listing[LeftOut]:
    """Every record that is not in the archive."""
    number = tables.left_out.c.number
    query = select(tables.left_out).where(number >= paging.offset).order_by(number)
    rows = s.connection.execute(query.limit(paging.limit)).mappings()
    return Listing(items=[LeftOut(**row) for row in rows], total=s.report("fit")["left_out"])
