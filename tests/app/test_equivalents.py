import random

import pytest
from archives import build_records
from sites import Site

from chronotopic.app.queries.alternatives import alternatives
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.equivalents import equivalents

FILLER = [f"word{i}" for i in range(600)]
# What each subject is called before 1800, and from then on. Each has words of its own around it.
NAMES = [("dead air", "oxygen"), ("calx", "oxide"), ("comet", "comet"), ("", "telegraph")]


def records():
    rng = random.Random(0)
    for n in range(1200):
        year, subject = 1770 + n // 20, n % 5
        words = rng.choices(FILLER, k=30)
        if subject < len(NAMES):
            name = NAMES[subject][year >= 1800]
            near = [f"near{subject}x{i}" for i in range(30)]
            for _ in range(3 * bool(name)):
                words += [*rng.choices(near, k=3), "of", name, "is", *rng.choices(near, k=3)]
        if n % 50 == 0:
            words += ["smallpox" if year > 1820 else "small pox", "colour" if n % 100 else "color"]
        gloss = ". We call it oxygen, or dead air." * (n == 605)
        yield {"id": f"d{n}", "title": f"No. {n}", "year": year, "text": " ".join(words) + gloss}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("renamed") / "a.db")
    build_records(list(records()), path, slice_width=20)
    return path


@pytest.fixture(scope="module")
def gases(db):
    with Site(db) as site:
        yield site


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("oxygen/equivalents?year_from=1770&year_to=1779", ["dead air"]),
        ("Oxides/equivalents?year_to=1790", ["calx"]),
        ("dead air/equivalents?year_from=1810&year_to=1820", ["oxygen"]),
        ("calx/equivalents", ["oxide"]),
        ("oxygen/equivalents?year_from=1810", []),
        ("oxygen/equivalents?year_from=1600&year_to=1700", []),
        ("comet/equivalents?year_to=1790", []),
        ("telegraph/equivalents?year_to=1790", []),
    ],
)
def test_what_a_word_was_called(gases, asked, expected):
    assert [item["word"] for item in gases.get(f"/api/words/{asked}").json()["items"]] == expected


def test_passages_show_both_names_and_then_the_other_in_use(gases):
    [item] = gases.get("/api/words/oxygen/equivalents?year_to=1779").json()["items"]
    marked = [p["snippet"][slice(*p["highlights"][0])] for p in item["passages"]]
    assert marked == ["oxygen, or dead air", "dead air"]
    assert item["passages"][1]["year"] <= 1779
    assert (item["direction"], item["documents"]) == ("earlier", 40)
    assert "We call it" in gases.get("/words/oxygen").text


def test_withheld_texts_give_no_passage(db):
    with Site(db, withhold_text=True) as site:
        [item] = site.get("/api/words/oxygen/equivalents").json()["items"]
        assert (item["word"], item["passages"]) == ("dead air", [])
        assert "We call it" not in site.get("/words/oxygen").text


def test_bad_requests(gases):
    assert gases.get("/api/words/aardvark/equivalents").status_code == 404
    reversed_years = gases.get("/api/words/oxygen/equivalents?year_from=1800&year_to=1700")
    assert "year_from is after" in reversed_years.text


def test_the_words_of_one_article_answer_to_those_of_another(db):
    with open_archive(db) as snapshot:
        words = ["oxygen", "oxide", "comet"]
        found = equivalents(snapshot, words, (1815, 1825), (1770, 1780))
        assert {w: [e.word for e in items] for w, items in found.items()} == {
            "oxygen": ["dead air"],
            "oxide": ["calx"],
        }
        assert not equivalents(snapshot, words, (1815, 1825), (1805, 1810))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("smallpox colour", ['"small pox" colour', "smallpox color"]),
        ("small pox", ["smallpox"]),
        ("(dead air) -comet", ["(oxygen) -comet"]),
        ("comet -oxygen", []),
    ],
)
def test_search_offers_other_names_and_spellings(db, query, expected):
    with open_archive(db) as snapshot:
        assert [other.q for other in alternatives(snapshot, query)] == expected


def test_the_search_page_links_to_another_spelling(gases):
    assert "?q=%22small%20pox%22" in gases.get("/documents?q=smallpox").text


def test_titles_alone(gases):
    assert gases.get("/api/documents?q=605&titles_only=true").json()["total"] == 1
    assert gases.get("/api/documents?q=comet&titles_only=true").json()["total"] == 0
