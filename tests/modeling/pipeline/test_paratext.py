import pytest

from chronotopic.modeling.pipeline.paratext import is_front_matter


@pytest.mark.parametrize(
    "title",
    [
        "Errata",
        "ERRATA.—PART III.",
        "Erratum to: On the Tides",
        "Correction: Deep Learning for Comets",
        "Front Matter",
        "Author Index",
        "Index to Volume 12",
        "The Preface to the Third Volume",
        "Table of Contents",
    ],
)
def test_front_matter_is_known_by_its_title(title):
    assert is_front_matter(title)


@pytest.mark.parametrize(
    "title",
    [
        "Index Policies for Restless Bandits",
        "Correction of an Error in the Lunar Theory",
        "Corrections to the Computed Lengths of Waves",
        "Contents of the Stomach of a Whale",
        "Advertisements on the Transfusion of Blood",
        "Erratic Blocks of the Jura",
        "Cover Trees",
        "",
    ],
)
def test_an_article_is_not(title):
    assert not is_front_matter(title)
