"""Recognise a file by its content."""

import re
from collections.abc import Callable
from typing import NamedTuple

from chronotopic.modeling.readers.fields.columns import find_columns
from chronotopic.modeling.readers.formats import (
    bags,
    bibtex,
    jsons,
    loose,
    tables,
    tagged,
    tei,
    unknown,
    xmls,
)
from chronotopic.modeling.readers.formats.headers import find_header
from chronotopic.modeling.readers.io.files import OPENING, Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Rows


class Format(NamedTuple):
    """Those without a reader depend on other files, and `gathering` handles them by name."""

    name: str
    read: Callable[[Member, ReadOptions], Rows] | None = None


LDAC, UCI = Format("lda-c"), Format("UCI bag of words")
TEXT, COUNTS, PDF = Format("text"), Format("word counts"), Format("PDF")
_DELIMITED = Format("delimited text", tables.read_delimited)

# In a file named like prose, a tagged record or a table's header must begin this early.
_HEAD_OF_PROSE, _LINES_OF_PROSE = 1 << 14, 12
_MAX_COLUMN_NAME = 60  # Characters. A longer cell in the first row is data.
_BINARY = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): Format("workbook", tables.read_workbook),
    (b"%PDF",): PDF,
    (b"PAR1",): Format("Parquet", tables.read_parquet),
}
_OTHER_BINARY = (
    b"SQLite format",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"\x28\xb5\x2f\xfd",
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\ufffd]")
_XML = dict.fromkeys(("PubmedArticleSet", "PubmedArticle"), Format("PubMed XML", xmls.read_pubmed))
_XML |= dict.fromkeys(("article", "book", "pmc-articleset"), Format("JATS XML", xmls.read_jats))
_XML |= dict.fromkeys(("TEI", "TEI.2", "teiCorpus"), Format("TEI", tei.read_tei))
_ENDNOTE_XML = re.compile(r"<records>\s*<record>.*?<(?:ref-type|titles)", re.DOTALL)
_TAGGED = {
    tagged.RIS_START: Format("RIS", tagged.read_ris),
    tagged.MEDLINE_START: Format("MEDLINE", tagged.read_medline),
    tagged.WOS_START: Format("plain text", tagged.read_wos),
    tagged.ENDNOTE_START: Format("EndNote tagged text", tagged.read_endnote),
    tagged.REFWORKS_START: Format("RefWorks tagged text", tagged.read_refworks),
    bibtex.START: Format("BibTeX", bibtex.read_bibtex),
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_TEXT_SUFFIXES = (".txt", ".text", "", *loose.MARKDOWN_SUFFIXES)
_NO_ARTICLE = re.compile(
    r"(?:^|/)(?:readme|licen[cs]e|manifest)(?:\.\w+)?$|[-_.]ngrams?[23]\.txt$|/(?:bi|tri|quad)grams_|/keyterms_",
    re.IGNORECASE,
)


def recognise(member: Member, options: ReadOptions) -> Format | None:
    """The file's format, or `None` if it holds no articles that can be read."""
    start, suffix = member.head(16), member.path.suffix.lower()
    if start.startswith(_OTHER_BINARY) or suffix in (".doc", ".docx", ".pptx", ".odt"):
        return None
    if member.root and _NO_ARTICLE.search(member.path.as_posix()):
        return None
    for marks, found in _BINARY.items():
        if start.startswith(marks):
            return found
    if loose.COUNTS_NAME.search(member.path.stem):
        return COUNTS
    head = member.opening()
    if len(_CONTROL.findall(head[:4096])) > 400:  # A tenth are control characters: it is binary.
        return None
    if found_in_text := _by_syntax(head, member) or _as_table(head, suffix, options):
        return found_in_text
    if suffix not in _TEXT_SUFFIXES or not (head.strip() or member.root):
        return None
    if suffix in loose.MARKDOWN_SUFFIXES:
        return TEXT
    if cells := unknown.first_table_row(head[: _HEAD_OF_PROSE * 8]):
        return _DELIMITED if max(map(len, cells)) <= _MAX_COLUMN_NAME else None
    return None if unknown.has_labelled_records(head) else TEXT


def _by_syntax(head: str, member: Member) -> Format | None:
    named_json = member.path.suffix.lower() in (".json", ".jsonl", ".ndjson") and head.strip()
    if named_json or re.match(r'\s*(?:\{\s*["}]|\[\s*\{\s*")', head):
        long_line = len(head) >= OPENING - 1 and "\n" not in head and member.path.suffix == ".jsonl"
        if jsons.is_json_lines(head) or long_line:
            return Format("JSON Lines", jsons.read_json_lines)
        return Format("JSON", jsons.read_json)
    if (root := xmls.root_tag(head)) in _XML:
        return _XML[root]
    if root in ("xml", "records") and _ENDNOTE_XML.search(head):
        return Format("EndNote XML", xmls.read_endnote)
    if bags.UCI_START.match(head):
        return UCI
    return LDAC if bags.LDAC_START.match(head) else None


def _as_table(head: str, suffix: str, options: ReadOptions) -> Format | None:
    """A table or a tagged format, whichever begins first: either can quote the other.

    A file named like prose needs a header with two known columns, near its start.
    """
    if suffix in loose.MARKDOWN_SUFFIXES:
        return None
    head = head[:_HEAD_OF_PROSE] if suffix in _TEXT_SUFFIXES else head
    starts = [(m.start(), f) for pattern, f in _TAGGED.items() if (m := pattern.search(head))]
    at, tagged_format = min(starts, key=lambda start: start[0], default=(len(head), None))
    if suffix in _TABLE_SUFFIXES and not tagged_format and head.strip():
        return _DELIMITED
    lines = head[:at].split("\n", _LINES_OF_PROSE)[:_LINES_OF_PROSE]
    header = find_header("\n".join(lines), options)
    roles = find_columns(header.names, options)
    is_table = len(roles) > 1 and roles.keys() & {"title", "text", "file", "id"}
    return _DELIMITED if is_table and len(header.below) != 1 else tagged_format
