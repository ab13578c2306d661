"""Links across the eras, on an archive of subjects within fields."""

import random
import sqlite3
from shutil import copy

import pytest
from archives import build_records
from sites import Site, words_of

FIELDS = {
    "star sky night orbit telescope": {
        "comet": "tail nucleus perihelion",
        "eclipse": "shadow penumbra disc",
    },
    "patient cure fever surgeon wound": {
        "smallpox": "pustule inoculation scab",
        "rabies": "dog bite saliva",
    },
    "current wire metal spark jar": {"telegraph": "cable signal relay"},
}
FRENCH = "Je vous envoie les résultats que nous avons obtenus dans une note sur le star. "


def records():
    """Four subjects over 1800-1811, the telegraph from 1809, errata and a French letter."""
    rng, found = random.Random(0), []
    for year in range(1800, 1812):
        for field, subjects in FIELDS.items():
            for subject, words in subjects.items():
                for n in range(4 * (subject != "telegraph" or year > 1808)):
                    text = rng.choices(field.split(), k=20) + rng.choices(
                        [subject, *words.split()], k=14
                    )
                    text = " of the ".join(rng.sample(text, len(text)))
                    found.append(
                        {
                            "id": f"{subject}-{year}-{n}",
                            "title": "A letter",
                            "year": year,
                            "text": text,
                        }
                    )
    errata = {"id": "errata", "title": "Errata", "year": 1805, "text": found[0]["text"] + " star"}
    return [*found, errata, {"id": "french", "title": "Lettre", "year": 1805, "text": FRENCH * 9}]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("subjects") / "archive.db")
    build_records(records(), path, topics=3, slice_width=1)
    return path


@pytest.fixture(scope="module")
def site(db):
    with Site(db) as client:
        yield client


def subjects(articles):
    return {article["id"].split("-")[0] for article in articles}


def test_links_find_the_subject_where_topics_find_only_the_field(site):
    links = site.json("/api/documents/comet-1800-0/similar", min_gap=6, limit=20)["items"]
    assert subjects(links) == {"comet"} and min(link["strength"] for link in links) > 0.75
    assert [link["strength"] for link in links] == sorted(
        (a["strength"] for a in links), reverse=True
    )
    by_topics = site.json("/api/documents/comet-1800-0/similar", by="topics", limit=90)["items"]
    assert subjects(by_topics) == {"comet", "eclipse"}
    assert [link["distance"] for link in by_topics] == sorted(
        link["distance"] for link in by_topics
    )


def test_the_reason_is_in_the_two_articles_words(site):
    article = site.json("/api/documents/rabies-1800-0")
    assert len(article["counterparts"]) == 12
    for link in article["counterparts"]:
        why, other = link["connection"], site.json(f"/api/documents/{link['id']}")
        assert why["subtopic"]["id"] == article["subtopics"][0]["id"] == other["subtopics"][0]["id"]
        assert why["shared_words"][0] in {"rabies", "dog", "bite", "saliva"}
        assert all(
            word in article["text"] and word in other["text"] for word in why["shared_words"]
        )


def test_the_reason_has_the_word_that_took_another_words_place(archive):
    with Site(archive) as journal:
        why = journal.json("/api/documents/1780-2")["counterparts"][-1]["connection"]
    assert (why["words"], why["other_words"]) == (["phlogiston"], ["oxygen"])
    assert why["renamings"] == [{"word": "phlogiston", "other_word": "oxygen"}]


def test_an_era_without_the_subject_is_empty(site):
    article = site.json("/api/documents/telegraph-1811-0")
    assert [link["year"] for link in article["counterparts"]] == [1809, 1810, 1811]
    assert [era["related"] for era in article["eras"]] == [0] * 9 + [4, 4, 3]
    assert "Nothing is related in 1800, 1801," in words_of(site.page("/documents/telegraph-1811-0"))


@pytest.mark.parametrize(("id", "reason"), [("errata", "errata"), ("french", "language")])
def test_errata_and_a_rare_language_have_no_subject_and_are_nobodys_link(site, id, reason):
    article = site.json(f"/api/documents/{id}")
    assert reason in article["unmodelled"] and not article["subtopics"] and not article["similar"]
    assert id not in subjects(
        site.json("/api/documents/comet-1800-0/similar", era="1805", limit=99)["items"]
    )
    assert id in subjects(
        site.json("/api/documents", q="star", year_from=1805, year_to=1805)["items"]
    )


def test_the_stored_links_are_read_and_are_the_first_of_the_ranking(site, db, tmp_path):
    path = "/api/documents/eclipse-1803-1/similar"
    stored, ranked = (site.json(path, limit=limit)["items"][:10] for limit in (10, 11))
    assert [a["id"] for a in stored] == [a["id"] for a in ranked]
    assert [a["strength"] for a in stored] == pytest.approx(
        [a["strength"] for a in ranked], abs=1e-3
    )
    with sqlite3.connect(altered := copy(db, tmp_path / "altered.db")) as connection:
        connection.execute("UPDATE neighbours SET neighbour = 0")
    assert Site(str(altered)).json(path)["items"][0]["year"] == 1800 != stored[0]["year"]


def test_an_era_is_paged_through_for_an_article_and_for_a_pasted_text(site):
    text = "A comet with a long tail and a bright nucleus, seen in the night sky by telescope."
    pages = [site.json("/api/infer", text=text, era="1804", limit=3, offset=n) for n in (0, 3)]
    links = pages[0]["similar"] + pages[1]["similar"]
    assert {a["year"] for a in links} == {1804} and len({a["id"] for a in links}) == 6
    assert subjects(links[:4]) == {"comet"} and pages[0]["similar_total"] == 16
    assert (
        pages[0]["subtopics"][0]["id"]
        == site.json("/api/documents/comet-1800-0")["subtopics"][0]["id"]
    )
    long = site.post("/place?era=1804&offset=10", data={"text": text * 200}).text
    assert "Nearest in 1804" in long and "← Nearer" in long
    further = site.page("/documents/comet-1800-0", era="1804").xpath("//a[.='Further →']/@href")[0]
    assert "era=1804" in further and "offset=6" in further
    assert site.get("/api/documents/comet-1800-0/similar?era=1066").status_code == 422
