import json
import os
from pathlib import Path

import polars as pl
import pytest
from exports import EXPORTS, TEXTS, TITLES, bag, read, write

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers import read_corpus
from chronotopic.modeling.readers.corpus.summary import summarise
from chronotopic.modeling.text.counting import count_words
from chronotopic.modeling.text.options import TextOptions

SAMPLES = Path(os.environ.get("CHRONOTOPIC_SAMPLES", Path(__file__).parents[4] / "shared/formats"))
RECORDS = [
    {"title": title, "year": year, "text": text}
    for title, year, text in zip(TITLES, (1880, 1999), TEXTS, strict=True)
]


def essentials(rows):
    return [{name: row[name] for name in ("title", "year", "text")} for row in rows]


def bags(paths):
    with read_corpus(paths) as corpus:
        counts = count_words(corpus, TextOptions(min_documents=1))
        return corpus.documents.to_dicts(), [bag(counts, i) for i in range(counts.X.shape[0])]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_known_by_its_content(tmp_path, name, line_end):
    corpus, rows = read(write(tmp_path, {"export.txt": EXPORTS[name].replace("\n", line_end)}))
    assert essentials(rows) == RECORDS
    assert name.replace("CSV", "delimited") in corpus.sources[0]["format"]
    assert not corpus.left_out


@pytest.mark.parametrize(
    ("name", "row", "field", "value"),
    [
        ("RIS", 1, "date", "1999-06"),
        ("RIS", 1, "row", 11),
        ("MEDLINE", 0, "url", "https://doi.org/10.1000/a"),
        ("MEDLINE", 1, "date", "1999-06-03"),
        ("Web of Science (plain text)", 0, "authors", ["Lovelace, A", "Born, M"]),
        ("Web of Science (plain text)", 1, "id", "WOS:2"),
        ("Scopus", 1, "id", "2-s2.0-2"),
        ("BibTeX", 0, "authors", ["Balázs, C.", "Born, Max"]),
        ("OpenAlex", 0, "authors", ["Ada Lovelace"]),
        ("arXiv", 0, "id", "0704.1880"),
        ("arXiv", 0, "date", "1880-04-02"),
        ("arXiv", 0, "authors", ["Ada Lovelace"]),
    ],
)
def test_an_exports_own_fields(tmp_path, name, row, field, value):
    assert read(write(tmp_path, {"export": EXPORTS[name]}))[1][row][field] == value


@pytest.mark.parametrize(
    "value",
    [
        RECORDS,
        {"title": "An export", "data": {"items": RECORDS}},
        {"a": RECORDS[0], "b": RECORDS[1]},
        {name: {"0": RECORDS[0][name], "1": RECORDS[1][name]} for name in RECORDS[0]},
        [
            {"text": r["text"], "metadata": {"title": r["title"], "year": r["year"]}}
            for r in RECORDS
        ],
    ],
)
def test_shapes_of_json(tmp_path, value):
    assert essentials(read(write(tmp_path, {"a.json": json.dumps(value)}))[1]) == RECORDS


def test_parquet_and_nested_fields_named_by_options(tmp_path):
    nested = [
        {"head": {"name": r["title"], "when": r["year"]}, "parts": [{"p": r["text"]}]}
        for r in RECORDS
    ]
    pl.DataFrame(nested).write_parquet(tmp_path / "a.data")
    columns = {"title": ("head.name",), "date": ("head.when",), "text": ("parts.p",)}
    assert essentials(read([tmp_path / "a.data"], columns=columns)[1]) == RECORDS


def test_a_broken_line_of_json_is_named(tmp_path):
    paths = write(tmp_path, {"a.jsonl": EXPORTS["JSON Lines"] + '\n{"title": "cut'})
    with pytest.raises(InputError, match=r"a\.jsonl, row 3: .*mend or remove"):
        read(paths)


def test_a_broken_bibtex_entry_is_accounted_for(tmp_path):
    corpus, rows = read(write(tmp_path, {"a.bib": EXPORTS["BibTeX"] + "@book{x, title = {cut"}))
    assert len(rows) == 2
    assert [(entry.row, "BibTeX" in entry.reason) for entry in corpus.left_out] == [(14, True)]


def test_xml_entities_are_not_loaded(tmp_path):
    (secret,) = write(tmp_path, {"secret.txt": "hidden"})
    entity = f'[<!ENTITY e SYSTEM "{secret.as_uri()}">]'
    xml = EXPORTS["PubMed XML"].replace('SYSTEM "pubmed.dtd"', entity).replace("On stars", "On &e;")
    assert [row["title"] for row in read(write(tmp_path, {"a.xml": xml}))[1]] == ["On cells", "On"]


def test_jstor_text_is_joined_to_its_catalogue(tmp_path):
    catalogue = [
        {"item_id": i, "title": f"T{i}", "is_part_of": "J", "published_date": "1901-02-03"}
        for i in "abc"
    ]
    files = {"a.jsonl": catalogue, "b.jsonl": [{"iid": "b", "full_text": ["one", "two"]}]}
    corpus, rows = read(write(tmp_path, files))
    assert essentials(rows) == [{"title": "Tb", "year": 1901, "text": "one\n\ntwo"}]
    assert corpus.records == 1
    assert "lists 2 articles whose text was not given" in corpus.notes[0]


