"""A count matrix as the kernels want it: in a fixed order, cut into shards, with workers."""

from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.models.core.e_step import Assignment, Shard, Topics, assign

_SHARD_ENTRIES = 2_000_000  # Counts in one job: 16 MB to send, and a few hundredths of a second.
_HELD_OUT = 8  # One document in this many: enough to score, and little for the fit to miss.


def prior_rows(prior: NDArray[Any], part: slice | NDArray[np.intp]) -> NDArray[Any]:
    """Some documents' rows of an array that has a row for each, or one for all."""
    return prior[part] if len(prior) > 1 else prior


class Documents:
    """Rows of counts, sorted by slice and then by a hash of their words.

    That order makes a fit independent of the order of its input, and makes every n-th document a
    fair sample. `rows` gives each one's place in the input.
    """

    def __init__(
        self, X: csr_array, slices: NDArray[Any], rows: NDArray[np.intp], workers: Workers
    ) -> None:
        self.X, self.slices, self.rows, self.workers = X[rows], slices[rows], rows, workers
        self.lengths: NDArray[np.float64] = self.X @ np.ones(X.shape[1], np.float32) * np.float64(1)
        self.n_slices = int(slices.max()) + 1

    @classmethod
    def arrange(cls, X: csr_array, slices: NDArray[Any] | None, workers: Workers) -> Self:
        """From a float32 matrix with sorted, distinct entries; without slices, all share one."""
        slices = np.zeros(X.shape[0], np.int64) if slices is None else slices.astype(np.int64)
        keys = np.random.default_rng(0).random((2, X.shape[1]), np.float32)
        hashes = [np.sin(X @ key * np.float64(1e4)) for key in keys]
        return cls(X, slices, np.lexsort((*hashes, slices)), workers)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def frequencies(self) -> Floats:
        """Each word's count in all the documents."""
        return np.asarray(np.ones(len(self), np.float32) @ self.X)

    def every(self, step: int) -> Self:
        """A fair sample."""
        return self.part(np.arange(0, len(self), step))

    def part(self, rows: NDArray[np.intp]) -> Self:
        """Some of the documents, whose `rows` are places in this collection."""
        return type(self)(self.X, self.slices, rows, self.workers)

    def in_epochs(self, epoch_of_slice: NDArray[Any], workers: Workers) -> Self:
        """The same documents, with epochs for slices, on other workers. It shares their counts."""
        other = copy(self)
        other.slices, other.workers = epoch_of_slice[self.slices].astype(np.int64), workers
        other.rows, other.n_slices = np.arange(len(self)), int(other.slices.max()) + 1
        for name in ("shards", "shards_in_slices"):
            vars(other).pop(name, None)
        return other

    def hold_out(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The places of some documents that have words, and of the rest; a lone one is in both."""
        filled, some = np.flatnonzero(self.lengths), np.s_[::_HELD_OUT]
        return filled[some], np.delete(filled, some) if len(filled) > 1 else filled

    def restore(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values for these documents, put back in the order of the input."""
        return values[np.argsort(self.rows)]

    def sum_by_slice(self, values: Any) -> Any:
        """Rows of a dense or sparse matrix, added up within each slice."""
        starts = np.searchsorted(self.slices, np.arange(self.n_slices + 1))
        ones = np.ones(len(self), np.float32)
        return (
            csr_array((ones, np.arange(len(self), dtype=np.int32), starts.astype(np.int32)))
            @ values
        )

    def _cut(self, bounds: NDArray[Any]) -> list[tuple[slice, Shard]]:
        shards = []
        for a, b in pairwise(np.unique([0, *bounds, len(self)])):
            starts = self.X.indptr[a : b + 1].astype(np.int64)
            entries = slice(starts[0], starts[-1])
            words = self.X.indices[entries].astype(np.int32, copy=False).view(np.uint32)
            shard = Shard(starts - starts[0], words, self.X.data[entries], self.slices[a:b])
            shards.append((slice(a, b), self.workers.keep(shard)))
        return shards

    @cached_property
    def _even_bounds(self) -> NDArray[Any]:
        # Each shard costs a table of counts by word, which must stay small beside its work.
        worthwhile = np.clip(self.X.nnz / (40 * self.X.shape[1]), 2, 32)
        count = max(2 ** int(np.log2(worthwhile)), self.X.nnz // _SHARD_ENTRIES)
        return np.asarray(self.X.indptr.searchsorted(np.arange(1, count) * self.X.nnz / count))

    @cached_property
    def shards(self) -> list[tuple[slice, Shard]]:
        """Shards of equal work, each with the documents that it holds."""
        return self._cut(self._even_bounds)

    @cached_property
    def shards_in_slices(self) -> list[tuple[slice, Shard]]:
        """The same, cut again wherever the slice changes."""
        return self._cut(np.r_[self._even_bounds, np.flatnonzero(np.diff(self.slices)) + 1])

    def assign(
        self, n: Floats, prior: Floats, topics: Topics, rounds: int = 1, tally: bool = True
    ) -> Assignment:
        """One E-step under one table of topics. `prior` has one row, or one for each document."""
        jobs = (
            (shard, n[part], prior_rows(prior, part), topics, rounds, tally)
            for part, shard in self.shards
        )
        parts = self.workers.map(assign, jobs)
        first, by_word, score = next(parts)
        by_document, by_word = [first], np.require(by_word, requirements="W")
        for part in parts:
            by_document.append(part.by_document)
            by_word += part.by_word
            score += part.score
        return Assignment(np.concatenate(by_document), by_word, score)
