"""Which column holds what: the usual names, and the exports that have names of their own."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from chronotopic.modeling.readers.options import ReadOptions


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


# The best name comes first. A record takes the first of its columns that is not blank.
USUAL_NAMES = {
    "id": "id eid lens_id publication_id ut_unique_wos_id item_id iid doc_id document_id "
    "article_id paper_id record_id identifier uid pmid pubmed_id doi key",
    "title": "title article_title document_title paper_title item_title primary_title "
    "title_primary display_name "
    "headline titel titre titulo título titolo",
    "text": "text full_text body content contents body_text article_text paper_text plain_text "
    "ocr abstract "
    "abstract_note abstract_text paper_abstract abstract_inverted_index summary description "
    "texte texto testo resumen résumé",
    "counts": "unigram_count word_counts",
    "year": "year publication_year pub_year year_published published_year year_of_publication yr "
    "publish_year py jahr année annee año ano anno",
    "date": "date publication_date date_published published_date pub_date published published_at "
    "date_of_publication publish_date publish_time cover_date issued issued.date-parts "
    "date_issued issue_date datum fecha timestamp datetime "
    "early_access_date",
    "month": "month publication_month",
    "day": "day",
    "authors": "authors author author/s author_names author_full_names creator creators "
    "creators_string author_string authors_primary byline autor autoren auteur auteurs autores",
    "author_ids": "author_ids authors_id author_id authorships.author.id",
    "full_names": "author_full_names",
    "orcids": "orcids orcid_numbers",
    "venue": "venue journal source_title publication_title journal_title journal_name is_part_of "
    "journal/book container_title booktitle publication periodical conference "
    "periodical_full periodical_abbrev publication_name",
    "url": "url link external_url jstor_url stable_url dimensions_url uri permalink links pdf_link",
    "doi": "doi item_doi",
    "pmid": "pmid pubmed_id medline_pmid",
    "file": "file filename file_path path text_file file_attachments",
}
AUTHOR_DETAILS = ("full_names", "author_ids", "orcids")


@dataclass(frozen=True)
class Layout:
    """An export, known by the columns in `marks`. `names` replaces the usual names of a role.

    `citation` is a column and a pattern whose named groups are read as further columns.
    """

    name: str
    marks: str
    names: dict[str, str] = field(default_factory=dict)
    quoted: bool = True
    citation: tuple[str, re.Pattern[str]] | None = None
    authors_run_together: bool = False


CATALOGUE = Layout(
    "JSTOR Text Analysis Support catalogue", "item_id is_part_of", {"doi": "ithaka_doi"}
)
_WOS = {"id": "UT DI", "title": "TI", "text": "AB", "year": "PY", "month": "PD", "date": "EA"}
_OPENALEX = {
    "authors": "authorships.author.display_name",
    "venue": "primary_location.source.display_name",
    "url": "doi primary_location.landing_page_url id",
}
# As in "Wall Ecology (2018) 3:3 (15-21). Date of Publication: 1 Mar 2018".
_EMBASE_SOURCE = re.compile(
    r"(?P<periodical>.*?)\.?(?: \((?P<yr>\d{4})\).*?)?(?: Date of Publication: (?P<issued>.*))?"
)
LAYOUTS = (
    CATALOGUE,
    Layout("JSTOR Text Analysis Support text", "iid full_text"),
    Layout("JSTOR Text Analysis Support text", "item_id full_text"),
    Layout("Constellate", "docType provider publicationYear"),
    Layout(
        "JSTOR Data for Research",
        "journaltitle pubdate reviewed-work",
        {"title": "title reviewed-work"},
        quoted=False,
    ),
    Layout(
        "Royal Society OCR",
        "text jstor_metadata.identifier",
        {"id": "jstor_metadata.identifier"},
    ),
    Layout("Scopus", "EID Source_title"),
    Layout(
        "Web of Science",
        "PT TI SO",
        _WOS | {"authors": "AF AU", "venue": "SO", "doi": "DI", "pmid": "PM", "orcids": "OI"},
        quoted=False,
    ),
    Layout(
        "Web of Science",
        "UT_(Unique_WOS_ID)",
        {"month": "publication_date", "date": "early_access_date", "url": "doi_link"},
    ),
    Layout("Scopus API", "eid prism:coverDate", {"url": "", "authors": "author creator"}),
    Layout("Cochrane", "Cochrane_Review_ID", {"id": "Cochrane_Review_ID", "venue": "Source"}),
    Layout("Cochrane", "CENTRAL_ID", {"id": "CENTRAL_ID", "venue": "Source"}),
    Layout("RefWorks", "Title_Primary Authors_Primary"),
    Layout(
        "Embase",
        "Title Author_Names Source",
        {
            "id": f"Embase_Accession_ID {USUAL_NAMES['id']}",
            "url": f"{USUAL_NAMES['url']} Embase_Link",
        },
        citation=("Source", _EMBASE_SOURCE),
    ),
    Layout("Springer", "Item_Title Item_DOI", {"id": "Item_DOI"}, authors_run_together=True),
    Layout("IEEE Xplore", "Document_Title Date_Added_To_Xplore"),
    Layout("HathiTrust Extracted Features", "htid word_counts", {"id": "htid"}),
    Layout("Dimensions", "Publication_ID PubYear"),
    Layout("Lens", "Lens_ID"),
    Layout("Zotero", "Key Item_Type Abstract_Note"),
    Layout("OpenAlex", "abstract_inverted_index", _OPENALEX),
    Layout("OpenAlex", "display_name publication_year", _OPENALEX),
    Layout(
        "arXiv",
        "versions authors_parsed",
        {"date": "versions.0.created", "authors": "authors_parsed"},
    ),
)
KNOWN_NAMES = {
    key(name) for names in (*USUAL_NAMES.values(), *_WOS.values()) for name in names.split()
}
_MARKS = [(layout, set(map(key, layout.marks.split()))) for layout in LAYOUTS]
_NO_LAYOUT = Layout("", "")
_WRAPPER = re.compile(
    r"(?:\w*meta(?:data)?|fields|data|record|attributes|_source|dc|prism)[.:]", re.I
)


def find_layout(names: Iterable[str]) -> Layout:
    present = {key(name) for name in names}
    return next((layout for layout, marks in _MARKS if marks <= present), _NO_LAYOUT)


def find_columns(names: Iterable[str], options: ReadOptions) -> dict[str, list[str]]:
    """For each role, the columns that may fill it, the best first.

    A dotted name may lead into a list, as `authorships.author.display_name` does. A column that
    the user names but this file lacks leaves the usual names in force, since files can be mixed.
    """
    return _find_columns(tuple(names), tuple(options.columns.items()))


@lru_cache(maxsize=256)
def _find_columns(
    names: tuple[str, ...], named: tuple[tuple[str, tuple[str, ...]], ...]
) -> dict[str, list[str]]:
    present = {key(_WRAPPER.sub("", name, 1)): name for name in names if _WRAPPER.match(name)}
    present |= {key(name): name for name in reversed(names)}

    def among(wanted: Iterable[str]) -> list[str]:
        found = (present.get(key(w), w if w.partition(".")[0] in names else None) for w in wanted)
        return list(dict.fromkeys(name for name in found if name))

    usual = USUAL_NAMES | find_layout(names).names
    columns = {role: among(wanted.split()) for role, wanted in usual.items()}
    for role, wanted in named:
        if chosen := among(wanted):
            columns[role] = chosen
            if role == "date":
                columns |= {"year": [], "month": [], "day": []}
            if role == "authors" and chosen[0] not in among(usual["authors"].split()):
                columns |= {detail: [] for detail in AUTHOR_DETAILS}
    return {role: found for role, found in columns.items() if found}
