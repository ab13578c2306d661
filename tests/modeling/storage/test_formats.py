from concurrent.futures import ThreadPoolExecutor

import pytest
from archives import build_records, journal, rows
from formats import FIXTURES, query, restore
from sites import Site

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage import migration
from chronotopic.modeling.storage.labels import Label, edit_labels
from chronotopic.modeling.storage.tables import FORMAT

VERSION = "SELECT version_num FROM alembic_version"
TEXTS = "SELECT id, text FROM documents JOIN texts ON number = document ORDER BY id"


def test_every_earlier_format_has_a_fixture():
    assert {f"chronotopic_{n:04}" for n in range(1, int(FORMAT[-4:]))} <= set(FIXTURES)


@pytest.mark.parametrize("revision", FIXTURES)
def test_an_archive_of_any_released_format_is_served_and_rebuilt(revision, new_db):
    texts = query(restore(new_db, revision), TEXTS)
    with Site(new_db) as client:
        for page in ("/", "/topics/0", "/documents/1780-0", "/words/oxygen", "/map", "/fit"):
            assert client.get(page).status_code == 200
        assert client.get("/api/documents?q=naive").json()["total"] == 1
        placed = client.post("/api/infer", json={"text": "acid salt oxygen", "year": 1795})
        assert "Chemistry" in placed.text
    assert query(new_db, VERSION) == [(FORMAT,)]
    assert query(new_db, TEXTS) == texts
    build_records(journal(), new_db, topics=3, replace=True)
    assert rows(new_db, "SELECT label FROM topics WHERE id = 0") == [("Chemistry",)]


def test_an_edit_migrates_first(new_db):
    edit_labels(restore(new_db), {1: Label("Stars")})
    assert query(new_db, VERSION) == [(FORMAT,)]
    labels = query(new_db, "SELECT label FROM topics ORDER BY id")
    assert labels == [("Chemistry",), ("Stars",), (None,)]


def test_a_failed_migration_changes_nothing(new_db, monkeypatch):
    def fail_at_the_end(connection, run=migration.run_migrations):
        run(connection)
        connection.exec_driver_sql("SELECT * FROM no_such_table")

    before = query(restore(new_db), "SELECT * FROM archive")
    monkeypatch.setattr(migration, "run_migrations", fail_at_the_end)
    with pytest.raises(InputError, match="chronotopic migrate --db"):
        rows(new_db, VERSION)
    assert query(new_db, VERSION) == [("chronotopic_0001",)]
    assert query(new_db, "SELECT * FROM archive") == before
    monkeypatch.undo()
    with ThreadPoolExecutor() as pool:  # Several readers arrive at once, and one migrates.
        assert list(pool.map(rows, [new_db] * 3, [VERSION] * 3)) == [[(FORMAT,)]] * 3


def test_a_role_that_may_only_read_is_told_what_to_run(cluster):
    db = restore(cluster.new_database())
    cluster.execute("CREATE ROLE visitor LOGIN PASSWORD 'secret' IN ROLE pg_read_all_data")
    visitor = f"postgresql://visitor:secret@{db.partition('@')[2]}"
    with pytest.raises(InputError, match=r"older format.*chronotopic migrate --db") as refusal:
        rows(visitor, VERSION)
    assert "secret" not in str(refusal.value)
    assert rows(db, VERSION) == rows(visitor, VERSION) == [(FORMAT,)]
