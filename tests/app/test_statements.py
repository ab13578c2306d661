"""What pages claim must follow from the data, and agree from page to page."""

from types import SimpleNamespace

import numpy as np
import pytest
from archives import build_records, toy
from lxml import html

from chronotopic.app.publish import publish
from chronotopic.app.queries.crossing import crossing

YEARS = np.arange(1700, 1900)


def curve(peak, used, spread=1.2):
    return [
        SimpleNamespace(
            period=str(year),
            year=year,
            probability=(p := np.exp(-abs(year - peak) / 30) / 100),
            low=p / spread,
            high=p * spread,
            count=int(year in used),
            documents=int(year in used),
            modelled=10,
        )
        for year in YEARS
    ]


@pytest.mark.parametrize(
    ("first_use", "spread", "year"),
    [(1790, 1.2, 1801), (1805, 1.2, 1805), (1830, 1.2, None), (1790, 40, None)],
    ids=["supported", "not before its first use", "long before its first use", "wide bands"],
)
def test_a_crossing_needs_counts_and_bands(first_use, spread, year):
    old, new = curve(1750, range(1700, 1820), spread), curve(1851, range(first_use, 1900), spread)
    found = crossing(["old", "new"], [old, new], raw=False)
    assert (found and found.year) == year


def test_a_few_uses_make_no_raw_crossing():
    few = curve(1750, [1798, 1799]), curve(1850, [1800, 1801])
    many = curve(1750, range(1780, 1800)), curve(1850, range(1800, 1820))
    assert crossing(["old", "new"], few, raw=True) is None
    assert crossing(["old", "new"], many, raw=True).year == 1800


def test_related_topics_are_the_maps_neighbours(sqlite_site):
    edges = [{e["source"], e["target"]} for e in sqlite_site.json("/api/graph")["edges"]]
    for topic in range(3):
        related = sqlite_site.json(f"/api/topics/{topic}")["related"]
        assert [{topic, t["id"]} for t in related] == [e for e in edges if topic in e]


@pytest.mark.parametrize(
    ("path", "message", "kept"),
    [
        ("/documents?q=star&year_from=x", "“year from” should be a whole number.", "star"),
        (
            "/topics/0?year=1785&words=a,b,c,d,e,f,g,h,i",
            "Plot at most 8 words, or lines of words, at a time.",
            "1785.0",
        ),
        ("/authors?q=Ann&limit=0", "“limit” should be greater than or equal to 1.", "Ann"),
    ],
)
def test_a_bad_parameter_returns_the_form_with_a_message(sqlite_site, path, message, kept):
    reply = sqlite_site.get(path)
    page = html.fromstring(reply.text)
    assert reply.status_code == 422
    assert page.cssselect(".problem")[0].text.endswith(message)
    assert kept in page.xpath("//main//form//input/@value")


def test_a_page_that_cannot_be_shown_says_why(sqlite_site):
    text = sqlite_site.get("/compare?a=1780-0").text
    assert "This page needs a value for “b”." in text
    assert "Unprocessable" not in text


def test_in_a_static_copy_a_period_opens_all_its_years(tmp_path):
    db, site = str(tmp_path / "archive.db"), tmp_path / "site"
    build_records(toy(years=(1880, 1883, 1885, 1888)), db, slice_width=5)
    publish(db, site)
    for start in ("index.html", "years.html"):
        first = html.parse(site / start).xpath("//a[*[@class='hit']]/@href")[0]
        assert set(html.parse(site / first).xpath("//*[@class='when']/text()")) == {"1880", "1883"}
