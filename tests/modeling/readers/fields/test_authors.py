import pytest
from exports import read, write

from chronotopic.modeling.readers.fields.authors import as_authors

ORCID = "0000-0002-1825-0097"


@pytest.mark.parametrize(
    "names",
    [
        ["Born, M.", "King, M.L., Jr.", "Ng, A."],
        ["Born M.", "King M.L., Jr.", "Ng A."],
        ["Born, M.", "Ng, A.", "Comet Study Group"],
        ["Comet Study Group", "Born, M."],
        ["Born M", "Ng AB", "Borel É"],
        ["Max Born", "Mausam", "Ada Ng"],
        ["Born, Max", "van Dyck, Anna Maria"],
        ["Born", "Curie", "Borel"],
        ["Max Born, Jr."],
        ["Food and Agriculture Organization"],
    ],
)
def test_a_list_with_commas(names):
    assert as_authors(", ".join(names)) == names


@pytest.mark.parametrize(
    "cell",
    [
        "[Anonymous]; Max Born; et al.",
        "Max Born et al.",
        "Max Born <born@example.org>; ada@example.org",
        "Max Born, born@example.org",
        ["Unknown", "Max Born", "N.N."],
    ],
)
def test_placeholders_and_addresses_are_no_names(cell):
    assert as_authors(cell) == ["Max Born"]


def test_springer_runs_its_authors_together(tmp_path):
    names = ["Émile Borel", "Tom McLeod", "JoAnn Le", "Ada DeVries"]
    table = f"Item Title,Item DOI,Authors\nOn cells,10.1000/a,{''.join(names)}\n"
    (row,) = read(write(tmp_path, {"a.csv": table}))[1]
    assert (row["authors"], row["url"]) == (names, "https://doi.org/10.1000/a")


@pytest.mark.parametrize(
    ("content", "details"),
    [
        (
            "Authors,Author full names,Author(s) ID,Title,EID\n"
            'Li X.; Li X.,"Li, Xia (7); Li, Xun (8)",7; 8,T,e\n',
            ["Li, Xia\tscopus:7", "Li, Xun\tscopus:8"],
        ),
        ('Authors,Author(s) ID,Title,EID\n"Li X., Ng A.",7;8;,T,e\n', ["\tscopus:7", "\tscopus:8"]),
        ('Authors,Author(s) ID,Title,EID\n"Li X., Ng A.",7;,T,e\n', ["\tscopus:7", "\t"]),
        ('Authors,Author(s) ID,Title,EID\n"Li X., Ng A.",7;8;9,T,e\n', [""]),
        (
            f"PMID- 1\nTI  - T\nFAU - Li, Xia\nFAU - Ng, Ada\nAUID- ORCID: {ORCID}\n",
            ["\t", f"\torcid:{ORCID}"],
        ),
        (f"PT J\nAU Li, X\n   Ng, A\nTI T\nOI Ng, Ada/{ORCID}\nER\n", ["\t", f"\torcid:{ORCID}"]),
        (
            '{"display_name": "T", "publication_year": 2000, "authorships": '
            '[{"author": {"id": "https://openalex.org/A5", "display_name": "Xia Li"}}]}',
            ["\topenalex:A5"],
        ),
    ],
)
def test_a_sources_ids_and_full_names_are_kept(tmp_path, content, details):
    (article,) = read(write(tmp_path, {"export": content}))[0].articles
    assert article.author_details.split("\n") == details
