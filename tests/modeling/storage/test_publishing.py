import os
import sqlite3
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from archives import build_records, contents, journal, rows, toy, write_records
from interruptions import KILLED, fill_disk, interrupted_build, kill
from postgres import PASSWORD, free_port

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.pipeline import Settings, build_archive
from chronotopic.modeling.storage import sqlite_target, tables
from chronotopic.modeling.storage.database import Database, open_archive
from chronotopic.modeling.storage.labels import Label, edit_labels
from chronotopic.modeling.storage.location import Location, UnavailableError, sqlite_uri
from chronotopic.modeling.storage.publishing import store_report

ROOT = Path(__file__).parents[3]


def execute(db, *statements):
    engine = Location.parse(db).engine(writable=True)
    with engine.begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
    engine.dispose()


@pytest.fixture
def articles(tmp_path_factory):
    return write_records(journal(), tmp_path_factory.mktemp("input") / "articles.jsonl")


def labelled(db):
    build_records(toy(), db)
    edit_labels(db, {0: Label("Ours")})
    return contents(db)


def test_the_migration_makes_the_declared_tables(archive, monkeypatch):
    monkeypatch.setenv("CHRONOTOPIC_DB", archive)
    config = Config(toml_file=ROOT / "pyproject.toml")
    command.check(config)
    assert ScriptDirectory.from_config(config).get_current_head() == tables.FORMAT


def test_both_databases_hold_the_same_archive(sqlite_archive, postgresql_archive):
    assert contents(sqlite_archive) == contents(postgresql_archive)


def test_a_snapshot_cannot_write(archive):
    with pytest.raises(UnavailableError, match=r"read-?only"):
        rows(archive, "DELETE FROM topics")


def test_an_archive_is_replaced_only_on_request(new_db):
    before = labelled(new_db)
    with pytest.raises(InputError, match="add --replace"):
        build_records(journal(), new_db)
    with pytest.raises(InputError):
        build_records([{"id": "a", "year": 1880, "text": "the"}], new_db, replace=True)
    assert contents(new_db) == before


def test_an_ended_snapshot_does_not_keep_an_old_edition_in_memory(new_db):
    build_records(toy(), new_db)
    with closing(Database(new_db)) as database:
        with database.snapshot() as ended:
            roots = weakref.ref(ended.array("roots"))
        with database.snapshot() as same:
            assert same.array("roots") is roots()
        edit_labels(new_db, {0: Label("Ours")})
        with database.snapshot():
            assert roots() is None


def test_readers_see_one_whole_archive_or_the_other(new_db):
    build_records(toy(), new_db)
    database, stop = Database(new_db), threading.Event()

    def look():
        with database.snapshot() as snapshot:
            count = snapshot.connection.exec_driver_sql
            sizes = [snapshot.archive.documents, count("SELECT count(*) FROM documents").scalar()]
            stop.wait(0.02)
            sizes += [count("SELECT count(*) FROM texts").scalar(), len(snapshot.array("roots"))]
        assert len(set(sizes)) == 1
        return sizes[0]

    def read():
        seen = [look()]
        while not stop.is_set():
            seen.append(look())
        return [*seen, look()]

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read) for _ in range(3)]
        try:
            for count in (30, 36):
                build_records(toy(count=count), new_db, replace=True)
        finally:
            stop.set()
    database.close()
    for seen in (reader.result() for reader in readers):
        assert list(dict.fromkeys(seen)) == [24, 30, 36]


@pytest.mark.parametrize("stage", ["Describing the subtopics", "Publishing"])
def test_a_killed_build_leaves_the_archive_whole(new_db, articles, tmp_path, stage):
    before = labelled(new_db)
    assert interrupted_build(articles, new_db, stage, kill) == (KILLED, None)
    assert contents(new_db) == before
    assert build_records(toy(), new_db, replace=True).labels_kept == 1
    assert {path.name for path in tmp_path.iterdir()} <= {
        f"archive.db{suffix}" for suffix in ("", ".lock", ".edit.lock")
    }


def test_a_killed_fit_resumes_to_the_same_result(tmp_path, articles):
    resumed, straight = tmp_path / "resumed.db", tmp_path / "straight.db"
    assert (
        interrupted_build(articles, resumed, "Following topics through time", kill, calls=3)[0]
        == KILLED
    )
    assert not resumed.exists()
    assert build_archive([articles], resumed, Settings(topics=3)).resumed
    assert not build_archive([articles], straight, Settings(topics=3)).resumed
    assert contents(resumed) == contents(straight)


