"""The static start of a dynamic model: topics that last.

Left to itself, LDA spends its topics on the busiest years, and on the words that single abstracts
repeat. Neither outlives its era. So the start sees a sample in which every slice has the same
number of documents, as far as it can. Where short texts are plentiful, each word counts once in
them, and one era's diction for less. The dynamic steps that follow see every document as it is.
"""

from collections.abc import Iterator

import numpy as np

from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.lda import collapsed

_DOCUMENTS_A_TOPIC = 500
_SHORT = 250  # Mean tokens in a document.
_ERAS = 8
_SWEEPS_WITH_MIXES = 20


def even_sample(documents: Documents, n_topics: int, workers: Workers) -> Documents:
    """Enough documents to find the topics, taken from each slice in turn. None is held out."""
    _, kept = documents.hold_out()
    rank = np.arange(len(kept)) - np.searchsorted(documents.slices[kept], documents.slices[kept])
    rows = np.sort(np.argsort(rank, kind="stable")[: _DOCUMENTS_A_TOPIC * n_topics])
    return Documents(documents.X, documents.slices, kept[rows], workers)


def _lasting_words(sample: Documents) -> Documents:
    """Each word once in a document, weighted by how evenly the eras use it and by its rarity."""
    X = sample.X.copy()
    np.minimum(X.data, 1, out=X.data)
    eras = np.array_split(np.arange(len(sample)), _ERAS)
    use = np.array([X[rows].sum(axis=0) for rows in eras]) + 0.5
    frequency = use.sum(axis=0)
    use /= use.sum(axis=1, keepdims=True)
    evenness = np.sqrt(use / use.mean(axis=0)).mean(axis=0) ** 4
    weights = evenness * np.log1p(len(sample) / frequency) ** 0.7
    X.data *= (weights / np.average(weights, weights=frequency))[X.indices]
    return Documents(X, sample.slices, np.arange(len(sample)), sample.workers)


def sweeps(fit: collapsed.LDAState, sample: Documents) -> Iterator[int]:
    """Fit LDA, then refine it under the mixture prior; yields an estimate of the sweeps left."""
    # Where repeats are most of the text, as in long articles, they are the evidence.
    short = sample.lengths.mean() < _SHORT and sample.X.nnz > 0.6 * sample.lengths.sum()
    if short and len(sample) == _DOCUMENTS_A_TOPIC * fit.n_topics:
        sample = _lasting_words(sample)
    for left in collapsed.sweeps(fit, sample, slack=2):
        yield left + _SWEEPS_WITH_MIXES
    yield from collapsed.sweeps_with_mixes(fit, sample, _SWEEPS_WITH_MIXES)
