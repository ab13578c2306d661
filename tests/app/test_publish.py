from urllib.parse import unquote, urldefrag

import pytest
from archives import build_records, toy
from lxml import html
from sites import Site, targets, words_of

from chronotopic.app.publish import publish
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.labels import Label, edit_labels

IDS = ["10.1000/x", "Case", "case", "index", "con", "../up", "a" * 400, "статья"]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    dated = toy(years=(1882, 1887))
    records = [{**r, "authors": ["A. Hunter"], "text": f"Quite so. {r['text']}"} for r in dated]
    for record, name in zip(records, IDS, strict=False):
        record["id"] = name
    place = str(tmp_path_factory.mktemp("toy") / "archive.db")
    build_records(records, place, slice_width=5)  # The first slice starts before the archive.
    return place


def test_the_site_has_every_article_no_broken_link_and_nothing_that_needs_a_server(db, tmp_path):
    publish(db, tmp_path / "site")
    assert [entry.name for entry in tmp_path.iterdir()] == ["site"]
    files = [file for file in (tmp_path / "site").rglob("*") if file.is_file()]
    assert len({str(file).casefold() for file in files}) == len(files)
    titles = set()
    for file in (file for file in files if file.suffix == ".html"):
        page = html.fromstring(file.read_text("utf-8"))
        titles.add(words_of(page.find(".//h1")))
        assert not page.xpath("//form")
        for link in targets(page):
            target = unquote(urldefrag(link).url)
            assert not target or (file.parent / target).resolve() in files, (file, link)
    assert titles >= {record["title"] for record in toy()} | {"1882", "A. Hunter", "gene"}
    assert "No. 20" in (tmp_path / "site/documents/d020.article.bib").read_text("utf-8")
    assert "Quite so" in (tmp_path / "site/documents/d020.html").read_text("utf-8")


def test_each_json_file_is_the_apis_own_reply(db, tmp_path):
    publish(db, tmp_path)
    with Site(db) as site:
        for name in ("documents", "documents/d020", "words/gene", "years/1882", "topics/0"):
            assert (tmp_path / f"api/{name}.json").read_text("utf-8") == site.ok(
                f"/api/{name}"
            ).text


def test_the_parts_of_a_long_text_share_one_json_file(tmp_path):
    records = toy()
    records[0]["text"] = "cell gene " * 9_000
    build_records(records, str(tmp_path / "long.db"))
    publish(tmp_path / "long.db", tmp_path / "site")
    second = (tmp_path / "site/documents/d000.part-2.html").read_text("utf-8")
    assert 'href="../api/documents/d000.json"' in second
    assert [file.name for file in tmp_path.glob("site/api/documents/d000*")] == ["d000.json"]


@pytest.mark.parametrize("has_manifest", [True, False])
def test_a_new_export_removes_only_what_the_old_one_wrote(db, tmp_path, has_manifest):
    site, larger = tmp_path / "site", tmp_path / "larger.db"
    build_records([{**r, "text": f"Quite so. {r['text']}"} for r in toy(count=26)], larger)
    publish(larger, site)
    if not has_manifest:  # As the first release left it.
        (site / ".chronotopic-files").unlink()
    own = ["CNAME", "map.png", "documents/scan.pdf", "documents/notes.html", "words/mine.csv"]
    for name in own:
        (site / name).write_text("mine")
    (site / ".chronotopic-draft/files").mkdir(parents=True)  # From an export that was killed.
    (site / ".chronotopic-draft/files/half.html").write_text("Quite so")
    publish(db, site, withhold_text=True)
    assert [(site / name).read_text() for name in own] == ["mine"] * len(own)
    assert not [*site.rglob("d025*"), *site.rglob("half.html")]
    assert not [f for f in site.rglob("*") if f.is_file() and b"Quite so" in f.read_bytes()]


def test_an_archive_that_changes_meanwhile_is_not_published(new_db, tmp_path):
    def relabel(*_):
        edit_labels(new_db, {0: Label("Renamed")})

    build_records(toy(), new_db)
    with pytest.raises(InputError, match="changed while"):
        publish(new_db, tmp_path / "out/site", relabel)
    assert not list((tmp_path / "out").iterdir())


def test_a_folder_of_other_files_is_refused(db, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        publish(db, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"
