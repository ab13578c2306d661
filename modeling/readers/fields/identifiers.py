"""An article's DOI, from whichever field holds it, and its web address."""

import re
from urllib.parse import unquote

from chronotopic.modeling.readers.records import Record

_DOI = re.compile(r"(?<![\d.])10\.\d{4,9}/[^\s\"]+")
_PAGE_OF_DOI = re.compile(r"(?:[?&#].*|/(?:full|abstract|pdf|epdf|html|meta)|\.pdf)$")
_MAY_HOLD_DOI = re.compile(r"doi|url|link|identifier|accession|^(?:lid|type_?of_?work)$", re.I)
_NOTES = ("note", "notes", "extra")
_OTHER_WORKS = re.compile(r"ref|cit|relat|book|data|fund|suppl|journal|source|venue|erra", re.I)
_LABELLED = re.compile(r"(?:^|[;\n] ?)doi:? ?(\S+)", re.IGNORECASE)


def may_hold_doi(column: str) -> bool:
    """If a DOI in this column would be the article's own, and not that of a work it cites."""
    named = _MAY_HOLD_DOI.search(column) or column.lower() in _NOTES
    return bool(named and not _OTHER_WORKS.search(column))


def find_doi(text: str, column: str = "") -> str:
    """The DOI in a cell, in lower case. In a note it must open a line or item, as "DOI: …"."""
    if "10." not in text:
        return ""
    if column.lower() in _NOTES:
        text = " ".join(_LABELLED.findall(text))
    is_link = "://" in text
    if not (found := _DOI.search(unquote(text) if is_link else text)):
        return ""
    doi = found[0].lower().rstrip(".,;")
    return _PAGE_OF_DOI.sub("", doi) if is_link and "doi.org/" not in text else doi


def web_address(record: Record, layout: str) -> str:
    """The source's link if it is absolute, or else one made from an identifier."""
    if record.url.startswith("www."):
        return f"https://{record.url}"
    if "://" in record.url:
        return record.url
    if layout == "arXiv":
        return f"https://arxiv.org/abs/{record.id}"
    if record.doi:
        return f"https://doi.org/{record.doi}"
    if record.pmid.isdecimal():
        return f"https://pubmed.ncbi.nlm.nih.gov/{record.pmid}/"
    return record.url
