"""What rose, fell and began in a set of articles, within its window of years."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from chronotopic.app.queries.articles import modelled
from chronotopic.app.queries.bursting import BurstingWord, bursting_words
from chronotopic.app.queries.facets import Mask
from chronotopic.app.queries.key_words import word_counts
from chronotopic.app.queries.lines import JOINER, alternatives, line_query
from chronotopic.app.queries.mixes import Mixes, Subject, grains, strata
from chronotopic.app.queries.notable import NotableArticle, notable
from chronotopic.app.queries.periods import CHART_BINS, Period, coarsened, periods
from chronotopic.app.queries.profile import own_eras, profile
from chronotopic.app.queries.schemas import Schema, Text
from chronotopic.app.queries.sets import ArticleSet, described, members
from chronotopic.app.queries.sources import Coverage, Shift, venue_mix
from chronotopic.app.queries.topics import known
from chronotopic.app.queries.trends import MAX_WORDS
from chronotopic.modeling.analysis import trend
from chronotopic.modeling.analysis.moments import Moments
from chronotopic.modeling.analysis.sources import is_of_sources
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.database import Snapshot

_LISTED, _BORN = 8, 16
_ARTICLES_A_PERIOD = 8  # A small set gets fewer, longer periods.


class TrendView(ArticleSet):
    words: list[Text] = Field(default=[], max_length=MAX_WORDS)
    """Terms to plot, separated by commas. `+` joins several into one line."""


class TopicTrend(Subject):
    share: float
    """Its mean proportion in the set."""
    slope: float | None
    """The change of its share in a year, by a line through the yearly shares. Null for one year."""
    low: float | None
    """With `high`, a 95% interval."""
    high: float | None
    clear: bool
    """If the slope holds after allowing for the number of topics."""
    fixed_slope: float | None
    """The slope with the mix of venues held fixed; null without venues to compare."""
    of_sources: bool
    """If a clear slope mostly vanishes or reverses with the mix of venues held fixed."""
    shares: list[float | None]
    """Its share in each of `periods`."""
    fixed: list[float | None] | None
    shifts: list[Shift]


class Birth(TopicTrend):
    period: str
    year: float
    before: float
    """Its share of all the set's earlier articles."""
    peak: float


class Diversity(Schema):
    period: str
    year: float
    topics: float | None
    """The effective number of topics, by Simpson's index; null with under ten articles."""
    subtopics: float | None


class Line(Schema):
    name: str
    q: str
    """The search that finds its articles."""
    documents: list[int]
    """The set's modelled articles that hold any of its terms, in each of `periods`."""


class SetTrends(Schema):
    name: str
    documents: int
    periods: list[Period]
    """`modelled` counts the set's own articles."""
    hot: list[TopicTrend]
    """The steepest clear rises among the subtopics or, if they have none, among the topics."""
    cold: list[TopicTrend]
    born: list[Birth]
    """In order of time."""
    topics: list[TopicTrend]
    """All the topics, from the steepest rise to the steepest fall."""
    words: list[BurstingWord]
    lines: list[Line]
    diversity: list[Diversity]
    influential: list[NotableArticle]
    """By resonance (Barron et al. 2018)."""
    novel: list[NotableArticle]
    coverage: list[Coverage]


@dataclass(frozen=True)
class Span:
    """A set's modelled articles within its window and before it, and the window's periods."""

    documents: int
    inside: Mask
    before: Mask
    bins: list[Period]


