"""BibTeX, with the faults that databases' exports have."""

import logging
import re
from typing import Any

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry

from chronotopic.modeling.readers.fields.plain import from_latex, light_latex
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Rows

START = re.compile(r"^\s?@[A-Za-z]+ ?[{(][^\n=]*,\s*[\w-]+\s*=", re.MULTILINE)

_MALFORMED = "it is not a well-formed BibTeX entry; check its braces and commas"
_SHOWN_AS_TEXT = ("title", "journal", "journaltitle", "booktitle")
_KEY = re.compile(r"^([ \t]*@\w+ ?\{)([^\n={}]*)(?=,[ \t]*$)", re.MULTILINE)
_MISSING_COMMA = re.compile(r'(?<=[}"\d])(?=[ \t]*\n[ \t]*[A-Za-z][\w-]+[ \t]*=[ \t]*[{"\d])')
_SWALLOWED_FIELD = re.compile(r'[{"].*[}"]\s*[A-Za-z][\w-]{2,}\s*=\s*[{"]', re.DOTALL)
_BRACE_OR_AND = re.compile(r"[{}]|\s+and\s+", re.IGNORECASE)


def _repaired(text: str) -> str:
    """Without commas inside keys, and with the comma that a field's line must end in."""
    text = _KEY.sub(lambda key: key[1] + key[2].replace(",", ""), text)
    return _MISSING_COMMA.sub(",", text)


def _authors(value: str) -> list[str]:
    """Names are separated by "and", except inside the braces that protect an organisation's."""
    names, start, depth = [], 0, 0
    for mark in _BRACE_OR_AND.finditer(value):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0 and mark[0] not in "{}":
            names.append(value[start : mark.start()])
            start = mark.end()
    return [from_latex(re.sub(r"(?<!\\)~", " ", name)) for name in (*names, value[start:])]


def _fields(entry: Entry, still_quoted: bool) -> dict[str, Any] | str:
    fields: dict[str, Any] = {}
    for field in entry.fields:
        name, value = field.key.lower(), str(field.value)
        if still_quoted and value[:1] + value[-1:] in ("{}", '""'):
            value = value[1:-1]
        if _SWALLOWED_FIELD.match(value):
            return _MALFORMED
        if name == "author":
            fields[name] = _authors(value)
        else:
            fields[name] = from_latex(value) if name in _SHOWN_AS_TEXT else light_latex(value)
    if "file" in fields:
        fields["file attachments"] = fields.pop("file")
    return fields | {"id": entry.key.strip(), "entry type": entry.entry_type}


def read_bibtex(member: Member, options: ReadOptions) -> Rows:
    logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # Its warnings are reported as rows.
    library = parse_string(_repaired(member.whole()))
    failed = set(map(id, library.failed_blocks))
    for block in library.blocks:
        row = (block.start_line or 0) + 1
        # The library sets aside, unprocessed, an entry that repeats a key or a field.
        repeats = isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock)
        entry = getattr(block, "ignore_error_block", None) if repeats else block
        if isinstance(entry, Entry):
            yield row, _fields(entry, repeats)
        elif id(block) in failed and not repeats:
            yield row, _MALFORMED
