"""From a row's named fields to a record."""

import re
import sys
from itertools import chain
from typing import Any
from unicodedata import normalize

from chronotopic.modeling.readers.fields.authors import BylineReader
from chronotopic.modeling.readers.fields.columns import (
    AUTHOR_DETAILS,
    find_columns,
    find_layout,
    key,
)
from chronotopic.modeling.readers.fields.identifiers import find_doi, may_hold_doi, web_address
from chronotopic.modeling.readers.fields.plain import plain
from chronotopic.modeling.readers.fields.values import as_count, as_prose, as_text, is_blank, lookup
from chronotopic.modeling.readers.io import limits
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Record, Spool, prose_length

_DROPPED = {"bigramcount", "trigramcount"}  # Constellate's, which are huge and never used.
_ALSO_KEPT = ("doi", "pmid", *AUTHOR_DETAILS)  # Roles whose columns stay among the other columns.
_MAX_CITATION = 1_000  # Characters, far more than a journal's name, volume and date take.


class ColumnMapping:
    """How to read the rows that have one set of columns."""

    def __init__(self, names: tuple[str, ...], options: ReadOptions) -> None:
        self.layout = find_layout(names)
        self._citation = None
        parts: tuple[str, ...] = ()
        if self.layout.citation:
            column, pattern = self.layout.citation
            self._citation = next(name for name in names if key(name) == key(column)), pattern
            parts = tuple(pattern.groupindex)
        self.columns = find_columns(names + parts, options)
        scheme = "scopus" if "eid" in map(key, names) else key(self.layout.name) or "id"
        self._bylines = BylineReader(scheme, self.layout.authors_run_together)
        self._details = [self.columns.get(role, [""])[0] for role in AUTHOR_DETAILS]
        links = self.columns.get("url", ())
        self._doi_columns = list(dict.fromkeys([*links, *filter(may_hold_doi, names)]))
        self._texts = self.columns.get("text", [])
        self._joins_texts = len(options.columns.get("text", ())) > 1
        # Only a role's best column is used up. Its fallbacks are kept as other columns too.
        used = {found[0] for role, found in self.columns.items() if role not in _ALSO_KEPT}
        used.update(self._texts if self._joins_texts else ())
        self._others = [name for name in names if name not in used and key(name) not in _DROPPED]
        wanted = (*options.keep, *(re.split("[=!<>~]", rule)[0].strip() for rule in options.where))
        self._others += [n for n in wanted if "." in n and n.partition(".")[0] in names]
        best = {role: found[0] for role, found in self.columns.items()}
        shown = dict.fromkeys(parts, self._citation[0]) if self._citation else {}
        self.used = {role: _well_formed(shown.get(name, name)) for role, name in best.items()}
        """The best column for each role."""
        roles = {name: role for role, name in reversed(best.items()) if name in used}
        every = chain(names, self._others, *self.columns.values())
        self.names = {_well_formed(name): roles.get(name, "") for name in every}
        """Every column, with its role where it has one."""

    def cell(self, fields: dict[str, Any], role: str) -> str:
        for name in self.columns.get(role, ()):
            value = fields.get(name)
            text = value.strip() if isinstance(value, str) else as_text(lookup(fields, name))
            if text and not is_blank(text):
                return _well_formed(text)
        return ""

    def _text(self, fields: dict[str, Any]) -> str:
        texts = filter(None, (as_prose(lookup(fields, name)) for name in self._texts))
        if self._joins_texts:
            return "\n\n".join(texts)
        # A column such as "Full text" may hold only a link or a yes, beside a real abstract.
        best = next(texts, "")
        is_stub = best.isascii() and " " not in best and "\n" not in best
        return next((text for text in texts if " " in text), best) if is_stub else best

    def _authors(self, fields: dict[str, Any]) -> tuple[str, str]:
        full, ids, orcids = (name and lookup(fields, name) for name in self._details)
        for name in self.columns.get("authors", ()):
            names, details = self._bylines.read(lookup(fields, name), full, ids, orcids)
            if names:
                return _well_formed(names), _well_formed(details)
        return "", ""

    def _doi_elsewhere(self, fields: dict[str, Any], own_id: str) -> str:
        doi = find_doi(own_id)
        for name in self._doi_columns:
            doi = doi or find_doi(as_text(lookup(fields, name)), name)
        return doi

    def record(self, fields: dict[str, Any], file: str, row: int | None, spool: Spool) -> Record:
        cell, columns = self.cell, self.columns
        if self._citation:
            column, pattern = self._citation
            if parts := pattern.fullmatch(as_text(fields[column])[:_MAX_CITATION]):
                fields = parts.groupdict() | fields
        title = plain(cell(fields, "title"))
        record = Record(file, row, _whole(cell(fields, "id")), title)
        text = self._text(fields)
        counts = _counts(lookup(fields, columns["counts"][0])) if "counts" in columns else {}
        if max(len(text), prose_length(counts)) > limits.MAX_RECORD:
            raise limits.too_long(file, row)
        record.text = spool.add(text)
        if counts:
            record.counts = spool.add_counts(counts)
        record.written = (
            cell(fields, "year"),
            cell(fields, "date"),
            cell(fields, "month"),
            cell(fields, "day"),
        )
        record.authors, record.author_details = self._authors(fields)
        record.venue = sys.intern(plain(cell(fields, "venue")))
        record.pmid = _whole(cell(fields, "pmid").rpartition("/")[2]).lstrip("0")
        record.text_file = cell(fields, "file")
        record.url = cell(fields, "url")
        record.doi = find_doi(cell(fields, "doi")) or self._doi_elsewhere(fields, record.id)
        record.url = web_address(record, self.layout.name)
        for name in self._others:
            value = as_text(lookup(fields, name), "\n\n" if name in self._texts else "; ")
            if value and (value != text or name not in self._texts):
                record.extra[_well_formed(name)] = _well_formed(value)
        return record


def _whole(identifier: str) -> str:
    """Without the ".0" that a spreadsheet or data frame gives a number."""
    bare = identifier.removesuffix(".0")
    return bare if bare.isdecimal() else identifier


def _well_formed(text: str) -> str:
    """In Unicode's composed form, and without the lone surrogates that JSON allows."""
    return text if text.isascii() else normalize("NFC", text.encode(errors="replace").decode())


def _counts(value: Any) -> dict[str, int]:
    cells = value.items() if isinstance(value, dict) else ()
    return {_well_formed(word): n for word, cell in cells if (n := as_count(cell))}
