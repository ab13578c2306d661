import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chronotopic.modeling.names.evidence import Work
from chronotopic.modeling.names.pages import author_pages


def work(authors, year, title="Notes", venue="Transactions", details=()):
    return Work("", title, year, venue, authors.split("; "), details)


def first_authors(works, corrections=None):
    return [byline[0] for byline in author_pages(works, corrections or {}).bylines]


def test_early_spellings_titles_and_latin_are_one_person():
    names = ["Edmund Halley"] * 3 + ["Edmond Halley", "Edm. Halleio", "Edmundo Hally", "Dr. Halley"]
    works = [work(name, 1690 + n, "Of a comet") for n, name in enumerate(names)]
    works.append(work("Albert Haller", 1700, "Of a comet"))
    assert first_authors(works) == ["Edmund Halley"] * 7 + ["Albert Haller"]


def test_a_family_is_several_people():
    names = {
        "William Herschel": 1785,
        "Mr. Herschel": 1785,
        "Caroline Herschel": 1787,
        "Miss Herschel": 1787,
        "John F. W. Herschel": 1820,
        "J. F. W. Herschel": 1824,
    }
    works = [work(name, year, "Of a new comet") for name, year in names.items()]
    assert first_authors(works) == [name for name in list(names)[::2] for _ in range(2)]


def test_one_name_a_century_apart_is_two_people():
    works = [work("Thomas Smith", year) for year in (1680, 1690, 1790)]
    assert first_authors(works) == ["Thomas Smith", "Thomas Smith", "Thomas Smith (from 1790)"]


def test_a_spellings_address_stays_with_its_main_bearer():
    dated = [("Edmund Halley", 1700), ("E. Halley", 1701), ("E. Halley", 1702), ("E. Halley", 1790)]
    works = [work(*entry) for entry in dated]
    assert first_authors(works) == ["Edmund Halley"] * 3 + ["E. Halley (from 1790)"]


def test_a_doubtful_name_stays_apart_with_links():
    works = [work(name, 1990) for name in ("John Douglas", "James Douglas", "J. Douglas")]
    pages = author_pages(works, {})
    assert len(pages.mentions) == 3
    assert pages.links["J. Douglas"] == ["James Douglas", "John Douglas"]
    assert pages.links["John Douglas"] == ["J. Douglas"]


def test_coauthors_decide_between_namesakes():
    bylines = ["Xia Li; Ada Ng", "Xun Li; Max Born", "X. Li; A. Ng", "Li X.; Born M."]
    assert first_authors([work(byline, 2020) for byline in bylines]) == ["Xia Li", "Xun Li"] * 2


@pytest.mark.parametrize(
    "names",
    [
        ("Anna Meyer", "Anna Mayer"),
        ("Paul Voss", "Pauline Voss"),
        ("Karl A. Voss", "Karl B. Voss"),
        ("Karl Voss, Jr.", "Karl Voss, Sr."),
        ("Wei Yu", "Wei Yue"),
    ],
)
def test_names_that_differ_are_not_joined_by_any_evidence(names):
    assert first_authors([work(f"{name}; Ada Ng", 2020) for name in names]) == list(names)


def test_an_initial_needs_something_in_common():
    works = [
        work("John Voss; Ada Ng", 2000, "Lichens", "Botany"),
        work("J. Voss; Max Born", 2002, "Quasars", "Physics"),
    ]
    assert first_authors(works) == ["John Voss", "J. Voss"]


def test_two_authors_of_one_article_are_two_people():
    assert len(author_pages([work("John Voss; J. Voss", 2000)], {}).mentions) == 2


def test_the_sources_ids_decide():
    works = [
        work("Li X.", 2020, details=["Li, Xia\tscopus:1"]),
        work("Li X.", 2021, details=["Li, Xia\tscopus:2"]),
        work("Ng X.", 2022, details=["\tscopus:1"]),
    ]
    assert first_authors(works) == ["Li, Xia", "Li, Xia (from 2021)", "Li, Xia"]


def test_a_correction_follows_a_person_whose_page_has_another_heading():
    names = ["Edmund Halley", "Edmund Halley", "Edmond Halley", "Hallejus Oxon"]
    works = [work(name, 1700) for name in names]
    assert set(first_authors(works, {("Hallejus Oxon", None): "Edmond Halley"})) == {names[0]}


WORDS = st.sampled_from(
    ["Mr.", "J.", "JO", "John", "van", "Hall", "Hallio", ",", "Jr.", "(2)", "王"]
)
NAMES = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)
BYLINES = st.lists(NAMES, min_size=1, max_size=3, unique=True).map("; ".join)


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.lists(st.builds(work, BYLINES, st.sampled_from([1700, 1701, 1760, 2000])), max_size=12))
def test_every_mention_is_on_one_page(works):
    pages = author_pages(works, {})
    listed = sorted((*mention, name) for name, own in pages.mentions.items() for mention in own)
    assert listed == [(a, p, n) for a, own in enumerate(pages.bylines) for p, n in enumerate(own)]