def test_constellate_counts_are_tokenised_again(tmp_path):
    record = {"id": "a", "title": "T", "unigramCount": {"World:": 2, "world": 1, "the": 9, "7": 1}}
    assert bags(write(tmp_path, {"a.jsonl": [record]}))[1] == [{"world": 3}]


def test_both_layouts_of_data_for_research(tmp_path):
    chapter = (
        "<book><book-meta><book-title>Whole</book-title><pub-date><year>2014</year></pub-date>"
        "</book-meta>{}</book>"
    ).format(
        "".join(
            f"<book-part-meta><book-part-id>j.{n}</book-part-id><title-group><title>Part {n}"
            "</title></title-group></book-part-meta>"
            for n in (1, 2)
        )
    )
    write(
        tmp_path,
        {
            "old/citations.tsv": "id\ttitle\tjournaltitle\tpubdate\treviewed-work\n"
            '10.2307/1\t"Odd\tJ\t1912-10-01T00:00:00Z\t\t\n',
            "old/wordcounts/wordcounts_10.2307_1.CSV": "WORDCOUNTS,WEIGHT\nthe,9\ngene,2\n",
            "new/metadata/book-chapter-10.1_j.2.xml": chapter,
            "new/ngram1/book-chapter-10.1_j.2-ngram1.txt": "comet\t3\n",
            "new/ngram2/book-chapter-10.1_j.2-ngram2.txt": "comet tail\t3\n",
        },
    )
    rows, counts = bags([tmp_path])
    assert [(row["title"], row["year"]) for row in rows] == [('"Odd', 1912), ("Part 2", 2014)]
    assert counts == [{"gene": 2}, {"comet": 3}]


def test_ldac_finds_its_companions_beside_it(tmp_path):
    files = {"a.ldac": "2 0:1 1:4\n1 1:2\n", "a.tokens": "gene\ncomet\n", "a.titles": "One\nTwo\n"}
    rows, counts = bags(write(tmp_path, files)[:1])
    assert [row["title"] for row in rows] == ["One", "Two"]
    assert counts == [{"gene": 1, "comet": 4}, {"comet": 2}]


def test_dtm_slices_are_numbered_or_dated(tmp_path):
    write(tmp_path, {"a-mult.dat": "1 0:1\n1 1:2\n1 0:3\n", "a-seq.dat": "2\n1\n2"})
    corpus, rows = read([tmp_path])
    assert [row["year"] for row in rows] == [1, 2, 2]
    assert summarise(corpus)["min_year"] is None
    assert [row["year"] for row in read([tmp_path], first_year=1880)[1]] == [1880, 1881, 1881]


def test_uci_counts_from_one_and_keeps_an_empty_document(tmp_path):
    write(tmp_path, {"docword.a.txt": "3 \n2\n9\n1 2 5\n3 1 1\n\n", "vocab.a.txt": "gene\ncomet\n"})
    assert bags([tmp_path])[1] == [{"comet": 5}, {}, {"gene": 1}]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.dat": "1 0:1\n2 0:1\n"}, r"a\.dat, row 2: expected"),
        ({"a.dat": "1 5:1\n", "vocab.txt": "gene\n"}, "past the 1 words"),
        ({"a-mult.dat": "1 0:1\n1 0:1\n", "a-seq.dat": "1\n1"}, "covers only 1"),
        ({"a-mult.dat": "1 0:1\n", "a-seq.dat": "1\n2"}, "covers more"),
    ],
)
def test_counted_files_that_do_not_fit_together(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, files))


def test_the_royal_societys_json_and_markdown_are_one_article(tmp_path):
    about = {"identifier": "jstor-1", "title": "On cells", "year": 1669, "journal": "Transactions"}
    markdown = "# On stars\n\n**Year:** 1670  \n**Identifier:** jstor-{}  \n\n---\n\n{}\n"
    record = {"id": "bd85", "text": TEXTS[0], "created": "2026-01-12", "jstor_metadata": about}
    files = {
        "jstor-1.json": json.dumps(record, indent=2),
        "jstor-1.md": markdown.format(1, TEXTS[0]),
    }
    write(tmp_path, files | {"jstor-2.md": markdown.format(2, TEXTS[1]), "README.md": "About"})
    corpus, rows = read([tmp_path])
    assert [(row["id"], row["title"], row["year"], row["text"]) for row in rows] == [
        ("jstor-1", "On cells", 1669, TEXTS[0]),
        ("jstor-2", "On stars", 1670, TEXTS[1]),
    ]
    assert corpus.records == 2


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample exports are not in the repository")
def test_real_exports():
    keys = ("records", "with_text", "with_year", "min_year", "max_year", "first_title")
    for name, expected in json.loads((SAMPLES / "expected.json").read_bytes()).items():
        summary = summarise(read([SAMPLES / name])[0])
        assert {key: summary[key] for key in keys} == {key: expected[key] for key in keys}, name
