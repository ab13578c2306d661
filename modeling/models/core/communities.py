"""Groups of documents on one subject, from which topics start.

1. Join each document to its nearest by keywords, and to its nearest from other eras.
2. Cut that graph into more communities than are wanted (Leiden; Traag, Waltman and van Eck 2019).
3. Merge communities whose documents are alike for their dates. A subject whose words change wholly
   is cut into an early and a late community. These share few words, but far more than others that
   are as many years apart.
"""

from typing import Any

import numpy as np
from graspologic_native import leiden_csr
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.compute.sparse import Best, membership, nearest
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.models.core.base import MAX_TOPICS

Labels = NDArray[np.intp]

_NEIGHBOURS, _DISTANT_NEIGHBOURS = 10, 6  # Without the distant ones, subjects split by era.
_DISTANT = 1 / 6  # Of the archive's span: about a generation in two centuries.
_ERAS = 32  # For what is usual between two dates; fine enough to follow the quickest change.
_PRIOR = 1.0  # Added to both sums of cosines, so that little evidence means no more than usual.
_RESOLUTION = 18.0  # Of modularity. Communities are then the size of a subject, such as comets.
_LEAST_MEMBERS = 5, 10  # In a small archive and a large one. Fewer are one author's series.
_LEAST_PLACED = 0.8  # The share of documents that must be in communities of that size.
_SUBJECTS_A_ROOT = 3  # At most this many subjects for the root of the number of documents.
_ONE_SUBJECT = 0.7  # The likeness above which two communities are chance halves of one.
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def neighbour_graph(keywords: csr_array, times: NDArray[Any], workers: Workers) -> csr_array:
    """Symmetric, and weighted by cosine. The documents are in order of time."""
    size, gap = len(times), _DISTANT * np.ptp(times)
    itself = np.arange(size)[:, None] + [0, 1]
    own_era = np.c_[times.searchsorted(times - gap), times.searchsorted(times + gap, "right")]
    barred = np.stack([itself, own_era], axis=1)
    found = nearest(keywords, keywords.T.tocsr(), _NEIGHBOURS, workers, barred)
    kept = np.s_[:, : _NEIGHBOURS + _DISTANT_NEIGHBOURS]
    graph = Best(
        found.columns.reshape(size, -1)[kept], found.values.reshape(size, -1)[kept]
    ).matrix(size)
    return csr_array(graph + graph.T, dtype=np.float64)


def leiden(graph: csr_array, resolution: float, seed: int, least: int) -> Labels:
    """Each document's community, or -1 where that has fewer than `least` members."""
    size, labels = graph.shape[0], np.arange(graph.shape[0])
    if graph.nnz:
        arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data
        _, found = leiden_csr(*arrays, size, resolution=resolution, seed=seed)
        labels[list(found)] = list(found.values())
    large = np.bincount(labels) >= least
    return np.where(large, large.cumsum() - 1, -1)[labels]


