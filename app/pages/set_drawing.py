"""The figures of profiles, contrasts and trends."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from chronotopic.app.charts import series
from chronotopic.app.charts.figure import Figure, marked
from chronotopic.app.charts.series import Point, Series
from chronotopic.app.charts.spans import spans, strips
from chronotopic.app.pages.drawing import Drawing, Opener
from chronotopic.app.queries.bursting import BurstingWord
from chronotopic.app.queries.contrast import Divergence
from chronotopic.app.queries.lines import with_word
from chronotopic.app.queries.periods import Period
from chronotopic.app.queries.profile import Profile
from chronotopic.app.queries.set_trends import Diversity, Line
from chronotopic.app.queries.sources import Coverage, Sources
from chronotopic.app.queries.topics import Topic
from chronotopic.app.text import counted, number, percent

_BANDS, _LEAST_BAND = 10, 0.02  # More or thinner bands could not be labelled.


def _points(
    bins: Sequence[Period], values: Sequence[float | None], opens: Opener | None = None
) -> list[Point]:
    return [
        Point(p.label, p.start, p.end, value, href=opens(p) if opens and value else None)
        for p, value in zip(bins, values, strict=True)
    ]


class SetDrawing(Drawing):
    def _fractions(self, bins: Sequence[Period], pairs: Any, opens: Opener) -> list[Point]:
        """Points from each period's count and the number that it is out of."""
        return [
            Point(
                p.label,
                p.start,
                p.end,
                count / total if total else None,
                href=opens(p) if count else None,
                note=f", {counted(count, 'article')} of {total:,}",
                extra=(count, total),
            )
            for p, (count, total) in zip(bins, pairs, strict=True)
        ]

    def presence(self, found: Profile) -> Figure:
        counts = [period.count for period in found.histogram]
        pairs = [(sum(counts[slice(*p.slices)]), p.documents) for p in self._bins]
        line = Series(found.name, "s0", self._fractions(self._bins, pairs, self._opener()))
        columns = ["set", "period", "share", "articles", "out_of"]
        return series.curves("Its share of the archive", self._axis, [line], columns, height=150)

    def changes(self, found: Profile) -> Figure:
        """For a drawing whose bins are some of the profile's eras."""
        first = found.eras.index(self._bins[0])
        shown = slice(first, first + len(self._bins))
        drawn = [topic for topic in found.topics[:_BANDS] if topic.share >= _LEAST_BAND]
        drawn = drawn or found.topics[:_BANDS]
        shares, totals = (
            np.array([t.shares[shown] for t in drawn], float),
            [p.modelled for p in self._bins],
        )
        return self._bands("Its topics over time", drawn, shares, totals, "article")

    def divergence(self, found: Sequence[Divergence]) -> Figure:
        lines = [
            Series(
                name,
                ink,
                [
                    Point(d.period, d.year, d.end, getattr(d, field), extra=(d.a, d.b))
                    for d in found
                ],
            )
            for field, name, ink in (
                ("divergence", "divergence", "s1"),
                ("chance", "by chance", "s7"),
            )
        ]
        title, columns = "How far apart their topics are", ["measure", "period", "bits", "a", "b"]
        return series.curves(title, self._axis, lines, columns, label=number, height=240)

    def lines(self, found: Sequence[Line]) -> Figure:
        totals = [period.modelled for period in self._bins]
        drawn = [
            Series(
                line.name,
                f"s{n}",
                self._fractions(
                    self._bins,
                    zip(line.documents, totals, strict=True),
                    self._opener(**with_word(self._filters, line.name)),
                ),
                self._links("documents", **with_word(self._filters, line.name)),
            )
            for n, line in enumerate(found)
        ]
        columns = ["terms", "period", "share", "articles", "out_of"]
        return series.curves("The share of articles that use them", self._axis, drawn, columns)

    def bursts(self, found: Sequence[BurstingWord]) -> Figure:
        def row(b: BurstingWord) -> Series:
            plot = self._links("trends", **self._filters, words=b.word)
            point = Point(
                b.period,
                b.year,
                b.end,
                b.at_peak,
                href=f"{plot}#words" if plot else self._links("words", b.word),
                note=f": {percent(b.before)} of articles before, {percent(b.at_peak)} in {b.peak}",
                extra=(b.before, b.peak, b.end),
            )
            return Series(b.word, f"t{b.topic.id}" if b.topic else "s7", [point])

        columns = ["word", "period", "at_peak", "before", "peak", "end"]
        return spans("Bursting words", self._axis, list(map(row, found)), columns)

    def diversity(self, found: Sequence[Diversity], name: str) -> Figure:
        points = _points(self._bins, [getattr(d, name) for d in found], self._opener())
        title, columns = f"The effective number of {name}", ["grain", "period", "effective_number"]
        line = Series(name, "s0", points)
        return series.curves(title, self._axis, [line], columns, label=number, height=200)

    def coverage(self, found: Sequence[Coverage]) -> Figure:
        rows = [
            Series(
                one.venue,
                "s7",
                _points(self._bins, one.documents),
                self._links("profile", **self._filters | {"venue": one.venue}),
            )
            for one in found
        ]
        return strips(
            "Each journal’s articles", self._axis, rows, ["journal", "period", "articles"]
        )

    def with_shift(self, share: Figure, found: Sources | None) -> Figure:
        """A topic's share, marked where its clearest change of sources falls."""
        if not (found and found.shifts):
            return share
        return marked(share, self._axis, found.shifts[0].year, "sources change")

    def sources(self, topic: Topic, found: Sources | None, ink: str) -> dict[str, Figure]:
        """A topic's share with the mix of venues fixed, and the coverage of its main venues."""
        if found is None:
            return {}
        lines = [
            Series("as counted", "s7", _points(found.periods, found.shares)),
            Series("journals fixed", ink, _points(found.periods, found.fixed)),
        ]
        title = f"The share of “{topic.name}” with the mix of journals held fixed"
        fixed = series.curves(title, self._axis, lines, ["mix", "period", "share"], height=240)
        return {"fixed": fixed, "coverage": self.coverage(found.coverage[:6])}