def test_a_full_disk_leaves_the_archive_whole(tmp_path, articles):
    pytest.importorskip("resource")
    db = tmp_path / "archive.db"
    before = labelled(db)
    _, sentence = interrupted_build(articles, db, "Indexing for search", fill_disk)
    assert sentence.startswith(f"Cannot use the database {db}: ")
    assert contents(db) == before
    assert not db.with_suffix(".db.draft").exists()


@pytest.mark.parametrize("stage", ["Following topics through time", "Writing the articles"])
def test_a_lost_connection_leaves_the_archive_whole(cluster, articles, stage):
    db = cluster.new_database()
    before = labelled(db)

    def cut(name, done, total):
        if name == stage:
            cluster.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                f"WHERE datname = '{db.rpartition('/')[2]}'"
            )

    with pytest.raises(UnavailableError, match="Cannot use the database") as failure:
        build_archive([articles], db, Settings(topics=3), replace_existing=True, progress=cut)
    assert PASSWORD not in str(failure.value)
    assert contents(db) == before
    assert rows(db, "SELECT 1 FROM pg_namespace WHERE nspname = 'chronotopic_draft'") == []


def test_a_second_build_is_refused_while_the_first_goes_on(new_db, articles):
    refusals = []

    def intrude(stage, done, total):
        if stage == "Writing links":
            with pytest.raises(InputError, match="Another build is writing") as refusal:
                build_records(toy(), new_db, replace=True)
            refusals.append(refusal)

    build_archive([articles], new_db, Settings(topics=3), progress=intrude)
    assert refusals
    assert rows(new_db, "SELECT count(*) FROM topics") == [(3,)]


def test_a_foreign_database_is_never_touched(new_db, tmp_path):
    Path(tmp_path, "archive.db").touch()
    table = "public.documents" if "://" in new_db else "documents"
    execute(new_db, f"CREATE TABLE {table} AS SELECT 7 AS loan")
    for attempt in (lambda: build_records(toy(), new_db, replace=True), lambda: contents(new_db)):
        with pytest.raises(InputError, match="not a Chronotopic archive"):
            attempt()
    execute(new_db, f"SELECT loan FROM {table}")
    assert [path.name for path in tmp_path.iterdir()] == ["archive.db"]


def test_a_file_that_is_no_database_is_never_touched(tmp_path, articles):
    before = articles.read_bytes()
    with pytest.raises(InputError, match="file is not a database"):
        build_records(toy(), articles, replace=True)
    assert articles.read_bytes() == before


def test_a_newer_archive_is_refused(new_db):
    build_records(toy(), new_db)
    execute(new_db, "UPDATE alembic_version SET version_num = 'chronotopic_9999'")
    for attempt in (lambda: build_records(toy(), new_db, replace=True), lambda: contents(new_db)):
        with pytest.raises(InputError, match="newer version"):
            attempt()


def test_what_the_owner_added_stops_a_rebuild_before_the_fit(new_db):
    labelled(new_db)
    elsewhere = "public." if "://" in new_db else ""
    execute(
        new_db,
        "CREATE TABLE search_notes AS SELECT 7 AS loan",
        "ALTER TABLE venues ADD COLUMN shelf text",
        f"CREATE VIEW {elsewhere}mine AS SELECT name FROM topics",
    )
    with pytest.raises(InputError, match=r"destroy .*mine, search_notes, venues.shelf\)"):
        build_archive([Path("not read yet.csv")], new_db, replace_existing=True)
    assert rows(new_db, "SELECT loan FROM search_notes") == [(7,)]


def rebuild_with(db, articles, action, **settings):
    """Rebuild from `articles`, and do something while the new archive is being written."""
    pending = [action]

    def progress(stage, done, total):
        if stage == "Publishing" and pending:
            pending.pop()()

    chosen = Settings(topics=3, **settings)
    return build_archive([articles], db, chosen, replace_existing=True, progress=progress)


def test_a_table_added_during_a_rebuild_is_not_lost(tmp_path, articles):
    db = tmp_path / "archive.db"
    labelled(db)
    with pytest.raises(InputError, match="would destroy"):
        rebuild_with(db, articles, lambda: execute(db, "CREATE TABLE notes AS SELECT 7"))
    assert rows(db, "SELECT * FROM notes") == [(7,)]


def test_edits_and_evaluations_made_during_a_rebuild_are_kept(new_db, articles):
    def work():
        edit_labels(new_db, {1: Label("Meanwhile")})
        store_report(new_db, "evaluation", {"score": 1}, fit=fit)

    build_archive([articles], new_db, Settings(topics=3))
    [(fit,)] = rows(new_db, "SELECT fit FROM archive")
    rebuild_with(new_db, articles, work, title="Anew")
    with open_archive(new_db) as snapshot:
        assert (snapshot.archive.title, snapshot.report("evaluation")) == ("Anew", {"score": 1})
    assert rows(new_db, "SELECT label FROM topics WHERE id = 1") == [("Meanwhile",)]
    build_records(toy(), new_db, replace=True)
    with open_archive(new_db) as snapshot:
        assert snapshot.report("evaluation") is None  # It was about another fit.


