import csv
import io
import random
from datetime import date, timedelta
from urllib.parse import quote, urldefrag, urlsplit

import bibtexparser
import pytest
import rispy
from archives import AWKWARD, BIOLOGY, build_records, toy
from lxml import etree, html
from sites import ODD, Site, targets, words_of

from chronotopic.modeling.storage.labels import Label, edit_labels
from chronotopic.modeling.text.options import TextOptions


def table(site, path, name, **params):
    return list(csv.DictReader(io.StringIO(site.ok(path, download=f"{name}.csv", **params).text)))


def walk(site, start="/", each=2):
    """Follows links, up to `each` of every kind, and checks that all answer and are well formed."""
    seen, kinds, waiting = {}, [], [start]
    while waiting:
        address = urldefrag(waiting.pop()).url
        parts = urlsplit(address)
        keys = sorted(p if "download" in p else p.split("=")[0] for p in parts.query.split("&"))
        segments = parts.path.removeprefix(start).split("/")
        kind = segments[: 1 + (segments[0] in ("api", "static"))], len(segments), keys[:2]
        if not address or address in seen or kinds.count(kind) >= each:
            continue
        kinds.append(kind)
        assert address.startswith(start)
        reply = seen[address] = site.ok(address)
        if "html" in reply.headers["content-type"]:
            page = html.fromstring(reply.text)
            assert len(page.xpath("//h1")) == 1
            assert not page.xpath("//@style | //style | //script[not(@src)]")
            waiting += sorted(targets(page))
        elif "svg" in reply.headers["content-type"]:
            etree.fromstring(reply.content)
    return seen


def test_every_kind_of_link_answers_under_a_proxys_prefix(sqlite_archive):
    site = Site(sqlite_archive, root_path="journal/")
    seen = walk(site, "/journal/", each=1)
    sections = {urlsplit(address).path.split("/")[2] for address in seen}
    assert sections >= {"topics", "map", "words", "years", "authors", "compare", "fit", "response"}
    # Some proxies pass the prefix on, and some remove it.
    assert site.ok(f"/documents/{ODD}").text == site.ok(f"/journal/documents/{ODD}").text
    assert site.json("/openapi.json")["servers"] == [{"url": "/journal"}]
    assert site.get("/journal/api/nothing").json()["error"]["status"] == 404


def test_an_undated_archive_has_no_views_of_time(site_of):
    site = site_of([{**record, "year": None} for record in toy()])
    seen = walk(site, each=1)
    assert not [address for address in seen if "year" in address and "/api/" not in address]
    assert not [a for a, reply in seen.items() if ">None<" in reply.text and "/fit" not in a]
    assert not site.page("/topics/0").cssselect("figure, select")
    assert site.get("/years").status_code == site.get("/response").status_code == 404
    assert site.json("/api/documents/d000/similar")["items"][0]["year"] is None
    assert site.json("/api/infer", text="gene", year=1900)["year"] is None


@pytest.mark.parametrize("topics", [1, 2])
def test_a_single_year_and_a_single_topic(site_of, topics):
    site = site_of(toy(years=[1880]), topics=topics)
    for path in ("/", "/map", "/topics/0", "/documents/d000", "/words/gene", "/place?text=gene"):
        assert "nan" not in site.ok(path).text.replace("dominant", "")


def test_an_empty_year_has_no_share_and_wider_bands(site_of):
    site = site_of(toy())
    topic = site.topic_of("gene")
    shares = site.json(f"/api/topics/{topic}")["shares"]
    assert [(s["year"], s["share"] is None) for s in shares] == [(1880, 0), (1881, 1), (1882, 0)]
    assert [row["share"] == "" for row in table(site, f"/topics/{topic}", "share")] == [0, 1, 0]
    (line,) = site.page(f"/topics/{topic}").cssselect("#share .line")
    assert line.get("d").count("M") == 2
    points = site.json(f"/api/topics/{topic}/trends", words="gene")["items"][0]["points"]
    first, gap, last = (p["high"] / p["low"] for p in points)
    assert gap >= min(first, last)


def test_thin_years_are_kept_with_their_counts_and_wide_intervals(site_of):
    years = [2009, 2009, 2012] + [2020] * 200
    site = site_of(toy(years, len(years)))
    rows = {row["period"]: row for row in table(site, "/topics/0", "share") if row["share"]}
    counts = {period: int(row["articles"]) for period, row in rows.items()}
    assert counts == {"2009": 2, "2012": 1, "2020": 200}
    width = {period: float(row["high"]) - float(row["low"]) for period, row in rows.items()}
    assert min(width["2009"], width["2012"]) > 2 * width["2020"]
    assert "of 1 article<" in site.ok("/topics/0").text


