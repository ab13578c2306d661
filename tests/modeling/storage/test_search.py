import random

import pytest
from archives import build_records, toy
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.search import phrases_of, search
from chronotopic.modeling.storage.terms import Phrase, matches, terms

LONG = [f"the w{n}" for n in range(60_000)]
TEXTS = {
    "accents": "A naïve Œdipus, a ſcience, a ﬁeld, and Straße",
    "decomposed": "A nai\u0308ve guess",
    "marks": "The x-ray of O'Brien in C++ — AND NOT near",
    "scripts": "Ἀριστοτέλης wrote; विज्ञान grows",
    "light": "Light and colours",
    "reversed": "Colours and light",
    "long": " ".join(LONG) + " " + "z" * 5000,
}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def library(request, tmp_path_factory):
    db = tmp_path_factory.mktemp("search") / "a.db"
    if request.param == "postgresql":
        db = request.getfixturevalue("cluster").new_database()
    records = [{"id": id, "title": "Note", "year": 1881, "text": t} for id, t in TEXTS.items()]
    titled = {
        "id": "titled",
        "title": "Light is not heat",
        "year": 1882,
        "text": "and colours, light",
    }
    build_records([*toy(), *records, titled], db, withhold_text=True)
    with open_archive(db) as snapshot:
        yield snapshot


def find(snapshot, query):
    documents = tables.documents.c
    ids = snapshot.connection.scalars(select(documents.id).order_by(documents.number)).all()
    return [ids[number] for number in search(snapshot, query)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("NAIVE", ["accents", "decomposed"]),
        ("naïve -guess", ["accents"]),
        ("oedipus science field strasse", ["accents"]),
        ("x-ray o’brien c++", ["marks"]),
        ('"AND NOT NEAR"(', ["marks"]),
        ("guess OR grows", ["decomposed", "scripts"]),
        ("guess or grows", ["decomposed", "scripts"]),
        ("naive NOT guess", ["accents"]),
        ("naive AND NOT NOT guess", ["decomposed"]),
        ("naive guess OR grows", ["decomposed", "scripts"]),
        ("naive (guess OR grows)", ["decomposed"]),
        ("naive NOT (guess OR field", []),
        ("note -(naive OR colours OR w0 OR ray)", ["scripts"]),
        ("OR guess) AND", ["decomposed"]),
        ("colour title:lights", ["titled"]),
        ('"colour"', []),
        ("TITLE:(light OR guess)", ["titled"]),
        ("light is not heat", ["titled"]),
        ("αριστοτελης विज्ञान", ["scripts"]),
        ("वज", []),
        ("light colours", ["titled", "light", "reversed"]),
        ('"light and colours"', ["light"]),
        ("“colours and", ["reversed"]),
        ("colo* -note", ["titled"]),
        ("colo", []),
        ("w0 w59999", ["long"]),
        ('"the w59998 the w59999"', ["long"]),
        ('"w59998 w59999"', []),
        ("", []),
        ('"" * - \0', []),
    ],
)
def test_queries(library, query, expected):
    assert sorted(find(library, query)) == sorted(expected)


def test_a_hit_in_the_title_ranks_first(library):
    assert find(library, "light colours") == ["titled", "light", "reversed"]


def test_a_phrase_is_found_wherever_it_lies_and_however_long(library):
    words = " ".join(LONG).split()
    for start in range(215, 255, 3):
        for length in (2, 16, 17, 40):
            assert find(library, f'"{" ".join(words[start : start + length])}"') == ["long"]


def test_more_uses_of_a_word_rank_higher(library):
    uses = {record["id"]: record["text"].split().count("comet") for record in toy()}
    ranked = [uses[id] for id in find(library, "comet")]
    assert ranked == sorted((count for count in uses.values() if count), reverse=True)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(st.sampled_from("star\"'*-:&|!()<>\\ \0é中") | st.characters(codec="utf-8")))
def test_no_query_is_a_syntax_error(library, query):
    numbers = search(library, query)
    assert len(set(numbers)) == len(numbers) <= library.archive.documents


def test_both_databases_give_the_same_hits_in_the_same_order(sqlite_archive, postgresql_archive):
    rng = random.Random(0)
    words = ["star", "acid", "oxygen", "of", "the", "on", "ph*", "phlog*", "-salt", '"acid salt"']
    words += ["OR", "stars", "(salt OR comet)", "title:acids"]
    queries = [" ".join(rng.sample(words, rng.randint(1, 3))) for _ in range(40)]
    with open_archive(sqlite_archive) as one, open_archive(postgresql_archive) as other:
        answers = [[search(s, query).tolist() for query in queries] for s in (one, other)]
    assert answers[0] == answers[1]
    assert sum(map(bool, answers[0])) > 15


def test_matches_point_into_the_original_text(library):
    text = "ﬁrst Œuvre: mustard, a NAI\u0308VE star—x\nray ﬁeld, stars"
    phrases = phrases_of(library, 'naive "star" "x ray" field oeuv* -first')
    found = [text[a:b] for a, b in matches(phrases, text)]
    assert found == ["Œuvre", "NAI\u0308VE", "star", "x\nray", "ﬁeld"]
    assert len(matches(phrases_of(library, "a"), "a " * 50, limit=3)) == 3


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from("ab ﬁßé\u0301½Æ—İ")))
def test_every_term_of_a_text_is_matched_in_it(text):
    for term in terms(text):
        spans = matches((Phrase(((term,),)),), text)
        assert spans
        assert all(term in "".join(terms(text[a:b])) for a, b in spans)
