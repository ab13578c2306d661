"""One damaged record is left out with its reason, unless it could hide others."""

import pytest
from exports import read, write

from chronotopic.modeling.errors import InputError

AROUND = {
    "a.csv": '"title","year","text"\n"A","1880","a"\n{}\n"C","1882","c"\n',
    "a.tsv": '"title"\t"year"\t"text"\n"A"\t"1880"\t"a"\n{}\n"C"\t"1882"\t"c"\n',
    "a.jsonl": '{{"title": "A"}}\n\n{}\n{{"title": "C"}}\n',
    "a.bib": "@book{{a, title = {{A}}}}\n\n{}\n@book{{c, title = {{C}}}}\n",
}


@pytest.mark.parametrize(
    ("name", "damaged"),
    [
        ("a.csv", '"On "B" cells","1881","b"'),
        ("a.csv", '"B","1881","one line\nand "another" line"'),
        ("a.tsv", '"On "B" cells"\t"1881"\t"b"'),
        ("a.jsonl", '{"title": "On "B" cells"}'),
        ("a.bib", "@book{b, title = {B} abstract = {b}}"),
    ],
)
def test_the_other_records_are_read(tmp_path, name, damaged):
    corpus, rows = read(write(tmp_path, {name: AROUND[name].format(damaged)}))
    assert sorted(row["title"] for row in rows) == ["A", "C"]
    assert [entry.row for entry in corpus.left_out] == [3]


@pytest.mark.parametrize(
    ("name", "damaged"),
    [
        ("a.csv", '"B","1881","never closed'),
        ("a.csv", '"On "B" cells","1881","one line\nand another"'),
        ("a.jsonl", '{"title": "cut{"title": "D"}'),
    ],
)
def test_damage_that_could_hide_a_record_stops_the_run(tmp_path, name, damaged):
    with pytest.raises(InputError, match="row 3"):
        read(write(tmp_path, {name: AROUND[name].format(damaged)}))


@pytest.mark.parametrize(
    "file",
    [
        {"b.xml": "<article><front>"},
        {"b.json": '{"title": "B", "text": "cut'},
        {"b.pdf": "%PDF-1.4 cut"},
        {"b-ngram1.txt": "gene\t1\ncut\n"},
    ],
)
def test_a_damaged_file_of_one_article_among_others(tmp_path, file):
    (path,) = write(tmp_path, file)
    with pytest.raises(InputError, match=path.name):
        read([path])
    write(tmp_path, {"a.txt": "gene"})
    corpus, rows = read([tmp_path])
    assert (len(rows), [entry.file for entry in corpus.left_out]) == (1, [path.as_posix()])