def test_the_file_keeps_its_owner_and_permissions(tmp_path):
    db = tmp_path / "archive.db"
    build_records(toy(), db)
    db.chmod(0o640)
    if getattr(os, "geteuid", lambda: 1)() == 0:
        os.chown(db, 1234, 5678)
    before = db.stat()
    build_records(toy(count=30), db, replace=True)
    after = db.stat()
    assert (after.st_uid, after.st_gid, after.st_mode) == (
        before.st_uid,
        before.st_gid,
        before.st_mode,
    )


def test_a_file_that_cannot_be_renamed_over_is_rebuilt_under_its_readers(tmp_path, monkeypatch):
    def as_on_windows(path, target, replace=Path.replace):
        if Path(target) == db:
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    db = tmp_path / "archive.db"
    labelled(db)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(sqlite_target, "SQLITE_TIMEOUT", 0.1)
    with closing(Database(db)) as site:
        with site.snapshot(), pytest.raises(InputError, match=r"is kept as .*archive\.db\.new"):
            build_records(toy(count=30), db, replace=True)  # This reader never finishes.
        assert rows(f"{db}.new", "SELECT documents FROM archive") == [(30,)]
        assert build_records(toy(count=36), db, replace=True).labels_kept == 1
        with site.snapshot() as snapshot:
            assert snapshot.archive.documents == len(snapshot.array("tokens")) == 36


def test_a_network_drives_server_is_part_of_the_path(tmp_path):
    assert (
        sqlite_uri(PureWindowsPath(r"\\server\share\a #1.db"))
        == "file:////server/share/a%20%231.db"
    )
    assert sqlite_uri(PureWindowsPath(r"C:\a.db")) == "file:///C:/a.db"


def test_sqlite_needs_no_postgresql_driver():
    code = "import sys, chronotopic.modeling.storage.labels; sys.exit('psycopg' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_database_that_cannot_hold_every_letter_is_refused_at_once(cluster):
    cluster.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    with pytest.raises(InputError, match="must be a UTF-8 database"):
        build_archive([Path("not read yet.csv")], cluster.url("latin"))


@pytest.mark.parametrize("rebuild", [False, True])
def test_an_edit_that_was_cut_short_is_undone(tmp_path, rebuild):
    live, crashed = tmp_path / "live.db", tmp_path / "crashed.db"
    labelled(live)
    with closing(sqlite3.connect(live)) as connection:
        connection.execute("PRAGMA cache_size = 1")
        connection.execute("UPDATE topics SET label = hex(randomblob(50000))")
        for suffix in ("", "-journal"):
            Path(f"{crashed}{suffix}").write_bytes(Path(f"{live}{suffix}").read_bytes())
    if rebuild:
        build_records(toy(), crashed, replace=True)
    assert rows(crashed, "SELECT label FROM topics ORDER BY id") == [("Ours",), (None,)]


def test_no_archive_is_said_plainly_and_none_is_made(new_db, tmp_path):
    for attempt in (lambda: contents(new_db), lambda: edit_labels(new_db, {0: Label("x")})):
        with pytest.raises(UnavailableError, match="There is no archive"):
            attempt()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/a",
        "postgresql://me@127.0.0.1:{port}/a?password=hunter2",
        "postgresql://me:x@hunter2@127.0.0.1:{port}/a",
        "postgresql://me:hunter2@127.0.0.1:port/a",
        "mysql://me:hunter2@127.0.0.1/a",
    ],
)
def test_a_password_is_never_told(url):
    with pytest.raises(InputError) as failure:
        contents(url.format(port=free_port()))
    assert "hunter2" not in str(failure.value)
    assert "\n" not in str(failure.value)


def test_a_report_is_added_only_to_the_fit_it_describes(new_db):
    build_records(toy(), new_db)
    with open_archive(new_db) as snapshot:
        old = snapshot.archive
    for score in (1.0, float("nan")):
        store_report(new_db, "evaluation", {"score": score}, fit=old.fit)
    with pytest.raises(InputError, match="rebuilt meanwhile"):
        store_report(new_db, "evaluation", {"score": 3}, fit="another")
    with open_archive(new_db) as snapshot:
        assert snapshot.report("evaluation") == {"score": None}
        assert snapshot.archive.edition != old.edition
