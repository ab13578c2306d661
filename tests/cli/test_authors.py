"""One page for a person, from the build to the site, and the owner's corrections."""

import csv

import pytest
from archives import build_records, rows, toy
from commands import run
from sites import Site, words_of

NAMES = ["Edmund Halley"] * 4 + ["E. Halley", "John Hunter", "James Hunter", "J. Hunter"]
PAGES = "SELECT name, documents FROM authors"


def records():
    venues = ["THE TRANSACTIONS", "Transactions."]
    return [
        record | {"authors": [NAMES[n % 8]], "venue": venues[n % 2]}
        for n, record in enumerate(toy(years=(1700, 1702), count=16))
    ]


def test_the_site_has_a_page_for_each_person(tmp_path):
    db = str(tmp_path / "a.db")
    build_records(records(), db)
    with Site(db) as site:
        halley = site.json("/api/authors/E. Halley")
        assert (halley["name"], halley["documents"]) == ("Edmund Halley", 10)
        assert [(s["name"], s["documents"]) for s in halley["spellings"]] == [
            ("Edmund Halley", 8),
            ("E. Halley", 2),
        ]
        assert site.page("/authors/E. Halley").findtext(".//h1") == "Edmund Halley"
        (link,) = site.page("/documents/d004").xpath("//p[@class='lede']/a")
        assert (link.text, link.get("href")) == ("E. Halley", "/authors/Edmund%20Halley")
        doubt = site.page("/authors/J. Hunter").get_element_by_id("similar")
        assert "James Hunter" in words_of(doubt) and "John Hunter" in words_of(doubt)
        assert site.json("/api/authors", q="e halley")["items"][0]["name"] == "Edmund Halley"
        assert site.json("/api/documents", author="E. Halley")["total"] == 10
        assert site.json("/api/documents", venue="THE TRANSACTIONS")["total"] == 16
        assert site.json("/api/topics/0")["authors"][0]["name"] == "Edmund Halley"
    assert rows(db, "SELECT name, documents FROM venues") == [("Transactions.", 16)]


def test_corrections_apply_at_once_and_last_through_rebuilds(new_db, tmp_path):
    build_records(records(), new_db)
    path = tmp_path / "authors.csv"
    assert run("authors", "--db", new_db, "--export", path).status == 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    for row in table:
        row["person"] = row["person"].replace("J. Hunter", "John Hunter")
    table.append({"name": "Edmund Halley", "article": "d000", "person": "Edmund Halley, senior"})
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, table[0], delimiter=";")
        writer.writeheader()
        writer.writerows(table)
    assert "Corrections: 2." in run("authors", "--db", new_db, "--import", path).out
    corrected = {
        "Edmund Halley": 9,
        "Edmund Halley, senior": 1,
        "James Hunter": 2,
        "John Hunter": 4,
    }
    assert dict(rows(new_db, PAGES)) == corrected
    assert ("J. Hunter",) not in rows(new_db, "SELECT name FROM leaders")

    build_records([record | {"authors": ["Ada Ng"]} for record in records()], new_db, replace=True)
    assert dict(rows(new_db, PAGES)) == {"Ada Ng": 16}
    build_records(records(), new_db, replace=True)
    assert dict(rows(new_db, PAGES)) == corrected

    path.write_text("name,article,person\nEdmund Halley,d000,\n")
    assert "Corrections: 1." in run("authors", "--db", new_db, "--import", path).out
    assert dict(rows(new_db, PAGES))["Edmund Halley"] == 10


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("name,person\nAnn Huntre,Ann Hunter\n", "row 2: no author is printed as 'Ann Huntre'"),
        ("name,person\nAnn Hunter,A\nAnn Hunter,B\n", "row 3: 'Ann Hunter' is given to two"),
        ("name,who\nAnn Hunter,A\n", "needs the columns name and person"),
    ],
)
def test_a_file_that_cannot_be_applied(sqlite_archive, tmp_path, table, message):
    (path := tmp_path / "a.csv").write_text(table)
    assert message in run("authors", "--db", sqlite_archive, "--import", path).status
    assert (
        "give --export a new name"
        in run("authors", "--db", sqlite_archive, "--export", path).status
    )
