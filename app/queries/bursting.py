"""The words that burst in a set of articles."""

from itertools import islice

import numpy as np

from chronotopic.app.queries.articles import Numbers, modelled
from chronotopic.app.queries.facets import Mask
from chronotopic.app.queries.key_words import word_counts
from chronotopic.app.queries.periods import CHART_BINS, Period, coarsened, periods, rows_in
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import Floats, Topic, shown_topics
from chronotopic.modeling.analysis.bursts import BASELINE, bursts
from chronotopic.modeling.analysis.moments import sum_runs
from chronotopic.modeling.storage.database import Snapshot

_WORDS = 36
_AT_ONCE = 5  # Bursts listed from any one period, so that one wave does not hide the others.
_ARTICLES_A_PERIOD = 120  # With fewer, only a word in a tenth of the articles could burst.
_BUDGET = 900_000  # Word counts read from a set: about 13,000 abstracts.


class BurstingWord(Schema):
    word: str
    topic: Topic | None
    """The topic that uses it most, unless that is hidden."""
    period: str
    """The period in which the burst begins."""
    year: float
    """The start of that period."""
    end: float
    """The end of the burst's last period."""
    peak: str
    before: float
    """The part of the articles that held it just before, allowing for their lengths."""
    at_peak: float
    weight: float
    """The log likelihood that the burst gains, for each article."""


def _holders(s: Snapshot, groups: list[Numbers]) -> Floats:
    """(groups, words): how many of each group's articles hold each word."""
    rows = word_counts(s).matrix[np.concatenate(groups)]
    rows.data = np.ones(rows.nnz, np.float32)
    return sum_runs(rows, np.cumsum([0, *map(len, groups)]))


def holders_by_slice(s: Snapshot) -> Floats:
    def count() -> Floats:
        spans = (rows_in(s, period) for period in periods(s))
        return _holders(s, [np.arange(rows.start, rows.stop) for rows in spans])

    return s.cached("holders by slice", count)


def _counts(s: Snapshot, chosen: Mask, bins: list[Period]) -> tuple[Floats, Floats]:
    """(periods, words): the articles that hold each word, out of (periods,) that were looked at."""
    spans, matrix = [rows_in(s, period) for period in bins], word_counts(s).matrix
    groups = [rows.start + np.flatnonzero(chosen[rows]) for rows in spans]
    sizes = np.array([len(group) for group in groups], float)
    is_whole = sizes == [np.count_nonzero(modelled(s)[rows]) for rows in spans]
    # The largest periods are thinned, to the size at which all together fit the budget.
    allowed, ordered = _BUDGET * matrix.shape[0] / max(matrix.nnz, 1), np.sort(sizes * ~is_whole)
    most = int(((allowed - ordered.cumsum() + ordered) / np.arange(len(bins), 0, -1)).max()) + 1
    read = np.minimum(sizes, most).astype(int) * ~is_whole
    samples = (g[np.arange(n) * len(g) // max(n, 1)] for g, n in zip(groups, read, strict=True))
    holders = _holders(s, list(samples))
    for t in np.flatnonzero(is_whole):
        holders_by_slice(s)[slice(*bins[t].slices)].sum(axis=0, out=holders[t])
    return holders, np.where(is_whole, sizes, read)


def bursting_words(s: Snapshot, inside: Mask, before: Mask) -> list[BurstingWord]:
    """The bursts that begin among some articles, in order of time, given the set's earlier ones."""
    slices, chosen = s.array("slices")[inside], inside | before
    first, last = int(slices[0]), int(slices[-1])
    most = min(max(len(slices) // _ARTICLES_A_PERIOD, 2 * BASELINE), CHART_BINS)
    bins = coarsened(periods(s)[first : last + 1], most)
    width = max(p.slices[1] - p.slices[0] for p in bins)
    earlier = coarsened(periods(s)[max(first - BASELINE * width, 0) : first], BASELINE)
    holders, sizes = _counts(s, chosen, earlier + bins)
    filled = np.flatnonzero(holders.any(axis=1))
    if len(filled) < 2:
        return []
    spans, holders = [(earlier + bins)[t] for t in filled], holders[filled]
    entries = holders.sum(axis=1, dtype=float)
    exposure = entries * sizes.sum() / entries.sum()
    start = np.count_nonzero(filled < len(earlier))
    found = [
        BurstingWord(
            word=word_counts(s).words[burst.word],
            topic=shown_topics(s).get(word_counts(s).topics[burst.word]),
            period=spans[burst.first].label,
            year=spans[burst.first].start,
            end=spans[burst.last].end,
            peak=spans[burst.peak].label,
            before=min(burst.before, 1),
            at_peak=min(holders[burst.peak, burst.word] / exposure[burst.peak], 1),
            weight=burst.weight,
        )
        for burst in islice(bursts(holders, exposure, int(start), _AT_ONCE), _WORDS)
    ]
    return sorted(found, key=lambda burst: burst.year)
