"""The page about the fit says only what is true of the fit and of its evaluation."""

import shutil

import pytest
from archives import journal, toy
from commands import run
from formats import restore
from sites import Site, words_of

from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.publishing import store_report
from chronotopic.modeling.text import counting

RELEASED_EVALUATION = {
    "period_span": "5 years",
    "forecast": [
        {"period": "1790–1794", "start": 1790, "stop": 1795, "documents": 40}
        | {"dtm": 7.0, "lda_all": 7.5, "lda_last": 7.2}
    ],
    "stability": [0.99, 0.98, 0.61],
    "seeds": 2,
}


@pytest.fixture
def db(sqlite_archive, tmp_path):
    return str(shutil.copy(sqlite_archive, tmp_path / "copy.db"))


def section(site, name):
    return words_of(site.page("/fit").get_element_by_id(name))


def test_the_methods_give_the_seed_and_link_each_cited_papers_departures(site_of):
    site = site_of(journal(), topics=3, seed=7, drift=0.02)
    fit, page = site.json("/api/fit"), site.page("/fit")
    assert "from 1780 to 1799, by approximate inference from random seed 7." in fit["methods"]
    assert "which we set, was 0.02 a year" in fit["methods"]
    assert "supervised" not in fit["methods"]
    [link] = page.cssselect(".methods a")
    assert (link.get("href"), link.text) == ("#departures", "http://testserver/fit#departures")
    for paper in fit["papers"]:
        assert paper["citation"] in fit["methods"]
        assert paper["departures"][0] in section(site, "departures")


def test_one_slice_and_one_topic_cite_no_model_of_time_or_of_links(site_of):
    fit = site_of(toy(years=(1880,)), topics=1).json("/api/fit")
    assert [paper["citation"] for paper in fit["papers"]] == ["Blei, Ng and Jordan 2003"]
    assert "drift" not in fit["methods"]


def test_the_steps_that_are_counted_are_those_of_the_chart(sqlite_site):
    fit = sqlite_site.json("/api/fit")
    drawn = sqlite_site.ok("/fit", download="convergence.csv").text.splitlines()[1:]
    rest = fit["iterations"] - len(drawn)
    assert f" {len(drawn)} steps" in section(sqlite_site, "convergence")
    assert not rest or f"ended with {rest} more" in section(sqlite_site, "convergence")


def test_dropped_words_are_counted_in_full_though_only_some_are_listed(site_of, monkeypatch):
    monkeypatch.setattr(counting, "MAX_DROPPED", 1)
    records = toy()
    records[0]["text"] += " quasar aether phlogiston"
    fit = site_of(records).json("/api/fit")
    assert {"reason": "in fewer than 2 texts", "count": 3} in fit["dropped_words"]


def test_an_evaluation_without_results_is_not_called_missing(db):
    assert "has not been run" in section(Site(db), "forecast")
    run("evaluate", "--db", db, "--period", 10, "--seeds", 0)
    site = Site(db)
    assert "has not been run" not in site.ok("/fit").text
    assert "that takes three periods of 10 years" in section(site, "forecast")
    assert "unless given --seeds 0" in section(site, "quality")


def test_the_released_versions_evaluation_is_shown_without_its_claims(tmp_path):
    db = restore(str(tmp_path / "old.db"))
    with open_archive(db) as snapshot:
        fit = snapshot.archive.fit
    store_report(db, "evaluation", RELEASED_EVALUATION, fit=fit)
    assert "does not show that the dynamic model predicts better" in section(Site(db), "forecast")
    assert "recounted" not in Site(db).ok("/fit", download="forecast.csv").text

    run("evaluate", "--db", db, "--period", 5, "--seeds", 0)
    site = Site(db)
    assert "LDA, recounted" in site.ok("/fit", download="forecast.csv").text
    topics = site.json("/api/fit")["topics"]
    assert [(t["stability"], t["verdict"]) for t in topics][2] == (0.61, None)
    assert "an earlier version’s measure" in section(site, "quality")

    run("evaluate", "--db", db, "--period", 5, "--seeds", 1)
    assert "Stable under 1 other seed, on half of the articles: 3 of 3 topics." in section(
        Site(db), "quality"
    )
