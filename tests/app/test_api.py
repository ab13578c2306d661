import re
from pathlib import Path

import numpy as np
import pytest
from archives import ASTRONOMY, BIOLOGY, journal
from sites import ODD, ODD_ID

from chronotopic.modeling.similarity import root_proportions

ARTICLES = [record for record in journal() if "year" in record]


def test_archive(site):
    archive = site.json("/api/archive")
    assert (archive["documents"], archive["modelled"]) == (len(ARTICLES), len(ARTICLES) - 1)
    assert (archive["min_year"], archive["max_year"], archive["topics"]) == (1780, 1799, 3)
    assert sum(period["documents"] for period in archive["periods"]) == len(ARTICLES)


def test_a_topic_has_one_id_however_it_is_sorted(site):
    names = {t["id"]: t["name"] for t in site.json("/api/topics")["items"]}
    for sort in ("share", "time", "name"):
        assert {t["id"]: t["name"] for t in site.json("/api/topics", sort=sort)["items"]} == names
        cards = site.page("/", sort=sort).cssselect(".card")
        shown = {(c.get("class"), c.find("h3/a").get("href"), c.findtext("h3/a")) for c in cards}
        assert shown == {(f"card t{k}", f"/topics/{k}", name) for k, name in names.items()}
    assert {n["id"]: n["name"] for n in site.json("/api/graph")["nodes"]} == names
    nodes = site.page("/map").cssselect(".node")
    assert {int(n.get("data-topic")): n.findtext("a/title") for n in nodes} == names
    assert {k: site.json(f"/api/topics/{k}")["name"] for k in names} == names
    by_share = [t["share"] for t in site.json("/api/topics", sort="share")["items"]]
    assert by_share == sorted(by_share, reverse=True)


def test_a_topic_changes_with_the_year(site):
    path = f"/api/topics/{site.topic_of('acid')}"

    def words(year):
        return {w["word"]: w["probability"] for w in site.json(path, year=year)["words"]}

    assert words(1780)["phlogiston"] > 3 * words(1780)["oxygen"]
    assert words(1799)["oxygen"] > 3 * words(1799)["phlogiston"]
    assert words(3000) == words(1799)
    topic = site.json(path, year=1783)
    assert {a["year"] for a in topic["articles"]} == {1783}
    assert topic["articles"][0]["venue"] == topic["venues"][0]["name"] == "Annals of Chemistry"
    assert topic["authors"][0]["name"] == "Joseph Black"
    assert (topic["rising"][0]["word"], topic["falling"][0]["word"]) == ("oxygen", "phlogiston")
    assert {a["year"] for a in site.json(path, year=1790)["articles"]} == {1789, 1791}


@pytest.mark.parametrize(
    "words", ["phlogiston,oxygen", "Phlogiston  OXYGEN", ["phlogiston", "oxygen"]]
)
def test_trends_find_where_one_word_gives_way(site, words):
    found = site.json(f"/api/topics/{site.topic_of('acid')}/trends", words=words)
    assert [trend["word"] for trend in found["items"]] == ["phlogiston", "oxygen"]
    assert found["crossing"]["later"] == "oxygen"
    assert 1788 <= found["crossing"]["year"] <= 1792
    for point in found["items"][1]["points"]:
        assert point["low"] < point["probability"] < point["high"]
        texts = [a["text"] + a["title"] for a in ARTICLES if a["year"] == point["year"]]
        assert point["count"] == "".join(texts).count("oxygen")


def test_a_word_that_a_topic_never_uses_has_a_low_band(site):
    (trend,) = site.json(f"/api/topics/{site.topic_of('gene')}/trends", words="oxygen")["items"]
    assert max(point["high"] for point in trend["points"]) < 0.02
    assert trend["main_topic"]["id"] == site.topic_of("acid")


def test_trends_explain_a_missing_word(site):
    found = site.json("/api/topics/0/trends", words="oxygen,oxigen")
    assert found["total"] == 1
    assert [(m["word"], m["near"]) for m in found["missing"]] == [("oxigen", ["oxygen"])]


def test_a_document(site):
    record = next(a for a in ARTICLES if a["id"] == "1784-1")
    found = site.json("/api/documents/1784-1")
    assert {
        key: found[key] for key in ("title", "year", "text", "url", "authors")
    }.items() <= record.items()
    assert np.argmax(found["dirichlet"]) == found["topics"][0]["id"] == site.topic_of("comet")
    assert found["response"] == record["citations"]
    assert found["prediction"] == pytest.approx(11, abs=3)
    assert [c["year"] for c in found["counterparts"]] == sorted({a["year"] for a in ARTICLES})
    assert {c["reasons"][0]["id"] for c in found["counterparts"]} == {site.topic_of("comet")}
    assert {a["venue"] for a in found["overlap"]} == {"Annals of Astronomy"}


