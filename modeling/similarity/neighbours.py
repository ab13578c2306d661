"""Every article's best links, exactly, by the score of `links`.

Two sparse products give an article's cosine and subtopic affinity with all the others. Taking the
field's term at its greatest then bounds every score at once, and few articles pass that bound.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import LANES, Floats, inlined, kernel, load, maximum, store
from chronotopic.modeling.compute.sparse import (
    RUN,
    Best,
    Compressed,
    Ids,
    accumulate,
    any_above,
    insert,
)
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.similarity import links
from chronotopic.modeling.similarity.links import (
    FIELD_WEIGHT,
    LEAST_SCORE,
    SUBTOPIC_WEIGHT,
    SubjectRanking,
)

_ROWS_A_JOB = 500
_WIDTH = (0,) * (RUN // LANES)
_MOST_FIELD = np.float32(FIELD_WEIGHT + 2 * LEAST_SCORE)  # With room for rounding.
_link_score = inlined(links.link_score)


@kernel
def _search(
    keywords: Compressed,
    by_word: Compressed,
    subtopics: Compressed,
    by_subtopic: Compressed,
    fields: Floats,
    linkable: Any,
    times: Floats,
    slope: Any,
    own_eras: Ids,
    first: int,
    last: int,
    columns: Ids,
    values: Floats,
    scratch: Floats,
) -> None:
    """Rows 2d and 2d + 1 of the result are article d's links overall and in other eras."""
    words, affinities, bounds = scratch[0], scratch[1], scratch[2]
    for d in range(first, last):
        if not linkable[d]:
            continue
        accumulate(keywords, d, by_word, words)
        accumulate(subtopics, d, by_subtopic, affinities)
        for run in range(0, len(words), RUN):
            gap = load(times, run, _WIDTH) - times[d]
            most = load(words, run, _WIDTH) + load(affinities, run, _WIDTH) * SUBTOPIC_WEIGHT
            store(bounds, 0, (most + _MOST_FIELD) * (1 + maximum(gap, 0 - gap) * slope))
            same_era = own_eras[d, 0] <= run and run + RUN <= own_eras[d, 1]
            bar = values[2 * d + 1 - same_era, -1]
            if not any_above(bounds, 0, bar):
                continue
            for j in range(run, min(run + RUN, len(fields))):
                if bounds[j - run] > bar and j != d and linkable[j]:
                    field = np.float32(0)
                    for k in range(fields.shape[1]):
                        field += fields[d, k] * fields[j, k]
                    correction = np.float32(1) + slope * abs(times[j] - times[d])
                    score = _link_score(words[j], affinities[j], field, correction)
                    for out in range(2 * d, 2 * d + 2 - (own_eras[d, 0] <= j < own_eras[d, 1])):
                        if score > values[out, -1]:
                            insert(columns, values, out, j, score)


def all_neighbours(
    ranking: SubjectRanking, count: int, own_eras: NDArray[np.intp], progress: Progress = silent
) -> Best:
    """(articles, 2, count): the best links overall, and outside each article's range of rows in
    the (articles, 2) `own_eras`."""
    size = len(ranking.times)
    best, times = Best.empty(2 * size, count), np.pad(ranking.times, (0, -size % RUN))
    matrices = ranking.by_word.T.tocsr(), ranking.by_word, ranking.subtopics, ranking.by_subtopic
    given: tuple[Any, ...] = (
        *map(Compressed.of, matrices),
        np.ascontiguousarray(ranking.fields),
        ranking.linkable,
        times,
        np.float32(ranking.slope),
        own_eras.astype(np.int32),
    )

    def search(first: int) -> None:
        scratch = np.empty((3, len(times)), np.float32)
        arguments: tuple[Any, ...] = *given, first, min(first + _ROWS_A_JOB, size), *best, scratch
        _search(*arguments)

    jobs = range(0, size, _ROWS_A_JOB)
    with thread_pool() as workers:
        for done, _ in enumerate(workers.map(search, zip(jobs)), 1):
            progress("Linking articles", done, len(jobs))
    return Best(best.columns.reshape(size, 2, count), best.values.reshape(size, 2, count))
