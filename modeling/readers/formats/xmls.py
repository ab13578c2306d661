"""PubMed XML, and the JATS articles and book chapters of JSTOR's Data for Research."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Rows

Element = etree._Element

# Each field's places, the best first.
_PUBMED = {
    "pmid": ["*/PMID"],
    "title": ["*/Article/ArticleTitle", "*/ArticleTitle", ".//VernacularTitle", "*/Book/BookTitle"],
    "journal": [".//Journal/Title", "*/Book/BookTitle"],
    "doi": ["*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"],
    "language": [".//Language"],
    "type": [".//PublicationType"],
}
_JATS = {
    "doi": [".//article-meta/article-id[@pub-id-type='doi']"],
    "title": [".//article-meta/title-group/article-title", ".//product/source", ".//book-title"],
    "journal": [".//journal-title", ".//book-title"],
    "volume": [".//article-meta/volume"],
    "issue": [".//article-meta/issue"],
    "year": [".//pub-date/year"],
    "month": [".//pub-date/month"],
    "day": [".//pub-date/day"],
    "url": [".//self-uri/@*[local-name()='href']"],
    "language": [".//custom-meta[normalize-space(meta-name)='lang']/meta-value"],
}


def _elements(member: Member, *tags: str) -> Iterator[Element]:
    """Each such element, forgotten once it is used. No entity or DTD is ever loaded."""
    try:
        with member.open() as stream:
            for _, element in etree.iterparse(
                stream, tag=tags, resolve_entities=False, load_dtd=False, no_network=True
            ):
                yield element
                element.clear()
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{member.name}, line {error.lineno}: the XML is broken or too large here; "
            "export it again."
        ) from error


def _all(element: Element, path: str) -> list[Any]:
    found = element.xpath(path)
    return found if isinstance(found, list) else []


def _words(node: Any) -> str:
    return " ".join((node if isinstance(node, str) else node.xpath("string()")).split())


def _joined(element: Element, *paths: str) -> str:
    return " ".join(_words(node) for path in paths for node in _all(element, path))


def _fields(element: Element, places: dict[str, list[str]]) -> dict[str, Any]:
    return {
        name: next(filter(None, (_words(n) for path in paths for n in _all(element, path))), "")
        for name, paths in places.items()
    }


def read_pubmed(member: Member, options: ReadOptions) -> Rows:
    for row, article in enumerate(_elements(member, "PubmedArticle", "PubmedBookArticle"), 1):
        fields = _fields(article, _PUBMED)
        fields["abstract"] = [_words(part) for part in _all(article, ".//Abstract/AbstractText")]
        year, month, day = (
            _joined(article, f"(.//PubDate)[1]/{n}") for n in ("Year", "Month", "Day")
        )
        fields |= {"year": year, "month": month, "day": day}
        fields["date"] = _joined(article, ".//PubDate/MedlineDate")
        fields["authors"] = [
            _joined(author, "ForeName", "LastName", "CollectiveName")
            for author in _all(article, ".//AuthorList[not(@Type='editors')]/Author")
        ]
        yield row, fields


def read_jats(member: Member, options: ReadOptions) -> Rows:
    stem = member.path.stem
    for row, root in enumerate(_elements(member, "article", "book"), 1):
        fields = _fields(root, _JATS) | {"type": root.get("article-type", root.tag)}
        # A chapter's file describes its whole book, and only its name says which part is meant.
        parts = _all(root, ".//book-part-meta[book-part-id]")
        part = next((p for p in parts if stem.endswith("_" + _joined(p, "book-part-id"))), None)
        if part is not None:
            fields["title"] = _joined(part, "title-group/title") or fields["title"]
        own = root if part is None else part
        abstracts = _all(own, "(.//abstract)[1]")
        fields["abstract"] = [_words(p) for a in abstracts for p in _all(a, ".//p") or [a]]
        fields["text"] = [_words(p) for p in _all(root, "self::article/body//p[not(ancestor::p)]")]
        fields["authors"] = [
            _joined(person, ".//given-names", ".//surname") or _words(person)
            for person in _all(root, ".//contrib[not(@contrib-type) or @contrib-type='author']")
        ]
        yield row, fields | {"id": fields["doi"] or stem, "file": stem}
