import csv
import random
import shutil
from itertools import combinations, pairwise

import numpy as np
import pytest
from archives import ASTRONOMY, BIOLOGY, build_records, toy
from lxml import html
from sites import Site, targets, words_of

from chronotopic.app.charts.treemap import Box, squarify
from chronotopic.app.publish import publish
from chronotopic.app.queries.articles import proportion_matrix
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.grains import SUBTOPICS
from chronotopic.modeling.storage.labels import Label, edit_labels
from chronotopic.modeling.storage.vectors import dirichlet_matrix

SUBJECTS = {
    "eclipse": (ASTRONOMY, ["eclipse", "shadow", "umbra", "immersion"], range(1800, 1815)),
    "spectrum": (ASTRONOMY, ["spectrum", "prism", "ray", "band"], range(1815, 1830)),
    "bee": (BIOLOGY, ["bee", "hive", "swarm", "honey"], range(1800, 1830)),
    "fern": (BIOLOGY, ["fern", "frond", "spore", "moss"], range(1800, 1830)),
}


def records():
    """In astronomy, eclipses give way to spectra in 1815. Bees and ferns go on side by side."""
    rng, found = random.Random(0), [{"id": "index", "title": "Index", "year": 1800, "text": "hive"}]
    for name, (field, own, years) in SUBJECTS.items():
        found += [
            {
                "id": f"{name}-{year}-{n}",
                "title": f"On the {name}, {year}, part {n}",
                "year": year,
                "authors": [f"{name.title()} Smith"],
                "venue": f"The {name}",
                "text": " ".join(rng.sample(rng.choices(field, k=30) + rng.choices(own, k=20), 50)),
            }
            for year in years
            for n in range(3)
        ]
    return found


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    place = str(tmp_path_factory.mktemp("subjects") / "archive.db")
    build_records(records(), place, subtopics=4)
    return place


@pytest.fixture(scope="module")
def subjects(db):
    with Site(db) as client:
        yield client


def subtopic_of(site, word):
    return site.json(f"/api/words/{word}")["subtopics"][0]


def test_the_list_is_paged_and_filtered_by_topic(subjects):
    every = subjects.json("/api/subtopics")
    assert sorted(one["documents"] for one in every["items"]) == [45, 45, 90, 90]
    assert subjects.json("/api/subtopics", limit=1, offset=2) == {
        "items": every["items"][2:3],
        "total": 4,
    }
    stars = subjects.json("/api/subtopics", topic=subjects.topic_of("star"), sort="time")["items"]
    assert [set(one["words"][:4]) for one in stars] == [
        set(SUBJECTS[name][1]) for name in ("eclipse", "spectrum")
    ]
    assert "parent" not in subjects.json("/api/topics")["items"][0]
    for path in ("/api/subtopics?topic=9", "/subtopics?topic=9", "/subtopics/4", "/subtopics/-1"):
        assert subjects.get(path).status_code == 404


def test_a_subtopic_has_its_own_people_and_only_the_periods_of_its_life(subjects):
    k = subtopic_of(subjects, "eclipse")["id"]
    found = subjects.json(f"/api/subtopics/{k}", year=1829)
    assert (found["authors"][0]["name"], found["venues"][0]["name"]) == (
        "Eclipse Smith",
        "The eclipse",
    )
    assert 1 < len(found["periods"]) <= 12
    assert max(period["year"] for period in found["periods"]) < 1815
    assert found["words_period"]["label"] == found["periods"][-1]["period"]
    assert {a["id"][:12] for a in found["articles"]} == {"eclipse-1814"}
    assert all(a["id"].startswith("eclipse") for a in found["influential"])
    text = words_of(subjects.page(f"/subtopics/{k}", year=1829))
    assert f"Words of {found['words_period']['label']}" in text
    assert "It has none from 1829" in text
    drawn = csv.DictReader(subjects.ok(f"/subtopics/{k}?download=trends.csv").text.splitlines())
    assert max(row["period"] for row in drawn if row["probability"]) == "1814"
    [own, foreign] = subjects.json(f"/api/subtopics/{k}/trends", words="umbra,hive")["items"]
    assert own["points"][5]["probability"] > 10 * foreign["points"][5]["probability"]


def test_only_a_real_reversal_is_said_to_be_one(subjects):
    stars, cells = (subjects.topic_of(word) for word in ("star", "cell"))
    [turn] = subjects.json(f"/api/topics/{stars}")["successions"]
    expected = [subtopic_of(subjects, word)["id"] for word in ("eclipse", "spectrum")]
    assert [turn["earlier"]["id"], turn["later"]["id"]] == expected
    assert abs(turn["year"] - 1815) <= 1
    assert "gave way to" in words_of(subjects.page(f"/topics/{stars}"))
    assert subjects.json(f"/api/topics/{cells}")["successions"] == []


def test_a_reader_can_zoom_in_or_come_by_a_word(subjects):
    bee = subtopic_of(subjects, "bee")
    own, field = f"/subtopics/{bee['id']}", f"/subtopics?topic={bee['parent']}"
    listed = f"/documents?subtopic={bee['id']}"
    steps = [("/", "/subtopics"), ("/subtopics", field), (field, own), (own, listed), (own, field)]
    for start, goal in [*steps, ("/words/hive", own), ("/documents?q=hive", own)]:
        assert goal in targets(subjects.page(start)), start
    assert subjects.json(f"/api{listed}")["total"] == 90
    table = csv.DictReader(subjects.ok(f"{listed}&download=articles.csv").text.splitlines())
    assert {row["subtopic_name"] for row in table} == {bee["name"]}


