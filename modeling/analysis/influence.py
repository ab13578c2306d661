"""The document influence model: which articles' words their topics went on to use.

Gerrish and Blei (2010), "A language-based approach to measuring scholarly impact". An article
pushes each of its topics towards its own words, by a normally distributed amount, its influence:

    change[w, k] = sum over the slice's articles of influence[d, k] * push[d, k, w] + noise

Given the chains, the posterior mean is a ridge regression for each slice and topic, in which
articles that push alike share the credit. A slice's topics are solved as one sparse system.

| symbol | shape     | meaning                                                                |
|--------|-----------|------------------------------------------------------------------------|
| theta  | (D, K)    | topic proportions; only an article's major topics are scored           |
| beta   | (V, K)    | word probabilities in the articles' own slice                          |
| change | (V, K)    | in log probability, from the slice before to a few slices after        |
| used   | (D, K, V) | an article's expected count of a word in a topic; n is its sum over V  |
| push   | (D, K, V) | used * log(1 + used / ((n + _PRIOR_TOKENS) * beta)), of length one     |

The paper's push is used / beta. Unbounded, it lets one stray rare word decide an article's score.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.curves import Curves
from chronotopic.modeling.progress import Progress, silent

Array = NDArray[Any]

_MAJOR = 0.1  # The least share of a topic in an article, and in one of the article's words.
_PRIOR_TOKENS = 200  # Added to an article's length, so that a short one cannot push far.
_PENALTY = 1.0  # Pushes have length one, so this halves the score of a lone article.
_HORIZON = 1 / 16  # Of the archive's span.
_LEAST_SCORE = 1.0  # In standard deviations. Lower scores are not worth storing.
_LEAST_RISE = 0.1  # In the log probability of a word that an article is said to have brought in.
_WORDS = 8


class Influence(NamedTuple):
    """An article's score in a topic, and the columns of the words that earned most of it."""

    document: int
    topic: int
    score: float
    words: list[int]


def _used(X: csr_array, theta: Array, beta: Array) -> csr_array:
    """A row for each major topic of each article, with its counts in columns `word * K + topic`.

    An article's minor topics are taken together, as the slice's mix of all topics, so that the cost
    does not grow with K.
    """
    major = theta >= _MAJOR
    documents, topics = np.nonzero(major)
    places = csr_array((np.arange(X.nnz), X.indices, X.indptr), X.shape)[documents]
    sizes = np.diff(places.indptr)
    cells = places.indices.astype(np.intp) * beta.shape[1] + np.repeat(topics, sizes)
    shares = beta.take(cells) * np.repeat(theta[major], sizes)
    total = np.repeat((theta * ~major).sum(axis=1), np.diff(X.indptr))
    total *= (beta @ theta.mean(axis=0)).take(X.indices)
    total += np.bincount(places.data, shares, X.nnz)
    shares /= total.take(places.data)
    kept = np.flatnonzero(shares >= _MAJOR)
    counts = shares[kept] * X.data.take(places.data[kept]).astype(np.float32)
    starts = np.searchsorted(kept, places.indptr)
    return csr_array((counts, cells[kept], starts), (len(documents), beta.size))


def _pushes(used: csr_array, beta: Array) -> tuple[csr_array, Array]:
    """The pushes, over only those cells of `beta` that any article uses, and those cells."""
    present, column = np.zeros(beta.size, bool), np.empty(beta.size, np.int32)
    present[used.indices] = True
    cells = np.flatnonzero(present)
    column[cells] = np.arange(len(cells))
    sizes, ones = np.diff(used.indptr), np.ones(len(cells), np.float32)
    layout = column.take(used.indices), used.indptr.astype(np.int32)
    push = csr_array((used.data.copy(), *layout), (len(sizes), len(cells)))
    expected = np.repeat(push @ ones + _PRIOR_TOKENS, sizes) * beta.take(used.indices)
    push.data *= np.log1p(used.data / expected)
    lengths = np.sqrt(csr_array((push.data**2, *layout), push.shape) @ ones)
    push.data /= np.repeat(lengths, sizes)
    return push, cells


