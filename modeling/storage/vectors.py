"""Sparse matrices among the arrays, and the articles' posteriors in either grain."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import TOPICS, Grain
from chronotopic.modeling.storage.packing import unpack_entries


def matrix_arrays(name: str, matrix: csr_array, kind: str = "<f4") -> dict[str, NDArray[Any]]:
    """The three arrays of a CSR matrix. `starts` ends with the number of columns."""
    return {
        f"{name}.starts": np.append(matrix.indptr, matrix.shape[1]).astype("<i8"),
        f"{name}.columns": matrix.indices.astype(np.min_scalar_type(matrix.shape[1])),
        f"{name}.values": matrix.data.astype(kind),
    }


def read_matrix(snapshot: Snapshot, name: str, *, sort: bool = False) -> csr_array:
    """Read once, and not to be changed.

    Rows keep their stored order unless `sort` is set. SciPy's arithmetic sorts an unsorted matrix
    in place, which corrupts it for any other thread, so sort one that will be computed with.
    """

    def read() -> csr_array:
        parts = (f"{name}.{part}" for part in ("starts", "columns", "values"))
        starts, columns, values = map(snapshot.read_array, parts)
        arrays = values.astype(np.float32), columns.astype(np.int32), starts[:-1].astype(np.int32)
        matrix = csr_array(arrays, (len(starts) - 2, int(starts[-1])))
        if sort:
            matrix.sum_duplicates()
        return matrix

    return snapshot.cached(("matrix", name, sort), read)


def count_matrix(postings: Iterable[bytes], documents: int) -> csr_array:
    """The counts that the model was fitted to, from every word's postings in order."""
    counts, numbers, starts = unpack_entries(postings)
    columns = counts.astype(np.float32), numbers, starts
    return csc_array(columns, (documents, len(starts) - 1)).tocsr()


def topic_count(snapshot: Snapshot, grain: Grain = TOPICS) -> int:
    """Hidden ones included. An archive may have no subtopics."""
    name = f"{grain.prefix}alpha"
    return len(snapshot.array(name)) if snapshot.has_array(name) else 0


def dirichlet_matrix(snapshot: Snapshot, grain: Grain) -> csr_array:
    """(articles, topics) posterior parameters. An article has only the subtopics it considered."""
    if grain is TOPICS:
        return csr_array(snapshot.array("dirichlet"))
    if not topic_count(snapshot, grain):
        return csr_array((snapshot.archive.documents, 0), dtype=np.float32)
    return read_matrix(snapshot, f"{grain.prefix}dirichlet", sort=True)
