"""One article as each database or editor writes it."""

import json

import pytest
from exports import bag, read, write

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers import read_corpus
from chronotopic.modeling.text.counting import count_words
from chronotopic.modeling.text.options import TextOptions

TEI = (
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>On cells'
    "</title><author><persName><forename>Max</forename><surname>Born</surname></persName>"
    "<affiliation>Bonn</affiliation></author></titleStmt><publicationStmt><date>2011</date>"
    '</publicationStmt><sourceDesc><bibl><title level="j">Nature</title><date when="1880-07"/>'
    "</bibl></sourceDesc></fileDesc></teiHeader><text><body><p>The<lb/><fw>12</fw>"
    '<choice><sic>gone</sic><corr>ge<lb break="no"/>ne</corr></choice>.</p></body></text></TEI>'
)
ARTICLE = {
    "Cochrane's RIS": "Record #1 of 1\n\nTY  -  JOUR\nTI  -  On cells\nAU  -  Max Born\n"
    "PY  -  1880\nDA  -  Jul\nJO  -  Nature\nAB  -  The gene.\nER  -  \n",
    "Cochrane's CSV": "CENTRAL ID,Author(s),Title,Source,Year,Month,Abstract\n"
    "CN-1,Max Born,On cells,Nature,1880,7,The gene.\n",
    "Embase": "Title,Author Names,Source,Abstract\nOn cells,Max Born,"
    "Nature (1880) 3:3 (15-21). Date of Publication: Jul 1880,The gene.\n",
    "RefWorks' table": "Authors, Primary\tTitle Primary\tPeriodical Full\tPub Year\tAbstract\n"
    "Max Born\tOn cells\tNature\t1880-07\tThe gene.\n",
    "RefWorks' tags": "RT Journal Article\nA1 Max Born\nT1 On cells\nJF Nature\nYR 1880\n"
    "FD Jul\nAB The gene.\n",
    "EndNote's tags": "%0 Journal Article\n%A Max Born\n%T On\ncells\n%J Nature\n%D 1880\n"
    "%8 Jul\n%X The gene.\n",
    "EndNote's XML": "<xml><records><record><contributors><authors><author><style>Max Born</style>"
    "</author></authors></contributors><titles><title><style>On </style><style>cells</style>"
    "</title><secondary-title>Nature</secondary-title></titles><dates><year>1880</year><pub-dates>"
    "<date>Jul</date></pub-dates></dates><abstract>The gene.</abstract></record></records></xml>",
    "TEI": TEI,
    "a TEI corpus": f'<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">{TEI}</teiCorpus>',
    "Scopus API": '{"search-results": {"entry": [{"eid": "2-s2.0-1", "dc:title": "On cells", '
    '"dc:creator": "Born M.", "author": [{"given-name": "Max", "surname": "Born"}], '
    '"prism:coverDate": "1880-07", "prism:publicationName": "Nature", '
    '"dc:description": "The gene."}]}}',
    "BibTeX in early access": "@article{a,\nAuthor = {Max Born},\nTitle = {{On cells}},\n"
    "Journal = {{Nature}},\nEarly Access Date = {{JUL 1880}},\nAbstract = {{The gene.}},\n}",
    "BibTeX with commas astray": "@article{Born,M1880,\nauthor={Max Born and others}\n"
    "title={On \\textit{cells}},\njournal={Nature},\nyear=1880\nmonth={7}\nabstract={The gene.}}",
}


@pytest.mark.parametrize("name", ARTICLE)
def test_an_article_in_each_layout(tmp_path, name):
    (row,) = read(write(tmp_path, {"export.txt": ARTICLE[name]}))[1]
    found = [row[field] for field in ("title", "date", "authors", "venue", "text")]
    assert found == ["On cells", "1880-07", ["Max Born"], "Nature", "The gene."]


def test_bibtex_names_in_latex_and_braces(tmp_path):
    entry = r"@book{a, author = {Wei{\ss}, J{\"o}rg and {\O}rsted, H.~C. and {Food and Drug Co}}}"
    (row,) = read(write(tmp_path, {"a.bib": entry}))[1]
    assert row["authors"] == ["Weiß, Jörg", "Ørsted, H. C.", "Food and Drug Co"]


@pytest.mark.parametrize(
    "about",
    [
        {"id": "a.1", "metadata": {"pubDate": "1901", "names": ["Born, Max"]}},
        {"htid": "a.1", "metadata": {"pubDate": 1901, "contributor": {"name": "Born, Max"}}},
    ],
)
def test_a_hathitrust_volume(tmp_path, about):
    page = {
        "header": {"tokenPosCount": {"chapter": {"NN": 1}}},
        "body": {"tokenPosCount": {"Moss": {"NN": 2.0, "NNP": 1}, "moss": {"NN": 1}}},
    }
    volume = about | {"features": {"pages": [page, {"body": None}, page]}}
    with read_corpus(write(tmp_path, {"a.json": json.dumps(volume)})) as corpus:
        (row,) = corpus.documents.to_dicts()
        assert (row["id"], row["year"], row["authors"]) == ("a.1", 1901, ["Born, Max"])
        assert bag(count_words(corpus, TextOptions(min_documents=1)), 0) == {"moss": 8}


@pytest.mark.parametrize(
    "record",
    [
        "Record #{0}\nTI: Cells {0}\nAU: Born M\nYR: 1880\nAB: The gene.\n\n",
        "<{0}>\nTitle\n  Cells {0}\nSource\n  Nature\nAbstract\n  The gene.\n\n",
        "Born M.\nCells {0}\n(1880) Nature\nABSTRACT: The gene.\nDOCUMENT TYPE: Article\n\n",
        "<item><dc:title>Cells {0}</dc:title><dc:date>1880</dc:date></item>",
        "Journal Article\tBorn, M.\t1880\tCells {0}\t" + "The gene. " * 9 + "\n",
    ],
)
def test_an_unknown_export_is_not_taken_for_an_article(tmp_path, record):
    paths = write(tmp_path, {"export.txt": "".join(map(record.format, range(3)))})
    with pytest.raises(InputError, match=r"export\.txt is in no format"):
        read(paths)
    write(tmp_path, {"a.txt": "gene"})
    corpus, rows = read([tmp_path])
    assert len(rows) == 1
    assert "export.txt" in corpus.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "Title: Cells\nAuthor: Born\n\nTitle: Cells\nAuthor: Born\n\n" + "The gene is here.\n" * 99,
        "BORN: The gene.\nCURIE: The atom.\n" * 9,
        "\t\tThe gene, the cell, the wall\n" * 9,
    ],
)
def test_prose_with_labels_or_columns_is_an_article(tmp_path, text):
    assert read(write(tmp_path, {"a.txt": text}))[1][0]["text"] == text.strip()


def test_numbered_texts_take_their_first_line_and_their_folder(tmp_path):
    write(tmp_path, {"x/1880/01.txt": "On cells\n\ngene", "x/1881/01.txt": "On stars\ncomet"})
    assert [(row["id"], row["title"]) for row in read([tmp_path])[1]] == [
        ("1880/01", "On cells"),
        ("1881/01", "On stars"),
    ]
