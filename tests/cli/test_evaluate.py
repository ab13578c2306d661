import json
import shutil

import pytest
from archives import build_records, journal, toy
from commands import run
from sites import Site

from chronotopic.modeling.storage.database import open_archive


@pytest.fixture
def db(tmp_path):
    return str(tmp_path / "archive.db")


def evaluate(db, *options):
    result = run("evaluate", "--db", db, "--json", *options)
    assert result.status == 0
    return json.loads(result.out)


def test_results_are_printed_and_stored(new_db):
    build_records(journal(), new_db, topics=3)
    found = evaluate(new_db, "--period", 5)
    assert [(row["period"], row["documents"]) for row in found["forecast"]] == [
        ("1790–1794", 40),
        ("1795–1799", 51),
    ]
    assert all(row["dtm"] < row["lda_all"] for row in found["forecast"])
    assert (found["period_span"], found["seeds"]) == ("5 years", 2)
    assert found["stability"] == pytest.approx([1, 1, 1], abs=0.02)
    with open_archive(new_db) as archive:
        assert archive.report("evaluation") == found


def test_the_table_and_the_site_show_the_same_figures(sqlite_archive, db):
    shutil.copy(sqlite_archive, db)
    result = run("evaluate", "--db", db, "--period", 5, "--seeds", 1)
    fit, lines = Site(db).json("/api/fit"), [line.split() for line in result.out.splitlines()]
    row = fit["forecast"][-1]
    models = "dtm", "lda_recounted", "lda_all", "lda_last"
    assert ["1795–1799", "51", *(f"{row[model]:.1f}" for model in models)] in lines
    assert " of 2 periods of 5 years, which could be chance." in fit["forecast_finding"]
    assert fit["forecast_finding"] in " ".join(result.out.split())
    for topic in fit["topics"]:
        figures = str(topic["id"]), f"{topic['stability']:.2f}", topic["verdict"]
        assert [*figures, *topic["name"].split()] in lines


def test_no_seeds_keeps_the_stability_that_was_measured(sqlite_archive, db):
    shutil.copy(sqlite_archive, db)
    first = evaluate(db, "--period", 5, "--seeds", 1)
    second = evaluate(db, "--period", 4, "--seeds", 0)
    assert len(first["stability"]) == 3
    assert (second["stability"], second["seeds"]) == (first["stability"], 1)
    assert second["period_span"] == "4 years"


def test_altering_later_articles_leaves_earlier_scores_as_they_were(db):
    records = toy(years=(1880, 1881, 1882, 1883), count=48)
    records[0]["text"] += " quasar"  # Too rare to model, unless 1883 takes it up.
    records[24]["text"] += " aether"
    build_records(records, db)
    before = evaluate(db, "--seeds", 0)["forecast"]
    for record in records[36:]:
        record["text"] = "quasar quasar aether star gene"
    build_records(records, db, replace=True)
    after = evaluate(db, "--seeds", 0)["forecast"]
    assert before[0]["period"] == "1882"
    assert after[0] == before[0]
    assert after[1] != before[1]


def test_an_archive_of_months_is_predicted_month_by_month(db):
    records = toy(years=("2021-01-15", "2021-02-15", "2021-04-15"))
    build_records(records, db, slice_width=1, slice_unit="month")
    assert [row["period"] for row in evaluate(db, "--seeds", 0)["forecast"]] == ["2021-04"]


def test_two_slices_are_too_few_to_predict(db):
    build_records(toy(), db)
    assert "that takes three periods of 1 year" in run("evaluate", "--db", db, "--seeds", 0).out


def test_an_undated_archive_gets_only_stability(db):
    build_records([{"id": r["id"], "title": r["title"], "text": r["text"]} for r in toy()], db)
    found = evaluate(db)
    assert (found["forecast"], found["period_span"]) == ([], None)
    assert found["stability"] == pytest.approx([1, 1], abs=0.02)
    assert "leave out --period" in run("evaluate", "--db", db, "--period", 2).status


def test_a_missing_archive_is_one_sentence(db):
    assert run("evaluate", "--db", db).status.startswith("Error: ")
