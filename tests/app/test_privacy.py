"""What is public is the owner's choice, on the site and in its static copy."""

import json

import pytest
from archives import rows, toy, write_records
from commands import run
from formats import query, restore
from sites import Site

from chronotopic.modeling.storage.folders import files_in

SECRET = "Zanzibar"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Untitled articles with private columns, a private record, a bad date and a stray file."""
    monkeypatch.chdir(tmp_path)
    private = {"email": f"a@{SECRET}.org", "shelf": "B7", "volume": 3, "status": "public"}
    records = [{**r, **private, "title": "", "text": f"Quite so. {r['text']}"} for r in toy()]
    records += [
        {**records[0], "id": "draft", "title": f"On {SECRET}", "status": "private"},
        {**records[0], "id": "misdated", "year": f'Quite so, it\'s "{SECRET}"'},
        {**records[0], "id": "empty", "title": "So", "text": "of the"},
    ]
    (tmp_path / "in").mkdir()
    write_records(records, tmp_path / "in/articles.jsonl")
    write_records([{**records[24], "id": "plan"}], tmp_path / f"in/{SECRET}.jsonl")
    (tmp_path / f"in/{SECRET}-salaries.json").write_text('[{"name": "A", "pay": 1}]')
    return tmp_path


def build(*options):
    result = run("build", "in", "--topics", 2, *options)
    assert result.status == 0
    return result.out


def holding(folder, words):
    return {name for name in files_in(folder) if words.encode() in (folder / name).read_bytes()}


def test_nothing_private_is_published_and_withheld_text_is_nowhere(folder):
    build("--where", "status=public")
    with Site("chronotopic.db") as site:
        article = site.json("/api/documents/d000")
        assert article["extra"] == {"volume": "3"}
        assert article["title"].startswith("Quite so")
        assert site.json("/api/fit/left-out")["items"] == [
            {"reason": "it does not meet --where status=public", "count": 2},
            {"reason": "its date has no usable year", "count": 1},
        ]
    with Site("chronotopic.db", withhold_text=True) as site:
        for page in ("/documents?q=cell", "/api/documents", "/compare?a=d000&b=d002", "/topics/0"):
            assert "Quite so" not in site.ok(page).text
    assert run("export", "tables", "--site", "site", "--withhold-text").status == 0
    assert holding(folder / "site", SECRET) == set()
    assert holding(folder / "site", "Quite so") == holding(folder / "tables", "Quite so") == set()
    # The owner gets the rows.
    assert f"articles.jsonl,25,draft,On {SECRET}" in (folder / "tables/left_out.csv").read_text()
    assert "articles.jsonl,27,empty,So," in (folder / "tables/unmodelled.csv").read_text()


def test_a_rebuild_keeps_the_choices_until_they_are_changed(folder, new_db):
    def published():
        with Site(new_db) as site:
            article, archive = site.json("/api/documents/d000"), site.json("/api/archive")
            shown = bool(article["text"]), sorted(article["extra"])
            return archive["title"], archive["description"], archive["documents"], *shown

    chosen = "--title", "X", "--description", "Credits", "--where", "status=public"
    build("--db", new_db, "--withhold-text", "--show-columns", "Shelf", *chosen)
    assert "Kept from the earlier build: --title," in build("--db", new_db, "--replace")
    assert published() == ("X", "Credits", 25, False, ["shelf", "volume"])
    other = run("build", write_records(toy(), folder / "a.jsonl"), "--db", new_db, "--replace")
    assert '--where "" lifts it' in other.status
    lifted = "--no-withhold-text", "--show-columns", "", "--description", "", "--where", ""
    build("--db", new_db, "--replace", *lifted)
    assert published() == ("X", "", 27, True, ["volume"])


def test_an_unknown_column_to_show_is_refused(folder):
    assert "No file has a column 'shlef'" in run("build", "in", "--show-columns", "shlef").status


def test_a_migrated_archive_is_as_private_and_loses_no_label(new_db):
    restore(new_db)
    [(text,)] = query(new_db, "SELECT text FROM texts WHERE document = 0")
    opening = text[:80].rsplit(" ", 1)[0] + "…"
    [(report,)] = query(new_db, "SELECT CAST(body AS text) FROM reports WHERE name = 'fit'")
    report = json.loads(report) | {"seconds": {}}
    report["notes"].append(f"Files with no articles in a known format: {SECRET}.xls.")
    lost = '["No new topic clearly matches “Optics” (light, rays, eye), which was hidden."]'
    for change in (
        f"documents SET title = '{opening}' WHERE number = 0",
        f"""texts SET extra = '{{"email": "{SECRET}", "pages": "1-2"}}'""",
        f"reports SET body = '{json.dumps(report)}' WHERE name = 'fit'",
        f"reports SET body = '{lost}' WHERE name = 'lost_labels'",
    ):
        query(new_db, f"UPDATE {change}")
    with Site(new_db) as site:
        article = site.json("/api/documents/1780-0")
        assert (article["title"], article["extra"]) == (opening, {"pages": "1-2"})
        assert SECRET not in site.ok("/api/fit").text
    with Site(new_db, withhold_text=True) as site:
        assert site.json("/api/documents/1780-0")["title"] == "1780-0"
    labels = rows(new_db, "SELECT topic, label, hidden FROM labels ORDER BY id")
    assert labels == [(0, "Chemistry", False), (None, "Optics", True)]
