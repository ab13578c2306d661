import bz2
import gzip
import hashlib
import io
import lzma
import tarfile
import zipfile

import pytest
from exports import EXPORTS, TITLES, read, write

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.io import limits

TABLE = EXPORTS["CSV"].encode()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in files.items():
            bundle.writestr(name, content)
    return data.getvalue()


def tarred(content):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as bundle:
        entry = tarfile.TarInfo("./a.csv")
        entry.size = len(content)
        bundle.addfile(entry, io.BytesIO(content))
    return data.getvalue()


PACKED = {
    "gzip": gzip.compress(TABLE),
    "bzip2": bz2.compress(TABLE),
    "xz": lzma.compress(TABLE),
    "tar": tarred(TABLE),
    "zip": zipped({"x/a.csv": TABLE, "__MACOSX/x/._a.csv": b"\0", "x/paper.pdf": b"%PDF-1.4"}),
    "nested": zipped({"in.zip": zipped({"a.csv.gz": gzip.compress(TABLE)})}),
}


@pytest.mark.parametrize("name", PACKED)
def test_packing_is_known_by_content(tmp_path, name):
    assert [row["title"] for row in read(write(tmp_path, {"download": PACKED[name]}))[1]] == TITLES


@pytest.mark.parametrize("name", PACKED)
def test_a_download_cut_short(tmp_path, name):
    with pytest.raises(InputError, match="download is damaged or cut short"):
        read(write(tmp_path, {"download": PACKED[name][:-30]}))


def test_the_checksum_is_of_the_users_file(tmp_path):
    corpus, _ = read(write(tmp_path, {"a.csv.gz": PACKED["gzip"]}))
    assert corpus.sources[0]["sha256"] == hashlib.sha256(PACKED["gzip"]).hexdigest()


def test_texts_dated_by_their_names_or_folders(tmp_path):
    prose = "Year, Month, Day\n1701, 2, 3"
    write(
        tmp_path,
        {
            "1880-07-02_on_cells.txt": prose,
            "1999/a.txt": "comet",
            "1998/a.txt": "star",
            "b.txt": "x",
            "c.png": b"\x89PNG",
        },
    )
    corpus, rows = read([tmp_path])
    assert [(row["date"] or row["year"], row["text"]) for row in rows] == [
        ("1880-07-02", prose),
        (1998, "star"),
        (1999, "comet"),
    ]
    assert [(entry.id, entry.reason) for entry in corpus.left_out] == [("b", "it has no date")]
    assert any("c.png" in note for note in corpus.notes)


@pytest.mark.parametrize(
    "table", ["filename,year\ntexts/a.txt,1880\nB.TXT,1881\n", "id,year\na,1880\nb,1881\n"]
)
def test_texts_dated_by_a_table(tmp_path, table):
    write(tmp_path, {"list.csv": table, "texts/a.txt": "gene", "texts/b.txt": "comet"})
    corpus, rows = read([tmp_path])
    assert [(row["year"], row["text"]) for row in rows] == [(1880, "gene"), (1881, "comet")]
    assert corpus.records == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"%PDF-1.4", "a PDF that is damaged"),
        (bytes(range(256)) * 40, "no format"),
    ],
)
def test_a_named_file_that_holds_no_articles(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, {"a.dat": content}))


def test_a_missing_file_and_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match=r"a\.csv does not exist"):
        read([tmp_path / "a.csv"])
    with pytest.raises(InputError, match="Nothing in"):
        read([tmp_path])


def test_an_encoding_that_had_to_be_judged_is_told(tmp_path):
    corpus, _ = read(
        write(tmp_path, {"a.csv": "year,text\n1880,The café’s élite\n".encode("cp1252")})
    )
    assert "a.csv was read as Windows-125" in corpus.notes[0]


def test_the_wrong_encoding_is_named_and_the_right_one_obeyed(tmp_path):
    paths = write(tmp_path, {"a.csv": "text\nΩ\n".encode("cp1253")})
    assert read(paths, encoding="cp1253")[1][0]["text"] == "Ω"
    with pytest.raises(InputError, match="not utf-8 throughout"):
        read(paths, encoding="utf-8")


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})])
def test_a_file_that_expands_without_measure(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 100_000)
    with pytest.raises(InputError, match="expands to more than 200 times"):
        read(write(tmp_path, {"a.csv.gz": pack(b"text\n" + b"\n" * 4_000_000)}))


