"""The tables about topics and subtopics, which have the same shapes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chronotopic.modeling.compute.sparse import largest_in_rows
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.evaluation.quality import coherence, exclusivity
from chronotopic.modeling.pipeline import summaries
from chronotopic.modeling.pipeline.analyses import Analyses
from chronotopic.modeling.pipeline.fitted import Array, Fitted, FittedGrain
from chronotopic.modeling.pipeline.names import name_topics
from chronotopic.modeling.progress import Progress
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.curves import curve_arrays, curve_rows
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS, Grain
from chronotopic.modeling.storage.vectors import matrix_arrays
from chronotopic.modeling.storage.writer import Writer, rows_of

Rows = Iterator[tuple[Any, ...]]

_TOP_WORDS, _MOVING_WORDS = 25, 12
_SUBTOPIC_PERIODS = 12  # At which a subtopic's top words are stored, spread over its own life.
_SUBTOPIC_WORDS = 400  # Of each subtopic's overall probabilities; labels are matched by them.


def write_topics(writer: Writer, fit: Fitted, analyses: Analyses, progress: Progress) -> None:
    writer.insert(tables.slices, _slices(fit))
    rest = zip(_described(fit, fit.topics), analyses.map.positions.tolist(), strict=True)
    writer.insert(tables.topics, ((*row, *position) for row, position in rest))
    every_slice = np.ones(fit.topics.mass.shape, bool)
    _write_grain(writer, TOPICS, fit.topics, fit.counts.words, every_slice, progress)
    writer.arrays({"mixes": fit.model.mixes_, "topic_words": fit.topics.topic_words})
    if fit.choice:
        writer.report("choice", fit.choice)
    if fine := fit.subtopics:
        parents = (fine.proportions.power(2).T @ fit.proportions).argmax(axis=1).tolist()
        sizes = np.bincount(fine.largest[fit.modelled], minlength=fine.count).tolist()
        rows = zip(_described(fit, fine), parents, sizes, strict=True)
        writer.insert(tables.subtopics, ((*row, parent, size) for row, parent, size in rows))
        periods = summaries.landmarks(fine.mass, _SUBTOPIC_PERIODS)
        _write_grain(writer, SUBTOPICS, fine, fit.counts.words, periods, progress)
        writer.arrays(matrix_arrays("subtopic_dirichlet", fine.dirichlet))
        writer.arrays(matrix_arrays("subtopic_words", subtopic_words(fine)))


def subtopic_words(grain: FittedGrain) -> Any:
    """(subtopics, words): the overall probabilities of each one's most distinctive words."""
    words = summaries.OwnWords(grain.model.curves_, grain.mass)
    values = grain.model.curves_.own_average(grain.mass)
    chosen = largest_in_rows(words.matrix(words.distinctiveness(values)), _SUBTOPIC_WORDS)
    return (chosen.matrix(grain.topic_words.shape[1]) > 0).multiply(grain.topic_words).tocsr()


def _write_grain(
    writer: Writer,
    grain: Grain,
    fit: FittedGrain,
    words: list[str],
    periods: Array,
    progress: Progress,
) -> None:
    """`periods` is (slices, topics): where to store a topic's top words."""
    curves = fit.model.curves_
    own = summaries.OwnWords(curves, fit.mass)
    progress(f"Describing the {grain.name}s", 0, 0)
    writer.insert(grain.shares, _shares(fit))
    writer.insert(grain.top_words, _top_words(own, words, periods))
    moving = own.moving(_MOVING_WORDS)
    writer.insert(grain.moving_words, ((*row[:3], words[row[3]], *row[4:]) for row in moving))
    progress("Writing the words' curves", 0, 0)
    writer.insert(grain.curves, curve_rows(curves))
    arrays = {"alpha": fit.model.alpha_, **curve_arrays(curves)}
    if fit.model.signatures_ is not None:
        arrays |= matrix_arrays("signatures", fit.model.signatures_)
    writer.arrays({grain.prefix + name: array for name, array in arrays.items()})


def _slices(fit: Fitted) -> Rows:
    def tally(weights: Array | None) -> Array:
        return np.bincount(fit.slices, weights, fit.slice_count)

    labels, edges = ["All"], [None, None]
    if fit.corpus.dated:
        labels, edges = fit.model.slices_.labels, fit.model.slices_.edges.tolist()
    sizes = (
        tally(None).tolist(),
        tally(fit.modelled).astype(int).tolist(),
        tally(fit.tokens).tolist(),
    )
    return zip(range(fit.slice_count), labels, edges[:-1], edges[1:], *sizes, strict=True)


def _described(fit: Fitted, grain: FittedGrain) -> Rows:
    """The columns that both grains have: id, name, label, hidden, share and two scores."""
    shares = grain.proportions.sum(axis=0, dtype=np.float64) / fit.modelled.sum()
    scores = shares, coherence(grain.topic_words, fit.counts.X), exclusivity(grain.topic_words)
    # A subtopic may have only one or two articles in thin slices, which must not name it.
    evenness = 1.0 if grain is fit.topics else 0.4
    names = name_topics(grain, fit.subjects.keywords, fit.counts.words, evenness)
    for k, values in enumerate(np.column_stack(scores).tolist()):
        yield k, names[k], None, False, *values


def _shares(fit: FittedGrain) -> Rows:
    rows = fit.tokens > 0
    shares = summaries.shares_by_slice(fit.proportions[rows], fit.slices[rows], len(fit.mass))
    for k, curve in enumerate(np.transpose(shares, (2, 1, 0)).tolist()):
        for t, values in enumerate(curve):
            yield k, t, *(None if value != value else value for value in values)


def _top_words(own: summaries.OwnWords, words: list[str], periods: Array) -> Rows:
    slices = [tables.ALL_SLICES, *np.flatnonzero(periods.any(axis=1)).tolist()]
    jobs = ((None, None, _TOP_WORDS) if t < 0 else (t, periods[t], _TOP_WORDS) for t in slices)
    with thread_pool() as workers:
        for t, rankings in zip(slices, workers.map(own.top, jobs), strict=True):
            for ranking, columns in zip(("probability", "distinctiveness"), rankings, strict=True):
                for k, rank, w, probability in rows_of(*columns):
                    yield k, t, ranking, rank, words[w], probability
