"""What a document is about: its most telling words, as a vector of length one.

Counts are a poor guide to a subject. A long text is mostly general words, and one table repeats a
word a hundred times. So a word weighs by how far its count is above chance, by how early the text
brings it in, and by how specific the word is in the archive as a whole:

    body[w]  = sqrt(G) * specificity[w],    G = x log(x / e) - (x - e) where x > e
    lead[w]  = sqrt(l * idf[w]) * specificity[w]
    keywords ∝ body / |body| + 0.7 lead / |lead|

| symbol      | meaning                                                                          |
|-------------|----------------------------------------------------------------------------------|
| x, e        | the word's count, and what its overall frequency predicts from the text's length |
| l           | its count in the title and the opening, where each later word counts for less    |
| idf         | log(documents / documents that hold it)                                          |
| residual    | residual IDF (Church and Gale 1995): how much it bunches into few documents      |
| specificity | (residual * idf * how much more often than other words it leads) ** 1/4,         |
|             | times its adaptation where that is below one                                     |

The exponents and the lead's weight were chosen on the subjects of `benchmarks/subjects.json`, and
serve full texts and abstracts alike.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.compute.sparse import largest_in_rows, per_entry, unit_rows, with_values
from chronotopic.modeling.compute.threads import SERIAL, Workers

KEYWORDS = 60
"""For each document. A hundred find a subject no better, and forty find it a little worse."""

_LEAD_WEIGHT = 0.7  # At 0.5 or 1, links find a subject a little less often.
_LEAST_RESIDUAL = 0.1  # Lets a word that is never repeated count for something.
_LEAST_ADAPTATION = 0.1  # Likewise a word to which no text returns.
_LENGTHS = 32  # Quantiles of the documents' lengths, which stand for all of them.
_ROWS_A_JOB = 2_000


class WordWeights(NamedTuple):
    """What the archive as a whole says about each word."""

    frequency: Floats
    idf: Floats
    specificity: Floats

    @classmethod
    def of(cls, X: csr_array, leads: csr_array | None = None) -> "WordWeights":
        lengths = X @ np.ones(X.shape[1])
        worded = np.count_nonzero(lengths)
        frequency = (np.ones(X.shape[0]) @ X + 1e-3) / lengths.sum()
        holding = np.bincount(X.indices, minlength=X.shape[1]) + 0.5
        typical = np.quantile(lengths[lengths > 0], (np.arange(_LENGTHS) + 0.5) / _LENGTHS)
        by_chance = -worded * np.expm1(-np.outer(frequency, typical)).mean(axis=1) + 0.5
        idf = np.log((worded + 1) / holding)
        specificity = ((np.log(by_chance / holding).clip(0) + _LEAST_RESIDUAL) * idf) ** 0.25
        if leads is not None:
            leading = (leads @ np.ones(X.shape[1])) / np.maximum(lengths, 1)
            specificity *= ((np.ones(X.shape[0]) @ leads + 1) / (leading @ X + 1)) ** 0.25
            specificity *= _adaptation(X, leads).clip(_LEAST_ADAPTATION, 1)
        return cls(*np.array([frequency, idf, specificity], np.float32))


def _adaptation(X: csr_array, leads: csr_array) -> NDArray[np.float64]:
    """How often a text returns to a word of its lead, against other words of the same leads.

    After Church (2000). A subject comes back; the name of the author, or of the Secretary to whom
    the letter was sent, does not.
    """
    counts = csr_array(X.multiply(leads > 0))
    returning = leads.multiply(counts > with_values(leads, np.ceil(leads.data - 1e-3)))
    usual = (returning.sum(axis=1) + 0.1) / (leads.sum(axis=1) + 0.3)
    return np.asarray((returning.sum(axis=0) + 0.5) / (usual @ leads + 0.5))


def _best(vectors: csr_array) -> csr_array:
    return unit_rows(largest_in_rows(vectors, KEYWORDS).matrix(vectors.shape[1]))


def keyword_vectors(
    X: csr_array, weights: WordWeights, leads: csr_array | None = None, workers: Workers = SERIAL
) -> csr_array:
    """A row for each document, with its keywords in order of weight."""

    def some(first: int) -> csr_array:
        counts = X[first : first + _ROWS_A_JOB]
        x, words = counts.data.astype(np.float32) + 1e-9, counts.indices
        lengths = counts @ np.ones(X.shape[1], np.float32)
        e = np.minimum(per_entry(counts, lengths) * weights.frequency.take(words), x)
        surprise = np.maximum(x * np.log(x / e) - (x - e), 0)
        body = _best(with_values(counts, np.sqrt(surprise) * weights.specificity.take(words)))
        if leads is None:
            return body
        lead = leads[first : first + _ROWS_A_JOB]
        lead.data = np.sqrt(lead.data * weights.idf[lead.indices], dtype=np.float32)
        lead.data *= weights.specificity[lead.indices]
        return _best(body + np.float32(_LEAD_WEIGHT) * unit_rows(lead))

    return vstack(list(workers.map(some, zip(range(0, X.shape[0], _ROWS_A_JOB)))), format="csr")
