import pytest
from exports import read, write

from chronotopic.modeling.readers.fields.plain import plain


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("On <i>Parmelia</i> at &gt;40 ppm SO<sub>2</sub>", "On Parmelia at >40 ppm SO2"),
        ("A &lt;i&gt;new&lt;/i&gt; moss&amp;#39;s<br/>spores", "A new moss's spores"),
        ("<jats:italic>In vivo</jats:italic> at 10<sup>-3</sup> M", "In vivo at 10⁻³ M"),
        (r"$\beta$-decay \& 5% of CO$_2$ & more", "β-decay & 5% of CO2 & more"),
        (r"\emph{Erd\H{o}s} in $\mathbb{R}^3$ at \textless 4", "Erdős in R³ at <4"),
        (r"\textsc{Moss} on $k$-means", "Moss on k-means"),
    ],
)
def test_markup_becomes_text(written, shown):
    assert plain(written) == shown


@pytest.mark.parametrize(
    "title",
    [
        "Between $5 and $6, or US$7",
        "When p < 0.05 and n > 30",
        "The <table> element, List<T> and <b>",
        "R&D; or, Tides &c. in {braces}",
        r"Files in C:\Windows",
    ],
)
def test_what_only_looks_like_markup_stays(title):
    assert plain(title) == title


def test_titles_and_venues_are_cleaned_but_not_texts(tmp_path):
    table = "title,journal,text\nOn <i>moss</i>,Walls &amp; Roofs,<i>Moss</i> grows\n"
    (row,) = read(write(tmp_path, {"a.csv": table}))[1]
    assert (row["title"], row["venue"]) == ("On moss", "Walls & Roofs")
    assert row["text"] == "<i>Moss</i> grows"
