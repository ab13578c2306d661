"""Formats with a tag on each line: RIS, MEDLINE, Web of Science, EndNote and RefWorks.

Records are cut out and parsed one at a time. That keeps memory level, gives each record its line
number, and saves a last record that lacks its closing tag.
"""

import re
from collections.abc import Callable, Container, Iterator
from itertools import filterfalse, takewhile
from typing import Any

import rispy

from chronotopic.modeling.readers.fields.dates import with_month
from chronotopic.modeling.readers.io import limits
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Rows

RIS_START = re.compile(r"^TY[ \xa0]{1,2}[-–][ \xa0]*\w*\s*$", re.MULTILINE)
MEDLINE_START = re.compile(r"^PMID- ?\d", re.MULTILINE)
WOS_START = re.compile(r"^PT [A-Z]\s*$", re.MULTILINE)
ENDNOTE_START = re.compile(r"^%0 +[A-Z][A-Za-z ]+\d?\s*$", re.MULTILINE)
REFWORKS_START = re.compile(
    r"^RT (?:Journal|Book|Conference|Dissertation|Generic|Report|Web|Magazine|Newspaper)[\w ,/]*$",
    re.MULTILINE,
)

# For each format, the usual name of a column and the format's names for it, the best first.
_RIS = {
    "id": "doi accession_number id",
    "title": "title primary_title",
    "abstract": "abstract notes_abstract",
    "year": "year publication_year",
    "authors": "authors first_authors",
    "journal": "journal_name alternate_title3 secondary_title alternate_title1 alternate_title2",
    "file attachments": "file_attachments1",
}
_MEDLINE = {
    "title": "TI BTI",
    "abstract": "AB OAB",
    "date": "DP",
    "authors": "FAU AU CN",
    "journal": "JT TA",
    "language": "LA",
    "type": "PT",
}
_ENDNOTE = {
    "type": "%0",
    "title": "%T",
    "abstract": "%X",
    "year": "%D",
    "date": "%8",
    "authors": "%A",
    "journal": "%J %B",
    "volume": "%V",
    "issue": "%N",
    "pages": "%P",
    "keywords": "%K",
    "language": "%G",
    "doi": "%R",
    "accession number": "%M",
    "url": "%U",
    "file attachments": "%>",
}
_REFWORKS = {
    "type": "RT",
    "title": "T1",
    "abstract": "AB",
    "year": "YR",
    "date": "FD",
    "authors": "A1",
    "journal": "JF JO T2",
    "volume": "VO",
    "issue": "IS",
    "start page": "SP",
    "keywords": "K1",
    "language": "LA",
    "doi": "DO",
    "url": "LK UL",
}
_WOS_LISTS = {"AU", "AF", "BA", "BF", "BE", "CA", "GP", "C1", "CR"}
_MEDLINE_TAG = re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-")
_WOS_TAG = re.compile(r"([A-Z][A-Z0-9])\s")
_ENDNOTE_TAG = re.compile(r"(%\S)\s")
_RIS_TAG = re.compile(r"^([A-Z][A-Z0-9])(?:[ \xa0]{1,2}-|  –)(?:[ \xa0]+|$)")
_RIS_FIELD = re.compile(r"(?:TI|T1|AU|A1|AB|N2)  ?- ")


def _records(member: Member, starts: Callable[[str], object]) -> Iterator[tuple[int, list[str]]]:
    """The number of each record's first line, and its lines that are not blank."""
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

    for row, lines in _records(member, starts):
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
        yield row, with_month(fields)


def _tagged_fields(lines: list[str], tag: re.Pattern[str]) -> list[tuple[str, list[str]]]:
    """Each tag with its lines: the rest of its own, and the untagged ones that follow."""
    fields: list[tuple[str, list[str]]] = []
    for line in lines:
        if found := tag.match(line):
            fields.append((found[1], [line[found.end() :].strip()]))
        elif fields:
            fields[-1][1].append(line.strip())
    return fields


def _by_tag(fields: list[tuple[str, list[str]]], lists: Container[str] = ()) -> dict[str, Any]:
    """Each tag's values. A further line is a further value under the tags in `lists`."""
    values: dict[str, Any] = {}
    for tag, lines in fields:
        values.setdefault(tag, []).extend(lines if tag in lists else [" ".join(lines)])
    return values


def read_medline(member: Member, options: ReadOptions) -> Rows:
    for row, lines in _records(member, MEDLINE_START.match):
        tagged = _tagged_fields(lines, _MEDLINE_TAG)
        fields = _renamed(_by_tag(tagged), _MEDLINE)
        own = [*fields.get("AID", []), *fields.get("LID", [])]
        dois = [item.removesuffix(" [doi]") for item in own if "[doi]" in item]
        ids: list[str] = []
        for tag, value in tagged:  # An author's id follows the name.
            if tag == "FAU":
                ids.append("")
            elif tag == "AUID" and ids and "ORCID" in value[0]:
                ids[-1] = value[0].replace(" ", "")
        yield row, fields | {"doi": dois[:1], "author ids": ids}


def read_wos(member: Member, options: ReadOptions) -> Rows:
    for row, lines in _records(member, WOS_START.match):
        tagged = _tagged_fields(lines, _WOS_TAG)
        fields = _by_tag(list(takewhile(lambda f: f[0] not in ("ER", "EF"), tagged)), _WOS_LISTS)
        yield row, {"TI": "", "SO": ""} | fields


def _read_tagged(
    member: Member, start: re.Pattern[str], tag: re.Pattern[str], names: dict[str, str]
) -> Rows:
    for row, lines in _records(member, start.match):
        fields = _renamed(_by_tag(_tagged_fields(lines, tag)), names)
        yield row, with_month(fields | {"url": fields.get("url", [])[:1]})


def read_endnote(member: Member, options: ReadOptions) -> Rows:
    return _read_tagged(member, ENDNOTE_START, _ENDNOTE_TAG, _ENDNOTE)


def read_refworks(member: Member, options: ReadOptions) -> Rows:
    return _read_tagged(member, REFWORKS_START, _WOS_TAG, _REFWORKS)
