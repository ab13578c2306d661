"""Context vectors: terms that are used among the same words mean much the same.

A use of a term has several kinds of context: the two words on each side, the nearest content word
on each side, and a window of content words. Each kind is weighted by positive pointwise mutual
information and normalised apart, and the cosine of two terms is the weighted mean over the kinds.

The window finds the subject, and the nearer words tell a term from the others of its subject.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import kernel
from chronotopic.modeling.compute.sparse import Best, Compressed, insert
from chronotopic.modeling.text.stream import Ids

Floats = NDArray[np.float32]
Codes = NDArray[np.uint16]

MAX_CODES = 2**16
"""Context words are numbered in 16 bits, from 1. The rarest share the code 0, which is ignored."""

_WINDOW = 3  # A wider one finds more terms of the same subject, and fewer of the same meaning.
# For each kind: its columns of `around`, its weight, and how many contexts a term keeps of it.
# These were chosen on a list of known renamings other than the one that the benchmark reports.
_KINDS = np.array(
    [
        *((column, column + 1, 1, 12) for column in range(4)),
        (4, 5, 2, 25),
        (5, 6, 2, 25),
        (4, 4 + 2 * _WINDOW, 10, 100),
    ]
)
_PSEUDO_COUNT = np.float32(0.5)  # The backgrounds are samples, and may lack a rare context.
_GRAMMAR_CODES = 32  # Punctuation and the thirty commonest words.
_BACKGROUND_USES = 1_500_000  # Enough to know how common each context is.
_EVENNESS_POWER = 5  # A context that half of the periods lack keeps a thirtieth of its weight.


def around(
    codes: Codes, is_content: NDArray[np.bool_], first: NDArray[np.intp], last: NDArray[np.intp]
) -> Codes:
    """A row of context codes for each use of a term, which runs from word `first` to `last`."""
    content, rank = codes[is_content], np.cumsum(is_content, dtype=np.int32) - 1
    before, after = rank[first], rank[last]
    columns = [
        part
        for words, left, right, reach in (
            (codes, first, last, 2),
            (content, before, after, _WINDOW),
        )
        for step in range(1, reach + 1)
        for part in (words.take(left - step, mode="clip"), words.take(right + step, mode="clip"))
    ]
    return np.column_stack(columns)


class Uses(NamedTuple):
    """A sample of uses, in the order of their terms and then of their documents."""

    terms: Ids
    documents: Ids
    contexts: Codes

    def where(self, chosen: NDArray[np.intp]) -> "Uses":
        return Uses(self.terms[chosen], self.documents[chosen], self.contexts.take(chosen, axis=0))


def grammatical_likeness(uses: Uses, first: Ids, second: Ids) -> Floats:
    """For pairs of terms, the Bhattacharyya coefficient of the commonest words next to them.

    It tells a noun from an adjective, whatever their subject.
    """
    terms, rows = np.unique(np.append(first, second), return_inverse=True)
    row = np.full(uses.terms.max() + 1, len(terms))
    row[terms] = np.arange(len(terms))
    cells, size = row[uses.terms] * _GRAMMAR_CODES, (len(terms) + 1) * _GRAMMAR_CODES
    sides = (np.where(codes < _GRAMMAR_CODES, codes, 0) for codes in uses.contexts.T[:2])
    counts = np.hstack(
        [np.bincount(cells + codes, minlength=size).reshape(-1, _GRAMMAR_CODES) for codes in sides]
    )
    roots = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), dtype=np.float32)
    return np.asarray(np.einsum("ij,ij->i", roots[rows[: len(first)]], roots[rows[len(first) :]]))


def vectors(uses: Uses, terms: NDArray[np.intp], periods: NDArray[np.intp]) -> csr_array:
    """A row of length at most one for each of the terms. `periods` has each document's.

    A context counts as far as all periods use it, so that their own words do not set them apart.
    """
    thinned = uses.where(np.arange(0, len(uses.terms), len(uses.terms) // _BACKGROUND_USES + 1))
    period = periods[thinned.documents]
    counts = np.array([_frequencies(thinned.contexts[period == p]) for p in np.unique(period)])
    by_period, rates = _shares(counts.sum(axis=1)), _shares(counts.sum(axis=0))
    shared = (np.sqrt(by_period).mean(axis=0) ** 2 / by_period.mean(axis=0)) ** _EVENNESS_POWER
    shared[0] = 0
    spans = np.searchsorted(uses.terms, np.column_stack([terms, terms + 1]))
    columns, weights = _weigh(spans, uses.documents, uses.contexts, rates, shared, _KINDS)
    pointers = np.arange(len(terms) + 1, dtype=np.int32) * weights.shape[1]
    found = csr_array((weights.ravel(), columns.ravel(), pointers), (len(terms), rates.size))
    found.eliminate_zeros()
    return found


def nearest_apart(rows: csr_array, limits: NDArray[np.intp], count: int) -> tuple[Best, Best]:
    """For each row, the most similar of the rows far before it, and of those far after it.

    Row j is far before row i if j < `limits[i]`. The limits ascend, and `limits[i]` <= i.
    """
    before, after = Best.empty(len(limits), count), Best.empty(len(limits), count)
    _nearest_apart(Compressed.of(rows), Compressed.of(rows.T.tocsr()), limits, before, after)
    return before, after


def _frequencies(contexts: Codes) -> Floats:
    """How often each word is a context of each kind."""
    by_column = [np.bincount(column, minlength=MAX_CODES) for column in contexts.T]
    return np.array([sum(by_column[start:stop]) for start, stop, _, _ in _KINDS], np.float32)


def _shares(counts: Floats) -> Floats:
    return np.asarray((counts + _PSEUDO_COUNT) / (counts.sum(axis=1, keepdims=True) + 1))


@kernel
def _nearest_apart(
    rows: Compressed, postings: Compressed, limits: NDArray[np.intp], before: Best, after: Best
) -> None:
    """Each pair's product is computed once, and offered to both of its rows."""
    scores, bars = np.zeros(len(limits), np.float32), np.zeros(len(limits), np.float32)
    ends = postings.starts.copy()
    for row in range(len(limits)):
        for i in range(rows.starts[row], rows.starts[row + 1]):
            context, weight = rows.columns[i], rows.values[i]
            while postings.columns[ends[context]] < limits[row]:  # Stops at this row, at latest.
                ends[context] += 1
            for j in range(np.uint64(postings.starts[context]), np.uint64(ends[context])):
                scores[postings.columns[j]] += weight * postings.values[j]
        for other in range(limits[row]):
            score, scores[other] = scores[other], 0
            if score > before.values[row, -1]:
                insert(before.columns, before.values, row, other, score)
            if score > bars[other]:
                insert(after.columns, after.values, other, row, score)
                bars[other] = after.values[other, -1]