def test_articles_on_different_subjects_share_no_topic(site):
    assert site.json("/api/compare", a="1784-0", b="1799-1")["reasons"] == []
    (reason,) = site.json("/api/compare", a="1784-1", b="1799-1")["reasons"]
    assert reason["id"] == site.topic_of("comet")


def test_marks_cover_the_original_words(site):
    passage = site.json("/api/documents/1784-1/marks")
    marked = {passage["text"][m["start"] : m["end"]].split()[0] for m in passage["marks"]}
    assert marked == set(ASTRONOMY)
    assert {m["topic"] for m in passage["marks"]} == {site.topic_of("comet")}


@pytest.mark.parametrize("path", [ODD, ODD.replace("%2F", "/")])
def test_an_id_may_hold_anything(site, path):
    assert site.json(f"/api/documents/{path}")["id"] == ODD_ID
    assert site.json(f"/api/documents/{path}/similar")["items"]
    site.ok(f"/documents/{path}")


def test_similar_is_exact_under_any_filter(site):
    listed = site.json("/api/documents", year_from=1793, limit=200)["items"]
    others = [site.json(f"/api/documents/{a['id']}") for a in listed if a["id"] != ODD_ID]
    others.append(site.json(f"/api/documents/{ODD}"))
    root = root_proportions(site.json("/api/documents/1784-1")["dirichlet"])
    for bounds, years in [
        ({"min_gap": 12}, range(1796, 1800)),
        ({"year_from": 1793, "year_to": 1795}, range(1793, 1796)),
        ({"min_gap": 10, "year_to": 1794}, [1794]),
    ]:
        allowed = [a for a in others if a["year"] in years]
        expected = sorted(2 - 2 * root @ root_proportions(a["dirichlet"]) for a in allowed)
        found = site.json("/api/documents/1784-1/similar", by="topics", limit=7, **bounds)
        assert found["total"] == len(allowed)
        assert all(a["year"] in years for a in found["items"])
        assert [a["distance"] for a in found["items"]] == pytest.approx(expected[:7], abs=1e-5)


def test_an_article_without_words_has_no_topics_and_no_neighbours(site):
    empty = site.json("/api/documents/empty")
    assert empty["unmodelled"]
    assert (empty["dirichlet"], empty["topics"], empty["counterparts"]) == (None, [], [])
    assert site.json("/api/documents/empty/similar") == {"items": [], "total": 0}
    everyone = site.json("/api/documents/1785-0/similar", limit=200)["items"]
    assert {a["id"] for a in ARTICLES} - {a["id"] for a in everyone} == {"empty", "1785-0"}
    assert "was not modelled" in site.ok("/documents/empty").text
    assert site.json("/api/compare", a="empty", b="1785-0")["distance"] is None


@pytest.mark.parametrize(
    ("query", "passes"),
    [
        ({"q": "oxygen"}, lambda a: "oxygen" in a["text"]),
        ({"q": '"comet orbit"'}, lambda a: "comet orbit" in a["text"]),
        ({"q": "acid -oxygen"}, lambda a: "acid" in a["text"] and "oxygen" not in a["text"]),
        ({"q": "naive x-ray"}, lambda a: a["id"] == ODD_ID),
        ({"year_from": 1785, "year_to": 1786}, lambda a: a["year"] in (1785, 1786)),
        ({"author": "noel", "year_to": 1789}, lambda a: a["id"][-2:] == "-0" and a["year"] < 1790),
        ({"author": "Joseph Black"}, lambda a: "Joseph Black" in a.get("authors", [])),
        ({"venue": "Annals of Biology"}, lambda a: a.get("venue") == "Annals of Biology"),
        ({"venue": "Annals of Nothing"}, lambda a: False),
        ({"q": "", "topic": "", "year_from": ""}, lambda a: True),
    ],
)
def test_search_and_its_histogram_agree(site, query, passes):
    found = site.json("/api/documents", limit=200, **query)
    expected = [a for a in ARTICLES if passes(a)]
    assert {a["id"] for a in found["items"]} == {a["id"] for a in expected}
    assert found["total"] == len(expected)
    for bar in found["histogram"]:
        assert bar["count"] == sum(a["year"] == bar["year"] for a in expected)


