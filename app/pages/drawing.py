"""Replies turned into figures, in which every point opens its articles."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from markupsafe import Markup

from chronotopic.app.charts import series
from chronotopic.app.charts.bars import Bar, bars
from chronotopic.app.charts.figure import Axis, Figure, marked, round_numbers
from chronotopic.app.charts.series import Point, Series
from chronotopic.app.charts.spans import ridges
from chronotopic.app.charts.stack import stack
from chronotopic.app.context import Context
from chronotopic.app.links import address
from chronotopic.app.queries.fit import Forecast
from chronotopic.app.queries.lines import JOINER, line_query
from chronotopic.app.queries.new_text import Placement
from chronotopic.app.queries.periods import (
    ERAS,
    TIME_DIGITS,
    Period,
    Window,
    Years,
    bins_in,
    chart_bins,
    coarsened,
    eras,
    periods,
    periods_in,
)
from chronotopic.app.queries.similar import Counterpart
from chronotopic.app.queries.tally import Tally
from chronotopic.app.queries.topic import TopicDetail
from chronotopic.app.queries.topics import Floats, Topic, TopicPart, TopicSummary, known, pooled
from chronotopic.app.queries.trends import Trends
from chronotopic.app.queries.word import Word
from chronotopic.app.text import counted, number

Opener = Callable[[Period], str | None]

_BANDS = 30  # More would be too thin to label; the rest share one grey band.
_TICKS = 11
_FORECASTERS = [
    ("lda_last", "LDA, last period", "s3"),
    ("lda_all", "LDA, all the past", "s2"),
    ("lda_recounted", "LDA, recounted", "s4"),
    ("dtm", "dynamic model", "s1"),
]


def bounds(start: float, end: float) -> dict[str, Any]:
    """The search filter for a period's articles."""
    if start.is_integer() and end.is_integer():
        return {"year_from": int(start), "year_to": int(end) - 1}
    return {
        "time_from": round(start, TIME_DIGITS),
        "time_to": round(end, TIME_DIGITS),
    }


@lru_cache(maxsize=4096)
def _bounds_query(start: float, end: float) -> str:
    return address((), bounds(start, end)).removeprefix("/?")


def _narrowed(filters: dict[str, Any], period: Period) -> dict[str, Any]:
    """Filters held to a period, and still to their own bounds, which may cut through it."""
    return filters | {
        key: (max if key.endswith("from") else min)(value, filters.get(key, value))
        for key, value in bounds(period.start, period.end).items()
    }