@kernel
def _weigh(
    spans: NDArray[np.intp],
    documents: Ids,
    contexts: Codes,
    rates: Floats,
    shared: Floats,
    kinds: Ids,
) -> tuple[Ids, Floats]:
    """Each term's heaviest contexts of each kind, and their weights."""
    shape = len(spans), kinds[:, 3].sum()
    columns, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    counts, repeats = np.zeros(MAX_CODES, np.float32), np.zeros(MAX_CODES, np.float32)
    last_document, seen = np.zeros(MAX_CODES, np.int32), np.zeros(MAX_CODES, np.int32)
    scores = np.zeros(MAX_CODES, np.float32)
    for term in range(shape[0]):
        filled = 0
        for kind in range(len(kinds)):
            found, total = 0, np.float32(0)
            for use in range(spans[term, 0], spans[term, 1]):
                for column in range(kinds[kind, 0], kinds[kind, 1]):
                    code = contexts[use, column]
                    if counts[code] == 0 or last_document[code] != documents[use]:
                        last_document[code], repeats[code] = documents[use], 0
                    if counts[code] == 0:
                        seen[found] = code
                        found += 1
                    # A context that one article repeats counts for about the root of its uses.
                    repeats[code] += 1
                    gain = np.float32(1) / np.sqrt(repeats[code])
                    counts[code] += gain
                    total += gain
            row, heaviest = weights[term, filled : filled + kinds[kind, 3]], columns[term, filled:]
            for i in range(found):
                count = counts[seen[i]]
                pmi = np.log(count / (total * rates[kind, seen[i]]))
                scores[i], counts[seen[i]] = shared[seen[i]] * pmi * np.log(1 + count), 0
            floor = _floor(scores[:found], len(row))
            kept = 0
            for i in range(found):
                if scores[i] > floor and kept < len(row):
                    row[kept], heaviest[kept] = scores[i], kind * MAX_CODES + seen[i]
                    kept += 1
            row *= np.sqrt(kinds[kind, 2] / kinds[:, 2].sum() / ((row * row).sum() + 1e-9))
            filled += len(row)
    return columns, weights


@kernel
def _floor(values: Floats, count: int) -> np.float32:
    """A value of at least 0 that at most `count` values exceed, and about so many. By bisection."""
    low, high = np.float32(0), np.float32(64)
    for _ in range(14):
        middle, above = (low + high) / np.float32(2), 0
        for i in range(len(values)):
            above += values[i] > middle
        if above > count:
            low = middle
        else:
            high = middle
    return high
