"""Profiles, contrasts and trends, on an archive with planted effects."""

import csv
import io
import random

import pytest
from archives import ASTRONOMY, BIOLOGY, CHEMISTRY, build_records, toy
from sites import Site, words_of

from chronotopic.modeling.storage.labels import Label, edit_labels

YEARS = range(2000, 2010)


def planted():
    """The Sky Journal writes on astronomy, and is missing in 2004 and 2005.

    In the Annals, chemistry takes over from biology, and "plasmid" arrives in 2006. Lee writes
    late, on what others then do, but says "ribosome". `half` is random.
    """
    rng, records = random.Random(1), []
    for year in YEARS:
        for n in range(80 if year in (2004, 2005) else 130):
            sky, chemical = (0.9 if n >= 80 else 0.1), 0.05 + 0.08 * (year - 2000)
            words = (
                ASTRONOMY if rng.random() < sky else [BIOLOGY, CHEMISTRY][rng.random() < chemical]
            )
            is_lee = year >= 2006 and n < 25
            text = rng.choices(words, k=20) + ["plasmid"] * (year >= 2006 and n % 3 == 0)
            records.append(
                {
                    "id": f"{year}-{n}",
                    "title": f"No. {year}_{n} | 5%",
                    "year": year,
                    "authors": ["Ada Lee" if is_lee else "Max Roe"],
                    "venue": "Sky Journal" if n >= 80 else "Annals",
                    "half": rng.choice("xy"),
                    "text": " ".join(text + ["ribosome"] * (is_lee and words is BIOLOGY)),
                }
            )
    return records


@pytest.fixture(scope="module")
def planted_site(tmp_path_factory):
    db = str(tmp_path_factory.mktemp("planted") / "a.db")
    build_records(planted(), db, topics=3, facets=("half",))
    return Site(db)


@pytest.fixture(scope="module")
def ids(planted_site):
    return {word: planted_site.topic_of(word) for word in ("gene", "comet", "acid")}


def by_id(items):
    return {item["id"]: item for item in items}


def rows(reply):
    return list(csv.DictReader(io.StringIO(reply.text)))


@pytest.mark.parametrize("query", ["", "q=star", "author=Black&year_from=1790", "subtopic=0"])
def test_a_profile_is_of_the_articles_that_search_finds(site, query):
    profile = site.json(f"/api/profile?{query}")
    listed = rows(site.ok(f"/profile?{query}&download=articles.csv"))
    assert profile["documents"] == len(listed) == site.json(f"/api/documents?{query}")["total"] > 0
    for topic in profile["topics"]:
        shares = [float(cell) for row in listed if (cell := row[f"topic_{topic['id']}"])]
        assert topic["share"] == pytest.approx(sum(shares) / len(shares), abs=1e-4)


def test_an_author_is_set_against_contemporaries_and_not_all_time(planted_site, ids):
    profile = planted_site.json("/api/profile", author="Lee")
    late = planted_site.json("/api/profile", author="Roe", year_from=2006)
    assert by_id(profile["topics"])[ids["acid"]]["contemporaries"] == pytest.approx(
        by_id(late["topics"])[ids["acid"]]["share"], abs=1e-4
    )
    assert profile["histogram"][-1]["share"] == 25 / 130
    assert "ribosome" in words_of(planted_site.page("/authors/Ada Lee").get_element_by_id("words"))


def test_a_difference_of_dates_alone_is_no_difference(planted_site, ids):
    found = planted_site.json("/api/contrast", a="author=Lee", b="venue=Annals")
    assert (found["shared"], found["a"]["compared"], found["b"]["compared"]) == (100, 100, 220)
    assert not any(topic["clear"] for topic in found["topics"])
    assert {w["word"].split()[-1] for w in found["a"]["words"] if w["clear"]} == {"ribosome"}
    assert by_id(found["wording"])[ids["gene"]]["a"][0]["word"] == "ribosome"
    apart = planted_site.json("/api/contrast", a="author=Lee", b="venue=Annals&year_to=2003")
    assert apart["adjusted_for"] is None
    assert by_id(apart["topics"])[ids["acid"]]["clear"]


def test_a_planted_difference_is_found_and_random_halves_show_none(planted_site, ids):
    found = planted_site.json("/api/contrast", a="venue=Sky Journal", b="venue=Annals")
    sky = found["topics"][0]
    assert sky["id"] == ids["comet"]
    assert 0.7 < sky["low"] < 0.8 < sky["high"] < 0.9
    assert all(d["divergence"] > 5 * d["chance"] for d in found["divergence"] if d["a"])
    halves = planted_site.json("/api/contrast", a="half=x", b="half=y")
    assert not any(t["clear"] for t in halves["topics"] + halves["subtopics"])
    assert halves["a"]["words"] == halves["b"]["words"] == []


