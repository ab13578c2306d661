import pytest

from chronotopic.modeling.names.personal import Name, parse_name


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        ("Mira R. Oakden", Name("oakden", ("mira", "r."))),
        ("OAKDEN, MIRA R", Name("oakden", ("mira", "r."))),
        ("Oakden, Mira R. (Mira Rose), 1867-1935", Name("oakden", ("mira", "r."))),
        ("Oakden M.R.", Name("oakden", ("m.", "r."))),
        ("Oakden, MR", Name("oakden", ("m.", "r."))),
        ("Oakden JR", Name("oakden", ("j.", "r."))),
        ("Mr. Oakden, F.R.S.", Name("oakden", gender="m")),
        ("Voss, K., Jr.", Name("voss", ("k.",), suffix="jr")),
        ("Karl Voß III", Name("voss", ("karl",), suffix="iii")),
        ("van der Berg, Åse", Name("berg", ("ase",), "vander")),
        ("Åse Van Der Berg", Name("berg", ("ase",), "vander")),
        ("Le Song", Name("song", ("le",))),
        ("Colin Mac Laurin", Name("maclaurin", ("colin",))),
        ("Ming-Hsuan Yang", Name("yang", ("minghsuan", "h."))),
        ("Bishop of Carlisle", Name("bishopofcarlisle", personal=False)),
        ("J. M.", Name("jm", personal=False)),
        ("Wall Group", Name("wallgroup", personal=False, organisation=True)),
    ],
)
def test_the_parts_of_a_name(printed, name):
    assert parse_name(printed) == name
