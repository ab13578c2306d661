import pytest
from exports import read, write

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.slices import decimal_years


def dated(tmp_path, dates, **options):
    records = [{"id": f"{i:03}", "date": date, "text": "gene"} for i, date in enumerate(dates)]
    corpus, rows = read(write(tmp_path, {"a.jsonl": records}), **options)
    return corpus, [row["date"] or row["year"] for row in sorted(rows, key=lambda row: row["id"])]


@pytest.mark.parametrize(
    ("meaning", "spellings"),
    [
        (
            1880,
            "1880|1880.0|1,880|c. 1880|[1880?]|©1880|1880-81|1880–1881|"
            "Spring 1880|1880//|MDCCCLXXX|1880s",
        ),
        ("1880-07", "1880-07|1880 Jul|July 1880|7/1880|1880 Jul-Aug|juillet 1880|1880/07//"),
        (
            "1980-07-22",
            "1980-07-22|1980/7/22|19800722|22.07.1980|7/22/1980|22/07/1980|July 22nd, 1980|"
            "22-Jul-1980|Tue, 22 Jul 1980 19:18:42 GMT|1980-07-22T23:00:00-05:00|22. Juli 1980|"
            "7/22/1980 0:00|29424|333072000|333072000000|1980年7月22日",
        ),
    ],
)
def test_spellings(tmp_path, meaning, spellings):
    for spelling in spellings.split("|"):
        assert dated(tmp_path, [spelling])[1] == [meaning], spelling


def test_time_is_the_models_decimal_year(tmp_path):
    rows = read(write(tmp_path, {"a.csv": "date,text\n1880-07-02,a\n1881-12,b\n1882.25,c\n"}))[1]
    assert [row["time"] for row in rows] == [*decimal_years(["1880-07-02", "1881-12-01"]), 1882.25]


def test_the_column_or_an_option_says_if_days_come_first(tmp_path):
    assert dated(tmp_path, ["01/02/2024", "13/02/2024"])[1][0] == "2024-02-01"
    assert dated(tmp_path, ["01/02/2024", "02/13/2024"])[1][0] == "2024-01-02"
    assert dated(tmp_path, ["01/02/2024"], day_first=True)[1] == ["2024-02-01"]
    corpus, dates = dated(tmp_path, ["01/02/2024"])
    assert dates == [2024]
    assert "row 1: 01/02/2024 could have the day or the month first" in corpus.notes[0]


def test_a_century_is_not_guessed(tmp_path):
    dates = ["22-Jul-80", "7/23/05", "Aug-80"]
    with pytest.raises(InputError, match=r"row 1: '22-Jul-80' .*--first-year"):
        dated(tmp_path, dates)
    assert dated(tmp_path, dates, first_year=1850)[1] == ["1880-07-22", "1905-07-23", "1880-08"]


@pytest.mark.parametrize("slip", [19999, 0, 195, 1095, 2950, 2095, -1950, "", "n.d.", "soon"])
def test_a_missing_or_mistyped_year_is_reported_by_row(tmp_path, slip):
    years = list(range(1950, 2001, 2))
    corpus, dates = dated(tmp_path, [*years[:4], slip, *years[4:]])
    assert dates == years
    assert [(entry.file, entry.row) for entry in corpus.left_out] == [
        (str(tmp_path / "a.jsonl"), 5)
    ]
    assert corpus.records == len(years) + 1


def test_an_early_article_is_no_slip(tmp_path):
    assert dated(tmp_path, [1665, *range(1950, 2000)])[1][0] == 1665
    assert dated(tmp_path, [1095, *range(1950, 2000)], first_year=1000)[1][0] == 1095


def test_an_archive_without_dates(tmp_path):
    corpus, dates = dated(tmp_path, ["", "n.d."])
    assert (corpus.dated, dates) == (False, [None, None])
    assert dated(tmp_path, [1880, "", 1881], undated=True)[1] == [None] * 3


def test_years_without_a_century(tmp_path):
    with pytest.raises(InputError, match=r"no century.*--first-year"):
        dated(tmp_path, [98, 99, 1])
    assert dated(tmp_path, [98, 0, 1], first_year=1950)[1] == [1998, 2000, 2001]
    assert dated(tmp_path, [85, 86, 87, 1988, 1989])[1] == [1988, 1989]
    corpus, dates = dated(tmp_path, [1, 2, 3])
    assert dates == [1, 2, 3]
    assert "taken as written" in corpus.notes[0]


def test_a_spreadsheets_early_days_are_no_years(tmp_path):
    assert dated(tmp_path, [1979, 5000, 29424])[1] == ["1905-06-01", "1913-09-08", "1980-07-22"]
    assert dated(tmp_path, [1979, 29424, 29425])[1][0] == 1979


def test_a_date_in_parts(tmp_path):
    records = [{"abstract": "gene", "issued": {"date-parts": [[1880, 7, 2]]}}]
    assert read(write(tmp_path, {"a.jsonl": records}))[1][0]["date"] == "1880-07-02"