def test_a_constant_mix_gives_a_flat_share_with_its_denominator(site_of):
    years = [2000] * 100 + [2001] * 100 + [2002] * 10
    rows = table(site_of(toy(years, len(years))), "/topics/0", "share")
    assert [float(row["share"]) for row in rows] == pytest.approx([0.5] * 3, abs=0.01)
    assert [row["articles"] for row in rows] == ["100", "100", "10"]


def test_each_point_of_a_chart_opens_as_many_articles_as_it_counts(site):
    for path, selector in [
        ("/documents?q=oxygen&year_from=1786", ".hits figure .canvas a"),
        ("/topics/1", "#share .canvas a"),
        ("/authors/Ann Hunter", "figure.plain .canvas a"),
    ]:
        points = site.page(path).cssselect(selector)[::5]
        assert points
        for point in points:
            total = site.json("/api" + point.get("href"))["total"]
            assert f" {total} article" in point.findtext("title")


def test_slices_of_months(site_of):
    records = toy(count=120)
    for n, record in enumerate(records):
        del record["year"]
        record["date"] = str(date(2020, 1, 1) + timedelta(days=6 * n))
    site = site_of(records, slice_width=1, slice_unit="month")
    page = site.page("/topics/0")
    assert "2020-05" in [tick.text for tick in page.cssselect("#share .tick")]
    for option in page.cssselect("select[name=year] option")[1:]:
        assert (
            site.json("/api/topics/0", year=option.get("value"))["period"]["label"] == option.text
        )
    for point in page.cssselect("#share figure:last-child .canvas a"):
        month = point.findtext("title").partition(":")[0]
        found = site.json("/api" + point.get("href"))["items"]
        assert {a["id"] for a in found} == {r["id"] for r in records if r["date"].startswith(month)}
    for path in ("/", "/years", "/years/2021", "/documents/d003", "/place?text=gene"):
        site.ok(path)


