"""Testing a stored archive's model: how it predicts the future, and how far a seed decides it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypedDict

import numpy as np
from scipy.sparse import csr_array
from sqlalchemy import func, select

from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.evaluation.forecast import Forecast, affordable_periods, forecast
from chronotopic.modeling.evaluation.stability import agreement, random_half
from chronotopic.modeling.models.core.keywords import WordWeights
from chronotopic.modeling.models.dtm.subjects import Subjects
from chronotopic.modeling.pipeline.fitting import fit_grain
from chronotopic.modeling.pipeline.summaries import Array
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.proportions import proportions
from chronotopic.modeling.slices import Slices, Times
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.publishing import store_report
from chronotopic.modeling.storage.vectors import count_matrix, read_matrix
from chronotopic.modeling.text.options import TextOptions
from chronotopic.modeling.text.vocabulary import REASONS, Fate, limits


class Evaluation(TypedDict):
    """The report `evaluation`. `stability` has a value for each topic, unless `seeds` is 0.

    Version 0.1 stored no `stability_measure`, for it had only the cosine, and no `lda_recounted`.
    """

    period_span: str | None
    forecast: list[Forecast]
    stability: list[float]
    stability_measure: Literal["correlation", "cosine"]
    seeds: int


@dataclass(frozen=True)
class _Stored:
    """What an archive's model was fitted to, and what it found."""

    fit: str
    settings: dict[str, Any]
    X: csr_array
    keywords: csr_array
    weights: WordWeights
    times: Times | None
    dirichlet: Array
    min_documents: int
    evaluation: dict[str, Any]

    @classmethod
    def read(cls, snapshot: Snapshot) -> Self:
        run, archive = snapshot.connection.scalars, snapshot.archive
        postings = run(select(tables.postings.c.entries).order_by(tables.postings.c.word))
        X = count_matrix(postings, archive.documents)
        settings = snapshot.report("fit")["settings"]
        least, _ = limits(
            np.bincount(X.indices), archive.documents, TextOptions(**settings["text"])
        )
        dropped = tables.dropped_words.c
        too_rare = dropped.reason.in_([REASONS[Fate.RARE], REASONS[Fate.PAST_CAP]])
        commonest_dropped = run(select(func.max(dropped.documents)).where(too_rare)).one() or 0
        return cls(
            fit=archive.fit,
            settings=settings,
            X=X,
            keywords=read_matrix(snapshot, "keywords"),
            weights=WordWeights(*snapshot.array("word_weights")),
            times=snapshot.array("times") if archive.dated else None,
            dirichlet=snapshot.array("dirichlet"),
            min_documents=max(least, commonest_dropped + 1),
            evaluation=snapshot.report("evaluation") or {},
        )


def _periods(stored: _Stored, slices_a_period: int | None) -> Slices | None:
    times, width = stored.times, stored.settings["slice_width"]
    if times is None:
        if slices_a_period:
            raise InputError("No article has a date, so leave out --period.")
        return None
    unit = stored.settings["slice_unit"]
    slices = Slices.choose(times) if width == "auto" else Slices.covering(times, width, unit)
    if slices_a_period:
        return Slices.covering(times, slices.width * slices_a_period, slices.unit)
    return affordable_periods(stored.X, times, slices)


def _stability(stored: _Stored, seeds: int, progress: Progress) -> list[float]:
    """Each topic's mean agreement with fits from other seeds to random halves of the articles."""
    lengths = stored.X.sum(axis=1)
    rows = np.flatnonzero(lengths)
    found, agreements = proportions(stored.dirichlet[rows].astype(np.float64)), []
    times = np.zeros(len(lengths)) if stored.times is None else stored.times
    for done in range(seeds):
        progress("Fitting again with other seeds", done, seeds)
        seed = stored.settings["seed"] + 1 + done
        half = random_half(stored.X, seed)
        with thread_pool() as workers:
            subjects = Subjects.of(
                stored.weights, stored.keywords, half.sum(axis=1), times, workers
            )
        model = fit_grain(
            half, stored.times, subjects, found.shape[1], stored.settings, random_state=seed
        )
        others = model.transform(stored.X, years=stored.times)[rows]
        agreements.append(agreement(found, others, lengths[rows]))
    return list(np.mean(agreements, axis=0).tolist())


def evaluate_archive(
    place: str | Path,
    *,
    seeds: int = 2,
    slices_a_period: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Evaluate the archive in the database `place` from its own counts, and store the result.

    With no `seeds`, the stability that an earlier evaluation measured is kept.
    """
    progress("Reading the archive", 0, 0)
    with open_archive(place) as snapshot:
        stored = _Stored.read(snapshot)
    seed, curve = stored.settings["seed"], []
    if (periods := _periods(stored, slices_a_period)) and stored.times is not None:
        curve = forecast(
            stored.X,
            stored.times,
            periods,
            stored.dirichlet.shape[1],
            drift=stored.settings["drift"],
            min_documents=stored.min_documents,
            seed=seed,
            progress=progress,
        )
    evaluation = Evaluation(
        period_span=periods.span if periods else None,
        forecast=curve,
        stability=[],
        stability_measure="correlation",
        seeds=0,
    )
    if seeds:
        evaluation["stability"], evaluation["seeds"] = _stability(stored, seeds, progress), seeds
    elif (earlier := stored.evaluation).get("stability"):
        evaluation["stability"], evaluation["seeds"] = earlier["stability"], earlier["seeds"]
        evaluation["stability_measure"] = earlier.get("stability_measure", "cosine")
    store_report(place, "evaluation", evaluation, fit=stored.fit)
    return evaluation
