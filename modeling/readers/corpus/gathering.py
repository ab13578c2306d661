"""Read every file into records, joining those that only make sense together."""

import hashlib
from collections import defaultdict
from pathlib import Path
from typing import Any

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.progress import Progress
from chronotopic.modeling.readers.corpus.attachments import as_articles, attach
from chronotopic.modeling.readers.corpus.corpus import Corpus, Source
from chronotopic.modeling.readers.fields.columns import CATALOGUE
from chronotopic.modeling.readers.fields.dates import Style, with_century
from chronotopic.modeling.readers.fields.mapping import ColumnMapping
from chronotopic.modeling.readers.formats import bags, loose, pdfs
from chronotopic.modeling.readers.formats.detection import (
    COUNTS,
    LDAC,
    PDF,
    TEXT,
    UCI,
    Format,
    recognise,
)
from chronotopic.modeling.readers.io.files import Member, on_disk
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import DamagedRecordError, LeftOut, Record, Rows

_LISTED_FILES = 20
"""Past this many files of one format in a folder, they are listed as one source."""
_NAMED_FILES = 5  # In a note.
_LOOSE_READERS = {TEXT: loose.read_text, COUNTS: loose.read_counts, PDF: pdfs.read_pdf}


class Gatherer:
    """Fills a corpus's sources, column names and notes, and collects `records` to be merged."""

    def __init__(self, corpus: Corpus, options: ReadOptions, progress: Progress) -> None:
        self.corpus, self.options, self.progress = corpus, options, progress
        self.records: list[Record] = []
        self._mappings: dict[tuple[str, ...], ColumnMapping] = {}
        self._sources: dict[tuple[str, str], list[Source]] = defaultdict(list)
        self._skipped: list[str] = []
        self._legacy: dict[str, str] = {}  # The first file in each encoding that is not Unicode.
        self._done, self._total = 0, 1
        self._only_file = False

    def gather(self, members: list[Member]) -> None:
        self._total = sum(member.size for member in members) + 1
        self._only_file = len(members) == 1
        formats: list[tuple[Member, Format | None]] = []
        for member in members:
            self.progress("Recognising files", len(formats), len(members))
            formats.append((member, recognise(member, self.options)))
        counted = [(m, f, self._companions(m, members)) for m, f in formats if f in (LDAC, UCI)]
        taken = {m.name for _, _, companions in counted for m in companions.values()}
        for member, layout, companions in counted:
            self._read_counted(member, layout == UCI, companions)
        catalogues, loose_files = [], []
        for member, kind in formats:
            if member.name in taken:
                continue
            if kind is None:
                self._skip(member)
            elif kind in _LOOSE_READERS:
                loose_files.append((member, kind))
            elif kind.read:
                try:
                    if not self._read(member, kind.name, kind.read(member, self.options)):
                        catalogues.append((member, kind.name, kind.read))
                except DamagedRecordError as error:
                    self._leave_out_file(member, kind.name, error)
        # JSTOR's catalogue lists all that it has, so only the articles in hand are taken from it.
        wanted = {record.id for record in self.records if not record.title and record.has_text}
        for member, name, read in catalogues:
            self._read(member, name, read(member, self.options), wanted)
        self._read_loose(loose_files)
        self._list_sources()
        self.progress("Reading", self._total, self._total)

    def _skip(self, member: Member) -> None:
        if member.root:
            self._skipped.append(member.name)
        elif not member.head(1 << 16).strip():
            raise InputError(f"{member.name} is empty; give a file with a row for each article.")
        else:
            raise InputError(
                f"{member.name} is in no format that can be read; give a table with named columns, "
                "JSON, an export as RIS or BibTeX, or a folder of texts or PDFs."
            )

    def _companions(self, member: Member, members: list[Member]) -> dict[str, Member]:
        """Its vocabulary, titles and dates, among the files given or else beside it on disk."""
        beside = [] if member.root else sorted(Path(member.name).parent.iterdir())
        others = [
            on_disk(path) for path in beside if path.is_file() and bags.is_companion(path.name)
        ]
        return bags.find_companions(member, others) | bags.find_companions(member, members)

    def _read_counted(self, member: Member, uci: bool, companions: dict[str, Member]) -> None:
        sliced = "slices" in companions and "dates" not in companions
        rows = bags.read_bags(member, companions, self.options.first_year or 1, uci)
        self._read(member, UCI.name if uci else "dtm" if sliced else LDAC.name, rows)
        for kind, companion in companions.items():
            self._add_source(companion, kind, 0, {})
        if sliced and not self.options.first_year:
            self.corpus.numbered_slices = True
            self.corpus.notes.append(
                f"{member.name} has slices but no dates, so they are numbered from 1; "
                "--first-year makes them years."
            )
        if "vocabulary" not in companions:
            self.corpus.notes.append(
                f"{member.name} has no vocabulary beside it, so its terms go by number, as w12."
            )

    def _mapping(self, fields: dict[str, Any]) -> ColumnMapping:
        names = tuple(fields)
        if names not in self._mappings:
            mapping = self._mappings[names] = ColumnMapping(names, self.options)
            self.corpus.names = mapping.names | self.corpus.names
        return self._mappings[names]

    def _read(self, member: Member, name: str, rows: Rows, wanted: set[str] | None = None) -> bool:
        """Add a file's rows. Returns `False` for a catalogue, to be read once `wanted` is known."""
        records, mappings, unusable, unwanted = [], {}, [], 0
        for count, (row, fields) in enumerate(rows):
            if count % 500 == 0:
                done = self._done + min(member.size, member.budget.read)
                self.progress("Reading", done, self._total)
            if isinstance(fields, str):
                unusable.append(LeftOut(member.name, row, None, None, fields))
                continue
            mapping = self._mapping(fields)
            if mapping.layout is CATALOGUE and "text" not in mapping.columns:
                if wanted is None:
                    return False
                if wanted and mapping.cell(fields, "id") not in wanted:
                    unwanted += 1
                    continue
            mappings[id(mapping)] = mapping
            records.append(mapping.record(fields, member.name, row, self.corpus.spool))
        columns = {
            role: found for m in reversed(mappings.values()) for role, found in m.used.items()
        }
        if member.root and not columns.keys() & {"title", "text", "counts", "file", "year", "date"}:
            self._skip(member)
            return True
        if unwanted:
            self.corpus.notes.append(
                f"{member.name} also lists {unwanted:,} articles whose text was not given."
            )
        self._settle_dates(records)
        self.records += records
        self.corpus.notes += member.notes
        self.corpus.left_out += unusable
        layout = next((mapping.layout.name for mapping in mappings.values()), "")
        name = f"{layout} ({name})" if layout else name
        self._add_source(member, name, len(records) + len(unusable), columns)
        return True

    def _settle_dates(self, records: list[Record]) -> None:
        if first_year := self.options.first_year:
            for record in records:
                year, date = (with_century(value, first_year) for value in record.written[:2])
                record.written = (year, date, *record.written[2:])
        distinct = {record.written for record in records}
        years, dates = ({written[i] for written in distinct} - {""} for i in (0, 1))
        style = Style.of(years, dates, self.options.day_first)
        meanings = {written: style.combine(*written) for written in distinct}
        unclear = {value for value in years | dates if style.is_ambiguous(value)}
        for record in records:
            record.when = meanings[record.written]
        if first := next((r for r in records if unclear.intersection(r.written)), None):
            self.corpus.notes.append(
                f"{first.place}: {min(unclear.intersection(first.written))} could have the day or "
                "the month first, so only the year of such dates is used; say which with "
                "--day-first or --month-first."
            )

    def _leave_out_file(self, member: Member, kind: str, error: DamagedRecordError) -> None:
        if self._only_file:
            raise error
        self.corpus.left_out.append(LeftOut(member.name, None, None, None, error.reason))
        self._add_source(member, kind, 1, {})

    def _read_loose(self, files: list[tuple[Member, Format]]) -> None:
        """Give each file to the row that names it. One that no row names is an article itself."""
        # A text beside a PDF of the same name is its transcription.
        transcribed = {member.path.with_suffix("") for member, kind in files if kind == TEXT}
        found, scans = [], []
        for member, kind in files:
            if kind == PDF and member.path.with_suffix("") in transcribed:
                continue
            self.progress("Reading", self._done, self._total)
            try:
                fields = _LOOSE_READERS[kind](member)
            except DamagedRecordError as error:
                self._leave_out_file(member, kind.name, error)
                continue
            mapping = self._mapping(fields)
            record = mapping.record(fields, member.name, None, self.corpus.spool)
            self._add_source(member, kind.name, 1, mapping.used)
            found.append((member, record))
            if kind == PDF and not record.has_text:
                scans.append(member.name)
        if scans:
            self.corpus.notes.append(f"PDFs that are scans with no text layer: {_some(scans)}.")
        alone, empty = attach(found, self.records) if found else [], set(scans)
        self.corpus.left_out += (r.left_out(pdfs.SCAN) for m, r in alone if m.name in empty)
        records = as_articles([(m, r) for m, r in alone if m.name not in empty], self.corpus)
        self._settle_dates(records)
        self.records += records

    def _add_source(self, member: Member, kind: str, records: int, columns: dict[str, str]) -> None:
        source = Source(
            name=member.name, format=kind, sha256=member.sha256(), records=records, columns=columns
        )
        self._sources[member.root or member.name, kind].append(source)
        if member.encoding and not self.options.encoding and "utf" not in member.encoding.lower():
            self._legacy.setdefault(member.encoding, member.name)
        self._done = min(self._done + member.size, self._total)

    def _list_sources(self) -> None:
        for (root, kind), sources in self._sources.items():
            if len(sources) <= _LISTED_FILES:
                self.corpus.sources += sources
                continue
            digests = "".join(sorted(source["sha256"] for source in sources))
            self.corpus.sources.append(
                Source(
                    name=f"{root} ({len(sources):,} files)",
                    format=kind,
                    sha256=hashlib.sha256(digests.encode()).hexdigest(),
                    records=sum(source["records"] for source in sources),
                    columns=sources[0]["columns"],
                )
            )
        self.corpus.notes += (
            f"{name} was read as {encoding}; if its accents look wrong, give --encoding."
            for encoding, name in self._legacy.items()
        )
        if self._skipped:
            self.corpus.notes.append(
                f"Files with no articles in a known format: {_some(self._skipped)}."
            )


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED_FILES:,} more" if len(names) > _NAMED_FILES else ""
    return ", ".join(names[:_NAMED_FILES]) + more