def test_packing_without_end(tmp_path):
    data = TABLE
    for _ in range(6):
        data = gzip.compress(data)
    with pytest.raises(InputError, match="packed too many times"):
        read(write(tmp_path, {"a.gz": data}))


@pytest.mark.parametrize(
    "content",
    [
        "text\n" + "a" * 2_000,
        'text\n"' + "a\n" * 2_000 + '"',
        "TY  - JOUR\n" + "KW  - a\n" * 2_000,
        "1 0:999999999\n",
        '{"unigramCount": {"gene": 999999999}}',
    ],
    ids=["line", "cell", "tags", "lda-c", "counts"],
)
def test_a_record_past_the_limit(tmp_path, monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_RECORD", 1_000)
    with pytest.raises(InputError, match=r"row [12]: a record is longer than the limit"):
        read(write(tmp_path, {"a.csv": content}))


def test_files_of_one_name_keep_their_own_texts(tmp_path):
    write(tmp_path, {"1880/a.txt": "gene", "1881/a.txt": "a comet"})
    write(tmp_path, {"list.csv": "Scan,year\n1880/a.txt,1880\n"})
    assert [row["text"] for row in read([tmp_path])[1]] == ["gene", "a comet"]
    write(tmp_path, {"list.csv": "file,year\na.txt,1880\n"})
    with pytest.raises(InputError, match=r"row 2 could mean .*1880/a\.txt or .*1881/a\.txt"):
        read([tmp_path])


def test_an_arxiv_number_is_no_year(tmp_path):
    write(tmp_path, {"1706.03762.txt": "gene"})
    assert not read([tmp_path])[0].dated


def test_a_name_that_is_not_unicode(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w", format=tarfile.GNU_FORMAT) as bundle:
        bundle.add(write(tmp_path, {"a": "gene"})[0], "caf\udce9.txt")
    assert read([tmp_path / "a.tar"])[1][0]["title"].startswith("caf")


def test_what_desktops_leave_in_a_folder(tmp_path):
    compound = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
    write(tmp_path, {"a.csv": TABLE, "Thumbs.db": compound, "desktop.ini": "", "b.msg": compound})
    corpus, rows = read([tmp_path])
    assert len(rows) == 2
    assert corpus.notes == [f"Files with no articles in a known format: {tmp_path}/b.msg."]


def test_more_bundles_than_a_process_may_open(tmp_path):
    resource = pytest.importorskip("resource")
    write(tmp_path, {f"{n}.zip": zipped({f"a{n}.txt": f"gene {n}"}) for n in range(300)})
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
    try:
        rows = read([tmp_path])[1]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)
    assert {row["text"] for row in rows} == {f"gene {n}" for n in range(300)}


@pytest.mark.parametrize("bundled", [False, True])
def test_a_name_that_macos_has_decomposed(tmp_path, bundled):
    name = "Mu\u0308ller.txt"
    # Its zips hold the name in UTF-8 without the flag that says so.
    bundle = zipped({"Mu__ller.txt": "gene"}).replace(b"Mu__ller.txt", name.encode())
    files = {"a.zip": bundle} if bundled else {name: "gene"}
    write(tmp_path, files | {"list.csv": "file,year\nMüller.txt,1880\n"})
    assert [(row["year"], row["text"]) for row in read([tmp_path])[1]] == [(1880, "gene")]


def test_a_few_western_accents(tmp_path):
    abstract = "Mosses were weighed on the roofs of farms in the hills, and in the towns below."
    text = f"TY  - JOUR\nTI  - On moss\nAU  - Núñez, Inés\nAB  - {abstract}\nER  - \n"
    rows = read(write(tmp_path, {"a.ris": text.encode("cp1252")}))[1]
    assert rows[0]["authors"] == ["Núñez, Inés"]
