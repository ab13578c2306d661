import json
import os
import random
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from archives import ASTRONOMY, AWKWARD, BIOLOGY, build_records, contents, rows, toy, write_records

from chronotopic.modeling import DTM
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.pipeline import Settings, build_archive, memory
from chronotopic.modeling.similarity import distances
from chronotopic.modeling.storage.curves import read_curves
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.grains import TOPICS


@pytest.fixture
def db(tmp_path):
    return tmp_path / "archive.db"


def dated(years):
    return [
        record | {"year": year} for record, year in zip(toy(count=len(years)), years, strict=True)
    ]


def spreads(db, word):
    [(number, topic)] = rows(db, f"SELECT id, topic FROM words WHERE word = '{word}'")
    with open_archive(db) as archive:
        return read_curves(archive, TOPICS, [number], spreads=True).spreads()[:, 0, topic]


def test_an_empty_year_has_wider_bands_and_no_share(db):
    build_records(toy(), db)
    assert rows(db, "SELECT label, documents FROM slices") == [
        ("1880", 12),
        ("1881", 0),
        ("1882", 12),
    ]
    shares = [share for (share,) in rows(db, "SELECT share FROM shares WHERE topic = 0")]
    assert shares == [pytest.approx(0.5, abs=0.01), None, pytest.approx(0.5, abs=0.01)]
    before, empty, after = spreads(db, "cell")
    assert empty > max(before, after)


def test_thin_years_are_kept_with_wide_intervals(db):
    build_records(dated([2009] * 2 + [2012] + [2020] * 200), db)
    years = rows(
        db,
        "SELECT label, documents, high - low FROM slices, shares "
        "WHERE id = slice AND topic = 0 AND documents > 0 ORDER BY id",
    )
    assert [year[:2] for year in years] == [("2009", 2), ("2012", 1), ("2020", 200)]
    assert min(years[0][2], years[1][2]) > 4 * years[2][2]
    bands = spreads(db, "star")
    assert min(bands[0], bands[3]) > bands[-1]


def test_slices_follow_the_calendar(db):
    build_records(dated([1880, 1889, 1890, 1899]), db, slice_width=10)
    assert rows(db, "SELECT label, documents FROM slices") == [("1880–1889", 2), ("1890–1899", 2)]
    build_records(dated(range(2000, 2022)), db, slice_width=5, replace=True)
    slices = rows(db, "SELECT label, documents FROM slices")
    assert slices[-1] == ("2020–2024", 2)
    assert [count for _, count in slices] == [5, 5, 5, 5, 2]


def test_a_steady_mix_has_a_flat_share_and_states_its_denominator(db):
    build_records(dated([2000] * 100 + [2001] * 100 + [2002] * 10), db)
    assert np.ravel(rows(db, "SELECT share FROM shares")) == pytest.approx(0.5, abs=0.01)
    assert rows(db, "SELECT modelled FROM slices") == [(100,), (100,), (10,)]


def test_the_order_of_rows_does_not_matter(db):
    build_records(toy(), db)
    ordered = contents(db)
    build_records(random.Random(1).sample(toy(), 24), db, replace=True)
    shuffled = contents(db)
    for table in ("archive", "arrays", "curves", "documents", "neighbours"):
        assert shuffled[table] == ordered[table]


def test_an_undated_row_is_reported_by_file_and_row(db):
    records = toy()
    del records[4]["year"]
    outcome = build_records(records, db)
    [(file, row, id, reason)] = rows(db, "SELECT file, row, id, reason FROM left_out")
    assert (file, row, id) == ("articles.jsonl", 5, "d004")
    assert "date" in reason
    assert outcome.report["records"] == 24


