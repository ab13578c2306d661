"""The largest entries of sparse rows, and of sparse products, without forming the product."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import LANES, Floats, inlined, kernel, load, maximum, total
from chronotopic.modeling.compute.threads import Workers

Ids = NDArray[np.int32]

RUN = 4 * LANES
"""Scores are compared with the worst of the best so far in runs of this many."""
_RUN_WIDTH = (0,) * (RUN // LANES)
_ROWS_A_JOB = 1_000


class Compressed(NamedTuple):
    """The arrays of a CSR matrix, in the one set of types for which kernels are compiled."""

    starts: NDArray[np.int64]
    columns: NDArray[np.uint32]
    values: Floats

    @classmethod
    def of(cls, matrix: csr_array) -> "Compressed":
        columns = np.require(matrix.indices, np.int32, ["C", "W"]).view(np.uint32)
        return cls(
            matrix.indptr.astype(np.int64), columns, np.require(matrix.data, "f4", ["C", "W"])
        )


class Best(NamedTuple):
    """For each row, the columns of its largest positive values, largest first; then -1 and 0."""

    columns: Ids
    values: Floats

    @classmethod
    def empty(cls, rows: int, count: int) -> "Best":
        return cls(np.full((rows, count), -1, np.int32), np.zeros((rows, count), np.float32))

    def matrix(self, width: int) -> csr_array:
        found = self.columns >= 0
        starts = np.r_[0, found.sum(axis=1).cumsum()].astype(np.int32)
        return csr_array((self.values[found], self.columns[found], starts), (len(found), width))


def with_values(matrix: csr_array, values: NDArray[Any]) -> csr_array:
    """A matrix with other values in the same places."""
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def per_entry(matrix: csr_array, by_row: NDArray[Any]) -> NDArray[Any]:
    """Each row's value, once for each of its entries."""
    return np.repeat(by_row, np.diff(matrix.indptr))


def unit_rows(matrix: csr_array) -> csr_array:
    """Each row scaled to length one, unless it is empty."""
    squares = with_values(matrix, matrix.data**2) @ np.ones(matrix.shape[1], np.float32)
    return with_values(matrix, matrix.data / per_entry(matrix, np.sqrt(squares) + 1e-30))


def membership(groups: NDArray[Any], count: int) -> csr_array:
    """The (groups, rows) matrix that sums rows by group. A row of group -1 is in none."""
    rows = np.flatnonzero(groups >= 0).astype(np.int32)
    places = groups[rows].astype(np.int32), rows
    return csr_array((np.ones(len(rows), np.float32), places), (count, len(groups)))


@inlined
def insert(columns: Ids, values: Floats, row: int, column: int, value: float) -> None:
    """Put a value that beats the row's last in its place. Of two equals, the first stays ahead."""
    place = values.shape[1] - 1
    while place > 0 and value > values[row, place - 1]:
        columns[row, place], values[row, place] = columns[row, place - 1], values[row, place - 1]
        place -= 1
    columns[row, place], values[row, place] = column, value


@inlined
def accumulate(queries: Compressed, row: int, postings: Compressed, scores: Floats) -> None:
    """Set `scores` to one row of `queries @ postings`."""
    for j in range(len(scores)):
        scores[j] = 0
    for i in range(queries.starts[row], queries.starts[row + 1]):
        word, weight = queries.columns[i], queries.values[i]
        for j in range(np.uint64(postings.starts[word]), np.uint64(postings.starts[word + 1])):
            scores[postings.columns[j]] += weight * postings.values[j]


@inlined
def any_above(scores: Floats, first: int, bar: float) -> bool:
    """Whether any of the `RUN` scores from `first` on is above the bar."""
    return bool(total(maximum(load(scores, first, _RUN_WIDTH) - bar, 0)) > 0)


@kernel
def _largest(rows: Compressed, columns: Ids, values: Floats) -> None:
    for row in range(len(values)):
        for i in range(rows.starts[row], rows.starts[row + 1]):
            if rows.values[i] > values[row, -1]:
                insert(columns, values, row, rows.columns[i], rows.values[i])


def largest_in_rows(matrix: csr_array, count: int) -> Best:
    best = Best.empty(matrix.shape[0], count)
    _largest(Compressed.of(matrix), *best)
    return best


@kernel
def _nearest(
    queries: Compressed,
    first: int,
    last: int,
    postings: Compressed,
    barred: NDArray[np.int64],
    columns: Ids,
    values: Floats,
    scores: Floats,
) -> None:
    for row in range(first, last):
        accumulate(queries, row, postings, scores)
        for search in range(barred.shape[1]):
            out = row * barred.shape[1] + search
            for j in range(barred[row, search, 0], barred[row, search, 1]):
                scores[j] = 0
            for run in range(0, len(scores), RUN):
                if any_above(scores, run, values[out, -1]):
                    for j in range(run, run + RUN):
                        if scores[j] > values[out, -1]:
                            insert(columns, values, out, j, scores[j])


def nearest(
    queries: csr_array,
    postings: csr_array,
    count: int,
    workers: Workers,
    barred: NDArray[Any] | None = None,
) -> Best:
    """The largest entries in each row of `queries @ postings`, exactly.

    `barred` is (queries, searches, 2): ranges of columns to pass over, each within the next. The
    result then has a row for each search of each query.
    """
    size = queries.shape[0]
    barred = np.zeros((size, 1, 2), np.int64) if barred is None else barred
    best = Best.empty(size * barred.shape[1], count)
    rows, index = Compressed.of(queries), Compressed.of(postings)

    def search(first: int) -> None:
        scores = np.empty(-(-postings.shape[1] // RUN) * RUN, np.float32)
        _nearest(rows, first, min(first + _ROWS_A_JOB, size), index, barred, *best, scores)

    list(workers.map(search, zip(range(0, size, _ROWS_A_JOB))))
    return best