def _pair_sums(
    keywords: csr_array, times: NDArray[Any], labels: Labels
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Over pairs of documents from each two communities: the sum of their cosines, and the sum
    that is usual for documents of those dates."""
    eras = np.minimum((times - times[0]) * _ERAS / (np.ptp(times) or 1), _ERAS - 1).astype(int)
    members, contemporaries = membership(labels, int(labels.max()) + 1), membership(eras, _ERAS)

    def cosines(groups: csr_array) -> NDArray[Any]:
        sums = groups @ keywords
        return np.asarray((sums @ sums.T).toarray() - np.diag(groups.sum(axis=1)), np.float64)

    sizes, dates = contemporaries.sum(axis=1), (members @ contemporaries.T).toarray()
    usual = cosines(contemporaries).clip(0) / (np.outer(sizes, sizes) - np.diag(sizes)).clip(1)
    return cosines(members), dates @ usual @ dates.T - np.diag(dates @ usual.diagonal())


def merge(
    keywords: csr_array, times: NDArray[Any], labels: Labels, most: int, alike: float = np.inf
) -> Labels:
    """Merge communities until there are at most `most`, and no two are more than `alike`.

    Likeness is how far the cosines between two communities exceed what is usual for their dates,
    over how far those within each do, so it is 1 for two parts of one subject.
    Its logarithm is weighed by size as in Ward's method, but by the
    root, which moves less when the archive changes a little.
    """
    cosines, pairs = _pair_sums(keywords, times, labels)
    sizes = np.bincount(labels[labels >= 0]).astype(float)
    groups, within = np.arange(len(sizes)), np.ones(len(sizes))
    likeness, merit = np.zeros_like(cosines), np.zeros_like(cosines)

    def mean(a: Any, b: Any) -> Any:
        return (np.maximum(cosines[a, b], 0) + _PRIOR) / (np.maximum(pairs[a, b], 0) + _PRIOR)

    def score(a: int | np.intp) -> None:
        """One community against all that are still there."""
        others = (sizes > 0) & (np.arange(len(sizes)) != a)
        logs = np.log(mean(a, others) / np.sqrt(within[a] * within[others]))
        likeness[a], merit[a] = -np.inf, -np.inf
        likeness[a, others], merit[a, others] = (
            logs,
            logs / np.sqrt(1 / sizes[a] + 1 / sizes[others]),
        )
        likeness[:, a], merit[:, a] = likeness[a], merit[a]

    within[sizes > 1] = mean(groups, groups)[sizes > 1]
    for a in groups:
        score(a)
    for left in range(len(sizes), 1, -1):
        if alike < np.inf and likeness.max() > np.log(alike):
            a, b = divmod(likeness.argmax(), len(sizes))
        elif left > most:
            a, b = divmod(merit.argmax(), len(sizes))
        else:
            break
        for sums in (cosines, pairs):
            sums[a] += sums[b]
            sums[:, a] += sums[:, b]
        sizes[a], sizes[b], within[a], groups[groups == b] = sizes[a] + sizes[b], 0, mean(a, a), a
        likeness[b] = likeness[:, b] = merit[b] = merit[:, b] = -np.inf
        score(a)
    return np.append(np.unique(groups, return_inverse=True)[1], -1)[labels]


def even_sample(lengths: NDArray[Any], slices: NDArray[Any], size: int) -> NDArray[np.intp]:
    """At most `size` documents with words, taken from each slice by the root of its size.

    Busy years would otherwise take all the topics. A document's turn follows from its length
    alone, so an archive with a few more documents or words has nearly the same sample.
    """
    rows = np.flatnonzero(lengths)
    rows = rows[np.lexsort((lengths[rows] * _GOLDEN_RATIO % 1, slices[rows]))]
    first, stop = (slices[rows].searchsorted(slices[rows], side) for side in ("left", "right"))
    turns = (np.arange(len(rows)) - first) / np.sqrt(stop - first)
    return np.sort(rows[np.argsort(turns, kind="stable")[:size]])


def find_communities(
    keywords: csr_array,
    graph: csr_array,
    times: NDArray[Any],
    count: int | None,
    seed: int,
) -> Labels:
    """`count` communities, if there are documents enough; with None, as many as they support."""
    size = len(times)
    if count is None:
        least = int(np.clip(size // 800, *_LEAST_MEMBERS))
        for halvings in range(5):  # A small archive falls into crumbs at the usual resolution.
            labels = leiden(graph, _RESOLUTION / 2**halvings, seed, least)
            if np.mean(labels >= 0) >= _LEAST_PLACED:
                break
        most, alike = min(MAX_TOPICS, round(_SUBJECTS_A_ROOT * size**0.5)), _ONE_SUBJECT
    else:
        least, most, alike = int(np.clip(size // (6 * count), 1, _LEAST_MEMBERS[0])), count, np.inf
        resolution = max(_RESOLUTION, count / 12)
        for _ in range(6):
            labels, resolution = leiden(graph, resolution, seed, least), 2 * resolution
            if labels.max() + 1 >= min(count, size):
                break
            least = max(least - 1, 1)
    return merge(keywords, times, labels, most, alike) if labels.max() > 0 else labels