def span_of(s: Snapshot, wanted: ArticleSet) -> Span:
    ever, window = members(s, wanted.at_any_time()), wanted.mask(s)
    inside, before = ever & window & modelled(s), ever & modelled(s)
    rows, bins = np.flatnonzero(inside), []
    before[window.argmax() :] = False
    if len(rows) and s.archive.dated:
        first, last = s.array("slices")[rows[[0, -1]]].tolist()
        most = min(max(len(rows) // _ARTICLES_A_PERIOD, 2), CHART_BINS)
        bins = coarsened(periods(s)[first : last + 1], most)
    return Span(int(np.count_nonzero(ever & window)), inside, before, bins)


class GrainTrends:
    """The trends of one grain's topics in a set that has some modelled articles."""

    def __init__(self, s: Snapshot, mixes: Mixes, span: Span) -> None:
        self.mixes, self._s, self._span = mixes, s, span
        own, bins = mixes.table.by_stratum(span.inside), strata(s).bins(span.bins)
        self.by_period = own.merged(bins, len(span.bins))
        self._own = own
        self.shares = own.sums.sum(axis=0) / own.n.sum()
        self.slopes = trend.slopes(own, strata(s).times)
        venues = venue_mix(s, mixes, span.inside, self.by_period, span.bins) if span.bins else None
        self.coverage = venues.coverage() if venues else []
        self.venues = venues if venues and venues.overlaps else None
        self._fixed_slopes = None
        if self.venues and self.slopes:
            mix, filled = self.venues.mix, own.n > 0
            correction = (mix.fixed / np.maximum(mix.raw, 1e-12))[bins[filled]]
            coefficients = trend.slope_coefficients(own.n[filled], strata(s).times[filled])
            self._fixed_slopes = coefficients @ (own.means[filled] * correction)
        n = self.by_period.n[:, None]
        self._curves = self.by_period.sums / np.where(n > 0, n, np.nan)

    def of(self, k: int) -> TopicTrend:
        slope, low, high, clear = (x[k].item() for x in self.slopes) if self.slopes else [None] * 4
        fixed = None if self._fixed_slopes is None else self._fixed_slopes[k]
        return TopicTrend(
            **dict(self.mixes.shown[k]),
            share=self.shares[k],
            slope=slope,
            low=low,
            high=high,
            clear=bool(clear),
            fixed_slope=fixed,
            of_sources=bool(clear and fixed is not None and is_of_sources(np.array(slope), fixed)),
            shares=known(self._curves[:, k]),
            fixed=known(self.venues.mix.fixed[:, k]) if self.venues else None,
            shifts=self.venues.shifts(k) if self.venues else [],
        )

    def all(self) -> list[TopicTrend]:
        return [
            self.of(k) for k in self.mixes.ranked(self.slopes.value if self.slopes else self.shares)
        ]

    def steepest(self, sign: int) -> list[TopicTrend]:
        if not self.slopes:
            return []
        scores = sign * self.slopes.value * self.slopes.clear
        return [self.of(k) for k in self.mixes.ranked(scores)[:_LISTED] if scores[k] > 0]

    def born(self) -> list[Birth]:
        """Births are judged on the set's whole history up to the window's end."""
        past = self.mixes.table.by_stratum(self._span.before)
        whole = Moments(*map(np.add, past, self._own))
        bins = own_eras(self._s, whole.n, int(whole.n.sum()), CHART_BINS)
        found = trend.births(whole.merged(strata(self._s).bins(bins), len(bins)))
        # A last year that has only one venue yet would put that venue's subjects first.
        height = found.peak
        if self.venues:
            height = np.minimum(height, np.nanmax(self.venues.mix.fixed[:, found.topics], axis=0))
        shown = [
            i
            for i in np.argsort(-height)
            if found.topics[i] in self.mixes.shown
            and bins[found.periods[i]].end > self._span.bins[0].start
        ]
        return [
            Birth(
                **dict(self.of(int(found.topics[i]))),
                period=(period := bins[found.periods[i]]).label,
                year=period.start,
                before=found.before[i],
                peak=found.peak[i],
            )
            for i in sorted(shown[:_BORN], key=lambda i: found.periods[i])
        ]


def _lines(s: Snapshot, typed: list[str], span: Span) -> list[Line]:
    groups = list(filter(None, map(alternatives, ",".join(typed).split(","))))
    if len(groups) > MAX_WORDS:
        raise InputError(f"Plot at most {MAX_WORDS} lines at a time.")
    bins, lines = strata(s).bins(span.bins), []
    for terms in groups:
        q = line_query(JOINER.join(terms))
        holders = strata(s).of_article[members(s, ArticleSet.model_construct(q=q)) & span.inside]
        counts = np.bincount(bins[holders], minlength=len(span.bins)).tolist()
        lines.append(Line(name=JOINER.join(terms), q=q, documents=counts))
    return lines


def set_trends(s: Snapshot, view: TrendView) -> SetTrends:
    span = span_of(s, view)
    if not span.bins:
        lists: dict[str, Any] = {name: [] for name in SetTrends.model_fields}
        lists.update(name=described(s, view), documents=span.documents)
        return SetTrends(**lists)
    each = [GrainTrends(s, mixes, span) for mixes in grains(s)]
    broad, fine = each[0], each[-1]
    effective = {one.mixes.kind: known(trend.diversity(one.by_period)) for one in each}
    subtopics = effective.get("subtopic", [None] * len(span.bins))
    return SetTrends(
        name=described(s, view),
        documents=span.documents,
        periods=[
            p.model_copy(update={"modelled": int(n)})
            for p, n in zip(span.bins, broad.by_period.n, strict=True)
        ],
        hot=fine.steepest(1) or broad.steepest(1),
        cold=fine.steepest(-1) or broad.steepest(-1),
        born=fine.born(),
        topics=broad.all(),
        words=bursting_words(s, span.inside, span.before),
        lines=_lines(s, view.words, span),
        diversity=[
            Diversity(period=p.label, year=p.start, topics=topics, subtopics=finer)
            for p, topics, finer in zip(span.bins, effective["topic"], subtopics, strict=True)
        ],
        influential=notable(s, span.inside, resonant=True),
        novel=notable(s, span.inside, resonant=False),
        coverage=broad.coverage,
    )


def warm_up(s: Snapshot) -> None:
    """Load what profiles, contrasts and trends share."""
    profile(s, ArticleSet())
    word_counts(s)
    set_trends(s, TrendView())
