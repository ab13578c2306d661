"""Testing a stored archive's model: how it predicts the future, and how far a seed decides it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypedDict

import numpy as np
from scipy.sparse import csc_array, csr_array
from sqlalchemy import func, select

from chronotopic.modeling import DTM
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.evaluation.forecast import Forecast, affordable_periods, forecast
from chronotopic.modeling.evaluation.stability import agreement
from chronotopic.modeling.models.core.base import proportions
from chronotopic.modeling.pipeline.summaries import Array, blend, membership
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.slices import Slices, Times
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.packing import unpack_entries
from chronotopic.modeling.storage.publishing import store_report
from chronotopic.modeling.text.options import TextOptions
from chronotopic.modeling.text.vocabulary import REASONS, Fate, limits


class Evaluation(TypedDict):
    """The report `evaluation`. `stability` has a value for each topic, unless `seeds` is 0."""

    period_span: str | None
    forecast: list[Forecast]
    stability: list[float]
    seeds: int


@dataclass(frozen=True)
class _Stored:
    """What an archive's model was fitted to, and what it found."""

    fit: str
    settings: dict[str, Any]
    X: csr_array
    times: Times | None
    topic_words: Array
    min_documents: int

    @classmethod
    def read(cls, snapshot: Snapshot) -> Self:
        run, archive = snapshot.connection.scalars, snapshot.archive
        postings = run(select(tables.postings.c.entries).order_by(tables.postings.c.word))
        rows, counts = zip(*map(unpack_entries, postings), strict=True)
        columns = np.concatenate(counts), np.concatenate(rows), np.cumsum([0, *map(len, rows)])
        settings = snapshot.report("fit")["settings"]
        least, _ = limits(np.diff(columns[2]), archive.documents, TextOptions(**settings["text"]))
        dropped = tables.dropped_words.c
        too_rare = dropped.reason.in_([REASONS[Fate.RARE], REASONS[Fate.PAST_CAP]])
        commonest_dropped = run(select(func.max(dropped.documents)).where(too_rare)).one() or 0
        return cls(
            fit=archive.fit,
            settings=settings,
            X=csc_array(columns, (archive.documents, len(rows))).tocsr(),
            times=snapshot.array("times") if archive.dated else None,
            topic_words=snapshot.array("topic_words"),
            min_documents=max(least, commonest_dropped + 1),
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


def _refit(stored: _Stored, seed: int) -> Array:
    """The archive's topics over all its slices, had it been built with another seed."""
    same = {name: stored.settings[name] for name in ("slice_width", "slice_unit", "drift")}
    model = DTM(len(stored.topic_words), random_state=seed, **same)
    gamma = model.fit_topics(stored.X, years=stored.times).posterior(stored.X, years=stored.times)
    slices = model.slices_.locate(np.zeros(len(gamma)) if stored.times is None else stored.times)
    tokens = proportions(gamma) * stored.X.sum(axis=1)[:, None]
    return blend(model.components_, membership(slices, model.slices_.count) @ tokens + 1e-9)


def evaluate_archive(
    place: str | Path,
    *,
    seeds: int = 2,
    slices_a_period: int | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Evaluate the archive in the database `place` from its own counts, and store the result."""
    progress("Reading the archive", 0, 0)
    with open_archive(place) as snapshot:
        stored = _Stored.read(snapshot)
    seed, curve = stored.settings["seed"], []
    if (periods := _periods(stored, slices_a_period)) and stored.times is not None:
        curve = forecast(
            stored.X,
            stored.times,
            periods,
            len(stored.topic_words),
            drift=stored.settings["drift"],
            min_documents=stored.min_documents,
            seed=seed,
            progress=progress,
        )
    agreements = []
    for done in range(seeds):
        progress("Fitting again with other seeds", done, seeds)
        agreements.append(agreement(stored.topic_words, _refit(stored, seed + 1 + done)))
    evaluation = Evaluation(
        period_span=periods.span if periods else None,
        forecast=curve,
        stability=np.mean(agreements, axis=0).tolist() if seeds else [],
        seeds=seeds,
    )
    store_report(place, "evaluation", evaluation, fit=stored.fit)
    return evaluation