def test_every_row_is_accounted_for_and_keeps_its_own_text(new_db):
    texts = ["the of and", "star comet star", "zyzzyva", "cell gene gene", "star cell comet gene"]
    records = [{"id": f"r{n}", "title": "A", "year": 1900, "text": t} for n, t in enumerate(texts)]
    outcome = build_records(records, new_db)
    assert [(r.id, r.row) for r in outcome.unmodelled] == [("r0", 1), ("r2", 3)]
    assert len({record.reason for record in outcome.unmodelled}) == 2
    stored = rows(
        new_db, "SELECT text, tokens FROM documents JOIN texts ON document = number ORDER BY id"
    )
    assert stored == list(zip(texts, [0, 3, 0, 3, 4], strict=True))


def test_an_empty_article_has_no_topics_and_is_no_neighbour(db):
    empty = [{"id": f"e{n}", "title": "", "year": 1880, "text": "The."} for n in range(2)]
    build_records(toy() + empty, db)
    marked = rows(db, "SELECT number, topic FROM documents WHERE unmodelled IS NOT NULL")
    assert marked == [(12, None), (13, None)]
    assert not rows(
        db, "SELECT 1 FROM neighbours WHERE neighbour IN (12, 13) OR document IN (12, 13)"
    )
    assert not rows(db, "SELECT 1 FROM proportions WHERE document IN (12, 13)")
    assert rows(db, "SELECT documents, modelled FROM slices")[0] == (14, 12)
    with open_archive(db) as snapshot:
        assert not snapshot.array("dirichlet")[12:14].any()


def test_blank_lines_are_no_articles(db, tmp_path):
    table = tmp_path / "three.csv"
    table.write_text(
        "id,title,year,text\na,A,1900,cell gene\nb,B,1901,cell star\nc,C,1902,star gene\n\n\n"
    )
    outcome = build_archive([table], db, Settings(topics=2))
    assert (outcome.report["records"], outcome.left_out) == (3, [])


@pytest.mark.parametrize(("topics", "years"), [(1, (1880, 1882)), (2, (1880,)), (30, (1880, 1882))])
def test_the_smallest_and_the_oddest_shapes_fit(db, topics, years):
    build_records(toy(years), db, topics=topics)
    shares = np.ravel(rows(db, "SELECT share FROM topics"))
    assert (len(shares), shares.sum()) == (topics, pytest.approx(1))


def test_an_undated_archive_has_no_time(db):
    records = [{"id": record["id"], "text": record["text"]} for record in toy()]
    build_records(records, db)
    assert rows(db, "SELECT dated, era_years FROM archive") == [(False, None)]
    assert rows(db, "SELECT start, documents FROM slices") == [(None, 24)]
    assert rows(db, "SELECT DISTINCT other_era FROM neighbours") == [(False,)]
    with pytest.raises(InputError, match="No article has a date"):
        build_records(records, db, slice_width=5, replace=True)


def test_a_model_that_is_not_finite_is_never_stored(db, monkeypatch):
    fit = DTM.fit

    def overflow(self, *arguments, **options):
        fit(self, *arguments, **options).curves_.rate[-1, 0] = np.nan
        return self

    monkeypatch.setattr(DTM, "fit", overflow)
    with pytest.raises(InputError, match="was not stored"):
        build_records(toy(), db)
    assert not db.exists()


