"""The analyses that a build runs beside the topic model, and their tables."""

from dataclasses import dataclass

import numpy as np

from chronotopic.modeling.analysis.influence import Influence, influences
from chronotopic.modeling.analysis.response import Explanation, explain_response
from chronotopic.modeling.analysis.topic_map import TopicMap, map_topics
from chronotopic.modeling.pipeline.fitted import Array, Fitted
from chronotopic.modeling.pipeline.fitting import with_long_articles_capped
from chronotopic.modeling.pipeline.settings import Settings
from chronotopic.modeling.progress import Progress
from chronotopic.modeling.storage import reports, tables
from chronotopic.modeling.storage.writer import Writer


@dataclass(frozen=True)
class Analyses:
    """`responses` and `predictions` have a value for each article, or NaN."""

    map: TopicMap
    influences: list[Influence]
    responses: Array
    predictions: Array
    response: reports.Response | None


def analyse(fit: Fitted, settings: Settings, y: Array | None, progress: Progress) -> Analyses:
    """`y` is the column that `settings.response` names."""
    X, seed = fit.counts.X, settings.seed
    responses = predictions = np.full(X.shape[0], np.nan)
    report = None
    if settings.response and y is not None:
        column = settings.response
        found = explain_response(
            X, y, column, topics=fit.topics.count, seed=seed, progress=progress
        )
        responses, predictions = y, found.predictions
        report = _response_report(column, found, fit.counts.words)
    times = fit.times if fit.corpus.dated else None
    return Analyses(
        map=map_topics(
            with_long_articles_capped(X), fit.model, years=times, seed=seed, progress=progress
        ),
        influences=influences(X, fit.slices, fit.model.curves_, fit.proportions, progress),
        responses=responses,
        predictions=predictions,
        response=report,
    )


def _response_report(column: str, found: Explanation, words: list[str]) -> reports.Response:
    topics = [
        reports.ResponseTopic(
            coefficient=float(coefficient), share=float(share), words=[words[w] for w in top]
        )
        for coefficient, share, top in zip(
            found.coefficients, found.shares, found.top_words, strict=True
        )
    ]
    return reports.Response(
        column=column, topics=topics, r2_slda=float(found.r2_slda), r2_lda=float(found.r2_lda)
    )


def write_analyses(writer: Writer, analyses: Analyses, words: list[str]) -> None:
    writer.array("covariance", analyses.map.covariance)
    writer.insert(tables.edges, analyses.map.edges)
    rows = ((*row[:3], [words[w] for w in row.words]) for row in analyses.influences)
    writer.insert(tables.influences, rows)
    if analyses.response:
        writer.report("response", analyses.response)
