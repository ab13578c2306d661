"""From paths to a corpus: gather, merge, check the dates, filter, and put in order."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.garbage import young_collections_only
from chronotopic.modeling.names.venues import usual_spellings
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.readers.corpus.corpus import Corpus
from chronotopic.modeling.readers.corpus.filters import Condition
from chronotopic.modeling.readers.corpus.gathering import Gatherer
from chronotopic.modeling.readers.corpus.merging import identify, merge
from chronotopic.modeling.readers.fields.columns import key
from chronotopic.modeling.readers.fields.dates import is_undated, plausible_years
from chronotopic.modeling.readers.io.files import find_members
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Record, Spool

_DATE_NAME = re.compile("year|date|time|created", re.IGNORECASE)


@contextmanager
def read_corpus(
    paths: Iterable[str | Path], options: ReadOptions | None = None, progress: Progress = silent
) -> Iterator[Corpus]:
    """The articles in any mix of files, folders and bundles. Their texts last until it closes."""
    options = options or ReadOptions()
    with TemporaryFile() as file:
        corpus = Corpus(Spool(file))
        _fill(corpus, [Path(path) for path in paths], options, progress)
        yield corpus


@young_collections_only()
def _fill(corpus: Corpus, paths: list[Path], options: ReadOptions, progress: Progress) -> None:
    conditions = [Condition.parse(text) for text in options.where]
    records = _gather(paths, corpus, options, progress)
    corpus.found, duplicates = merge(records, corpus.spool)
    corpus.left_out += duplicates
    if shared := identify(corpus.found, corpus.spool):
        corpus.notes.append(
            f"{shared:,} different records shared identifiers; each was kept, with a suffix."
        )
    corpus.articles = list(corpus.found)
    for condition in conditions:
        _filter(corpus, condition)
    if options.undated:
        for record in corpus.found:
            record.when = None
    else:
        _check_dates(corpus, options.first_year)
    venues = usual_spellings(record.venue for record in corpus.articles)
    for record in corpus.articles:
        record.venue = venues[record.venue]
    times = {when: when.time for when in {record.when for record in corpus.articles} if when}
    corpus.articles.sort(key=lambda record: (times[record.when] if record.when else 0, record.id))


def _gather(
    paths: list[Path], corpus: Corpus, options: ReadOptions, progress: Progress
) -> list[Record]:
    try:
        io.TextIOWrapper(io.BytesIO(), options.encoding or "utf-8")
    except LookupError:
        raise InputError(
            f"There is no encoding {options.encoding!r}; use a name such as utf-8 or cp1252."
        ) from None
    gatherer = Gatherer(corpus, options, progress)
    with TemporaryFile() as scratch:
        found = (member for path in paths for member in find_members(path, scratch))
        members = list({member.name: member for member in found}.values())
        for member in members:
            member.encoding = options.encoding
        gatherer.gather(members)
    if not corpus.sources:
        raise InputError(
            f"Nothing in {', '.join(map(str, paths))} can be read; give tables, JSON, "
            "bibliographic exports, text files or PDFs."
        )
    known = set(map(key, corpus.names))
    for name in (name for names in options.columns.values() for name in names):
        if key(name) not in known:
            raise corpus.no_such_column(name)
    return gatherer.records


def _leave_out(corpus: Corpus, reason: Callable[[Record], str | None]) -> None:
    reasons = [(record, reason(record)) for record in corpus.articles]
    corpus.left_out += [record.left_out(why) for record, why in reasons if why]
    corpus.articles = [record for record, why in reasons if not why]


def _filter(corpus: Corpus, condition: Condition) -> None:
    cells = corpus.cells(condition.column, corpus.articles)
    reason = f"it does not meet --where {condition.text}"
    _leave_out(corpus, lambda _: None if condition.holds(next(cells)) else reason)


def _unreadable(record: Record) -> str:
    """The record's date as written, if that could not be read and is not blank."""
    written = () if record.when else record.written[:2]
    return next((value[:40] for value in written if not is_undated(value)), "")


def _check_short_years(corpus: Corpus, years: list[int]) -> None:
    """1, 2, 3 may number periods, but 98, 99, 01 would put the last years first."""
    remedy = "give the earliest full year with --first-year"
    if any(later - earlier > 50 for earlier, later in pairwise(years)):
        first = next(record for record in corpus.articles if record.when)
        raise InputError(f"{first.place}: the years have no century; {remedy}.")
    span = f"{years[0]} to {years[-1]}"
    corpus.notes.append(f"The years {span} are taken as written; if they lack a century, {remedy}.")


def _check_dates(corpus: Corpus, first_year: int | None) -> None:
    years = [record.when.year for record in corpus.articles if record.when]
    unreadable = [record for record in corpus.articles if _unreadable(record)]
    if len(unreadable) > len(years):
        raise InputError(
            f"{unreadable[0].place}: {_unreadable(unreadable[0])!r} is not a date with a full "
            "year; write dates as 1880-07-02, give --first-year for two-digit years, or name "
            "another column with --date-column."
        )
    if not years:
        if corpus.articles:
            likely = [n for n, role in corpus.names.items() if not role and _DATE_NAME.search(n)]
            such = f" such as {likely[0]!r}" if likely else ""
            corpus.notes.append(
                f"No record has a date, so the archive has no time views; if a column{such} holds "
                "dates, name it with --date-column."
            )
        return
    if max(years) < 100 and not first_year and not corpus.numbered_slices:
        _check_short_years(corpus, sorted(set(years)))
    if len(years) < len(corpus.articles) / 2:
        corpus.notes.append("Most records have no date and are left out; --undated keeps them all.")
    plausible = plausible_years(years)
    plausible = range(min(first_year or plausible.start, plausible.start), plausible.stop)

    def fault(record: Record) -> str | None:
        if record.when is None:
            written = _unreadable(record)
            return f"its date {written!r} has no usable year" if written else "it has no date"
        if record.when.year not in plausible:
            return (
                f"its year {record.when.year} is far from all the others "
                f"({plausible[0]} to {plausible[-1]})"
            )
        return None

    _leave_out(corpus, fault)
