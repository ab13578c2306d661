from archives import rows, toy, write_records
from sites import Site

from chronotopic.modeling.pipeline import Settings, build_archive
from chronotopic.modeling.storage.addresses import Published, assign, fingerprint


def test_every_address_outlasts_a_second_file_with_the_same_ids(new_db, tmp_path):
    def build(*files):
        build_archive(files, new_db, Settings(topics=2), replace_existing=True)
        return dict(rows(new_db, "SELECT id, title FROM documents"))

    records = [{**record, "id": n % 20 + 1} for n, record in enumerate(toy(count=40))]
    first = write_records(records[:20], tmp_path / "a.jsonl")
    second = write_records(records[20:], tmp_path / "b.jsonl")
    published = build(first)
    both = build(first, second)
    assert len(both) == 40
    assert both.items() > published.items()
    assert build(second).items() == both.items() - published.items()  # "1" opens no other article.
    assert build(second, first) == both


def test_an_old_address_opens_an_article_whose_source_has_gained_ids(tmp_path):
    db, path = tmp_path / "archive.db", tmp_path / "a.jsonl"
    write_records([{**record, "id": ""} for record in toy()], path)
    build_archive([path], db, Settings(topics=2))
    [(address,)] = rows(db, "SELECT id FROM documents WHERE title = 'No. 3'")
    build_archive([write_records(toy(), path)], db, Settings(topics=2), replace_existing=True)
    with Site(str(db)) as site:
        assert site.json(f"/api/documents/{address}")["id"] == "d003"
        assert "No. 3" in site.ok(f"/documents/{address}").text


def settle(old, new, made_up=True):
    """Both map ids to (title, text)."""
    marks = [{id: fingerprint(a, 1880, None, b) for id, (a, b) in s.items()} for s in (old, new)]
    published = Published(marks[0], set(old))
    return assign(published, list(new), [made_up] * len(new), list(marks[1].values())).ids


def test_a_corrected_article_keeps_its_made_up_id():
    text = [" ".join(f"word{n}x{i}" for i in range(30)) for n in range(5)]
    old = {"a": ("On air", text[0]), "b": ("", text[1]), "c": ("", text[2]), "d": ("Eror", text[3])}
    new = {
        "w": ("On air", "Wholly rewritten."),
        "x": ("", f"{text[1]} More."),
        "y": ("", f"Abstract: {text[2]}"),
        "z": ("Error", text[3]),
        "other": ("", text[4]),
    }
    assert settle(old, new) == ["a", "b", "c", "d", "other"]


def test_a_common_title_identifies_nothing():
    old = {"a": ("Errata", "one"), "b": ("Errata", "two")}
    assert settle(old, {"b": ("Errata", "two"), "c": ("Errata", "three")}) == ["b", "c"]


def test_ids_that_are_row_numbers_do_not_shift_addresses():
    old = {"1": ("A", "a"), "2": ("B", "b")}
    new = {"1": ("New", "n"), "2": ("A", "a"), "3": ("B", "b")}
    assert settle(old, new, made_up=False) == ["1-2", "1", "3"]


def test_a_sources_id_stands_when_all_else_is_corrected():
    assert settle({"1": ("A", "a")}, {"1": ("B", "b")}, made_up=False) == ["1"]
