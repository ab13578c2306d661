import random
import re
from collections import Counter

import pytest
from archives import build_records
from sites import Site

FILLER = [f"word{i}" for i in range(700)]
EXTRAS = {
    "carbonic acid": 4,
    "carbonic acids": 9,
    "carbonic acid gas": 15,
    "acid gas": 6,
    "acid": 11,
    "carbonic": 50,
    "fixed air": 4,
    "study": 1,
}


def records():
    rng = random.Random(0)
    for n in range(200):
        parts = rng.choices(FILLER, k=60) + [e for e, every in EXTRAS.items() if n % every == 0]
        text = " ".join(rng.sample(parts, len(parts)))
        yield {"id": f"d{n}", "title": f"No. {n}", "year": 1800 + n % 3, "text": text}
    yield {"id": "bare", "title": "Carbonic acid", "year": 1802, "text": "of the"}


@pytest.fixture(scope="module")
def gases(tmp_path_factory):
    db = str(tmp_path_factory.mktemp("gases") / "a.db")
    build_records(list(records()), db, slice_width=1)
    with Site(db) as site:
        yield site


def found_in_texts(pattern):
    """Uses and articles, by year."""
    uses, articles = Counter(), Counter()
    for record in records():
        n = len(re.findall(rf"\b{pattern}\b", f"{record['title']}. {record['text']}".lower()))
        uses[record["year"]] += n
        articles[record["year"]] += n > 0
    return [(uses[year], articles[year]) for year in sorted(uses)]


@pytest.mark.parametrize(
    ("typed", "pattern", "reason"),
    [
        ("carbonic", "carbonic", None),
        ("Acids", "acids?", None),
        ("carbonic acids", "carbonic acids?", None),
        ("acid gas", "acids? gas", None),
        ("fixed", "fixed", "only in phrases"),
        ("study", "study", "ubiquitous"),
    ],
)
def test_a_words_counts_are_those_of_the_texts(gases, typed, pattern, reason):
    word, expected = gases.get(f"/api/words/{typed}").json(), found_in_texts(pattern)
    assert word["reason"] == reason
    assert [(p["count"], p["documents"]) for p in word["periods"]] == expected
    assert (word["count"], word["documents"]) == tuple(map(sum, zip(*expected, strict=True)))


def test_a_plot_gives_the_articles_that_hold_the_word(gases):
    [trend] = gases.get("/api/topics/0/trends?words=carbonic").json()["items"]
    assert [(p["count"], p["documents"]) for p in trend["points"]] == found_in_texts("carbonic")


def test_search_matches_authors_and_case_never_matters(site):
    queries = "author=Herschel", "author=hERSCHEL", "author=caroline herschel", "q=HERSCHEL"
    queries += "q=author:herschel", "q=herschel OR nobody", "venue=annals of ASTRONOMY"
    assert [site.json(f"/api/documents?{query}")["total"] for query in queries] == [19 * 3] * 7


def test_a_words_chart_says_how_many_articles_hold_it(gases):
    uses, articles = found_in_texts("carbonic")[0]
    assert f"{uses} uses in {articles} articles" in gases.get("/words/carbonic").text