def _time_axis(slices: list[Period]) -> Axis:
    start, end = slices[0].start, slices[-1].end
    if end - start < 3 and not all(p.start.is_integer() for p in slices):
        named = slices[:: -(-len(slices) // 6)]
        return Axis(start, end, [(p.start, p.label.partition(" ")[0]) for p in named])
    # A label stands at the middle of its year, where that year's point is drawn.
    centred = 0.5 if slices[0].end - start == 1 else 0
    years = round_numbers(start, max(start, end - 1), _TICKS, least_step=1)
    return Axis(start, end, [(year + centred, f"{year:.0f}") for year in years])


def _pooled(values: Floats, weights: Sequence[float], bins: list[Period]) -> Floats:
    """As `pooled`, for bins that may end before the archive does."""
    end = bins[-1].slices[1]
    return pooled(values[..., :end], weights[:end], bins)


class Drawing:
    """The figures that run along the archive's time. Only a dated archive has them.

    They show the years of `window`, or else the periods `bins`, and their points open the articles
    that also pass `filters`.
    """

    def __init__(
        self,
        context: Context,
        window: Window | None = None,
        filters: Mapping[str, Any] | None = None,
        bins: list[Period] | None = None,
    ) -> None:
        s, self._links, self._filters = context.snapshot, context.links, dict(filters or {})
        self._periods = self._shown = periods(s)
        if bins:
            self._shown = self._bins = self._eras = bins
        elif window and window.bounded:
            self._shown = periods_in(s, window)
            self._bins, self._eras = bins_in(s, window), coarsened(self._shown, ERAS)
        else:
            self._bins, self._eras = chart_bins(s), eras(s)
        self._axis = _time_axis(self._shown)

    def _opener(self, /, **filters: Any) -> Opener:
        """Links to each period's articles. A static copy cannot search, so it lists them all."""
        filters = self._filters | filters
        if not self._links.live:
            return self._static_list
        if filters.keys() & Years.model_fields.keys():
            return lambda period: self._links("documents", **_narrowed(filters, period))
        # A chart has hundreds of links, so their common start is built once.
        start = f"{self._links('documents', **filters)}{'&' if filters else '?'}"
        return lambda period: start + _bounds_query(period.start, period.end)

    def _static_list(self, period: Period, topic: Topic | None = None) -> str | None:
        if topic is None and period.start.is_integer() and period.end == period.start + 1:
            return self._links("years", int(period.start))
        if topic and topic.parent is not None:  # Lists for each period would be too many files.
            return self._links("documents", **topic.filter)
        filters = topic.filter if topic else {}
        return self._links("documents", **filters, **bounds(period.start, period.end))

    def _line_link(self, line: str) -> str | None:
        if JOINER in line:
            return self._links("documents", q=line_query(line))
        return self._links("words", line)

    def _ranked(self, topic: Topic, word: str | None = None) -> Opener:
        """All of a period's articles, or those with a word, in the order of a topic's share."""
        if (
            topic.filter.keys() & self._filters.keys()
        ):  # A list has one topic, and the set's own must stay.
            return self._opener()
        search = {"q": line_query(word), "sort": "topic"} if word else {}
        return self._opener(**topic.filter, min_share=0, **search)

    def _stack(
        self,
        title: str,
        topics: Sequence[Topic],
        shares: Floats,
        weights: Sequence[int],
        noun: str,
        word: str | None = None,
    ) -> Figure:
        totals = [sum(weights[slice(*period.slices)]) for period in self._eras]
        return self._bands(title, topics, _pooled(shares, weights, self._eras), totals, noun, word)

    def _band(
        self,
        values: Floats,
        totals: Sequence[int],
        noun: str,
        topic: Topic | None = None,
        word: str | None = None,
    ) -> list[Point]:
        opens = self._ranked(topic, word) if topic else None
        if topic and not (word or self._links.live):
            opens = partial(self._static_list, topic=topic)
        return [
            Point(
                p.label,
                p.start,
                p.end,
                value,
                href=opens(p) if opens and n else None,
                note=f" of {counted(n, noun)}",
                extra=(topic.id if topic else None, n),
            )
            for p, value, n in zip(self._eras, known(values), totals, strict=True)
        ]

    def _bands(
        self,
        title: str,
        topics: Sequence[Topic],
        binned: Floats,
        totals: Sequence[int],
        noun: str,
        word: str | None = None,
    ) -> Figure:
        """The given topics from the top down, over a grey band for all the others."""
        bands = [
            Series(t.name, t.ink, self._band(values, totals, noun, t, word), self._links(*t.path))
            for t, values in zip(topics, binned, strict=True)
        ]
        rest = np.maximum(1 - binned.sum(axis=0), 0)
        if np.nan_to_num(rest).max() > 0.001:
            bands.append(Series("other topics", "s7", self._band(rest, totals, noun)))
        columns = ["name", "period", "share", "topic", f"{noun}s"]
        return stack(title, self._axis, bands[::-1], columns, 340 if word or self._filters else 600)

    def _trend(self, points: Sequence[Point], weights: Sequence[float]) -> list[Point]:
        """Means by era, if the slices are too many to join with a line."""
        if len(self._bins) == len(self._shown):
            return []
        means = known(_pooled(np.array([p.value for p in points], float), weights, self._eras))
        return [Point(p.label, p.start, p.end, m) for p, m in zip(self._eras, means, strict=True)]

    def overview(self, topics: Sequence[TopicSummary]) -> Figure:
        drawn = sorted(topics, key=lambda t: -t.share)[:_BANDS]
        drawn.sort(key=lambda t: t.centre or 0)
        shares = np.array([t.shares for t in drawn], float)
        weights = [p.modelled for p in self._periods]
        return self._stack("Each topic’s share of the articles", drawn, shares, weights, "article")

    def _by_era(self, topics: Sequence[TopicSummary]) -> Floats:
        shares = np.array([t.shares for t in topics], float)
        return _pooled(shares, [p.modelled for p in self._periods], self._eras)

    def subtopics(self, own: Sequence[TopicSummary]) -> Figure:
        totals = [period.modelled for period in self._eras]
        rows = [
            Series(t.name, t.ink, self._band(curve, totals, "article", t), self._links(*t.path))
            for t, curve in zip(own, self._by_era(own), strict=True)
        ]
        columns = ["name", "period", "share", "subtopic", "articles"]
        return ridges("Each subtopic’s share of the articles", self._axis, rows, columns)

    def sparks(self, topics: Sequence[TopicSummary]) -> dict[int, Markup]:
        curves = zip(topics, self._by_era(topics), strict=True)
        return {topic.id: series.sparkline(known(curve)) for topic, curve in curves}

    def word_topics(self, word: Word) -> Figure:
        title = f"The topics that use “{word.word}”"
        shares = np.array([t.shares for t in word.topics], float)
        counts = [p.count for p in word.periods]
        return self._stack(title, word.topics, shares, counts, "use", word.word)

    def share(self, topic: TopicDetail) -> Figure:
        opens = self._ranked(topic)
        points = [
            Point(
                p.label,
                p.start,
                p.end,
                s.share,
                s.low,
                s.high,
                opens(p) if (s.documents if topic.parent is None else s.articles) else None,
                f" of {counted(s.documents, 'article')}",
                (s.documents,),
            )
            for p, s in zip(self._periods, topic.shares, strict=True)
        ]
        return series.curves(
            f"The share of “{topic.name}”",
            self._axis,
            [Series(topic.name, topic.ink, points)],
            ["topic", "period", "share", "articles"],
            height=240,
            trend=self._trend(points, [p.modelled for p in self._periods]),
        )

    def at(self, figure: Figure, period: Period | None) -> Figure:
        """The figure with a period marked on it."""
        if period is None:
            return figure
        return marked(figure, self._axis, (period.start + period.end) / 2, period.label)

    def trends(self, found: Trends, alive: Sequence[bool]) -> Figure:
        """`alive` says in which slices the topic has articles. Curves end where those do."""
        life = np.flatnonzero(alive) if any(alive) else [0, len(alive)]
        opens = [self._ranked(found.topic, trend.word) for trend in found.items]
        lines = [
            Series(
                trend.word,
                f"s{n}",
                [
                    Point(
                        p.label,
                        p.start,
                        p.end,
                        at.probability if life[0] <= p.slices[0] <= life[-1] else None,
                        at.low,
                        at.high,
                        opens[n](p) if at.count and alive[p.slices[0]] else None,
                        f"; {counted(at.count, 'use')} in {counted(at.documents, 'article')}",
                        (at.count, at.documents),
                    )
                    for p, at in zip(self._periods, trend.points, strict=True)
                ],
                self._line_link(trend.word),
            )
            for n, trend in enumerate(found.items)
        ]
        figure = series.curves(
            f"Words’ probabilities in “{found.topic.name}”",
            self._axis,
            lines,
            ["word", "period", "probability", "count", "articles"],
            height=300,
        )
        turn = found.crossing
        return marked(figure, self._axis, turn.year, turn.period) if turn else figure

    def raw_counts(self, counts: dict[str, list[tuple[int, int]]], fine: bool) -> Figure:
        """Each word's rate, by slice or pooled, from its uses and its articles in each slice."""
        bins = self._periods if fine else self._bins
        opens = {word: self._opener(q=line_query(word)) for word in counts}

        def point(word: str, p: Period) -> Point:
            count, held = map(sum, zip(*counts[word][slice(*p.slices)], strict=True))
            return Point(
                p.label,
                p.start,
                p.end,
                10_000 * count / p.tokens if p.tokens else None,
                href=opens[word](p) if count else None,
                note=f" per 10,000 words; {counted(count, 'use')} in {counted(held, 'article')}",
                extra=(count, round(p.tokens), held),
            )

        lines = [
            Series(w, f"s{n}", [point(w, p) for p in bins], None if fine else self._line_link(w))
            for n, w in enumerate(counts)
        ]
        return series.curves(
            f"Uses of {', '.join(f'“{word}”' for word in counts)} per 10,000 words, in all topics",
            self._axis,
            lines,
            ["word", "period", "per_10000", "count", "tokens", "articles"],
            label=number,
            height=240,
            trend=self._trend(lines[0].points, [p.tokens for p in bins]) if fine else (),
        )

    def histogram(
        self, title: str, counts: Sequence[int], ink: str = "s7", height: int = 150, **filters: Any
    ) -> Figure:
        opens = self._opener(**filters)
        points = [
            Point(p.label, p.start, p.end, n, href=opens(p) if n else None)
            for p, n in zip(self._periods, counts, strict=True)
        ]
        return series.histogram(title, self._axis, Series(title, ink, points), height)

    def hits(self, tallies: Sequence[Tally]) -> Figure:
        """A list's articles by period. A column opens that list, narrowed to its period."""
        ink = f"t{self._filters['topic']}" if "topic" in self._filters else "s7"
        return self.histogram("Articles by period", [t.count for t in tallies], ink)

    def counterparts(self, found: Sequence[Counterpart], time: float | None, name: str) -> Figure:
        dots = [
            Series(
                c.title,
                f"t{c.reasons[0].id}" if c.reasons else "s7",
                [
                    Point(
                        c.date or str(c.year),
                        c.time or 0,
                        c.time or 0,
                        c.strength,
                        href=self._links("documents", c.id),
                        extra=(c.id, c.era, c.distance),
                    )
                ],
            )
            for c in found
        ]
        columns = ["title", "date", "strength", "id", "era", "distance"]
        figure = series.timeline("The best link from each era", self._axis, dots, columns)
        return figure if time is None else marked(figure, self._axis, time, name)

    def dating(self, placed: Placement) -> Figure:
        opens = self._opener()
        points = [
            Point(p.label, p.start, p.end, at.log_likelihood, href=opens(p))
            for p, at in zip(self._periods, placed.dating, strict=True)
        ]
        figure = series.curves(
            "How well each period’s language fits the text",
            self._axis,
            [Series("log likelihood per word", "s0", points)],
            ["measure", "period", "value"],
            label=number,
            from_zero=False,
            height=170,
        )
        if not placed.year_range:
            return figure
        return marked(figure, self._axis, placed.year or 0, placed.period or "")

    def forecast(self, scores: Sequence[Forecast]) -> Figure:
        lines = [
            Series(
                name,
                ink,
                [
                    Point(
                        p.period,
                        p.start,
                        p.stop,
                        getattr(p, model) / p.lda_all,
                        href=self._links("documents", **bounds(p.start, p.stop)),
                        extra=(getattr(p, model),),
                    )
                    for p in scores
                ],
            )
            for model, name, ink in _FORECASTERS
            if getattr(scores[0], model) is not None
        ]
        title = "The perplexity of each period, given only earlier ones"
        columns = ["model", "period", "relative", "perplexity"]
        return series.curves(title, self._axis, lines, columns, label=number, from_zero=False)


def mix(context: Context, topics: Sequence[TopicPart]) -> Figure:
    """The proportions of an article, a text or an author's work."""
    items = [Bar(t.name, t.proportion, t.ink, context.links(*t.path)) for t in topics]
    return bars("Topic proportions", items, ["topic", "proportion"], end=1)
