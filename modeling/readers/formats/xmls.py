"""PubMed's and EndNote's XML, and JATS articles and book chapters."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.fields.dates import with_month
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import DamagedRecordError, Rows

Element = etree._Element

# Each field's XPaths, the best first.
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
    "url": [".//self-uri/@*[local-name()='href'][contains(., '://')]"],
    "language": [".//custom-meta[normalize-space(meta-name)='lang']/meta-value"],
}
_ENDNOTE = {
    "type": ["ref-type/@name"],
    "title": ["titles/title"],
    "abstract": ["abstract"],
    "year": ["dates/year"],
    "date": ["dates/pub-dates/date"],
    "journal": ["periodical/full-title", "titles/secondary-title"],
    "volume": ["volume"],
    "issue": ["number"],
    "pages": ["pages"],
    "language": ["language"],
    "doi": ["electronic-resource-num"],
    "accession number": ["accession-num"],
    "url": ["urls/related-urls/url", "urls/web-urls/url"],
}
_ENDNOTE_LISTS = {
    "authors": "contributors/authors/author",
    "keywords": "keywords/keyword",
    "file attachments": "urls/pdf-urls/url",
}
_ONE_ARTICLE = ("article", "book", "TEI", "TEI.2")
_ROOT = re.compile(r"(?:\s*+<[?!](?:[^>\[]++|\[[^\]]*+\])*+>)*+\s*+<(?:\w+:)?([\w.-]+)")


def root_tag(head: str) -> str:
    """The name of the outermost element, or nothing if the text is not XML."""
    return found[1] if (found := _ROOT.match(head)) else ""


def elements(member: Member, *tags: str) -> Iterator[Element]:
    """Each element with such a tag, freed after use. No entity or DTD is ever loaded."""
    try:
        with member.open() as stream:
            for _, element in etree.iterparse(
                stream, tag=tags, resolve_entities=False, load_dtd=False, no_network=True
            ):
                yield element
                element.clear()
    except etree.XMLSyntaxError as error:
        if root_tag(member.opening()) in _ONE_ARTICLE:
            reason = f"its XML is broken or too large at line {error.lineno}; export it again"
            raise DamagedRecordError(member.name, reason) from error
        raise InputError(
            f"{member.name}, line {error.lineno}: the XML is broken or too large here; "
            "export it again."
        ) from error


def select(element: Element, path: str) -> list[Any]:
    found = element.xpath(path)
    return found if isinstance(found, list) else []


def words(node: Any) -> str:
    return " ".join((node if isinstance(node, str) else node.xpath("string()")).split())


def _joined(element: Element, *paths: str) -> str:
    return " ".join(words(node) for path in paths for node in select(element, path))


def first_values(element: Element, places: dict[str, list[str]]) -> dict[str, Any]:
    return {
        name: next(filter(None, (words(n) for path in paths for n in select(element, path))), "")
        for name, paths in places.items()
    }


def read_pubmed(member: Member, options: ReadOptions) -> Rows:
    for row, article in enumerate(elements(member, "PubmedArticle", "PubmedBookArticle"), 1):
        fields = first_values(article, _PUBMED)
        fields["abstract"] = [words(part) for part in select(article, ".//Abstract/AbstractText")]
        year, month, day = (
            _joined(article, f"(.//PubDate)[1]/{n}") for n in ("Year", "Month", "Day")
        )
        fields |= {"year": year, "month": month, "day": day}
        fields["date"] = _joined(article, ".//PubDate/MedlineDate")
        fields["authors"] = [
            {
                "name": _joined(author, "ForeName", "LastName", "CollectiveName"),
                "orcid": _joined(author, "Identifier[@Source='ORCID']"),
            }
            for author in select(article, ".//AuthorList[not(@Type='editors')]/Author")
        ]
        yield row, fields


def read_endnote(member: Member, options: ReadOptions) -> Rows:
    for row, record in enumerate(elements(member, "record"), 1):
        lists = {name: list(map(words, select(record, at))) for name, at in _ENDNOTE_LISTS.items()}
        yield row, with_month(first_values(record, _ENDNOTE) | lists)


def read_jats(member: Member, options: ReadOptions) -> Rows:
    stem = member.path.stem
    for row, root in enumerate(elements(member, "article", "book"), 1):
        fields = first_values(root, _JATS) | {"type": root.get("article-type", root.tag)}
        # A chapter's file describes its whole book, and only its name says which part is meant.
        parts = select(root, ".//book-part-meta[book-part-id]")
        part = next((p for p in parts if stem.endswith("_" + _joined(p, "book-part-id"))), None)
        if part is not None:
            fields["title"] = _joined(part, "title-group/title") or fields["title"]
        own = root if part is None else part
        abstracts = select(own, "(.//abstract)[1]")
        fields["abstract"] = [words(p) for a in abstracts for p in select(a, ".//p") or [a]]
        fields["text"] = [words(p) for p in select(root, "self::article/body//p[not(ancestor::p)]")]
        fields["authors"] = [
            {
                "name": _joined(person, ".//given-names", ".//surname") or words(person),
                "orcid": _joined(person, "contrib-id[@contrib-id-type='orcid']"),
            }
            for person in select(root, ".//contrib[not(@contrib-type) or @contrib-type='author']")
        ]
        yield row, fields | {"id": fields["doi"] or stem, "file": stem}
