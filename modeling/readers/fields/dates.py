"""Dates as spreadsheets, catalogues and people write them.

General date parsers fill in what is missing from today's date and guess at what is ambiguous.
Here a date keeps only what was written, and the rest of its column settles what is ambiguous.
"""

import calendar
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from chronotopic.modeling.readers.fields.values import is_blank
from chronotopic.modeling.slices import decimal_years

_MONTH_NAMES = (
    "jan|ene|gen|jän",
    "feb|f[eé]v",
    "m[aä]r",
    "a[pvb]r",
    "ma[yig]",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|ao[uû]|ago",
    "se[pt]",
    "o[ckut]t",
    "nov",
    "d[eéi][cz]",
)
_MONTH = re.compile("|".join(rf"(?<![^\W\d])({names})" for names in _MONTH_NAMES))
_UNDATED = re.compile(
    r"\W*(?:n\W*d|s\W*[da]|o\W*j|no date|undated|unknown|in press|forthcoming)\W*"
)
_CLOCK = re.compile(
    r"[t\s]\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]m)?(?:\s?(?:z|[-+]\d\d:?\d\d))?"
)
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.; 年]+(\d\d?)(?:[-/.; 月]+(\d\d?))?(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(?:(\d\d?)([-/. ]) ?)?(\d\d?)[-/. ] ?(\d{4})(?!\d)")
_COMPACT = re.compile(r"([12]\d{3})(0[1-9]|1[0-2])([0-3]\d)?(?:t?\d{6}z?)?")
_DAY = re.compile(r"(?<![\d/])\d\d?(?!\d)")
_SERIAL = re.compile(r"([3-9]\d{3}|\d{5})(?:[.,]\d+)?")
_SHORT_YEAR = re.compile(r"((?:\d\d?[-/. ])?(?:(?:\d\d?|[^\W\d]{3,9})[-/. ])?)(\d\d)(?: \d\d?:.*)?")
_ROMAN = {"m": 1000, "d": 500, "c": 100, "l": 50, "x": 10, "v": 5, "i": 1}


@lru_cache(maxsize=1 << 16)
def _decimal_year(day: date) -> float:
    return float(decimal_years(np.datetime64(day)))


class When(NamedTuple):
    """A month or day of 0 is unknown. `fraction` is for a year given as a decimal."""

    year: int
    month: int = 0
    day: int = 0
    fraction: float = 0.0

    @property
    def time(self) -> float:
        """Its first moment, as a decimal year."""
        return _decimal_year(date(self.year, self.month or 1, self.day or 1)) + self.fraction

    @property
    def text(self) -> str | None:
        """In ISO form, where more than the year is known."""
        whole = f"{self.year:04}-{self.month:02}-{self.day:02}"
        return whole.removesuffix("-00") if self.month else None


def _checked(year: int, month: int = 0, day: int = 0) -> When | None:
    """The date without an impossible month or day: "1880-81" is a range of years."""
    if not 0 < year < 3000:
        return None
    if not 1 <= month <= 12:
        return When(year)
    return When(year, month, day if day <= calendar.monthrange(year, month)[1] else 0)


def with_century(text: str, first_year: int) -> str:
    """A two-digit year, as in 2/7/80 or Jul-80, put in the hundred years from `first_year`."""
    short = _SHORT_YEAR.fullmatch(text.zfill(2) if text else text)
    return f"{short[1]}{first_year + (int(short[2]) - first_year) % 100}" if short else text


def with_month(fields: dict[str, Any]) -> dict[str, Any]:
    """Reference managers put the rest of a date, such as "Jun 15", in a field named `date`."""
    if not _YEAR.search(str(fields.get("date", "0000"))):
        fields["month"] = fields.pop("date")
    return fields


def is_undated(text: str) -> bool:
    return is_blank(text) or bool(_UNDATED.fullmatch(text.lower()))


@dataclass(frozen=True)
class Style:
    """What only a whole column shows: if days come first, and which numbers are serial days.

    A spreadsheet's serial day 1979 fell in 1905. It is read so, and not as a year, only in a
    column of serial days that goes back that far.
    """

    day_first: bool | None = None
    serials: range = range(0)

    @classmethod
    def of(cls, years: Collection[str], dates: Collection[str], day_first: bool | None) -> Self:
        parts = [m for value in (*years, *dates) if (m := _YEAR_LAST.search(value)) and m[1]]
        first, second = (any(int(m[i]) > 12 for m in parts) for i in (1, 3))
        if day_first is None and first != second:
            day_first = first
        elif day_first is None and parts and all(m[2] == "." for m in parts):
            day_first = True
        values = dates or years
        days = [int(m[1]) for value in values if (m := _SERIAL.fullmatch(value))]
        if len(days) <= len(values) / 2:
            return cls(day_first)
        return cls(day_first, range(1 if min(days) < 10_000 else 10_000, 100_000))

    def is_ambiguous(self, text: str) -> bool:
        m = _YEAR_LAST.search(text) if self.day_first is None else None
        return bool(m and m[1] and int(m[1]) != int(m[3]) and max(int(m[1]), int(m[3])) <= 12)

    def parse(self, text: str) -> When | None:
        """The date, or `None` where not even the year is certain."""
        text = text.lower().strip("'\"= ")
        if not text or len(text) > 100:
            return None
        if re.fullmatch(r"-?\d+(?:[.,]\d+)?", text) and not re.fullmatch(r"\d\d\.\d{4}", text):
            return self._number(text)
        if m := _COMPACT.fullmatch(text):
            return _checked(int(m[1]), int(m[2]), int(m[3] or 0))
        if re.fullmatch(r"m[mdclxvi]{2,14}", roman := re.sub(r"[. ]", "", text)):
            n = [_ROMAN[letter] for letter in roman]
            return _checked(sum(-a if a < b else a for a, b in zip(n, [*n[1:], 0], strict=True)))
        text = _CLOCK.sub(" ", text)
        if not (year := _YEAR.search(text)):
            return None
        if month := _MONTH.search(text):
            day = _DAY.search(text)
            return _checked(int(year[0]), month.lastindex or 0, int(day[0]) if day else 0)
        if m := _YEAR_FIRST.match(text, year.start()):
            return _checked(int(m[1]), int(m[2]), int(m[3] or 0))
        if (m := _YEAR_LAST.search(text)) and not self.is_ambiguous(text):
            a, b = int(m[1] or 0), int(m[3])
            day_first = not m[1] or a > 12 or (self.day_first and b <= 12)
            return _checked(int(m[4]), *((b, a) if day_first else (a, b)))
        return _checked(int(year[0]))

    def _number(self, text: str) -> When | None:
        if re.fullmatch(r"[12][.,]\d{3}", text):  # A year with a thousands separator.
            text = text[0] + text[2:]
        number = float(text.replace(",", "."))
        whole = int(number)
        if m := _COMPACT.fullmatch(str(whole)):
            return _checked(int(m[1]), int(m[2]), int(m[3] or 0))
        if whole in self.serials:
            day = date(1899, 12, 30) + timedelta(whole)
        elif 0 < whole < 3000:
            return When(whole, fraction=number - whole)
        elif 1e8 <= abs(whole) < 2e13:  # Unix time, in seconds or, from pandas, milliseconds.
            day = date(1970, 1, 1) + timedelta(seconds=whole / (1000 if abs(whole) > 5e9 else 1))
        else:
            return None
        return _checked(day.year, day.month, day.day)

    def combine(self, year: str, full: str, month: str, day: str) -> When | None:
        """One date from a record's columns. Its year column decides, and the others refine it."""
        rough, fine = self.parse(year), self.parse(full)
        if rough is None or (fine and fine.year == rough.year and fine.month):
            return fine
        if rough.month or not month:
            return rough
        if month.isdecimal():
            return self.parse(f"{rough.year}-{month}-{day}")
        return self.parse(f"{rough.year} {month} {day}") or rough


def plausible_years(years: Iterable[int]) -> range:
    """The range of years without typing errors such as 1095 or 2950.

    It starts from the years left after trimming the extremes, and grows in both directions until
    it meets a gap of three centuries or of twice its own span. Journals date issues up to three
    years ahead.
    """
    values = np.sort(np.fromiter(years, int))
    if values[-1] >= 1000:  # Then 85 lacks its century, however many such years there are.
        values = values[values >= 100]
    trim = min((len(values) + 7) // 10, 5 + len(values) // 100)
    first, last = int(values[trim]), int(values[-1 - trim])
    reach = max(300, 2 * (last - first))
    soon = date.today().year + 3
    horizon = soon if last <= soon else last + reach
    for year in np.unique(values).tolist():
        if last < year <= min(last + reach, horizon):
            last = year
    for year in np.unique(values)[::-1].tolist():
        if first - reach <= year < first:
            first = year
    return range(first, last + 1)
