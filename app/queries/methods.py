"""A methods paragraph for one fit, with the papers that it cites and its departures from them."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Table, select

from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import topic_count
from chronotopic.app.text import counted
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS


class Paper(Schema):
    """A paper that the fit draws on, and how the fit differs from it."""

    citation: str
    reference: str
    departures: list[str]


_INFERENCE = [
    "A word is shared among the topics with its own effect on them left out, so the fit follows "
    "the score of held-out articles and does not maximise the paper’s bound.",
    "Articles’ proportions are inferred under a mixture of Dirichlets, fitted to the archive.",
]
_SINCE_SUBTOPICS = [
    "Topics start from communities of articles that share keywords.",
    "A topic has its own curve only for the words that it uses; the rest follow shared curves. "
    "Where curves would outgrow the counts, neighbouring slices are pooled and interpolated.",
    "A very long article counts as twice the median length.",
    "Among subtopics, or more than 64 topics, an article considers the eight nearest to its "
    "keywords, and its prior leans towards them.",
]
_LDA = Paper(
    citation="Blei, Ng and Jordan 2003",
    reference="Blei, D. M., Ng, A. Y. and Jordan, M. I. (2003). Latent Dirichlet allocation. "
    "Journal of Machine Learning Research 3, 993–1022.",
    departures=[
        "A topic’s log probabilities of words have a normal prior around the archive’s word "
        "frequencies, in place of a Dirichlet.",
        *_INFERENCE,
    ],
)
_DTM = Paper(
    citation="Blei and Lafferty 2006",
    reference="Blei, D. M. and Lafferty, J. D. (2006). Dynamic topic models. "
    "Proceedings of the 23rd International Conference on Machine Learning, 113–120.",
    departures=[
        *_INFERENCE,
        "That prior is the same in every slice; the paper’s is a logistic normal that drifts.",
        "A word’s drift grows with the time between slices, so empty ones count too.",
        "Words’ curves are updated by Newton steps through the Kalman smoother, in place of "
        "conjugate gradients.",
    ],
)
_CTM = Paper(
    citation="Blei and Lafferty 2007",
    reference="Blei, D. M. and Lafferty, J. D. (2007). A correlated topic model of Science. "
    "Annals of Applied Statistics 1(1), 17–35.",
    departures=[
        "Only the correlations are fitted; the topics stay as they are. Each slice has its own "
        "mean, so being popular in the same years does not link two topics.",
        "The lasso uses the fitted covariance, and admits only positive links.",
        "A large archive’s correlations come from a random sample of its articles.",
    ],
)
_INFLUENCE = Paper(
    citation="Gerrish and Blei 2010",
    reference="Gerrish, S. M. and Blei, D. M. (2010). A language-based approach to measuring "
    "scholarly impact. Proceedings of the 27th International Conference on Machine Learning, "
    "375–382.",
    departures=[
        "Influence is fitted to the finished topics, by ridge regression, and not with them.",
        "An article’s push on a topic has a fixed length, and change is measured over a "
        "sixteenth of the archive’s span.",
    ],
)
_SLDA = Paper(
    citation="Blei and McAuliffe 2007",
    reference="Blei, D. M. and McAuliffe, J. D. (2007). Supervised topic models. "
    "Advances in Neural Information Processing Systems 20, 121–128.",
    departures=[
        "The response steers two of the topics, with a strength chosen on held-out articles.",
        "The regression uses proportions inferred from the words alone, and is shrunk.",
        "A large archive’s model is fitted to a random sample of its articles.",
    ],
)


def _has_rows(s: Snapshot, table: Table) -> bool:
    return s.connection.execute(select(table).limit(1)).first() is not None


def convergence(report: dict[str, Any]) -> str:
    """How the fit ended. `history` has a score only for the steps that held articles out."""
    steps, scored = report["iterations"], len(report["history"])
    if not 0 < scored < steps:
        ending = "converged in" if report["converged"] else "was stopped before converging, after"
        return f"The fit {ending} {counted(steps, 'step')}."
    ending = "stopped rising" if report["converged"] else "was still rising at the limit,"
    return (
        f"The score of held-out articles {ending} after {counted(scored, 'step')}, and the fit "
        f"ended with {steps - scored} more on all the articles."
    )


def _model(s: Snapshot) -> tuple[str, Paper]:
    report, topics = s.report("fit"), counted(topic_count(s), "topic")
    modelled = s.array("tokens") > 0
    slices, years = s.array("slices")[modelled], s.array("years")[modelled]
    seed = f"by approximate inference from random seed {report['settings']['seed']}"
    if slices.min() == slices.max():
        return f"We fitted a variant of LDA ({_LDA.citation}) with {topics}, {seed}.", _LDA
    span = f"from {years.min()} to {years.max()}" if years.min() < years.max() else f"in {years[0]}"
    source = "which we set" if report["settings"]["drift"] else "chosen on held-out articles"
    return (
        f"We fitted a variant of the dynamic topic model ({_DTM.citation}) with {topics} to slices "
        f"of {report['slice_span']} {span}, {seed}. The drift variance, {source}, was "
        f"{report['drift']:.2g} a year."
    ), _DTM


def _sentences(s: Snapshot) -> Iterator[tuple[str, Paper | None]]:
    archive, report, response = s.archive, s.report("fit"), s.report("response")
    part = "all" if archive.modelled == report["records"] else f"{archive.modelled:,} of the"
    corpus = (
        f"We modelled {part} {report['records']:,} records of “{archive.title}”, comprising "
        f"{archive.tokens:,.0f} occurrences of {report['words']:,} terms after pruning the "
        "vocabulary."
    )
    yield corpus, None
    sentence, paper = _model(s)
    if "subtopics" in report["settings"]:  # An archive of the first format was fitted otherwise.
        paper = paper.model_copy(update={"departures": paper.departures + _SINCE_SUBTOPICS})
    yield sentence, paper
    if s.report("choice"):
        yield "The number of topics was chosen by held-out fit and coherence.", None
    yield convergence(report), None
    if subtopics := topic_count(s, SUBTOPICS):
        yield f"The same estimator then fitted {counted(subtopics, 'subtopic')}.", None
    yield (
        (
            "Articles were linked by their keywords together with their proportions; a distance is "
            "the expected Hellinger distance over topics."
        ),
        None,
    )
    if _has_rows(s, tables.edges):
        method = "a correlated prior over them and the lasso"
        yield f"Topics were linked by {method}, adapted from {_CTM.citation}.", _CTM
    if _has_rows(s, tables.influences):
        method = "an approximation to the model"
        yield f"Articles’ influence was scored by {method} of {_INFLUENCE.citation}.", _INFLUENCE
    if response:
        prediction = (
            f"We predicted “{response['column']}” by a variant of supervised LDA "
            f"({_SLDA.citation}), with a cross-validated R² of {response['r2_slda']:.2f}."
        )
        yield prediction, _SLDA
    yield f"The analyses used Chronotopic {archive.version} (fit {archive.fit}).", None


def methods(s: Snapshot) -> tuple[str, list[Paper]]:
    """The paragraph, and the papers that it cites."""
    sentences, papers = zip(*_sentences(s), strict=True)
    return " ".join(sentences), [paper for paper in papers if paper]
