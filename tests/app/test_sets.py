import csv
import io

import bibtexparser
import pytest
import rispy
from archives import AWKWARD, build_records, toy, write_records
from commands import run
from sites import Site

from chronotopic.modeling.errors import InputError

COUNTRIES = ["France; Korea, Republic of", ["FRANCE", "Peru"], "Peru|Chad", "France", None, "n/a"]


def records():
    return [
        {**record, "Country": COUNTRIES[n % 6], "topic": "ab"[n % 2], "email": "a@example.org"}
        for n, record in enumerate(toy())
    ]


def test_a_facet_is_a_filter_with_several_values_to_a_cell(new_db):
    build_records(records(), new_db, facets=("country", "topic"))
    site = Site(new_db)

    def total(query):
        return site.json(f"/api/documents?{query}")["total"]

    assert site.json("/api/archive")["facets"] == ["country", "facet_topic"]
    assert total("country=france") == 12
    assert total("country=Korea, Republic of") == 4
    assert total("Country=Chad&country=") == 4
    assert total("country=Chad&country=France") == 16
    assert total("country=Peru&facet_topic=a&year_to=1880") == 2
    assert total("country=Atlantis") == 0
    assert total("email=nobody") == 24
    menu = site.page("/documents?country=peru").cssselect("select[name=country] option")
    assert [o.text for o in menu] == ["Any", "Chad", "France", "Korea, Republic of", "Peru"]
    assert [o.text for o in menu if o.get("selected") is not None] == ["Peru"]


def test_a_facet_is_public_and_lasts_until_it_is_lifted(tmp_path):
    path, db = write_records(records(), tmp_path / "in.jsonl"), tmp_path / "a.db"

    def built(*options):
        assert run("build", path, "--db", db, "--topics", 2, "--replace", *options).status == 0
        site = Site(db)
        assert "a@example.org" not in site.ok("/documents?download=articles.csv").text
        extra = site.json("/api/documents/d003")["extra"]
        return site.json("/api/documents?country=Chad")["total"], extra

    assert built("--facet", "country", "--withhold-text") == (4, {"Country": "France"})
    assert built() == (4, {"Country": "France"})
    write_records(toy(), path)
    assert '--facet "" lifts it' in run("build", path, "--db", db, "--replace").status
    write_records(records(), path)
    assert built("--facet", "") == (24, {})


@pytest.mark.parametrize(("column", "message"), [("text", "holds texts"), ("land", "No file has")])
def test_a_facet_must_be_a_column_of_values(tmp_path, column, message):
    with pytest.raises(InputError, match=message):
        build_records(records(), tmp_path / "a.db", facets=(column,))


def test_venues_and_authors_take_several_values(site):
    venues = "venue=Annals of Biology&venue=annals of astronomy"
    assert site.json(f"/api/documents?{venues}")["total"] == 19 * 6
    assert site.json("/api/documents?author=Black&author=Ann Hunter")["total"] == 19 * 7
    (following,) = site.page(f"/documents?{venues}").cssselect("a[rel=next]")
    assert following.get("href").count("venue=") == 2


def test_a_set_downloads_whole(site):
    def download(kind):
        return site.ok("/documents", q="star", limit=5, download=f"articles.{kind}").text

    hits = site.json("/api/documents", q="star", limit=200)["items"]
    rows = list(csv.DictReader(io.StringIO(download("csv"))))
    assert len(hits) > 50
    assert [row["id"] for row in rows] == [hit["id"] for hit in hits]
    assert sum(float(rows[0][f"topic_{k}"]) for k in range(3)) == pytest.approx(1, abs=1e-3)
    assert "citations" not in rows[0]
    assert any(row["title"].startswith(f"'{AWKWARD[:7]}") for row in rows)
    assert len(rispy.loads(download("ris"))) == len(hits)
    assert len(bibtexparser.parse_string(download("bib")).entries) == len(hits)
