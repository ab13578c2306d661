import pytest
from exports import read, write


@pytest.mark.parametrize(
    ("fields", "doi"),
    [
        ({"doi": "doi:10.1000/Ab."}, "10.1000/ab"),
        ({"url": "http://dx.doi.org/10.1000%2Fab"}, "10.1000/ab"),
        ({"link": "https://example.org/doi/10.1000/ab/full"}, "10.1000/ab"),
        ({"Extra": "PMID: 1\nDOI: 10.1000/ab"}, "10.1000/ab"),
        ({"Article DOI": "10.1000/ab"}, "10.1000/ab"),
        ({"Notes": "Comments on doi 10.1000/ab"}, ""),
        ({"References": "10.1000/ab", "Book DOI": "10.1000/cd"}, ""),
    ],
)
def test_the_doi_is_found_wherever_it_is_the_articles_own(tmp_path, fields, doi):
    corpus, _ = read(write(tmp_path, {"a.jsonl": [{"text": "gene"} | fields]}))
    assert corpus.articles[0].doi == doi


def test_a_relative_link_gives_way_to_the_doi(tmp_path):
    (row,) = read(write(tmp_path, {"a.csv": "text,url,doi\ngene,a.pdf,10.1000/a\n"}))[1]
    assert row["url"] == "https://doi.org/10.1000/a"
