import pytest
from archives import rows
from formats import restore


def check_views(db):
    sums = rows(db, "SELECT sum(proportion) FROM article_topics GROUP BY id")
    assert [total for (total,) in sums] == pytest.approx([1] * 191, abs=1e-5)
    means = "SELECT avg(proportion) FROM article_topics GROUP BY topic, slice ORDER BY topic, slice"
    shares = "SELECT share FROM topic_shares WHERE share IS NOT NULL ORDER BY topic, slice"
    assert rows(db, means) == [pytest.approx(share, abs=1e-5) for share in rows(db, shares)]
    largest = "documents JOIN article_topics a USING (id, topic) WHERE proportion > 0.33"
    assert rows(db, f"SELECT count(*) FROM {largest}") == [(191,)]
    authors = rows(db, "SELECT author FROM article_authors WHERE id = '1780-0'")
    assert sorted(authors) == [("Ann Hunter",), ("Émile Noël",)]
    assert rows(db, "SELECT text FROM article_texts WHERE id = 'empty'") == [("of the and",)]
    influences = "SELECT count(*) FROM {}influences"
    assert rows(db, influences.format("article_")) == rows(db, influences.format(""))
    if "://" not in db:  # PostgreSQL has checked its keys already.
        assert rows(db, "PRAGMA foreign_key_check") == []


def test_the_obvious_queries_give_the_right_answers(archive):
    check_views(archive)


def test_they_do_so_on_a_migrated_archive(new_db):
    check_views(restore(new_db))
    assert rows(new_db, "SELECT DISTINCT name FROM topic_shares WHERE topic = 0") == [
        ("Chemistry",)
    ]
