import pytest
from exports import read, write

TEXT = "Lichens on granite walls were counted along a gradient of traffic in three river towns."
FIRST = {
    "id": "2-s2.0-100",
    "title": "Lichens of town walls and β-diversity",
    "year": 2018,
    "authors": ["Born M.", "Ng A."],
    "journal": "Journal of Wall Ecology",
    "volume": "3",
    "doi": "10.1000/a",
    "abstract": TEXT,
}
SECOND = FIRST | {"id": "WOS:0001", "authors": ["Born, Max", "Ng, Ada"], "doi": ""}


def articles(tmp_path, first, second):
    return read(write(tmp_path, {"a.jsonl": first, "b.jsonl": second}))[0]


@pytest.mark.parametrize(
    "change",
    [
        {"title": "LICHENS OF TOWN-WALLS AND Β DIVERSITY."},
        {"title": "Lichens of town walls and beta-diversity"},
        {"title": FIRST["title"] + ": a survey of three towns"},
        {"year": 2019, "journal": "J WALL ECOL"},
        {"abstract": f"Background: {TEXT} (C) 2018 A Publisher."},
        {"abstract": ""},
        {"authors": []},
        {"authors": ["Max Born"]},
    ],
)
def test_one_article_in_two_databases(tmp_path, change):
    corpus = articles(tmp_path, [FIRST], [SECOND | change])
    assert [article.id for article in corpus.articles] == [FIRST["id"]]
    (merged,) = corpus.left_out
    assert merged.id == SECOND["id"]
    assert merged.reason.endswith("a.jsonl, row 1, matched by title")


@pytest.mark.parametrize(
    "change",
    [
        {"abstract": "Moss on slate roofs was weighed along a gradient of shade in upland farms."},
        {"title": FIRST["title"] + " II"},
        {"title": "Erratum: " + FIRST["title"]},
        {"year": 2020},
        {"authors": ["Curie, Marie"]},
        {"doi": "10.1000/b"},
        {"volume": "4"},
        {"journal": "Journal of Applied Wall Ecology"},
        {"id": "2-s2.0-101"},
        {"abstract": "", "journal": "Roof Letters"},
        {"abstract": "", "authors": []},
    ],
)
def test_different_articles_stay_apart(tmp_path, change):
    assert len(articles(tmp_path, [FIRST], [SECOND | change]).articles) == 2


def test_without_texts_a_title_must_be_distinctive_and_occur_once(tmp_path):
    editorial = {"title": "Editorial", "abstract": ""}
    assert len(articles(tmp_path, [FIRST | editorial], [SECOND | editorial]).articles) == 2
    twice = [FIRST, FIRST | {"id": "2-s2.0-101", "doi": ""}]
    assert len(articles(tmp_path, twice, [SECOND | {"abstract": ""}]).articles) == 3


def test_a_library_filled_from_two_databases(tmp_path):
    (article,) = read(write(tmp_path, {"a.jsonl": [FIRST, SECOND]}))[0].articles
    assert article.authors == "Born M.\nNg A."
    assert article.author_details == "Born, Max\t\nNg, Ada\t"


def test_a_venue_has_one_spelling(tmp_path):
    names = ["WALLS & ROOFS", "WALLS & ROOFS", "Walls and Roofs", "C Letters", "C++ Letters"]
    rows = read(write(tmp_path, {"a.jsonl": [{"text": "a", "venue": name} for name in names]}))[1]
    assert {row["venue"] for row in rows} == set(names[2:])
