import re
import shutil

import pytest
from archives import build_records, journal, rows, toy
from commands import run


@pytest.fixture(autouse=True)
def _archive_here(sqlite_archive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sqlite_archive, "chronotopic.db")


def stored():
    return rows("chronotopic.db", "SELECT label, hidden FROM topics ORDER BY id")


def test_rename_hide_and_undo():
    result = run("labels", "--rename", "0=[b]Airs = gases", "--hide", 0, "--hide", 2)
    assert stored() == [("[b]Airs = gases", True), (None, False), (None, True)]
    assert "[b]Airs = gases" in result.out
    run("labels", "--rename", "0=", "--show", 2)
    assert stored() == [(None, True), (None, False), (None, False)]
    assert "ID=LABEL" in run("labels", "--rename", "Optics").status


def test_an_exported_file_brings_the_same_labels_back(tmp_path):
    run("labels", "--rename", '1==1+1, "é"', "--hide", 2, "--export", "labels.csv")
    before = stored()
    assert "'=1+1" in (tmp_path / "labels.csv").read_text(encoding="utf-8")
    run("labels", "--rename", "1=Other", "--show", 2)
    assert run("labels", "--import", "labels.csv").status == 0
    assert stored() == before
    build_records(toy(), "chronotopic.db", replace=True)
    assert "another fit" in run("labels", "--import", "labels.csv").status


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    table = "Topic;Label;Hidden\r\n2;Étoiles, comètes et planètes;TRUE\r\n;;\r\n"
    (tmp_path / "labels.csv").write_bytes(table.encode("cp1252"))
    run("labels", "--import", "labels.csv")
    assert stored()[2] == ("Étoiles, comètes et planètes", True)


@pytest.mark.parametrize(
    ("table", "sentence"),
    [
        ("", "has no rows"),
        ("topic,colour\n0,red\n", "needs the columns"),
        ("topic,label\n0,A\n0,B\n", "row 3: give each topic's number once"),
        ("topic,label\n0,A\n7,B\n", "There is no topic 7"),
        ("topic,hidden\n0,perhaps\n", "row 2: write yes or no"),
    ],
)
def test_a_bad_file_changes_nothing(tmp_path, table, sentence):
    (tmp_path / "labels.csv").write_text(table)
    assert sentence in run("labels", "--import", "labels.csv").status
    assert stored() == [(None, False)] * 3


def test_a_waiting_label_is_listed_and_can_be_assigned_or_forgotten():
    run("labels", "--rename", "0=A", "--rename", "1=B", "--rename", "2=C", "--hide", 1)
    build_records([{**r, "text": r["text"][::-1]} for r in toy()], "chronotopic.db", replace=True)
    assert re.search(r"Waiting.*\n *1 +A .*\n *2 +B .*hidden", run("labels").out)
    assert run("labels", "--assign", "2=0", "--forget", 1).status == 0
    assert stored() == [("B", True), (None, False)]
    assert "has a label already" in run("labels", "--assign", "3=0").status
    assert "No label 1 is waiting" in run("labels", "--assign", "1=1").status
    assert rows("chronotopic.db", "SELECT label FROM labels WHERE topic IS NULL") == [("C",)]


def test_an_export_overwrites_only_an_earlier_one(tmp_path):
    (tmp_path / "corpus.csv").write_text("id,topic,text\n1,a,b\n")
    for name in ("corpus.csv", "chronotopic.db"):
        before = (tmp_path / name).read_bytes()
        assert "is no export of labels" in run("labels", "--hide", 0, "--export", name).status
        assert (tmp_path / name).read_bytes() == before
    assert [run("labels", "--export", "labels.csv").status for _ in range(2)] == [0, 0]


def test_subtopics_are_listed_edited_exported_and_assigned(tmp_path):
    def fine():
        return rows("chronotopic.db", "SELECT label, hidden FROM subtopics ORDER BY id")[:2]

    build_records(journal(), "chronotopic.db", replace=True, topics=3, subtopics=3)
    assert "--subtopics lists" in run("labels").out
    edit = "--rename", "0=Comets", "--hide", 1
    assert "Comets" in run("labels", "--subtopics", *edit, "--export", "fine.csv").out
    assert (fine(), stored()) == ([("Comets", False), (None, True)], [(None, False)] * 3)
    run("labels", "--subtopics", "--rename", "0=", "--show", 1)
    assert "add --subtopics" in run("labels", "--import", "fine.csv", "--hide", 0).status
    assert "no export of labels of topics" in run("labels", "--export", "fine.csv").status
    assert run("labels", "--import", "fine.csv").status == 0
    assert (fine(), stored()) == ([("Comets", False), (None, True)], [(None, False)] * 3)

    build_records(toy(), "chronotopic.db", replace=True, subtopics=0)
    assert "no subtopics" in run("labels", "--subtopics").out
    assert "no subtopics" in run("labels", "--assign", "1=0").status
    unrelated = [{**r, "text": r["text"][::-1]} for r in toy()]
    build_records(unrelated, "chronotopic.db", replace=True, subtopics=2)
    assert run("labels", "--assign", "1=1").status == 0
    assert fine() == [(None, False), ("Comets", False)]
