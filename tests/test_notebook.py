import asyncio
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest
from archives import toy, write_records
from lxml import etree
from sites import Site

import chronotopic
from chronotopic.modeling.errors import InputError


@pytest.fixture(scope="module")
def annals(sqlite_archive):
    with chronotopic.open(sqlite_archive) as archive:
        yield archive


def test_importing_the_package_loads_nothing_else():
    code = "import sys, chronotopic; assert 'numpy' not in sys.modules; chronotopic.open"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_is_built_and_gives_frames_of_its_own_kind(library, tmp_path):
    frame = library.DataFrame(
        [
            {
                "id": r["id"],
                "year": r["year"],
                "body2": r["text"],
                "land": ["Peru", "Chad"][n % 2 :],
            }
            for n, r in enumerate(toy())
        ]
    )
    options = {"topics": 2, "columns": {"text": "body2"}, "facets": "land"}
    archive = chronotopic.build(frame, tmp_path / "a.db", **options)
    assert isinstance(archive.topics(), library.DataFrame)
    assert list(archive.topics()["share"]) == pytest.approx([0.5, 0.5], abs=0.02)
    assert list(archive.documents(land="Peru", limit=2)["id"]) == ["d000", "d002"]
    assert len(archive.documents(land=["Peru", "Chad"])) == 24
    with pytest.raises(InputError, match="replace=True"):
        chronotopic.build(frame, tmp_path / "a.db", **options)


def test_a_pandas_index_and_local_dates_are_kept(tmp_path):
    frame = pd.DataFrame(toy()).drop(columns="year").set_index("id")
    frame["date"] = pd.to_datetime(["2001-01-01 00:30"] * 23 + [None]).tz_localize("Etc/GMT-9")
    with pytest.warns(UserWarning, match="1 left out"):
        articles = chronotopic.build(frame, tmp_path / "a.db", topics=2).documents()
    assert (articles["id"][0], articles["date"][0]) == ("d000", "2001-01-01")


def test_files_are_built_and_wrong_options_refused(tmp_path):
    path = write_records(toy(), tmp_path / "in.jsonl")
    for options in ({"topcis": 2}, {"topics": 0}, {"columns": {"body": "text"}}):
        with pytest.raises(InputError):
            chronotopic.build(path, tmp_path / "a.db", **options)
    archive = chronotopic.build([path], tmp_path / "a.db", topics=2, stop_words=["gene"])
    assert "gene" not in " ".join(archive.topics()["words"])


def test_frames_hold_what_the_site_says(annals, sqlite_archive):
    site = Site(sqlite_archive)
    for frame, reply, column in [
        (annals.topics(), site.json("/api/topics")["items"], "name"),
        (annals.documents(q="star", limit=20), site.json("/api/documents?q=star")["items"], "id"),
        (annals.similar("1780-0"), site.json("/api/documents/1780-0/similar")["items"], "id"),
        (annals.profile(author="Black"), site.json("/api/profile?author=Black")["topics"], "low"),
        (
            annals.trends("year_from=1785"),
            site.json("/api/trends?year_from=1785")["topics"],
            "slope",
        ),
        (
            annals.contrast({"author": "Black"}, "q=star"),
            site.json("/api/contrast", a="author=Black", b="q=star")["topics"],
            "difference",
        ),
    ]:
        assert reply
        assert list(frame[column]) == [item[column] for item in reply]
    assert set(annals.subtopics()["parent"]) <= {0, 1, 2}
    assert "acid" in annals.contrast({"author": "Black"}, part="words")["word"]
    assert "slope" in annals.trends(q="nothing", part="hot").columns
    with pytest.raises(InputError, match="no filter “auther”"):
        annals.documents(auther="Black")


def test_charts_show_inside_a_running_loop_as_in_jupyter(annals):
    async def cell():
        return annals.chart("/trends", "lines", words="phlogiston + oxygen, star", year_to=1789)

    chart = asyncio.run(cell())
    assert etree.fromstring(chart._repr_svg_()).tag.endswith("svg")
    assert set(chart.data["terms"]) == {"phlogiston + oxygen", "star"}
    assert chart.data["period"].max() == "1789"
    assert annals.chart("/contrast", a={"author": ["Black", "Hunter"]}).data.height == 3
    assert "<svg" in annals._repr_svg_()
    for page, name, message in [("/topics/0", "pie", "share"), ("/nowhere", None, "no page")]:
        with pytest.raises(InputError, match=message):
            annals.chart(page, name)