def test_another_process_on_one_core_builds_the_same_archive(db, tmp_path):
    path = write_records(toy(count=600), tmp_path / "articles.jsonl")
    build_archive([path], db, Settings(topics=3))
    other = tmp_path / "other.db"
    script = (
        "import os, sys; from pathlib import Path\n"
        "if sys.platform == 'linux': os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "from chronotopic.modeling.pipeline import Settings, build_archive\n"
        "build_archive([Path(sys.argv[1])], sys.argv[2], Settings(topics=3))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    subprocess.run([sys.executable, "-c", script, path, other], env=environment, check=True)
    assert contents(other) == contents(db)


def test_a_large_vocabulary_needs_no_word_by_word_matrix(db):
    import tracemalloc

    words = ["q" + "".join(letters) for letters in product("bcdfghjklmnprst", repeat=4)][:30_000]
    rng = random.Random(0)
    pool = [word for _ in range(5) for word in rng.sample(words, len(words))]
    records = [{"id": n, "year": 2000, "text": " ".join(pool[n * 300 :][:300])} for n in range(500)]
    tracemalloc.start()
    outcome = build_records(records, db)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert outcome.report["words"] > 29_000
    assert peak < 30_000**2 / 4


def test_a_job_too_large_for_memory_is_refused_before_the_fit(db, monkeypatch):
    monkeypatch.setattr(memory, "machine_memory", lambda: 500_000)
    monkeypatch.delattr(DTM, "fit")
    with pytest.raises(InputError, match=r"400 topics over 12 words.*fewer --topics"):
        build_records(toy((1880, 1980)), db, topics=400, slice_width=1)


def test_a_topic_has_one_id_in_every_table(db):
    subjects = [BIOLOGY] + [ASTRONOMY] * 6 + [["acid", "salt", "vapour", "alkali"]] * 3
    rng = random.Random(0)
    records = [
        {"id": n, "year": 1880 + n % 3, "text": " ".join(rng.choices(subjects[n % 10], k=40))}
        for n in range(100)
    ]
    build_records(records, db, topics=3)
    for topic, (words, share) in enumerate([(ASTRONOMY, 0.6), (subjects[-1], 0.3), (BIOLOGY, 0.1)]):
        [(name, found)] = rows(db, f"SELECT name, share FROM topics WHERE id = {topic}")
        assert found == pytest.approx(share, abs=0.03)
        assert set(name.split(", ")) <= set(words)
        for sql in (
            f"SELECT word FROM top_words WHERE topic = {topic} AND rank = 0",
            f"SELECT word FROM words WHERE topic = {topic}",
            f"SELECT text FROM texts, documents WHERE document = number AND topic = {topic}",
        ):
            assert {text.split()[0] for (text,) in rows(db, sql)} <= set(words)


def test_a_change_of_words_is_found(archive):
    [(topic,)] = rows(archive, "SELECT topic FROM words WHERE word = 'oxygen'")
    moving = rows(
        archive, f"SELECT direction, word FROM moving_words WHERE topic = {topic} AND rank = 0"
    )
    assert dict(moving) == {"rising": "oxygen", "falling": "phlogiston"}
    leaders = rows(archive, f"SELECT kind, name FROM leaders WHERE topic = {topic} AND rank = 0")
    assert dict(leaders) == {"author": "Joseph Black", "venue": "Annals of Chemistry"}


def test_stored_neighbours_are_the_nearest_and_keep_their_distance_in_time(archive):
    with open_archive(archive) as snapshot:
        roots, years = snapshot.array("roots"), snapshot.array("years")
        gap = snapshot.archive.era_years
    query = (
        "SELECT neighbour, distance FROM neighbours WHERE document = 0 AND other_era ORDER BY rank"
    )
    found, apart = map(list, zip(*rows(archive, query), strict=True))
    assert min(years[found]) >= years[0] + gap == 1785
    assert apart == pytest.approx(np.sort(distances(roots, roots[0])[years >= 1785])[:10], abs=1e-6)


def test_awkward_text_is_stored_as_text(archive):
    [(text,)] = rows(archive, "SELECT text FROM texts WHERE text LIKE '=SUM%%'")
    assert text.startswith(AWKWARD.replace("\0", "\ufffd"))


def test_withheld_text_is_nowhere_in_the_file(db):
    secret = "a most Private sentence"
    records = [record | {"summary": secret} for record in toy()]
    records[0] |= {"title": "", "text": f"{secret} on the cell"}
    build_records(records, db, withhold_text=True)
    assert secret.encode() not in db.read_bytes()
    assert rows(db, "SELECT DISTINCT text, extra FROM texts") == [(None, "{}")]


def test_the_report_names_no_folder_or_password(postgresql_archive):
    from postgres import PASSWORD

    with open_archive(postgresql_archive) as snapshot:
        report = snapshot.report("fit")
    assert [source["name"] for source in report["sources"]] == ["articles.jsonl"]
    assert PASSWORD not in json.dumps(report)
