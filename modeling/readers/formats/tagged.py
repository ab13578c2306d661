"""Reference managers' formats: RIS, MEDLINE, Web of Science plain text and BibTeX.

The first three are cut into records here and handed to their parsers one at a time. That keeps
memory level, gives each record its line, and saves a last record that lacks its closing tag.
"""

import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import filterfalse
from typing import Any

import rispy
import wosfile
from bibtexparser.entrypoint import parse_string
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry
from Bio import Medline

from chronotopic.modeling.readers.fields.values import untex
from chronotopic.modeling.readers.io import limits
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Rows

RIS_START = re.compile(r"^TY  ?- ?\w*\s*$", re.MULTILINE)
MEDLINE_START = re.compile(r"^PMID- ?\d", re.MULTILINE)
WOS_START = re.compile(r"^PT [A-Z]\s*$", re.MULTILINE)
BIBTEX_START = re.compile(r"^\s?@[A-Za-z]+ ?[{(][^\n=]*,\s*[\w-]+\s*=", re.MULTILINE)

# Each usual name, and the parser's names for it from best to worst.
_RIS = {
    "id": "doi accession_number id",
    "title": "title primary_title",
    "abstract": "abstract notes_abstract",
    "year": "year publication_year",
    "authors": "authors first_authors",
    "journal": "journal_name alternate_title3 secondary_title alternate_title1 alternate_title2",
}
_MEDLINE = {
    "title": "TI BTI",
    "abstract": "AB OAB",
    "date": "DP",
    "authors": "FAU AU",
    "journal": "JT TA",
    "language": "LA",
    "type": "PT",
}
_RIS_TAG = re.compile(r"^([A-Z][A-Z0-9])(?:[ \xa0]{1,2}-|  –)(?:[ \xa0]|$)")
_RIS_FIELD = re.compile(r"(?:TI|T1|AU|A1|AB|N2)  ?- ")


def _chunks(member: Member, starts: Callable[[str], object]) -> Iterator[tuple[int, list[str]]]:
    first, size = 0, 0
    lines: list[str] = []
    for number, line in enumerate(member.lines(), 1):
        if starts(line):
            if first:
                yield first, lines
            first, size, lines = number, 0, []
        if first and line.strip():
            lines.append(line.rstrip() + "\n")
            if (size := size + len(line)) > limits.MAX_RECORD:
                raise limits.too_long(member.name, first)
    if first:
        yield first, lines


def _renamed(fields: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    renamed = {}
    for usual, own in names.items():
        if found := next((name for name in own.split() if fields.get(name)), None):
            renamed[usual] = fields[found] if found == "doi" else fields.pop(found)
    return fields | renamed


def read_ris(member: Member, options: ReadOptions) -> Rows:
    inside = typed = False

    def starts(line: str) -> bool:
        """At TY, or at an article's field outside any record, since TY may be late or missing."""
        nonlocal inside, typed
        is_type = bool(RIS_START.match(line))
        new = (is_type and typed) if inside else is_type or bool(_RIS_FIELD.match(line))
        typed = is_type or (typed and not new)
        inside = new or (inside and not re.match(r"ER  ?-", line))
        return new

    for row, lines in _chunks(member, starts):
        lines = [
            next(filter(RIS_START.match, lines), "TY  - GEN"),
            *filterfalse(RIS_START.match, lines),
        ]
        tidy = (_RIS_TAG.sub(r"\1  - ", line) for line in lines)
        parser = rispy.RisParser(skip_unknown_tags=True, enforce_list_tags=False)
        try:
            entry = parser.parse_lines(iter([*tidy, "ER  - "]))[0]
        except (TypeError, AttributeError, KeyError, IndexError):
            yield row, "it is not a well-formed RIS record; export it again"
            continue
        for name in ("doi", "year", "publication_year", "urls", "id", "accession_number"):
            if isinstance(entry.get(name), list):
                entry[name] = entry[name][0]
        fields = _renamed(entry, _RIS | {"url": "urls"})
        if not re.search(r"\d{4}", str(fields.get("date", "0000"))):  # EndNote: "Jun 15".
            fields["month"] = fields.pop("date")
        yield row, fields


def read_medline(member: Member, options: ReadOptions) -> Rows:
    for row, lines in _chunks(member, MEDLINE_START.match):
        fields = _renamed(dict(Medline.read(iter(lines))), _MEDLINE)
        dois = [item.removesuffix(" [doi]") for item in fields.get("AID", []) if "[doi]" in item]
        yield row, fields | {"doi": dois[:1]}


def read_wos(member: Member, options: ReadOptions) -> Rows:
    for row, lines in _chunks(member, WOS_START.match):
        body = "".join(lines).partition("\nER\n")[0].removesuffix("\nEF\n")
        try:
            with warnings.catch_warnings(action="ignore"):  # Of tags newer than the library.
                fields = next(
                    wosfile.PlainTextReader(io.StringIO(f"FN \nVR 1.0\n{body}\nER\nEF\n"))
                )
        except (wosfile.ReadError, ValueError, KeyError, NotImplementedError, StopIteration):
            yield row, "it is not a well-formed Web of Science record; export it again"
            continue
        yield row, {"TI": "", "SO": ""} | fields


def read_bibtex(member: Member, options: ReadOptions) -> Rows:
    logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # Its warnings are reported as rows.
    library = parse_string(member.whole())
    failed = set(map(id, library.failed_blocks))
    for block in library.blocks:
        row = (block.start_line or 0) + 1
        repeats = isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock)
        entry = getattr(block, "ignore_error_block", None) if repeats else block
        if isinstance(entry, Entry):
            fields: dict[str, Any] = {
                field.key.lower(): untex(
                    str(field.value).strip('"') if repeats else str(field.value)
                )
                for field in entry.fields
            }
            fields["author"] = fields.get("author", "").split(" and ")
            fields.pop("file", None)
            yield row, fields | {"id": entry.key.strip(), "entry type": entry.entry_type}
        elif id(block) in failed and not repeats:
            yield row, "it is not a well-formed BibTeX entry; check its braces and commas"
