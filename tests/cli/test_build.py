import json
import re
import subprocess
import sys

import pytest
from archives import contents, journal, rows, toy, write_records
from commands import run
from postgres import PASSWORD

from chronotopic.cli.progress import progress_bars
from chronotopic.modeling.storage.database import open_archive


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_records(journal(), tmp_path / "annals.jsonl")
    return tmp_path


def test_a_build_accounts_for_every_record():
    result = run("build", "annals.jsonl", "--topics", 3)
    assert result.status == 0
    assert re.search(r"3 topics and \d+ subtopics over 20 words, in slices of 1 year", result.out)
    assert "193 records: 191 modelled, 1 kept but not modelled, 1 left out." in result.out
    assert "(annals.jsonl row 192)" in result.out
    assert "(annals.jsonl row 193)" in result.out
    assert result.err.count("Linking articles...") == 1
    assert rows("chronotopic.db", "SELECT title, documents FROM archive") == [("Annals", 192)]
    assert "add --replace" in run("build", "annals.jsonl").status
    assert run("build", "annals.jsonl", "--topics", 3, "--replace").status == 0


def test_the_database_comes_from_the_environment_and_its_password_stays_there(cluster, monkeypatch):
    monkeypatch.setenv("CHRONOTOPIC_DB", db := cluster.new_database())
    results = [run("build", "annals.jsonl", "--topics", 3) for _ in range(2)]
    assert rows(db, "SELECT count(*) FROM topics") == [(3,)]
    assert PASSWORD not in str([*results, run("build", "--help")])


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        (["missing.csv"], "missing.csv does not exist"),
        (["--topics", "many"], "--topics takes a whole number"),
        (["--topics", "0"], "--topics takes a whole number"),
        (["--topics", "9999"], "number of topics"),
        (["--drift", "-1"], "drift"),
        (["--drift", "nan"], "drift"),
        (["--slice-years", "2", "--slice-days", "7"], "only one of"),
        (["--slice-days", "1"], "slices"),
        (["--db", "nowhere/a.db"], "folder that does not exist"),
        (["--db", "."], "is a folder"),
        (["--response", "title"], "'title'"),
        (["--response", "citation"], "citations"),
    ],
)
def test_bad_input_gets_one_sentence_and_no_archive(folder, arguments, sentence):
    status = run("build", "annals.jsonl", *arguments).status
    assert sentence in status
    assert "\n" not in status
    assert not list(folder.glob("*.db"))


def test_every_option_has_an_effect(folder):
    dated = [record | {"date": f"1880-{n % 12 + 1:02}-15"} for n, record in enumerate(toy((1880,)))]
    write_records(dated + toy((1881, 1882), 48)[24:], folder / "toy.jsonl")
    effects = {
        ("--topics", 3): "topics",
        ("--seed", 1): "archive",
        ("--drift", 2): "curves",
        ("--slice-years", 2): "slices",
        ("--slice-months", 6): "slices",
        ("--slice-days", 100): "slices",
        ("--title", "Ours"): "archive",
        ("--description", "Ours"): "archive",
        ("--withhold-text",): "texts",
        ("--stop-words", "cell"): "words",
        ("--where", "year>1880"): "documents",
    }

    def build(*options):
        assert run("build", "toy.jsonl", "--topics", 2, "--replace", *options).status == 0
        return contents("chronotopic.db")

    usual = build()
    assert [
        options for options, table in effects.items() if build(*options)[table] == usual[table]
    ] == []


def test_the_number_of_topics_can_be_chosen():
    assert "Fitted 3 topics" in run("build", "annals.jsonl", "--topics", "auto").out
    with open_archive("chronotopic.db") as snapshot:
        choice = snapshot.report("choice")
    assert choice["chosen"] == 3
    assert len(choice["curve"]) > 2


def test_a_response_is_predicted_even_where_it_is_blank(folder):
    records = journal()
    records[1]["citations"] = None
    write_records(records, folder / "annals.jsonl")
    result = run("build", "annals.jsonl", "--topics", 3, "--response", "citations")
    assert "predict 'citations' with a cross-validated R² of" in result.out
    blank = rows("chronotopic.db", "SELECT response, prediction FROM documents WHERE id = '1780-1'")
    assert blank == [(None, pytest.approx(11, abs=2))]
    [(body,)] = rows("chronotopic.db", "SELECT body FROM reports WHERE name = 'response'")
    assert json.loads(body)["r2_slda"] > 0.9


def test_a_terminal_shows_each_stage_with_its_time_left(capsys, monkeypatch):
    for name, value in {"TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    with progress_bars() as progress:
        progress("Reading [a]", 0, 0)
        progress("Fitting", 1, 4)
    shown = capsys.readouterr().err
    assert all(part in shown for part in ("Reading [a]", "Fitting", "100%", "0:00"))


def test_help_loads_nothing_heavy():
    script = (
        "import sys, chronotopic.cli.main\n"
        "print({'numba', 'polars', 'scipy', 'sklearn', 'sqlalchemy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
