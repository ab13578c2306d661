import subprocess
import sys

import numpy as np
import pytest
from archives import journal, write_records

from chronotopic.modeling import DTM
from chronotopic.modeling.readers import ReadOptions, read_corpus
from chronotopic.modeling.text.counting import count_words
from chronotopic.modeling.text.options import TextOptions

TEXT = "The Acid of phlogiston, and a salt; a comet's orbit near a star. Oxygen in the embryo."


def place(site, **body):
    reply = site.post("/api/infer", json=body)
    assert reply.status_code == 200, reply.text
    return reply.json()


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """The journal's model, fitted again through the Python API."""
    path = write_records(journal(), tmp_path_factory.mktemp("journal") / "articles.jsonl")
    with read_corpus([path], ReadOptions()) as corpus:
        counts = count_words(corpus, TextOptions())
        times = corpus.documents["time"].to_numpy()
    return counts.analyzer, DTM(3, random_state=0).fit(counts.X, years=times)


@pytest.mark.parametrize("year", [1500, 1781, 1790, 1798.5, 2020])
def test_it_agrees_with_transform(site, fitted, year):
    analyzer, model = fitted
    columns = [analyzer.index[term] for term in analyzer.terms(TEXT)]
    row = np.bincount(columns, minlength=len(analyzer.index))[None]
    found = place(site, text=TEXT, year=year)
    assert found["proportions"] == pytest.approx(model.transform(row, years=[year])[0], abs=1e-3)


def test_the_year_is_estimated_from_the_words(site):
    early = place(site, text="acid salt alkali " + "phlogiston " * 4)
    late = place(site, text="acid salt alkali " + "oxygen " * 4)
    assert early["estimated"]
    assert early["year"] < 1785 < 1794 < late["year"]
    assert {a["venue"] for a in late["similar"] + late["counterparts"]} == {"Annals of Chemistry"}


def test_a_year_is_claimed_only_with_a_range(sqlite_site):
    text = "acid salt alkali oxygen oxygen oxygen " * 40
    assert 1790 < place(sqlite_site, text=text)["year_range"]["first"] <= 1799
    assert place(sqlite_site, text="hello star")["year_range"] is None
    finding = sqlite_site.page("/place", text="hello star").cssselect(".finding")[0].text
    assert finding.startswith("The model cannot tell")


@pytest.mark.parametrize("year", ["3000", "-5", "soon"])
def test_an_impossible_year_is_refused_and_the_text_is_kept(sqlite_site, year):
    form = {"text": "a comet near a star", "year": year}
    assert sqlite_site.post("/api/infer", json=form).status_code == 422
    for reply in sqlite_site.post("/place", data=form), sqlite_site.get("/place", params=form):
        assert reply.status_code == 422
        assert 'class="problem"' in reply.text
        assert ">a comet near a star</textarea>" in reply.text


def test_neighbours_can_be_asked_of_one_era(site):
    found = place(site, text=TEXT, year=1780, year_from=1797, limit=3)
    assert [a["year"] >= 1797 for a in found["similar"]] == [True] * 3


def test_a_text_with_no_known_word_is_not_given_an_even_mix(site):
    found = place(site, text="of the zymurgy \0", year=1790)
    assert not found["modelled"]
    assert (found["proportions"], found["topics"], found["similar"]) == (None, [], [])
    assert "was not modelled" in site.post("/place", data={"text": "zymurgy", "year": ""}).text


def test_a_long_pasted_text_can_still_download_its_charts(sqlite_site):
    form = {"text": "кислота acid " * 35_000, "year": ""}
    page = sqlite_site.post("/place", data=form).text
    assert 'formaction="/place?download=eras.csv"' in page
    assert sqlite_site.post("/place?download=topics.csv", data=form).text.startswith("topic,")


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"{", 422),
        (b'{"text": "\\ud800"}', 422),
        (b'{"text": "acid", "year": NaN}', 422),
        (b'{"text": "%s"}' % (b"a" * 500_001), 422),
        (b" " * 5_000_001, 413),
        (iter([b" " * 1_000_000] * 6), 413),
    ],
    ids=["broken", "surrogate", "nan", "long", "large", "large and chunked"],
)
def test_bad_bodies_are_refused(sqlite_site, content, status):
    headers = {"content-type": "application/json"}
    reply = sqlite_site.post("/api/infer", content=content, headers=headers)
    assert reply.json()["error"]["status"] == reply.status_code == status


def test_the_site_starts_without_the_fitting_libraries():
    script = "import sys, chronotopic.app.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert not {b"numba", b"polars", b"sklearn"} & set(loaded.stdout.split())
