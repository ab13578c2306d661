"""Which journals an archive holds when, and the changes in topics that follow from that alone."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from chronotopic.app.queries.articles import Numbers, largest, modelled
from chronotopic.app.queries.facets import Mask, venue_facet
from chronotopic.app.queries.mixes import Kind, Mixes, mixes_of, strata
from chronotopic.app.queries.periods import Period, Window, bins_in
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import known
from chronotopic.modeling.analysis.moments import GroupSums, Moments
from chronotopic.modeling.analysis.sources import FixedMix, Step, fix_mix, gaps, steps_of_sources
from chronotopic.modeling.storage.database import Snapshot

_VENUES = 60  # The smaller ones have too few articles in a period for an effect of their own.
_LEAST_OVERLAP = 0.05  # Of the articles, outside their period's largest venue.
_LISTED = 12


class Coverage(Schema):
    venue: str
    documents: list[int]
    """Its modelled articles in each of `periods`."""
    gaps: list[tuple[str, str]]
    """The first and last period of each run of two or more that lack it."""


class Shift(Schema):
    """A step in a topic's share that mostly vanishes with the mix of venues held fixed."""

    periods: tuple[str, str]
    year: float
    """The start of the second period."""
    size: float
    """The step, in standard errors."""
    shares: tuple[float, float]
    fixed: tuple[float, float]
    venue: str | None
    """The one that accounts for most of it; null for the small ones together."""
    venue_shares: tuple[float, float]
    """That venue's part of the articles."""


class Sources(Schema):
    periods: list[Period]
    shares: list[float | None]
    fixed: list[float | None]
    """The shares that the topic would have if every period had the same mix of venues."""
    shifts: list[Shift]
    coverage: list[Coverage]
    """The venues that carry most of the topic."""


class _Venues(NamedTuple):
    names: list[str]
    of_article: Numbers  # One past the last name for a small venue, or for none.


def _venues(s: Snapshot) -> _Venues:
    def group() -> _Venues:
        facet = venue_facet(s)
        kept = largest(np.diff(facet.members.indptr).astype(float), _VENUES)
        places = np.full(len(facet.values) + 1, len(kept))
        places[kept] = np.arange(len(kept))
        return _Venues([facet.values[v] for v in kept], places[s.array("venues")])

    return s.cached("large venues", group)


@dataclass(frozen=True)
class VenueMix:
    names: list[str]
    periods: list[Period]
    mix: FixedMix

    @cached_property
    def overlaps(self) -> bool:
        """If venues run side by side. Successive titles of one journal cannot be held fixed."""
        counts = self.mix.counts
        return bool(counts.max(axis=0).sum() < (1 - _LEAST_OVERLAP) * counts.sum())

    @cached_property
    def _steps(self) -> dict[int, list[Step]]:
        return steps_of_sources(self.mix)

    def shifts(self, topic: int) -> list[Shift]:
        mix, found = self.mix, []
        for step in self._steps.get(topic, ()):
            both = [step.before, step.after]
            found.append(
                Shift(
                    periods=(self.periods[step.before].label, self.periods[step.after].label),
                    size=step.strength,
                    year=self.periods[step.after].start,
                    shares=mix.raw[both, topic].tolist(),
                    fixed=mix.fixed[both, topic].tolist(),
                    venue=[*self.names, None][step.venue],
                    venue_shares=(
                        mix.counts[step.venue, both] / mix.counts[:, both].sum(0)
                    ).tolist(),
                )
            )
        return found

    def coverage(self, topic: int | None = None) -> list[Coverage]:
        """The largest venues, or those with most of a topic."""
        sizes = self.mix.counts.sum(axis=1) * (1 if topic is None else self.mix.effects[:, topic])
        return [
            Coverage(
                venue=self.names[v],
                documents=self.mix.counts[v].tolist(),
                gaps=[
                    (self.periods[first].label, self.periods[last].label)
                    for first, last in gaps(self.mix.counts[v], self.mix.counts.sum(axis=0))
                ],
            )
            for v in largest(sizes[:-1], _LISTED).tolist()
        ]


def venue_mix(
    s: Snapshot, mixes: Mixes, chosen: Mask, by_period: Moments, periods: list[Period]
) -> VenueMix | None:
    """For modelled articles within `periods`. None with one period or one venue."""
    venues, size = _venues(s), len(_venues(s).names) + 1
    cells = s.cached("venue cells", lambda: strata(s).of_article * size + venues.of_article)
    by_stratum = np.bincount(cells[chosen], minlength=size * len(strata(s).times)).reshape(-1, size)
    counts = by_stratum.T @ np.equal.outer(strata(s).bins(periods), np.arange(len(periods))).astype(
        float
    )
    if len(periods) < 2 or np.count_nonzero(counts.any(axis=1)) < 2:
        return None
    sums = partial(GroupSums, mixes.table.matrix, venues.of_article, size)
    _, by_venue = s.cached(("sums by venue", mixes.kind), sums)(chosen)
    return VenueMix(venues.names, periods, fix_mix(counts, by_venue, by_period.sums))


def sources(s: Snapshot, topic: int, window: Window, kind: Kind = "topic") -> Sources | None:
    """For one topic of the whole archive."""
    mixes, periods = mixes_of(s, kind), bins_in(s, window)

    def fit() -> VenueMix | None:
        bins = strata(s).bins(periods)
        chosen = modelled(s) & (bins >= 0)[strata(s).of_article]
        by_period = mixes.table.by_stratum(chosen).merged(bins, len(periods))
        return venue_mix(s, mixes, chosen, by_period, periods)

    if not periods:
        return None
    found = fit() if window.bounded else s.cached(("venue mix", kind), fit)
    if not (found and found.overlaps):
        return None
    return Sources(
        periods=periods,
        shares=known(found.mix.raw[:, topic]),
        fixed=known(found.mix.fixed[:, topic]),
        shifts=found.shifts(topic),
        coverage=found.coverage(topic),
    )