def test_front_matter_comes_last_and_says_why_it_has_no_topics(subjects):
    assert subjects.json("/api/years/1800")["articles"]["items"][-1]["id"] == "index"
    assert subjects.json("/api/documents", q="hive", limit=200)["items"][-1]["id"] == "index"
    assert "because it is front matter" in words_of(subjects.page("/documents/index"))


def test_an_article_in_a_rare_language_names_it(site_of):
    english = [
        {**r, "text": f"It is one of those that we have seen, and {r['text']}"}
        for r in toy(count=60)
    ]
    text = (
        "Nous avons vu que les étoiles ne sont pas dans le ciel, mais elles sont avec la star. " * 3
    )
    with site_of([*english, {"id": "fr", "title": "Lettre", "year": 1880, "text": text}]) as site:
        assert "because it is in French, a language" in words_of(site.page("/documents/fr"))


def test_a_hidden_subtopic_or_one_of_a_hidden_topic_shows_nowhere(subjects, db, tmp_path):
    copy, stars = shutil.copy(db, tmp_path), subjects.topic_of("star")
    bee, fern, eclipse = (subtopic_of(subjects, word) for word in ("bee", "fern", "eclipse"))
    edits = {bee["id"]: Label("Secret", True), eclipse["id"]: Label("Secret")}
    edit_labels(copy, edits | {fern["id"]: Label("<b>Ferns")}, grain="subtopic")
    edit_labels(copy, {stars: Label(hidden=True)})
    paths = f"""subtopics subtopics/{fern["id"]} topics/{fern["parent"]} words/hive words/umbra
        documents?q=hive documents/bee-1800-0 documents/eclipse-1800-0 trends profile?q=hive
        contrast?a=q%3Dhive""".split()
    with Site(copy) as site:
        for path in paths:
            assert "Secret" not in site.ok(f"/{path}").text + site.ok(f"/api/{path}").text, path
        for name in ("documents?download=articles.csv", "subtopics?download=subtopics.csv"):
            assert "Secret" not in site.ok(f"/{name}").text
        assert "<b>Ferns" in words_of(site.page("/subtopics"))
        for k in edits:
            for path in (
                f"/subtopics/{k}",
                f"/api/subtopics/{k}/trends",
                f"/documents?subtopic={k}",
            ):
                assert site.get(path).status_code == 404


def test_an_archive_without_subtopics_asks_for_a_new_build(site_of):
    with site_of(toy(), subtopics=0) as site:
        for path in ("/subtopics", "/subtopics?topic=0", "/subtopics/0", "/topics/0"):
            assert "a new build would find them" in site.get(path).text
        assert site.json("/api/subtopics") == {"items": [], "total": 0}
        assert site.json("/api/words/star")["subtopics"] == []
        assert "/subtopics" not in targets(site.page("/documents?q=star"))


def test_subtopics_without_dates(site_of):
    undated = [{key: value for key, value in r.items() if key != "year"} for r in toy()]
    with site_of(undated, topics=1, subtopics=2) as site:
        for path in ("/subtopics", "/subtopics?topic=0", "/topics/0", "/words/star"):
            assert {"/subtopics/0", "/subtopics/1"} & targets(site.page(path))
        assert site.page("/subtopics/1?year=1900").xpath("//ol[@class='weights']/li")


def test_shared_proportions_are_sorted_so_that_scipy_never_rewrites_them(db):
    with open_archive(db) as s:
        assert dirichlet_matrix(s, SUBTOPICS).has_canonical_format
        assert proportion_matrix(s, SUBTOPICS).has_canonical_format


def test_both_databases_answer(site):
    [first, *_] = site.json("/api/subtopics")["items"]
    assert site.json(f"/api/subtopics/{first['id']}")["authors"]
    assert words_of(site.page(f"/subtopics/{first['id']}").find(".//h1")) == first["name"]


def test_a_static_copy_zooms_too(tmp_path):
    build_records(toy(), tmp_path / "a.db", topics=1, subtopics=2)
    publish(tmp_path / "a.db", tmp_path / "site")
    steps = ["index", "subtopics", "subtopics.topic-0", "documents.subtopic-1", "subtopics/1"]
    for start, goal in pairwise(steps):
        page = html.fromstring((tmp_path / f"site/{start}.html").read_text("utf-8"))
        assert f"{goal}.html" in targets(page)
    assert (tmp_path / "site/api/subtopics/1.json").is_file()


@pytest.mark.parametrize("count", [1, 2, 40])
def test_tiles_fill_their_box_in_proportion_and_never_overlap(count):
    sizes = np.sort(np.random.default_rng(count).pareto(1, count))[::-1]
    boxes = list(squarify(sizes.tolist(), Box(10, 20, 300, 200)))
    assert [b.width * b.height for b in boxes] == pytest.approx(60_000 * sizes / sizes.sum())
    corners = np.array([(b.x, b.y, b.x + b.width, b.y + b.height) for b in boxes])
    assert [*corners[:, :2].min(0), *corners[:, 2:].max(0)] == pytest.approx([10, 20, 310, 220])
    for a, b in combinations(corners, 2):
        assert (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).min() < 1e-6
