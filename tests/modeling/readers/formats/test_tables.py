import csv
import io
from datetime import date

import numpy as np
import pytest
import xlsxwriter
from exports import read, write

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers import read_corpus
from chronotopic.modeling.readers.corpus.summary import summarise

TABLE = [
    ["id", "title", "year", "text"],
    ["1", "Café society", "1880", "The naïve “gene”, à la crème; the élite\nand a second line"],
    ["2", '"Stars" again', "1881", "A comet | a planet"],
    ["3", "Third", "1882", "Nebula"],
]


def saved(rows=TABLE, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def cells(paths, **options):
    corpus, rows = read(paths, **options)
    assert not corpus.left_out
    return [[str(row[name]) for name in TABLE[0]] for row in rows]


VARIANTS = {
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "bars": saved(delimiter="|"),
    "all quoted behind a mark": saved(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "utf-16": saved(delimiter="\t").encode("utf-16"),
    "cp1252": saved().encode("cp1252"),
    "old Mac line ends": saved(lineterminator="\r\n").replace("\r\n", "\r"),
    "separator line": "sep=;\n" + saved(delimiter=";"),
    "heading": 'Exported on May 11, 2024\n"By title, with text",,,\n\n' + saved(),
    "blank rows": saved([[], TABLE[0], [], TABLE[1], [""] * 4, *TABLE[2:], [], [" "], []]),
    "capitals and spaces": saved([[" ID", "TITLE ", "Publication Year", "Abstract"], *TABLE[1:]]),
    "two exports end to end": (saved(TABLE[:2]) + "\ufeff" + saved([TABLE[0], *TABLE[2:]])),
    "a second export with its columns in another order": (
        saved(TABLE[:2]) + saved([row[::-1] for row in (TABLE[0], *TABLE[2:])])
    ),
    "R's row numbers": saved(
        [TABLE[0], *([i, *row] for i, row in enumerate(TABLE[1:], 1))], quoting=csv.QUOTE_ALL
    ),
    "a column that only links to the text": saved(
        [
            ["id", "title", "year", "abstract", "Full text"],
            *([*row, "https://example.org/a.pdf" * (" " in row[3])] for row in TABLE[1:]),
        ]
    ),
    "padding": saved([["", *row, ""] for row in TABLE]),
    "numbers with points": saved(
        [TABLE[0], *([f"{i}.0", t, f"{y}.0", x] for i, t, y, x in TABLE[1:])]
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_table_as_people_save_it(tmp_path, name):
    assert cells(write(tmp_path, {"a.csv": VARIANTS[name]})) == TABLE[1:]


def test_a_workbook_with_a_note_dates_and_a_sheet_about_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.bin", {"default_date_format": "d mmm yyyy"}) as book:
        book.add_worksheet().write_row(0, 0, ["Exported", "today"])
        sheet = book.add_worksheet()
        sheet.write(0, 0, "About the data")
        sheet.write_row(2, 0, ["ID", "Title", "Date", "Abstract"])
        sheet.write_row(3, 0, [7, "One", date(1950, 7, 2), "Gene"])
        sheet.write_row(4, 0, [8, "Two", 1951, "Comet"])
    rows = read([tmp_path / "a.bin"])[1]
    assert [(r["id"], r["year"], r["date"], r["row"]) for r in rows] == [
        ("7", 1950, "1950-07-02", 4),
        ("8", 1951, None, 5),
    ]


def test_a_cell_of_two_megabytes(tmp_path):
    text = "gene, comet " * 180_000 + "end"
    assert (
        cells(write(tmp_path, {"a.csv": saved([TABLE[0], ["1", "T", "1880", text]])}))[0][3] == text
    )


def test_awkward_characters_stay_as_they_are(tmp_path):
    row = ["1", '=A1 \0 "q" \\ <script>', "1880", '=1+1 \f \0 "q" \\ <script>']
    assert cells(write(tmp_path, {"a.csv": saved([TABLE[0], row, TABLE[3]])}))[0] == row


def test_tabs_without_quoting(tmp_path):
    paths = write(
        tmp_path, {"a.tsv": 'id\ttitle\tyear\ttext\n1\t"Odd\t1880\tA\n2\t"B" c\t1881\tD\n'}
    )
    assert cells(paths) == [["1", '"Odd', "1880", "A"], ["2", '"B" c', "1881", "D"]]


def test_an_unclosed_quote_swallows_no_rows(tmp_path):
    paths = write(tmp_path, {"a.csv": 'id,title,year,text\n1,A,1880,a\n2,"B,1881,b\n3,C,1882,c\n'})
    with pytest.raises(InputError, match=r"a\.csv, row 3: .*close its quote"):
        read(paths)


def test_surplus_cells_join_a_last_column_of_text_or_are_reported(tmp_path):
    paths = write(tmp_path, {"a.csv": "id,title,year,text\n1,A,1880,one, two\n"})
    assert cells(paths) == [["1", "A", "1880", "one, two"]]
    assert "a.csv, row 2: rows with more cells" in read(paths)[0].notes[0]
    corpus, rows = read(write(tmp_path, {"b.csv": "text,year\none, two,1880\nthree,1881\n"}))
    assert [row["text"] for row in rows] == ["three"]
    assert [(entry.row, "quotes" in entry.reason) for entry in corpus.left_out] == [(2, True)]


def test_columns_of_other_names(tmp_path):
    paths = write(tmp_path, {"a.csv": "Notes\nspeech;held;aside\nOne;1880;Two\n"})
    corpus, _ = read(paths)
    assert "--text-column (the columns are speech, held, aside)" in corpus.obstacle
    row = read(paths, columns={"text": ("Speech", "aside"), "date": ("held",)})[1][0]
    assert (row["text"], row["year"]) == ("One\n\nTwo", 1880)
    with pytest.raises(InputError, match=r"no column 'speach'|column 'speach'.*speech"):
        read(paths, columns={"text": ("speach",)})


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Lovelace, Ada", ["Lovelace, Ada"]),
        ("Lovelace, Ada; Born, Max", ["Lovelace, Ada", "Born, Max"]),
        ("Lovelace A., Born M.", ["Lovelace A.", "Born M."]),
        ("Lovelace, A., Born, M. J.", ["Lovelace, A.", "Born, M. J."]),
        ("Ada Lovelace, Max Born and Joan Clarke", ["Ada Lovelace", "Max Born", "Joan Clarke"]),
        ("Ada Lovelace|E\u0301mile Borel", ["Ada Lovelace", "Émile Borel"]),
        ("['Ada Lovelace', 'Max Born']", ["Ada Lovelace", "Max Born"]),
        ("<prefix>Mr.</prefix> De Moura", ["Mr. De Moura"]),
        ('<name id="a">Jos&eacute; Mart&#237;</name>; Max Born', ["José Martí", "Max Born"]),
        ("C. Bal\\'azs, Max Born", ["C. Balázs", "Max Born"]),
        ("Ada Lovelace\nMax Born", ["Ada Lovelace", "Max Born"]),
        ("[No author name available]", []),
    ],
)
def test_authors(tmp_path, written, names):
    paths = write(tmp_path, {"a.csv": saved([["text", "authors"], ["gene", written]])})
    assert read(paths)[1][0]["authors"] == names


@pytest.mark.parametrize(
    "column", [("1.5", "1,200", "n/a"), ("1,5", "1.200", ""), ("1.5", "1200", "NaN")]
)
def test_a_column_of_numbers(tmp_path, column):
    table = [["id", "text", "Cited by"], *([i, "gene", cell] for i, cell in enumerate(column))]
    with read_corpus(write(tmp_path, {"a.csv": saved(table)})) as corpus:
        np.testing.assert_array_equal(corpus.column("cited_by"), [1.5, 1200, np.nan])
        with pytest.raises(InputError, match="row 2: the column 'text' holds 'gene'"):
            corpus.column("text")


def numbers(tmp_path, column):
    table = [["id", "text", "n"], *([i, "gene", cell] for i, cell in enumerate(column))]
    with read_corpus(write(tmp_path, {"a.csv": saved(table)})) as corpus:
        return corpus.column("n").tolist()


def test_a_column_shows_what_its_commas_mean(tmp_path):
    assert numbers(tmp_path, ["3", "45", "1,250"]) == [3, 45, 1250]
    assert numbers(tmp_path, ["0,125", "1,250"]) == [0.125, 1.25]
    assert numbers(tmp_path, ["1.250", "1.250.000"]) == [1250, 1_250_000]
    assert numbers(tmp_path, ["1.250", "2.125", "12%"]) == [1.25, 2.125, 12]


@pytest.mark.parametrize(
    "column", [["1,250", "2,125"], ["1.250", "3", "4"], ["2.125", "1,5", "3.5"]]
)
def test_thousands_or_decimals_are_not_guessed(tmp_path, column):
    with pytest.raises(InputError, match=r"row 2: .* could be thousands or decimals"):
        numbers(tmp_path, column)


@pytest.mark.parametrize("footer", ["Exported on 11 May 2024", "Total,,"])
def test_a_footer_is_no_article(tmp_path, footer):
    paths = write(tmp_path, {"a.csv": f"date,title,text\n1880-07-02,A,gene\n\n{footer}\n"})
    summary = summarise(read(paths)[0])
    assert (summary["records"], summary["max_year"]) == (1, 1880)
    assert [entry["row"] for entry in summary["left_out"]] == [4]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("gap", " \n")
def test_an_article_that_lists_names_is_no_header(tmp_path, delimiter, gap):
    texts = ["gene", f"We list the{gap}name, title, author, date, journal, and so on", "comet"]
    table = [["year", "text"], *enumerate(texts, 1880)]
    rows = read(write(tmp_path, {"a.csv": saved(table, delimiter=delimiter)}))[1]
    assert [row["text"] for row in rows] == texts


def test_stray_quotes_that_pair_up_swallow_no_rows(tmp_path):
    paths = write(tmp_path, {"a.tsv": 'year\ttext\n1880\t"gene\n1881\tstar\n1882\tcomet"\n'})
    assert [row["year"] for row in read(paths)[1]] == [1880, 1881, 1882]


def test_sheets_are_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for name in ("1880", "1881"):
            book.add_worksheet(name).write_column(0, 0, ["Text", "gene"])
        book.add_worksheet("About").write(0, 0, "Made today")
    corpus, rows = read([tmp_path / "a.xlsx"], columns={"date": ("sheet",)})
    assert [row["year"] for row in rows] == [1880, 1881]
    assert "the sheet 'About' was passed over" in corpus.notes[0]