def ridge(push: csr_array, change: Array) -> Array:
    """The x that minimises |change - x @ push|² + penalty |x|², by conjugate gradients."""
    size, pull = push.shape[0], push.T
    system = LinearOperator((size, size), lambda x: push @ (pull @ x) + _PENALTY * x, dtype="f4")
    return np.asarray(cg(system, push @ change, rtol=0.01)[0])


def _risen_words(push: csr_array, change: Array, words: Array) -> list[list[int]]:
    """For each row, the words that rose and that add most to `push @ change`."""
    gains = csr_array(push * np.where(change > _LEAST_RISE, change, 0))
    sizes = np.diff(gains.indptr)
    gains.data[gains.data < np.repeat(gains.max(axis=1).toarray().ravel(), sizes) / 20] = 0
    gains.eliminate_zeros()
    rows = np.repeat(np.arange(len(sizes)), np.diff(gains.indptr))
    ranked = words[gains.indices[np.lexsort((-gains.data, rows))]].tolist()
    ends = np.minimum(gains.indptr[1:], gains.indptr[:-1] + _WORDS)
    return [ranked[a:b] for a, b in zip(gains.indptr.tolist(), ends.tolist(), strict=False)]


def _score_slice(
    X: csr_array, theta: Array, rows: Array, before: Array, beta: Array, after: Array
) -> tuple[Array, list[Influence]]:
    """All of a slice's squared scores, and the influences that may prove high enough to keep."""
    theta = theta[rows].astype(np.float32)
    push, cells = _pushes(_used(X[rows], theta, beta), beta)
    if not push.nnz:
        return np.zeros(0), []
    documents, topics = np.nonzero(theta >= _MAJOR)
    change = np.log(after.take(cells) / before.take(cells))
    # The chains were fitted to these very articles, which tilts the change in all their words.
    tilt = change.take(push.indices) @ push.data / push.data.sum()
    scores = ridge(push, change - tilt) * np.sqrt(theta[documents, topics])
    high = np.flatnonzero(scores > _LEAST_SCORE * np.sqrt(np.mean(scores**2) / 2))
    words = _risen_words(push[high], change, cells // beta.shape[1])
    found = zip(*(x[high].tolist() for x in (rows[documents], topics, scores)), words, strict=True)
    return scores**2, [Influence(*values) for values in found if values[-1]]


def influences(
    X: csr_array,
    slices: Array,
    components: Array | Curves,
    theta: Array,
    progress: Progress = silent,
) -> list[Influence]:
    """The articles that stand out in a topic by a standard deviation or more, in their own order.

    `slices` gives each row's slice of the (slices, topics, words) `components`. The last slice has
    no future to judge it by. Scores are scaled by a variance halfway between their slice's and the
    archive's, so that neither a restless period nor a thin one fills the top.
    """
    last = len(components) - 1
    horizon = max(1, round(_HORIZON * len(components)))
    scored = np.unique(slices[slices < last]).tolist()

    def score(t: int) -> tuple[Array, list[Influence]]:
        times = max(t - 1, 0), t, min(t + horizon, last)
        tables = (np.ascontiguousarray(components[time].T) for time in times)
        return _score_slice(X, theta, np.flatnonzero(slices == t), *tables)

    results = []
    with thread_pool() as workers:
        for done, (squares, found) in enumerate(workers.map(score, ((t,) for t in scored)), 1):
            progress("Tracing influence", done, len(scored))
            results.append((squares, found))
    if not any(found for _, found in results):
        return []
    variance = np.concatenate([squares for squares, _ in results]).mean()
    kept = []
    for squares, found in results:
        unit = float(np.sqrt((squares.mean() + variance) / 2)) if found else 1
        kept += [Influence(d, k, x / unit, w) for d, k, x, w in found if x >= _LEAST_SCORE * unit]
    return sorted(kept)
