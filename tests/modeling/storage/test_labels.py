import numpy as np
import pytest
from archives import build_records, journal, rows, toy
from scipy.sparse import csr_array

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.labels import Label, edit_labels
from chronotopic.modeling.storage.matching import clear_matches, signatures, similarities
from chronotopic.modeling.text.options import TextOptions


def topic_of(db, word):
    return rows(db, f"SELECT topic FROM words WHERE word = '{word}'")[0][0]


def on_topic_of(db, word):
    return rows(db, f"SELECT label, hidden FROM topics WHERE id = {topic_of(db, word)}")[0]


def test_a_label_waits_through_wrong_rebuilds_and_returns_with_its_topic(new_db):
    build_records(journal(), new_db, topics=3)
    edits = {"star": Label("Heavens"), "cell": Label(hidden=True), "acid": Label("Airs")}
    edit_labels(new_db, {topic_of(new_db, word): edit for word, edit in edits.items()})
    outcome = build_records(toy(), new_db, replace=True)
    assert on_topic_of(new_db, "star") == ("Heavens", False)
    assert on_topic_of(new_db, "cell") == (None, True)
    assert f"“Heavens” is on topic {topic_of(new_db, 'star')}" in str(outcome.labels)
    assert ["“Airs” waits" in sentence for sentence in outcome.labels_lost] == [True]

    unrelated = [{**record, "text": record["text"].replace(" ", "x ") + "x"} for record in toy()]
    assert len(build_records(unrelated, new_db, replace=True).labels_lost) == 3
    assert rows(new_db, "SELECT label, hidden FROM topics") == [(None, False)] * 2

    assert build_records(journal(), new_db, topics=3, replace=True).labels_kept == 3
    found = [on_topic_of(new_db, word) for word in edits]
    assert found == [("Heavens", False), (None, True), ("Airs", False)]


def test_the_parts_of_a_hidden_topic_stay_hidden_until_they_are_shown(tmp_path):
    db = tmp_path / "archive.db"
    build_records(toy(), db, topics=1)
    edit_labels(db, {0: Label("Everything", hidden=True)})
    [sentence] = build_records(toy(), db, replace=True).labels_lost
    assert "Hidden meanwhile" in sentence
    assert rows(db, "SELECT label, hidden FROM topics") == [(None, True)] * 2
    edit_labels(db, {topic_of(db, "star"): Label(hidden=False)})
    build_records(toy(count=30), db, replace=True)
    assert [on_topic_of(db, word) for word in ("star", "cell")] == [(None, False), (None, True)]


def test_labels_find_their_topics_when_inflections_come_to_be_folded(tmp_path):
    def plural(text):  # Two words in three.
        return " ".join(word + "s" * (n % 3 > 0) for n, word in enumerate(text.split()))

    db, records = tmp_path / "archive.db", [{**r, "text": plural(r["text"])} for r in toy()]
    build_records(records, db, text=TextOptions(fold_inflections=False, phrases=False))
    edit_labels(db, {topic_of(db, "stars"): Label("Heavens")})
    singular = [*records, *({**r, "id": f"s{r['id']}", "title": f"S{r['id']}"} for r in toy())]
    build_records(singular, db, replace=True, text=TextOptions(phrases=False))
    assert not rows(db, "SELECT 1 FROM words WHERE word = 'stars'")
    assert on_topic_of(db, "star") == ("Heavens", False)


@pytest.mark.parametrize("array", [np.array, csr_array])
def test_a_split_or_a_merger_is_no_match(array):
    def match(words_a, a, words_b, b):
        old, new = signatures(words_a, array(a)), signatures(words_b, array(b))
        return clear_matches(similarities(old, new))

    words = list("abcdef")
    two = np.array([[1, 1, 1, 1, 0, 0], [0, 0, 0, 0, 2, 2]]) / 4
    three = np.array([[0, 0, 0, 0, 2, 2], [2, 2, 0, 0, 0, 0], [0, 0, 2, 2, 0, 0]]) / 4
    assert match(words, two, words[::-1], three[:, ::-1]) == {1: 0}
    assert match(words, three, words, two) == {0: 1}


def test_edits_apply_together_or_not_at_all(new_db):
    build_records(toy(), new_db)
    with pytest.raises(InputError, match="no topic 2; they run from 0 to 1"):
        edit_labels(new_db, {0: Label("Kept out"), 2: Label("x")})
    with pytest.raises(InputError, match="Shorten"):
        edit_labels(new_db, {0: Label("x" * 201)})
    assert rows(new_db, "SELECT label FROM topics") == [(None,), (None,)]


def test_a_subtopics_label_follows_it_and_outlasts_a_build_without_subtopics(new_db):
    def subtopic_of(article):
        columns = "SELECT s.id, s.label, s.hidden FROM subtopics s, documents d"
        return rows(new_db, f"{columns} WHERE s.id = d.subtopic AND d.id = '{article}'")[0]

    build_records(journal(), new_db, topics=1, subtopics=3)
    edits = {"1780-1": Label("Heavens"), "1780-0": Label(hidden=True)}
    edit_labels(new_db, {subtopic_of(k)[0]: edit for k, edit in edits.items()}, grain="subtopic")
    assert (
        len(build_records(journal(), new_db, topics=1, subtopics=0, replace=True).labels_lost) == 2
    )
    fewer = [r for r in journal() if r.get("venue") != "Annals of Chemistry"]
    assert build_records(fewer, new_db, topics=1, subtopics=2, replace=True).labels_kept == 2
    assert [subtopic_of(k)[1:] for k in edits] == [("Heavens", False), (None, True)]
    assert rows(new_db, "SELECT label, hidden FROM topics") == [(None, False)]