def test_trends_find_what_was_planted(planted_site, ids):
    found = planted_site.json("/api/trends", venue="Annals", words="plasmid + ribosome,comet")
    rise, *_, fall = found["topics"]
    assert (rise["id"], fall["id"]) == (ids["acid"], ids["gene"])
    assert rise["low"] < 0.9 * 0.08 < rise["high"]
    assert found["hot"][0]["parent"] == ids["acid"]
    assert ("plasmid", 2006) in [(word["word"], word["year"]) for word in found["words"]]
    either = planted_site.json("/api/documents", venue="Annals", q="plasmid OR ribosome")
    assert found["lines"][0]["documents"] == [period["count"] for period in either["histogram"]]


def test_a_missing_journal_is_exposed(planted_site, ids):
    found = planted_site.json("/api/trends", year_to=2005)
    sky = by_id(found["topics"])[ids["comet"]]
    assert sky["clear"]
    assert sky["of_sources"]
    assert not by_id(found["topics"])[ids["acid"]]["of_sources"]
    assert sky["shares"][4] < sky["shares"][3] / 2
    page = planted_site.page(f"/topics/{ids['comet']}")
    assert "sources change" in words_of(page.get_element_by_id("share"))
    said = words_of(page.get_element_by_id("sources"))
    assert "Sky Journal goes from 38% of the articles to none" in said
    assert "no articles from Sky Journal between 2004 and 2005" in said


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/", "shares"),
        ("/topics/0", "share"),
        ("/topics/0", "trends"),
        ("/topics/0", "counts"),
        ("/topics/0", "fixed"),
        ("/words/gene", "uses"),
        ("/words/gene", "topics"),
        ("/years", "articles"),
        ("/authors/Max Roe", "changes"),
        ("/trends", "coverage"),
    ],
)
def test_a_chart_is_limited_to_a_window(planted_site, path, name):
    table = rows(planted_site.ok(path, year_from=2002, year_to=2004, download=f"{name}.csv"))
    assert {row["period"] for row in table} == {"2002", "2003", "2004"}


def test_joined_terms_are_one_line(site):
    path = f"/api/topics/{site.topic_of('acid')}/trends"
    both, old, new = site.json(path, words="phlogiston+oxygen+zzz,phlogiston,oxygen")["items"]
    assert both["word"] == "phlogiston + oxygen"
    for joined, a, b in zip(both["points"], old["points"], new["points"], strict=True):
        assert joined["probability"] == pytest.approx(a["probability"] + b["probability"])
        assert joined["count"] == a["count"] + b["count"]
        assert joined["documents"] <= 4


def test_the_table_for_a_paper(planted_site, ids):
    def download(kind):
        return planted_site.ok("/trends", venue="Annals", download=f"topics.{kind}")

    table = {int(row["id"]): row for row in rows(download("csv"))}
    acid = table[ids["acid"]]
    assert (len(table), acid["clear"]) == (3, "True")
    assert "crucible" in acid["words"]
    typical = planted_site.json(f"/api/documents/{acid['article_id']}")
    assert (typical["venue"], typical["topic"]["id"]) == ("Annals", ids["acid"])
    lines = download("md").text.splitlines()[:5]
    assert {line.count("|") - line.count(r"\|") for line in lines} == {7}
    assert download("tex").text.count(r"\textbar{} 5\%") == 3


def test_the_form_gives_a_contrast_its_address(site):
    reply = site.get("/contrast?a.author=Black&a.q=&b.q=star&b.year_from=1785")
    assert dict(reply.url.params) == {"a": "author=Black", "b": "q=star&year_from=1785"}
    assert "Black against" in reply.text


@pytest.mark.parametrize(
    ("a", "message"),
    [
        ("auther=Black", "no filter"),
        ("Black", "no filter"),
        ("/authors/Black", "address of a search"),
        ("topic=x", "topic"),
        ("q=zzz", "loosen"),
    ],
)
def test_a_set_that_cannot_be_compared_is_explained(site, a, message):
    assert message in site.get("/api/contrast", params={"a": a}).json()["error"]["message"]
    page = site.get("/contrast", params={"a": a})
    assert page.status_code == 422
    assert "Choose the sets" in page.text


@pytest.mark.parametrize("query", ["q=zzz", "year_from=1790&year_to=1790", "q=x-ray", "q=title:so"])
def test_empty_and_tiny_sets_have_pages(sqlite_site, query):
    for path in ("/profile", "/trends"):
        assert "nan" not in sqlite_site.ok(f"{path}?{query}").text
    sqlite_site.ok(f"/trends?{query}&download=topics.tex")


def test_a_hidden_topic_is_in_no_finding(tmp_path):
    db = str(tmp_path / "a.db")
    build_records(toy(), db)
    edit_labels(db, {0: Label("Secret", hidden=True), 1: Label("Shown", hidden=False)})
    site = Site(db)
    for path in ("/api/profile?q=gene", "/api/contrast?a=q%3Dgene", "/api/trends"):
        found = site.json(path)
        assert [topic["id"] for topic in found["topics"]] == [1]
        assert all(t["parent"] == 1 for t in found.get("subtopics", []))
    for path in ("/trends", "/trends?download=topics.csv", "/documents?download=articles.csv"):
        assert "Secret" not in site.ok(path).text
