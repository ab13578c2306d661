import json
import random

import pytest
from exports import read, write

from chronotopic.modeling.errors import InputError

RECORDS = [
    {
        "title": f"T{i}",
        "year": 1880 + i % 3,
        "text": f"text {i}",
        "lang": ["en", "la"][i % 2],
        "n": i,
    }
    for i in range(12)
]


def test_order_and_made_up_ids_do_not_depend_on_the_rows_order(tmp_path):
    shuffled = random.Random(0).sample(RECORDS, len(RECORDS))
    first, second, third = (
        [(row["id"], row["text"]) for row in read(write(tmp_path, {"a.jsonl": records}))[1]]
        for records in (RECORDS, shuffled, RECORDS[3:])
    )
    assert first == second
    assert set(third) < set(first)


def test_overlapping_exports_are_merged_by_identifier(tmp_path):
    files = {
        "a.csv": "EID,Title,Year,DOI,Abstract\ne1,On cells,1880,10.1000/A,N/A\n",
        "b.ris": "TY  - JOUR\nTI  - On Cells.\nAB  - Genes\nDO  - https://doi.org/10.1000/a\n",
        "c.csv": "EID,Title,Year,Cited by\ne1,On cells,1880,7\n",
    }
    corpus, (row,) = read(write(tmp_path, files))
    assert (row["id"], row["year"], row["text"]) == ("e1", 1880, "Genes")
    assert json.loads(row["extra"])["Cited by"] == "7"
    assert [entry.reason for entry in corpus.left_out] == [
        f"merged with the same article in {tmp_path}/a.csv, row 2"
    ] * 2
    assert corpus.records == 3


def test_different_articles_with_one_id_are_all_kept(tmp_path):
    files = {"a.csv": "id,title,text\n1,A,gene\n1,A,comet\n", "b.csv": "id,title,text\n1,B,star\n"}
    corpus, rows = read(write(tmp_path, files))
    assert sorted(row["text"] for row in rows) == ["comet", "gene", "star"]
    assert len({row["id"] for row in rows}) == 3
    assert "3 different records shared identifiers" in corpus.notes[0]


def test_identical_rows_without_ids_are_kept_apart(tmp_path):
    assert len({row["id"] for row in read(write(tmp_path, {"a.jsonl": RECORDS[:1] * 3}))[1]}) == 3


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        (["lang=LA", "n<6"], [1, 3, 5]),
        (["n>=10"], [10, 11]),
        (["year=1880|1881", "lang!=la"], [0, 4, 6, 10]),
        (["Title~t1"], [1, 10, 11]),
        (["text!~1", "year > 1881"], [2, 5, 8]),
    ],
)
def test_filters(tmp_path, where, kept):
    corpus, rows = read(write(tmp_path, {"a.jsonl": RECORDS}), where=tuple(where))
    assert sorted(int(row["title"][1:]) for row in rows) == kept
    assert all("--where" in entry.reason for entry in corpus.left_out)
    assert corpus.records == len(RECORDS)


@pytest.mark.parametrize(
    ("where", "message"), [("lang", "not a condition"), ("langs=en", "such as lang")]
)
def test_a_filter_that_makes_no_sense(tmp_path, where, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, {"a.jsonl": RECORDS}), where=(where,))


def test_a_field_inside_a_list_is_kept_when_named(tmp_path):
    records = [{"text": "a", "versions": [{"by": name}]} for name in ("x", "y")]
    rows = read(write(tmp_path, {"a.jsonl": records}), where=("versions.by=y",))[1]
    assert [json.loads(row["extra"]) for row in rows] == [{"versions.by": "y"}]


def merged(tmp_path, header, first, second):
    files = {"a.csv": f"{header}\n{first}\n", "b.csv": f"{header}\n{second}\n"}
    corpus, rows = read(write(tmp_path, files))
    return sorted((row["title"], row["text"]) for row in rows), len(corpus.left_out)


def test_chapters_that_share_a_doi_keep_their_own_texts(tmp_path):
    one, two, three = (f"10.1000/b,Part {i},{t}" for i, t in enumerate(("gene", "a star", "acid")))
    assert merged(tmp_path, "doi,title,text", f"{one}\n{two}", f"{two}\n{three}") == (
        [("Part 0", "gene"), ("Part 1", "a star"), ("Part 2", "acid")],
        1,
    )


def test_overlapping_exports_without_identifiers(tmp_path):
    assert merged(tmp_path, "title,text", "A,gene\nB,star", "B,star\nB,acid") == (
        [("A", "gene"), ("B", "acid"), ("B", "star")],
        1,
    )


@pytest.mark.parametrize(("name", "value"), [("id", "1"), ("pmid", "0")])
def test_a_row_number_or_placeholder_joins_nothing(tmp_path, name, value):
    rows = f"{value},Editorial,gene", f"{value},Editorial,a comet"
    assert merged(tmp_path, f"{name},title,text", *rows)[1] == 0


def test_two_copies_in_one_file_may_differ_by_a_notice(tmp_path):
    table = "doi,title,text\n10.1000/a,A,On the gene.\n10.1000/a,A,On the gene. © Us\n"
    assert len(read(write(tmp_path, {"a.csv": table}))[1]) == 1


@pytest.mark.parametrize(
    ("where", "kept"), [("date>=1900", "bcd"), ("date<=1900-06", "abc"), ("date=1900", "bc")]
)
def test_a_date_is_filtered_as_finely_as_asked(tmp_path, where, kept):
    paths = write(tmp_path, {"a.csv": "date,text\n1899-05,a\n1900-05-01,b\n1900-06-15,c\n1901,d"})
    assert "".join(row["text"] for row in read(paths, where=(where,))[1]) == kept


CELLS, STARS = {"year": 1880, "text": "gene"}, {"year": 1881, "text": "comet"}


@pytest.mark.parametrize(
    "value",
    [
        {"year": [1880, 1881], "text": ["gene", "comet"]},
        {"columns": ["year", "text"], "data": [[1880, "gene"], [1881, "comet"]]},
        {"title": "Ours", "date": "2024", "description": "All of it", "articles": [CELLS, STARS]},
        {"train": [CELLS], "test": [STARS]},
    ],
)
def test_every_record_is_found_in_a_json_object(tmp_path, value):
    rows = read(write(tmp_path, {"a.json": json.dumps(value)}))[1]
    assert [{name: row[name] for name in CELLS} for row in rows] == [CELLS, STARS]


def test_ris_records_whose_type_is_late_or_missing(tmp_path):
    text = "TI  - A\nTY  - JOUR\nER  -\nTY  - JOUR\nTI  - B\nER  -\nTI  - C\nER  -\n"
    rows = read(write(tmp_path, {"a.ris": text}))[1]
    assert sorted((row["title"], row["row"]) for row in rows) == [("A", 1), ("B", 4), ("C", 7)]
