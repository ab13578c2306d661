from chronotopic.cli.inputs import _word_list


def test_remarks_in_a_word_list_are_not_words(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_text(" | a heading, with a comma\nmoss  | a plant\nwall rue # a fern\n\nlime,sand\n")
    assert _word_list([str(path)]) == ("moss", "wall rue", "lime", "sand")
