"""Among hundreds of topics, the few that a document considers, and how far it leans to each.

A topic's signature is the mean keyword vector of the documents that it started from. A document
considers the topics whose signatures are nearest to its own keywords. Its prior leans to them in
proportion to a power of that cosine, because counts alone would give a long article to whichever
topic shares its tables and its turns of phrase.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.compute.sparse import Ids, largest_in_rows, membership, nearest, unit_rows
from chronotopic.modeling.compute.threads import SERIAL, Workers

WIDTH = 8
"""Topics on a shortlist."""

LEAST_PRIOR = 1e-3
"""What every topic has of every document's prior."""

_SIGNATURE_WORDS = 200  # The rest weigh next to nothing.
_SHARPNESS = 3.0  # The power of the cosine: a topic half as near has an eighth of the prior.
_PRIOR_TOKENS, _PRIOR_A_TOKEN = 5.0, 0.5  # Its weight; 0 or 2 a token finds subjects less well.


class Shortlists(NamedTuple):
    """(documents, WIDTH) topics, nearest first, and the Dirichlet prior over them.

    A place that no topic fills has a prior of zero.
    """

    topics: Ids
    priors: Floats


def signatures(keywords: csr_array, labels: NDArray[np.intp], count: int) -> csr_array:
    """(topics, words), from each document's topic or -1."""
    sums = membership(labels, count) @ keywords
    return unit_rows(largest_in_rows(sums, _SIGNATURE_WORDS).matrix(keywords.shape[1]))


def shortlist(
    keywords: csr_array, lengths: NDArray[Any], by_word: csr_array, workers: Workers = SERIAL
) -> Shortlists:
    """`by_word` is the transposed signatures. A document near to none considers the first few."""
    topics, cosines = nearest(keywords, by_word, WIDTH, workers)
    lost, first = topics[:, 0] < 0, np.arange(min(WIDTH, by_word.shape[1]))
    topics[np.ix_(lost, first)], cosines[np.ix_(lost, first)] = first, 1
    leaning = (cosines / cosines[:, :1]) ** _SHARPNESS
    strength = np.where(lost, 0, _PRIOR_TOKENS + _PRIOR_A_TOKEN * lengths)
    priors = leaning * (strength / leaning.sum(axis=1))[:, None] + LEAST_PRIOR * (topics >= 0)
    return Shortlists(np.maximum(topics, 0), priors.astype(np.float32))
