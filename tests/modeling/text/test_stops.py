import pytest
from exports import count


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("El estado y el empleo, que sin un acuerdo no son poder", "acuerdo empleo estado poder"),
        ("Das Recht und die Zeit sind nicht für den Menschen", "menschen recht zeit"),
        ("La valeur et la force qui sont dans la nature", "force nature valeur"),
        ("Il lavoro e la vita che non sono nel mondo", "lavoro mondo vita"),
        ("O trabalho e o estado que não são do sistema", "estado sistema trabalho"),
        ("The coal of the mine and the system in which it was", "coal mine system"),
    ],
)
def test_only_function_words_are_stop_words(tmp_path, text, subjects):
    assert count(tmp_path, [text] * 3).words == subjects.split()


def test_a_subject_word_on_the_librarys_list_stays_where_it_bunches(tmp_path):
    """The Polish list has "roku", of the year."""
    plain = "który jest oraz przez woda nie się jako"
    counts = count(tmp_path, [plain] * 18 + [plain + " roku" * 6] * 3)
    assert counts.words == ["roku", "woda"]


def test_listed_words_that_match_nothing_are_remarked_on(tmp_path):
    counts = count(tmp_path, ["gene cell"] * 3, stop_words=("gene", "mills; records"))
    assert "1 of the 2 stop words given match no term" in counts.notes[0]