def test_slices_of_days(site_of):
    records = toy(count=120)
    for n, record in enumerate(records):
        del record["year"]
        record["date"] = str(date(2019, 12, 1) + timedelta(days=n * 5 // 6))
    site = site_of(records, slice_width=1, slice_unit="day")
    walk(site, each=1)
    for point in site.page("/years").cssselect(".canvas a")[25:35]:
        day = point.findtext("title").partition(":")[0]
        found = site.json("/api" + point.get("href"))["items"]
        assert {a["id"] for a in found} == {r["id"] for r in records if r["date"] == day}


def test_awkward_text_stays_text(site):
    for path in (f"/documents/{ODD}", "/documents?q=naive", f"/compare?a={ODD}&b=1795-1"):
        reply = site.ok(path)
        assert not {"\0", "\f"} & set(reply.text)
        page = html.fromstring(reply.text)
        assert '=SUM(1) <script>alert(1)</script> "quoted" back\\slash' in words_of(page)
        assert not page.xpath("//script[not(@src)]")
    assert site.json(f"/api/documents/{ODD}")["text"].startswith(AWKWARD.replace("\0", "\ufffd"))
    typed = site.page("/documents", q=AWKWARD, author=AWKWARD, venue=AWKWARD)
    assert typed.cssselect("input[name=q]")[0].get("value").startswith("=SUM(1) <script>")
    assert not typed.xpath("//script[not(@src)]")


def test_downloads_hold_awkward_text_as_text(new_db):
    records = [{**r, "title": AWKWARD, "url": "javascript:alert(1)"} for r in toy()]
    build_records(records, new_db)
    edit_labels(new_db, {0: Label("=1+1 <b>")})
    with Site(new_db) as site:
        path = "/documents/d000"
        assert {row["title"][:8] for row in table(site, path, "eras")} == {"'=SUM(1)"}
        assert "'=1+1 <b>" in {row["name"] for row in table(site, "/", "shares")}
        picture = etree.fromstring(site.ok(path, download="eras.svg").content)
        assert "<script>alert(1)</script>" in "".join(picture.itertext())
        assert "javascript:" not in site.ok(path).text + site.ok(f"/api{path}").text


def test_citations_can_be_read_back(sqlite_site):
    site = sqlite_site
    (entry,) = bibtexparser.parse_string(
        site.ok("/documents/1780-0?download=article.bib").text
    ).entries
    assert (entry["author"], entry["year"]) == ("Ann Hunter and Émile Noël", "1780")
    (odd,) = bibtexparser.parse_string(
        site.ok(f"/documents/{ODD}?download=article.bib").text
    ).entries
    assert "back\\textbackslash{}slash form feed" in odd["title"]
    (record,) = rispy.loads(site.ok("/topics/1?year=1785&download=view.ris").text)
    assert record["urls"] == ["http://testserver/topics/1?year=1785"]
    assert site.json("/api/archive")["fit"] in record["notes"][0]


def test_a_pages_json_twin_has_its_state(sqlite_site):
    page = sqlite_site.page("/topics/1", year=1785, ranking="distinctiveness")
    twin = sqlite_site.json(page.cssselect("link[rel=alternate]")[0].get("href"))
    assert [w["word"] for w in twin["words"]] == [a.text for a in page.cssselect(".weights a")]
    assert (twin["period"]["label"], twin["ranking"]) == ("1785", "distinctiveness")


def test_names_and_hidden_topics_take_effect_at_once(site_of, tmp_path):
    site = site_of(toy())
    life = site.topic_of("gene")
    site.ok("/")
    edit_labels(tmp_path / "own.db", {life: Label("Life"), 1 - life: Label("Sky", hidden=True)})
    assert [t["name"] for t in site.json("/api/topics")["items"]] == ["Life"]
    assert site.page(f"/topics/{life}").findtext(".//h1") == "Life"
    assert site.get(f"/topics/{1 - life}").status_code == 404
    seen = walk(site, each=1) | {"star": site.ok("/words/star"), "d": site.ok("/documents/d001")}
    assert not [address for address, reply in seen.items() if "Sky" in reply.text]
    edit_labels(tmp_path / "own.db", {life: Label("Life", hidden=True)})
    for path in ("/", "/map", "/documents/d000", "/words/gene", "/years/1880", "/place?text=gene"):
        assert "Life" not in site.ok(path).text


def test_odd_ids_and_words_and_long_texts(site_of):
    records = toy()
    ids = ["10.1000/a/similar", "10.1000/a", "50%2F50", "a+b c&d", "статья"]
    for record, name in zip(records, ids, strict=False):
        record["id"] = name
    for record in records[::2]:
        record["text"] += " κύτταρο"
    records[-2]["text"] = " ".join(random.Random(0).choices(BIOLOGY, k=20_000))
    site = site_of(records)
    listed = site.page("/documents", limit=30).cssselect(".entry .title")
    found = [site.json("/api" + link.get("href"))["id"] for link in listed]
    assert sorted(found) == sorted(record["id"] for record in records)
    assert site.json(f"/api/words/{quote('ΚΎΤΤΑΡΟ')}")["documents"] == 11
    first = site.json("/api/documents/d022/marks")
    rest = [site.json("/api/documents/d022/marks", part=n + 1) for n in range(1, first["parts"])]
    assert rest
    assert "".join(part["text"] for part in [first, *rest]) == records[-2]["text"]


def test_one_article_makes_no_peak(site_of):
    """Biology is all of 1870's one article, and three quarters of 1882's forty."""
    biology, astronomy = (toy(count=160)[n::2] for n in (0, 1))
    years = [(biology[:1], 1870), (biology[1:11] + astronomy[:30], 1881)]
    years += [(biology[11:41] + astronomy[30:40], 1882)]
    site = site_of([{**r, "year": year} for some, year in years for r in some], slice_width=1)
    peaks = {t["words"][0] in BIOLOGY: t["peak"] for t in site.json("/api/topics")["items"]}
    assert peaks == {True: "1882", False: "1881"}


def test_a_response_that_words_cannot_predict_is_said_to_be_so(sqlite_site, site_of):
    noise = random.Random(0)
    site = site_of([{**r, "prize": noise.random()} for r in toy(count=60)], response="prize")
    assert "no better than guessing" in site.ok("/response").text
    assert "no better than guessing" not in sqlite_site.ok("/response").text


def test_a_slip_is_respelled_and_a_word_too_common_to_model_is_not(site_of):
    records = [{**r, "text": f"{r['text']} genes"} for r in toy()]
    site = site_of(records, text=TextOptions(stop_words=("genes",)))
    assert "Near spellings" in site.ok("/documents", q="genne").text
    assert "Near spellings" not in site.ok("/documents", q="genes").text
