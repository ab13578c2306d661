"""TEI: a document or a corpus of them, in P5 or the older P4."""

from typing import Any

from lxml import etree

from chronotopic.modeling.readers.formats.xmls import Element, elements, first_values, select, words
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Rows

_FILE, _SOURCE = "teiHeader/fileDesc", "teiHeader/fileDesc/sourceDesc"
# The file's own publication date comes last: in an edition it is that of the encoding.
_DATES = (
    f"{_SOURCE}//imprint/date",
    f"{_SOURCE}//date[not(@type='accessed' or ancestor::author or ancestor::title)]",
    f"{_SOURCE}//origDate",
    "teiHeader/profileDesc//correspAction[@type='sent']/date",
    "teiHeader/profileDesc/creation//date",
    "text/front//docDate",
    f"{_FILE}/publicationStmt/date",
)
_FIELDS = {
    "title": [
        f"{_FILE}/titleStmt/title[@type='main']",
        f"{_FILE}/titleStmt/title",
        f"{_SOURCE}//title",
    ],
    "date": [
        f"{date}{part}" for date in _DATES for part in ("/@when", "/@value", "/@notBefore", "")
    ],
    "journal": [f"{_SOURCE}//title[@level='j']", f"{_SOURCE}//biblStruct[analytic]/monogr/title"],
    "doi": [f"{_FILE}//idno[@type='DOI' or @type='doi']"],
    "url": [f"{_FILE}//idno[@type='URL' or @type='url' or @type='URI']"],
    "language": ["teiHeader//langUsage/language/@ident", "text/@xml:lang"],
    "abstract": ["teiHeader/profileDesc/abstract"],
}
_AUTHORS = (f"{_FILE}/titleStmt/author", f"{_SOURCE}//analytic/author", f"{_SOURCE}//author")
# Running heads, deletions, and the one of two readings that an editor has replaced.
_UNREAD = ".//fw | .//del | .//choice/sic | .//choice/orig | .//choice/abbr | .//app/rdg"
_BLOCKS = ("p", "head", "l", "lg", "item", "row", "div", "ab", "note", "opener", "closer", "sp")
_PARAGRAPH = "\N{PARAGRAPH SEPARATOR}"


def _prepare(document: Element) -> None:
    """Drop the namespace and what is not to be read, and put the implied spaces into the text."""
    for element in document.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    for element in select(document, _UNREAD):
        element.clear(keep_tail=True)
    for element in document.iter("lb", "pb", "cb", "cell", "forename", "surname", "s"):
        if element.get("break") != "no":
            element.tail = " " + (element.tail or "")
    for text in document.iter("text"):
        for block in text.iter(*_BLOCKS):
            block.text = _PARAGRAPH + (block.text or "")
            block.tail = _PARAGRAPH + (block.tail or "")


def _author(element: Element) -> dict[str, Any]:
    parts = [*select(element, ".//forename"), *select(element, ".//surname")]
    parts = parts or select(element, "(persName | name | orgName)[1]") or [element]
    orcid = " ".join(map(words, select(element, ".//idno[@type='ORCID']")))
    return {"name": " ".join(map(words, parts)), "orcid": orcid}


def read_tei(member: Member, options: ReadOptions) -> Rows:
    for row, document in enumerate(elements(member, "{*}TEI", "TEI.2"), 1):
        _prepare(document)
        fields = first_values(document, _FIELDS)
        authors = next(filter(None, (select(document, path) for path in _AUTHORS)), [])
        body = "".join(
            b.xpath("string()") for b in select(document, "text//body[not(ancestor::body)]")
        )
        fields["text"] = [" ".join(block.split()) for block in body.split(_PARAGRAPH)]
        alone = document.getparent() is None
        own = document.get("{http://www.w3.org/XML/1998/namespace}id", "")
        fields["id"] = fields["doi"] or (member.path.stem if alone else own)
        yield row, fields | {"authors": list(map(_author, authors))}
