"""Which of an archive's topics are written about together (Blei and Lafferty 2007, section 3.3).

The correlated model's prior is fitted over the dynamic model's own topics, with a mean for each
slice. The covariance is then what remains once each period's fashions are taken out.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path
from sklearn.linear_model import lars_path_gram
from sklearn.manifold import smacof

from chronotopic.modeling.compute.simd import padded
from chronotopic.modeling.compute.sparse import per_entry
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.curves import Curves
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics
from chronotopic.modeling.models.core.sampling import sample_rows
from chronotopic.modeling.models.ctm.em import Correlated, Doubles, prior_steps
from chronotopic.modeling.models.dtm.estimator import DTM
from chronotopic.modeling.progress import Progress, follow

_STANDARD_ERRORS = 3.0  # A penalty below so many standard errors of a correlation admits chance.
_EDGES_A_TOPIC = 4  # A denser map cannot be read.


class Edge(NamedTuple):
    """Topics a < b, their correlation, and the largest penalty at which the lasso joins them."""

    a: int
    b: int
    weight: float
    penalty: float


class TopicMap(NamedTuple):
    covariance: Doubles
    edges: list[Edge]
    positions: Doubles


def map_topics(
    X: csr_array,
    model: DTM,
    *,
    years: ArrayLike | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> TopicMap:
    """The map of `model`'s topics, from the counts and years that it was fitted to."""
    rows = np.sort(sample_rows(X, X.sum(axis=1) > 0, seed))
    slices = np.zeros(len(rows), int) if years is None else model.slices_.locate(years)[rows]
    counts, topics = _words_in_slices(X[rows], slices, model.curves_)
    with thread_pool(model.n_jobs) as workers:
        documents = Documents.arrange(counts, slices, workers)
        n = np.maximum(model.gamma_[rows[documents.rows]] - model.alpha_, 0)
        fit = Correlated.starting_at(n, documents)
        follow(prior_steps(fit, documents, topics), "Mapping topics", progress)
        edges = select_edges(fit.covariance, len(rows) - len(np.unique(slices)))
        return TopicMap(fit.covariance, edges, lay_out(edges, len(fit.covariance), seed))


def _words_in_slices(
    X: csr_array, slices: NDArray[Any], curves: Curves
) -> tuple[csr_array, Topics]:
    """Give each word a column for each slice that uses it, so that one table holds every topic."""
    V, K = X.shape[1], len(curves.weight)
    cells, columns = np.unique(per_entry(X, slices * V) + X.indices, return_inverse=True)
    beta, bounds = np.zeros((len(cells), padded(K)), np.float32), np.arange(len(curves) + 1) * V
    for t, (first, stop) in enumerate(pairwise(cells.searchsorted(bounds))):
        if stop > first:
            beta[first:stop, :K] = np.maximum(curves[t].T[cells[first:stop] % V], 1e-20)
    counts = csr_array((X.data, columns, X.indptr), (len(slices), len(beta)), np.float32)
    return counts, Topics.fixed(beta)


def select_edges(covariance: Doubles, documents: int) -> list[Edge]:
    """Neighbourhood selection (Meinshausen and Bühlmann 2006), the surest edge first.

    Each topic is regressed on the rest along the lasso's path, and two are joined once each has
    chosen the other. Coefficients are kept positive: proportions sum to one, so every topic
    predicts the absence of all the others, and that says nothing.
    """
    K, spread = len(covariance), np.sqrt(covariance.diagonal())
    correlation = covariance / np.outer(spread, spread)
    least = _STANDARD_ERRORS / np.sqrt(max(documents, 1))
    entry = np.zeros((K, K))
    for k in range(K):
        rest = np.delete(np.arange(K), k)
        if correlation[k, rest].max(initial=0) > least:
            penalties, _, path = lars_path_gram(
                correlation[k, rest], correlation[np.ix_(rest, rest)],
                n_samples=1, alpha_min=least, method="lasso", positive=True,
            )  # fmt: skip
            entry[k, rest] = ((path[:, 1:] > 0) * penalties[:-1]).max(axis=1, initial=0)
    entry = np.triu(np.minimum(entry, entry.T)) * (correlation > 0)
    edges = [
        Edge(a, b, float(correlation[a, b]), float(entry[a, b]))
        for a, b in np.argwhere(entry).tolist()
    ]
    return sorted(edges, key=lambda edge: -edge.penalty)[: _EDGES_A_TOPIC * K]


def lay_out(edges: list[Edge], K: int, seed: int) -> Doubles:
    """(K, 2) places whose distances follow the paths through the graph. Sure edges are short."""
    if K == 1:
        return np.zeros((1, 2))
    lengths = np.zeros((K, K))
    for edge in edges:
        lengths[edge.a, edge.b] = 1 / (0.1 + edge.penalty)
    distances = shortest_path(lengths, directed=False)
    apart = np.isinf(distances)
    distances[apart] = max(distances[~apart].max(), 10)
    return np.asarray(smacof(distances, n_init=4, random_state=seed)[0])
