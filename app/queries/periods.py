"""The archive's time: the model's slices, and coarser eras made of them."""

from bisect import bisect_right
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from chronotopic.app.queries.schemas import Schema, Time, Year
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot

TIME_DIGITS = 5
"""Decimal years in addresses are rounded to this many places, which is five minutes."""
_ROUNDING = 10**-TIME_DIGITS
ERAS, CHART_BINS = 22, 45  # Two centuries then fall into decades, and into five-year bins.


class Period(Schema):
    """One slice of the model, or a run of them."""

    label: str
    start: float
    """A decimal year: 1880.5 is 2 July 1880."""
    end: float
    """The first moment after the period."""
    slices: tuple[int, int]
    """The model's slices that it covers: from the first up to, but without, the second."""
    documents: int
    modelled: int
    """Articles with topics: the denominator of every share."""
    tokens: float
    """Words counted: the denominator of a word's raw count."""


class Window(Schema):
    """The years that a page's charts are limited to."""

    year_from: Year | None = None
    """The first year to include."""
    year_to: Year | None = None
    """The last year to include."""

    @property
    def bounded(self) -> bool:
        return self.year_from is not None or self.year_to is not None

    def touches(self, period: Period) -> bool:
        start = -np.inf if self.year_from is None else self.year_from
        end = np.inf if self.year_to is None else self.year_to + 1
        return max(start, period.start) < min(end, period.end)


class Years(Window):
    time_from: Time | None = None
    """For periods shorter than a year: the first decimal year to include."""
    time_to: Time | None = None
    """The first decimal year to leave out."""

    def mask(self, s: Snapshot) -> NDArray[np.bool_]:
        """Which articles fall within the bounds. An undated one falls within none."""
        starts = [x for x in (self.year_from, self.time_from) if x is not None]
        ends = [x for x in (self.time_to,) if x is not None]
        ends += [] if self.year_to is None else [self.year_to + 1]
        found = np.full(s.archive.documents, not (starts or ends))
        if s.archive.dated:
            bounds = np.array([max(starts, default=-np.inf), min(ends, default=np.inf)])
            found[slice(*np.searchsorted(s.array("times"), bounds - _ROUNDING))] = True
        return found


def periods(s: Snapshot) -> list[Period]:
    """The model's slices, empty ones included. An undated archive has none."""

    def read() -> list[Period]:
        rows = s.connection.execute(select(tables.slices).order_by(tables.slices.c.id))
        return [Period(**row._mapping, end=row.stop, slices=(row.id, row.id + 1)) for row in rows]

    return s.cached("periods", read) if s.archive.dated else []


def slice_at(s: Snapshot, time: float) -> int:
    """The slice that holds a time, or the nearest one."""
    return max(bisect_right(periods(s), time + _ROUNDING, key=lambda p: p.start) - 1, 0)


def rows_in(s: Snapshot, period: Period) -> slice:
    """A period's articles, which are consecutive because articles are numbered by date."""
    slices = s.array("slices")
    return slice(*np.searchsorted(slices, np.array(period.slices, slices.dtype)).tolist())


def eras(s: Snapshot) -> list[Period]:
    """Few enough periods to list, such as decades."""
    return s.cached("eras", lambda: coarsened(periods(s), ERAS))


def chart_bins(s: Snapshot) -> list[Period]:
    """Few enough periods for each to hold a steady count."""
    return s.cached("chart bins", lambda: coarsened(periods(s), CHART_BINS))


def periods_in(s: Snapshot, window: Window) -> list[Period]:
    """The slices that the window touches."""
    found = list(filter(window.touches, periods(s)))
    if periods(s) and not found:
        raise InputError("Those years are outside the archive, or in the wrong order.")
    return found


def bins_in(s: Snapshot, window: Window) -> list[Period]:
    """As `chart_bins`, and finer in a narrower window."""
    return coarsened(periods_in(s, window), CHART_BINS) if window.bounded else chart_bins(s)


def coarsened(fine: list[Period], most: int) -> list[Period]:
    """Runs of consecutive slices, about `most` at most, of a round length where there is one."""
    if len(fine) <= most:
        return fine
    width = fine[0].end - fine[0].start
    steps = [n * 10**power for power in range(4) for n in (1, 2, 5)]
    fitting = [n for n in steps if n % width == 0 and len(fine) * width / n <= most]
    if fine[0].start.is_integer() and width.is_integer() and fitting:
        runs = [list(run) for _, run in groupby(fine, lambda p: p.start // fitting[0])]
    else:
        size = -(-len(fine) // most)
        runs = [fine[n : n + size] for n in range(0, len(fine), size)]
    return [
        Period(
            label=span_label(run),
            start=run[0].start,
            end=run[-1].end,
            slices=(run[0].slices[0], run[-1].slices[1]),
            documents=sum(p.documents for p in run),
            modelled=sum(p.modelled for p in run),
            tokens=sum(p.tokens for p in run),
        )
        for run in runs
    ]


def span_label(run: list[Period]) -> str:
    start, end = run[0].start, run[-1].end
    if len(run) == 1:
        return run[0].label
    if not (start.is_integer() and end.is_integer()) or end - start == 1:
        return f"{run[0].label.split(' to ')[0]} to {run[-1].label.split(' to ')[-1]}"
    return (
        f"{start:.0f}s" if start % 10 == 0 and end == start + 10 else f"{start:.0f}–{end - 1:.0f}"
    )
