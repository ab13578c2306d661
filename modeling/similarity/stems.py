"""Keywords as links compare them: by the stems of their words.

"Image denoising" should meet "denoise", and "tracker" "tracking". A stem here is only a word's
first letters, which serves any language that inflects at the end.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

_LETTERS = 6  # Links find a subject a little less often at five or seven.
_LARGEST_FAMILY = 12  # A beginning that more words share, such as "hydro", is no stem.
_LEAST_WEIGHT = 0.06  # Lighter stems decide few links, and are most of the work.


def stem_weights(words: Sequence[str], keywords: csr_array) -> csr_array:
    """(words, stems). A stem weighs by the root of its inverse frequency among the keywords."""
    parts = [
        (row, part, word.count(" ") + 1) for row, word in enumerate(words) for part in word.split()
    ]
    families = Counter(part[:_LETTERS] for part in {part for _, part, _ in parts})
    rows, spelled, sizes = zip(*parts, strict=True)
    stems = [
        w[:_LETTERS] if w.isalpha() and families[w[:_LETTERS]] <= _LARGEST_FAMILY else w
        for w in spelled
    ]
    columns = np.unique(stems, return_inverse=True)[1].astype(np.int32)
    weights = csr_array((np.array(sizes, np.float32) ** -0.5, (np.array(rows, np.int32), columns)))
    holding = np.bincount((keywords @ weights).indices, minlength=weights.shape[1])
    weights.data *= np.sqrt(np.log((keywords.shape[0] + 2) / (holding + 1)))[weights.indices]
    return weights


def by_stem(keywords: csr_array, weights: csr_array) -> csr_array:
    """Rows of length one, or a little less."""
    vectors = keywords @ weights
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    vectors.data *= vectors.data > _LEAST_WEIGHT
    vectors.eliminate_zeros()
    return vectors
