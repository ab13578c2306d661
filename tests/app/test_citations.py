import subprocess

import pytest
import rispy
from archives import build_records, toy
from lxml import etree
from sites import ODD, Site

# A BibTeX style that prints each entry's first surname, volume and pages.
STYLE = """
ENTRY { author volume pages } {} {}
FUNCTION {show} { duplicate$ empty$ { pop$ "" } 'skip$ if$ write$ "|" write$ }
FUNCTION {article} {
  author empty$ { "" } { author #1 "{vv }{ll}" format.name$ } if$ show
  volume show pages show newline$
}
FUNCTION {misc} { article }
READ
ITERATE {call.type$}
"""
NAMES = {
    "Antoni van Leeuwenhoek": "van Leeuwenhoek, Antoni",
    "Michael Faraday": "Faraday, Michael",
    "Herschel, Caroline": "Herschel, Caroline",
    "John Canton Jr.": "Canton, John, Jr.",
    "The Royal Society": "The Royal Society",
}


@pytest.fixture(scope="module")
def cited(tmp_path_factory):
    details = {"Volume": "12", "issue": "3", "pages": "101-110", "DOI": "10.1098/rstl_1"}
    first, *rest = toy()
    db = str(tmp_path_factory.mktemp("cited") / "archive.db")
    build_records([first | details | {"authors": list(NAMES)}, *rest], db)
    return Site(db)


def test_ris_has_the_details_and_names_with_a_comma(cited):
    (record,) = rispy.loads(cited.ok("/documents/d000", download="article.ris").text)
    details = [record[key] for key in ("volume", "number", "start_page", "end_page", "doi")]
    assert details == ["12", "3", "101", "110", "10.1098/rstl_1"]
    assert record["authors"] == list(NAMES.values())


def test_bibtex_reads_many_citations_in_one_file(cited, sqlite_site, bibtex_path, tmp_path):
    site = sqlite_site
    replies = [
        cited.ok("/documents/d000", download="article.bib"),
        site.ok(f"/documents/{ODD}", download="article.bib"),
        *(site.ok("/documents", q=q, download="view.bib") for q in ("star", "comet", "{%_")),
        *(
            site.post("/place?download=view.bib", data={"text": w * 999})
            for w in ("star ", "acid ")
        ),
    ]
    assert "star star" in replies[-2].text
    assert "url =" not in replies[-2].text
    (tmp_path / "all.bib").write_text("".join(reply.text for reply in replies), "utf-8")
    (tmp_path / "show.bst").write_text(STYLE)
    (tmp_path / "paper.aux").write_text("\\citation{*}\n\\bibstyle{./show}\n\\bibdata{./all}\n")
    run = subprocess.run([bibtex_path, "paper"], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, "Warning" in run.stdout) == (0, False), run.stdout
    lines = (tmp_path / "paper.bbl").read_text("utf-8").splitlines()
    assert (len(lines), lines[0]) == (len(replies), "van Leeuwenhoek|12|101--110|")


def test_a_download_says_what_it_shows(sqlite_site):
    picture = etree.fromstring(sqlite_site.ok("/words/oxygen", download="uses.svg").content)
    assert "oxygen" in picture[0].text
    page = sqlite_site.page("/topics/1", words="acid,star")
    twin = sqlite_site.json(page.cssselect("link[rel=alternate]")[0].get("href"))
    assert [trend["word"] for trend in twin["trends"]["items"]] == ["acid", "star"]
