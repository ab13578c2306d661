"""Every article's nearest neighbours, exactly, without comparing most pairs.

Nearest means the largest r_i · r_j. Articles are sorted into a k-d tree whose leaves hold 64 of
them and whose branches hold 64 leaves. For any x in a box whose longest vector has length n,

    q · x = (|q|² + |x|² - |q - x|²) / 2  <=  (|q|² + n² - distance(q, box)²) / 2,

so a branch or a leaf is skipped when that cannot beat the worst neighbour found so far.
A vector register's lanes run over the 64 members of a leaf, or over 64 boxes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import (
    LANES,
    Floats,
    Row,
    inlined,
    kernel,
    load,
    maximum,
    minimum,
    store,
    total,
    zeros,
)
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.progress import Progress, silent

Indices = NDArray[np.intp]

_FAN = 64
_ROW = (0,) * (_FAN // LANES)
_ROUNDING = np.float32(1e-5)  # More than float32 loses in a bound.
_LEAVES_A_TASK = 32


def all_neighbours(
    roots: Floats,
    count: int,
    *,
    years: NDArray[Any] | None = None,
    min_gap: int = 0,
    progress: Progress = silent,
) -> tuple[Indices, Floats]:
    """Each row's `count` nearest others at least `min_gap` whole years away, and their distances.

    Both are (documents, count), nearest first. Where there are too few, the index is -1.
    """
    found = np.full((len(roots), count), -1)
    apart = np.full((len(roots), count), 2, np.float32)
    rows = np.flatnonzero(roots.any(axis=1))
    if len(rows) < 2:
        return found, apart
    years = np.zeros(len(roots)) if years is None else years - years.min()
    # Splitting by time as well lets a search pass over whole boxes of its own era.
    eras = (years[rows] * (0.5 / min_gap if min_gap else 0)).astype(np.float32)
    rows = rows[_tree_order(np.column_stack([roots[rows], eras]))]
    leaves = _lanes(roots[rows])
    leaf_boxes = _boxes(roots[rows], years[rows], _FAN)
    branch_boxes = _boxes(roots[rows], years[rows], _FAN * _FAN)
    leaf_years = _lanes(years[rows, None])
    best = np.full((len(rows), count), -1)
    scores = np.zeros((len(rows), count), np.float32)

    def search(first: int) -> None:
        bounds = np.empty((_FAN + 1, _FAN), np.float32)
        branch_bounds = np.empty((_FAN, len(branch_boxes) * _FAN), np.float32)
        for leaf in range(first, min(first + _LEAVES_A_TASK, len(leaves))):
            mine = slice(leaf * _FAN, (leaf + 1) * _FAN)
            _search_leaf(
                roots[rows[mine]], leaf, best[mine], scores[mine], np.float32(min_gap),
                rows, leaves, leaf_years, leaf_boxes, branch_boxes, bounds, branch_bounds,
            )  # fmt: skip

    tasks = range(0, len(leaves), _LEAVES_A_TASK)
    stage = "Finding neighbours in other eras" if min_gap else "Finding neighbours"
    progress(stage, 0, len(tasks))
    with thread_pool() as workers:
        for done, _ in enumerate(workers.map(search, zip(tasks)), 1):
            progress(stage, done, len(tasks))
    found[rows], apart[rows] = best, np.maximum(2 - 2 * scores, 0)
    return found, apart


def _tree_order(points: Floats) -> Indices:
    """An order in which each run of 64 points, and of 64 such runs, fills a small box."""
    order = np.arange(len(points))
    pending = [(0, len(points))]
    while pending:
        start, stop = pending.pop()
        if stop - start <= _FAN:
            continue
        members = order[start:stop]
        sample = points[members[:: len(members) // 512 + 1]]
        values = points[members, sample.var(axis=0).argmax()]
        unit = _FAN * _FAN if len(members) > _FAN * _FAN else _FAN
        below = round(_two_means(values) / unit)
        cut = unit * min(max(below, 1), (len(members) - 1) // unit)
        order[start:stop] = members[np.argpartition(values, cut)]
        pending += [(start, start + cut), (start + cut, stop)]
    return order


def _two_means(values: Floats) -> int:
    """How many values fall in the lower of two clusters: mostly, articles that lack a topic."""
    low = values <= values.mean()
    for _ in range(2):
        if low.any() and not low.all():
            low = values <= (values[low].mean() + values[~low].mean()) / 2
    return int(np.count_nonzero(low))


def _lanes(values: NDArray[Any]) -> Floats:
    """(n, k) as (n / 64, k, 64), filled out with zeros, and starting on a cache line."""
    padded = np.pad(values, ((0, -len(values) % _FAN), (0, 0)))
    room = np.empty(padded.size + 16, np.float32)
    lanes = room[-room.ctypes.data % 64 // 4 :][: padded.size].reshape(-1, values.shape[1], _FAN)
    lanes[:] = padded.reshape(-1, _FAN, values.shape[1]).mT
    return lanes


def _boxes(points: Floats, years: NDArray[Any], size: int) -> Floats:
    """For each run of `size` points: two corners, the largest |x|², the first and last year."""
    starts = np.arange(0, len(points), size)
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    longest = np.maximum.reduceat(np.square(points).sum(axis=1), starts)
    first, last = np.minimum.reduceat(years, starts), np.maximum.reduceat(years, starts)
    return _lanes(np.column_stack([low, high, longest, first, last]))


@inlined
def _if_apart(score: Row, first: Row, last: Row, year: float, min_gap: float) -> Row:
    """The score where `first` or `last` is far enough from `year`, and less than 0 elsewhere."""
    return minimum(score, 4 * (maximum(year - first, last - year) - (min_gap - np.float32(0.5))))


@inlined
def _bound(queries: Floats, i: int, year: float, min_gap: float, boxes: Floats, group: int) -> Row:
    """The most that query i can score in each of 64 boxes."""
    topics = queries.shape[1]
    bound = load(boxes, (group, 2 * topics), _ROW)
    for k in range(topics):
        q = queries[i, k]
        low, high = load(boxes, (group, k), _ROW), load(boxes, (group, topics + k), _ROW)
        gap = minimum(maximum(low, q), high) - q
        bound += q * q - gap * gap
    first, last = (
        load(boxes, (group, 2 * topics + 1), _ROW),
        load(boxes, (group, 2 * topics + 2), _ROW),
    )
    return _if_apart(bound * 0.5 + _ROUNDING, first, last, year, min_gap)


@inlined
def _outwards(centre: int, step: int) -> int:
    """centre, centre - 1, centre + 1, centre - 2, ...: near boxes first, to raise the bar early."""
    return centre + step // 2 if step % 2 == 0 else centre - step // 2 - 1


@inlined
def _insert(best: Indices, scores: Floats, i: int, row: int, score: float) -> None:
    """Keep query i's neighbours in order of score, and of row where scores are equal."""
    place = scores.shape[1]
    while place > 0 and (
        score > scores[i, place - 1] or (score == scores[i, place - 1] and row < best[i, place - 1])
    ):
        place -= 1
        if place + 1 < scores.shape[1]:
            best[i, place + 1], scores[i, place + 1] = best[i, place], scores[i, place]
        best[i, place], scores[i, place] = row, score