def test_a_topic_filter_ranks_by_its_share_and_pages_join(site):
    topic = site.topic_of("gene")
    whole = site.json("/api/documents", topic=topic, limit=200)["items"]
    assert {a["venue"] for a in whole} == {"Annals of Biology"}
    assert [a["proportion"] for a in whole] == sorted(
        (a["proportion"] for a in whole), reverse=True
    )
    pages = [site.json("/api/documents", topic=topic, limit=25, offset=n) for n in (0, 25, 50, 75)]
    assert [a for page in pages for a in page["items"]] == whole


def test_snippets_show_the_hit(site):
    for hit in site.json("/api/documents", q="OXYG*")["items"]:
        assert {hit["snippet"][a:b] for a, b in hit["highlights"]} == {"oxygen"}


def test_words(site):
    word = site.json("/api/words/Oxygen")
    assert word["count"] == sum((a["text"] + a["title"]).count("oxygen") for a in ARTICLES)
    assert word["topics"][0]["share"] > 0.95
    assert "stop word" in site.json("/api/words/the")["reason"]
    unknown = site.get("/words/oxigen")
    assert unknown.status_code == 404
    assert 'href="/words/oxygen"' in unknown.text


def test_years_and_authors(site):
    year = site.json("/api/years/1789")
    assert (year["documents"], year["previous"], year["next"]) == (10, 1788, 1791)
    assert [t["proportion"] for t in year["topics"]] == pytest.approx([0.4, 0.3, 0.3], abs=0.03)
    assert site.json("/api/years/1790")["topics"] == []
    author = site.json("/api/authors/Émile Noël")
    assert author["documents"] == author["articles"]["total"] == 19
    assert set(author["topics"][0]["words"][:6]) == set(BIOLOGY)
    assert site.json("/api/authors")["items"][0] == {"name": "Joseph Black", "documents": 76}


def test_the_response(site):
    found = site.json("/api/response")
    assert found["column"] == "citations"
    assert found["r2_slda"] > 0.8
    assert "acid" in found["topics"][0]["words"]
    assert "gene" in found["topics"][-1]["words"]


def test_the_fit_accounts_for_every_record(site):
    fit = site.json("/api/fit")
    assert fit["records"] == len(journal()) == fit["documents"] + fit["left_out"][0]["count"]
    assert site.json("/api/fit/left-out")["items"] == [{"reason": "it has no date", "count": 1}]
    assert "3 topics" in fit["methods"]
    assert fit["fit"] in fit["methods"]
    assert any("Dynamic topic models" in reference for reference in fit["references"])
    assert "only-for-tests" not in site.ok("/fit").text + site.ok("/api/fit").text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/nothing", 404),
        ("/api/topics/3", 404),
        (f"/api/topics/{10**30}", 404),
        ("/api/topics/x", 422),
        ("/api/topics/0?year=nan", 422),
        ("/api/topics/0/trends?words=a,b,c,d,e,f,g,h,i", 422),
        ("/api/documents/a%00b", 404),
        ("/api/documents/1784-1/marks?part=2", 404),
        ("/api/documents?limit=201", 422),
        ("/api/documents?offset=-1", 422),
        ("/api/documents?topic=9", 404),
        (f"/api/documents?q={'a' * 1001}", 422),
        (f"/api/documents?q={'a' * 20_000}", 414),
        ("/api/words/%ff%00", 404),
        ("/api/years/1700", 404),
        ("/api/authors/Nobody", 404),
        ("/api/compare?a=empty", 422),
    ],
    ids=lambda value: str(value)[:40],
)
def test_errors_have_one_shape(site, path, status):
    reply = site.get(path)
    assert reply.status_code == status
    assert reply.json() == {
        "error": {"status": status, "message": reply.json()["error"]["message"]}
    }
    page = site.get(path.removeprefix("/api"))
    assert page.status_code in (404, status)
    assert page.headers["content-type"].startswith("text/html")


def test_both_databases_give_the_same_answers(site, sqlite_site):
    for path in (
        "/api/topics/1?year=1785",
        "/api/topics/0/trends",
        "/api/documents?q=acid+salt&year_from=1783",
        f"/api/documents/{ODD}",
        "/api/documents/1799-2/marks",
        "/api/words/oxygen",
        "/api/authors",
        "/api/infer?text=acid+oxygen+comet",
    ):
        assert site.json(path) == sqlite_site.json(path)


def test_the_manual_lists_every_request(sqlite_site):
    manual = (Path(__file__).parents[2] / "docs/http-api.md").read_text("utf-8")
    paths = sqlite_site.json("/openapi.json")["paths"]
    offered = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert set(re.findall(r"^\| `((?:GET|POST) \S+)`", manual, re.M)) == offered
