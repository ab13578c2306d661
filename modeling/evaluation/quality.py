"""How well a topic's top words go together (coherence), and how far they are its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

TOP_WORDS = 10  # The usual number in studies of coherence, and about what a reader looks at.


def _top_words(topics: NDArray[Any]) -> NDArray[np.intp]:
    count = min(TOP_WORDS, topics.shape[1])
    return np.argpartition(topics, -count, axis=1)[:, -count:]


def coherence(topics: NDArray[Any], X: csr_array) -> NDArray[np.float64]:
    """Each topic's mean normalised pointwise mutual information over pairs of its top words.

    From -1, for words that never share a document of `X`, through 0 for chance, to 1 for words
    that always do. `topics` is (topics, words).
    """
    top = _top_words(topics)
    if top.shape[1] < 2:
        return np.zeros(len(topics))
    words, places = np.unique(top, return_inverse=True)
    present = (X[:, words] > 0).astype(np.float64).tocsc()
    documents = np.count_nonzero(np.diff(X.indptr))
    first, second = np.triu_indices(top.shape[1], 1)
    scores = []
    for columns in places.reshape(top.shape):
        chosen = present[:, columns]
        p = (chosen.T @ chosen).toarray() / documents
        joint, chance = p[first, second], p[first, first] * p[second, second]
        npmi, mixed = np.where(joint > 0, 1.0, -1.0), (joint > 0) & (joint < 1)
        npmi[mixed] = np.log(chance[mixed]) / np.log(joint[mixed]) - 1
        scores.append(npmi.mean())
    return np.array(scores)


def exclusivity(topics: NDArray[Any]) -> NDArray[np.float64]:
    """Each topic's mean share of its top words: p(w | k) over the sum of p(w | j) in all topics."""
    top = _top_words(topics)
    everywhere = topics.sum(axis=0, dtype=np.float64)[top]
    return np.asarray((np.take_along_axis(topics, top, axis=1) / everywhere).mean(axis=1))
