"""From a row's named fields to a record."""

import re
import sys
from itertools import chain
from typing import Any
from unicodedata import normalize

from chronotopic.modeling.readers.fields.columns import find_columns, find_layout, key
from chronotopic.modeling.readers.fields.values import (
    as_authors,
    as_prose,
    as_text,
    is_blank,
    lookup,
)
from chronotopic.modeling.readers.io import limits
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Record, Spool, prose_length

_DOI = re.compile(r"10\.\d{4,9}/\S+")
_UNKEPT = {"bigramcount", "trigramcount"}


class Plan:
    """How to read the rows that have one set of columns."""

    def __init__(self, names: tuple[str, ...], options: ReadOptions) -> None:
        self.layout = find_layout(names)
        self.columns = find_columns(names, options)
        self._texts = self.columns.get("text", [])
        self._joins_texts = len(options.columns.get("text", ())) > 1
        # A column that only stands in for a better one is kept under its own name too.
        used = {found[0] for role, found in self.columns.items() if role not in ("doi", "pmid")}
        used.update(self._texts if self._joins_texts else ())
        self._others = [name for name in names if name not in used and key(name) not in _UNKEPT]
        wanted = (*options.keep, *(re.split("[=!<>~]", rule)[0].strip() for rule in options.where))
        self._others += [n for n in wanted if "." in n and n.partition(".")[0] in names]
        best = {role: found[0] for role, found in self.columns.items()}
        self.used = {role: _well_formed(name) for role, name in best.items()}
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

    def record(self, fields: dict[str, Any], file: str, row: int | None, spool: Spool) -> Record:
        cell, columns = self.cell, self.columns
        title = " ".join(cell(fields, "title").split())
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
        for name in columns.get("authors", ()):
            if authors := as_authors(lookup(fields, name)):
                record.authors = _well_formed("\n".join(authors))
                break
        record.venue = sys.intern(" ".join(cell(fields, "venue").split()))
        record.pmid = _whole(cell(fields, "pmid").rpartition("/")[2]).lstrip("0")
        record.text_file = cell(fields, "file")
        record.url = cell(fields, "url")
        if doi := _DOI.search(cell(fields, "doi")) or _DOI.match(record.id):
            record.doi = doi[0].lower()
        record.url = _address(record, self.layout.name)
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
    """One spelling for an accent, and none of the half characters that JSON can spell."""
    return text if text.isascii() else normalize("NFC", text.encode(errors="replace").decode())


def _counts(value: Any) -> dict[str, int]:
    cells = {w: as_text(n) for w, n in value.items()} if isinstance(value, dict) else {}
    return {_well_formed(w): int(n[:18]) for w, n in cells.items() if n.isdecimal()}


def _address(record: Record, layout: str) -> str:
    if record.url:
        return f"https://{record.url}" if record.url.startswith("www.") else record.url
    if layout == "arXiv":
        return f"https://arxiv.org/abs/{record.id}"
    if record.doi:
        return f"https://doi.org/{record.doi}"
    return f"https://pubmed.ncbi.nlm.nih.gov/{record.pmid}/" if record.pmid.isdecimal() else ""
