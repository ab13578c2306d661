"""The tables about topics and words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.pipeline import summaries, word_tables
from chronotopic.modeling.pipeline.analyses import Analyses
from chronotopic.modeling.pipeline.fitted import Array, Fitted
from chronotopic.modeling.progress import Progress
from chronotopic.modeling.storage import packing, tables
from chronotopic.modeling.storage.writer import Writer

Rows = Iterator[tuple[Any, ...]]

_TOP_WORDS, _MOVING_WORDS = 25, 12
_CELLS_A_BLOCK = 1 << 20


def write_topics(writer: Writer, fit: Fitted, analyses: Analyses, progress: Progress) -> None:
    words = fit.counts.words
    writer.insert(tables.slices, _slices(fit))
    writer.insert(tables.topics, _topics(fit, analyses))
    writer.insert(tables.shares, _shares(fit))
    writer.insert(tables.top_words, _top_words(fit, progress))
    moving = summaries.moving_words(fit.model.components_, fit.mass, fit.topic_words, _MOVING_WORDS)
    writer.insert(tables.moving_words, ((*row[:3], words[row[3]], *row[4:]) for row in moving))
    writer.array("alpha", np.asarray(fit.model.alpha_))
    writer.array("mixes", np.asarray(fit.model.mixes_))
    writer.array("topic_words", fit.topic_words)
    if fit.choice:
        writer.report("choice", fit.choice)


def write_words(writer: Writer, fit: Fitted, progress: Progress) -> None:
    writer.insert(tables.curves, _curves(fit, progress))
    main_topics = (fit.topic_words * fit.mass.sum(axis=0)[:, None]).argmax(axis=0)
    word_tables.write_words(writer, fit, main_topics)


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


def _topics(fit: Fitted, analyses: Analyses) -> Rows:
    shares = fit.proportions[fit.modelled].mean(axis=0, dtype=np.float64)
    _, telling = _rankings(fit.topic_words, fit.mass.sum(axis=0))
    for k, share in enumerate(shares.tolist()):
        name = summaries.name_topic([fit.counts.words[w] for w in telling[k]])
        quality = float(analyses.coherence[k]), float(analyses.exclusivity[k])
        yield k, name, None, False, share, *quality, *analyses.map.positions[k].tolist()


def _shares(fit: Fitted) -> Rows:
    rows = fit.modelled
    shares = summaries.shares_by_slice(fit.proportions[rows], fit.slices[rows], fit.slice_count)
    for k, curve in enumerate(np.transpose(shares, (2, 1, 0)).tolist()):
        for t, values in enumerate(curve):
            yield k, t, *(None if np.isnan(value) else value for value in values)


def _rankings(topics: Array, mass: Array) -> tuple[Array, Array]:
    """Each topic's most probable words, and its most distinctive."""
    topics = np.ascontiguousarray(topics)
    telling = summaries.distinctiveness(topics, mass / mass.sum())
    return summaries.top(topics, _TOP_WORDS), summaries.top(telling, _TOP_WORDS)


def _top_words(fit: Fitted, progress: Progress) -> Rows:
    # Words are set against one mix of topics in all slices, as an empty slice has none of its own.
    mass = fit.mass.sum(axis=0)
    periods = {tables.ALL_SLICES: fit.topic_words, **dict(enumerate(fit.model.components_))}
    with thread_pool() as workers:
        ranked = workers.map(_rankings, ((topics, mass) for topics in periods.values()))
        for (t, topics), rankings in zip(periods.items(), ranked, strict=True):
            progress("Ranking words", t + 1, len(periods))
            for ranking, chosen in zip(("probability", "distinctiveness"), rankings, strict=True):
                values = np.take_along_axis(topics, chosen, axis=1).tolist()
                for k, words in enumerate(chosen.tolist()):
                    for rank, w in enumerate(words):
                        yield k, t, ranking, rank, fit.counts.words[w], values[k][rank]


def _curves(fit: Fitted, progress: Progress) -> Rows:
    components, spread, words = fit.model.components_, fit.model.spread_, len(fit.counts.words)
    step = _CELLS_A_BLOCK // (fit.slice_count * fit.topics) + 1

    def pack(start: int) -> list[tuple[int, bytes, bytes]]:
        block = np.s_[:, :, start : start + step]
        means = packing.pack_probabilities(components[block].transpose(2, 0, 1))
        spreads = packing.pack_spreads(spread[block].transpose(2, 0, 1))
        return [(start + i, means[i].tobytes(), spreads[i].tobytes()) for i in range(len(means))]

    with thread_pool() as workers:
        for rows in workers.map(pack, ((start,) for start in range(0, words, step))):
            progress("Writing the words' curves", rows[0][0], words)
            yield from rows