@kernel
def _search_leaf(
    queries: Floats,
    home: int,
    best: Indices,
    scores: Floats,
    min_gap: Any,
    rows: Indices,
    leaves: Floats,
    years: Floats,
    leaf_boxes: Floats,
    branch_boxes: Floats,
    bounds: Floats,
    branch_bounds: Floats,
) -> None:
    """Fill `best` and `scores` for the members of the leaf `home`. The last two are scratch."""
    last = scores.shape[1] - 1
    waiting = np.empty(_FAN, np.intp)
    for i in range(len(queries)):
        for group in range(len(branch_boxes)):
            bound = _bound(queries, i, years[home, 0, i], min_gap, branch_boxes, group)
            store(branch_bounds, (i, group * _FAN), bound)
    for step in range(2 * len(leaf_boxes)):
        branch = _outwards(home // _FAN, step)
        if not 0 <= branch < len(leaf_boxes):
            continue
        for i in range(len(queries)):
            if branch_bounds[i, branch] >= scores[i, last]:
                store(bounds, i, _bound(queries, i, years[home, 0, i], min_gap, leaf_boxes, branch))
            else:
                store(bounds, i, zeros(_ROW))
        for turn in range(_FAN):
            lane = turn ^ (home % _FAN)
            leaf = branch * _FAN + lane
            if leaf >= len(leaves):
                continue
            hopeful = 0
            for i in range(len(queries)):  # Without a branch, which could not be predicted.
                waiting[hopeful] = i
                hopeful += bounds[i, lane] > scores[i, last]
            for place in range(hopeful):
                i = waiting[place]
                score = zeros(_ROW)
                for k in range(queries.shape[1]):
                    score += load(leaves, (leaf, k), _ROW) * queries[i, k]
                if min_gap > 0:
                    their_years = load(years, leaf, _ROW)
                    score = _if_apart(score, their_years, their_years, years[home, 0, i], min_gap)
                if total(maximum(score - (scores[i, last] - _ROUNDING), 0)) == 0:
                    continue
                store(bounds, _FAN, score)
                for j in range(min(_FAN, len(rows) - leaf * _FAN)):
                    if bounds[_FAN, j] >= scores[i, last] and (leaf != home or j != i):
                        _insert(best, scores, i, rows[leaf * _FAN + j], bounds[_FAN, j])
