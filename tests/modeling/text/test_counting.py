import json
import random
import tracemalloc
from collections import Counter

import pytest
from exports import bag, count
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.corpus import corpus
from chronotopic.modeling.text.analyzer import Analyzer

BIOLOGY = ["cell", "gene", "protein", "enzyme", "tissue", "membrane"]
ASTRONOMY = ["star", "planet", "orbit", "comet", "galaxy", "nebula"]
FILLER = [f"word{i}" for i in range(800)]


def toy():
    rng = random.Random(0)
    return [" ".join(rng.choices((BIOLOGY, ASTRONOMY)[i % 2], k=20)) for i in range(24)]


def prose(*extras, documents=200):
    """Texts of filler, with each extra in every `n`th one."""
    rng = random.Random(0)
    return [
        " ".join(
            rng.sample(
                parts := rng.choices(FILLER, k=40) + [e for e, n in extras if i % n == 0],
                len(parts),
            )
        )
        for i in range(documents)
    ]


def reasons(counts):
    return {word: reason for word, _, reason in counts.dropped}


@pytest.mark.parametrize(
    "texts", [toy(), toy()[1:], [" ".join(BIOLOGY * 3), " ".join(ASTRONOMY * 3)] * 99]
)
def test_a_small_vocabulary_is_left_whole(tmp_path, texts):
    counts = count(tmp_path, texts)
    assert counts.words == sorted(BIOLOGY + ASTRONOMY)
    assert [bag(counts, i) for i in range(len(texts))] == [Counter(t.split()) for t in texts]


def test_three_rows_with_nothing_in_common(tmp_path):
    assert count(tmp_path, ["gene", "comet", "acid"]).words == ["acid", "comet", "gene"]


def test_every_unmodelled_row_has_its_reason(tmp_path):
    texts = ["gene cell", "the of and", "gene gene", "aardvark", "cell", "", "1880"]
    texts.append("[No abstract available]")
    counts = count(tmp_path, [{"title": "A cell", "text": text} for text in texts])
    assert counts.unmodelled == {
        1: "only stop words",
        3: "only words that are too rare or too common",
        5: "no text",
        6: "no words in its text",
        7: "no text",
    }
    assert [bag(counts, i) for i in range(5)] == [
        {"cell": 2, "gene": 1},
        {},
        {"cell": 1, "gene": 2},
        {},
        {"cell": 2},
    ]


def test_a_word_of_titles_alone_is_not_modelled(tmp_path):
    counts = count(tmp_path, [{"title": f"Document {i}", "text": t} for i, t in enumerate(toy())])
    assert "document" not in counts.words


def test_nothing_to_model(tmp_path):
    with pytest.raises(InputError, match="No word is left"):
        count(tmp_path, ["the of", "and"])
    with pytest.raises(InputError, match="no text"):
        count(tmp_path, ["", ""])


def test_pruning_and_its_options(tmp_path):
    texts = prose(("study", 1), ("hath", 2), ("system", 3), ("quark", 1000), ("sw " * 30, 50))
    counts = count(tmp_path, texts)
    assert {
        word: reasons(counts).get(word) for word in ("study", "hath", "system", "quark", "sw")
    } == {
        "study": "ubiquitous",
        "hath": "stop word",
        "system": None,
        "quark": "rare",
        "sw": "abbreviation in tables",
    }
    assert {"study", "quark"} <= set(count(tmp_path, texts, min_documents=1, max_share=1).words)
    assert {"study", "hath"} <= set(count(tmp_path, texts, keep_words=("Study", "hath")).words)
    assert reasons(count(tmp_path, texts, stop_words=("SYSTEM",)))["system"] == "stop word"
    capped = count(tmp_path, texts, max_words=10)
    assert len(capped.words) == 10 and "system" in capped.words
    assert "past the cap" in reasons(capped).values()


def test_another_languages_function_words_go_unless_english_needs_them(tmp_path):
    english = ["the sum of the series and the car in which it was"] * 30
    latin = ["ego sum verò in aqua quæ est cum luna et quod etiam"] * 5
    french = ["car nous avons vu dans la lune une montagne et elle est avec eux"] * 5
    counts = count(tmp_path, english + latin + french)
    assert counts.words == ["aqua", "car", "luna", "lune", "montagne", "series", "sum", "vu"]
    assert "en (30), fr (5), la (5)" in counts.notes[0]
    assert "etiam" in count(tmp_path, english + latin, languages=("en",)).words
    assert "the" in count(tmp_path, english + latin, languages=("none",)).words
    with pytest.raises(InputError, match="no stop list for 'xx'"):
        count(tmp_path, english, languages=("xx",))


def test_phrases(tmp_path):
    texts = prose(("cell cycle", 4), ("Solar-wind", 5), ("cell", 7), ("acid, base", 4))
    counts = count(tmp_path, texts)
    assert [word for word in counts.words if " " in word] == ["cell cycle", "solar wind"]
    assert {"cell cycle": 1, "cell": 1}.items() <= bag(counts, 0).items()
    assert reasons(counts)["cycle"] == "only in phrases"
    assert "cycle" in count(tmp_path, texts, phrases=False).words
    assert "cycle" in count(tmp_path, texts, keep_words=("cycle",)).words
    assert "solar wind" not in count(tmp_path, texts, stop_words=("solar wind",)).words


def test_spans_are_in_the_original_text(tmp_path):
    stored = json.dumps(count(tmp_path, prose(("cell cycle", 4), ("field", 3))).analyzer.to_json())
    text = "<b>The</b> Cell\n cycle, $field$ and ﬁe-\nld; cell. cycle"
    spans = Analyzer.from_json(json.loads(stored)).spans(text)
    assert [(text[start:end], term) for start, end, term in spans] == [
        ("Cell\n cycle", "cell cycle"),
        ("ﬁe-\nld", "field"),
    ]


SCRAPS = [
    *" \n-.,'’$\\<>&;\0\x1a\xad\xa0–İς\u0301ﬁ1sd",
    "cell",
    "cycle",
    "arrest",
    " cell ",
    " cycle ",
    "<sub>",
    "-\n",
]


@settings(
    max_examples=12,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    odd=st.lists(
        st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join), min_size=30, max_size=30
    )
)
def test_the_analyzer_finds_what_counting_finds(tmp_path, odd):
    texts = odd + prose(
        ("cell cycle", 2), ("cycle arrest", 3), ("cell cycle arrest", 9), documents=60
    )
    counts = count(tmp_path, texts, min_documents=1)
    assert {"cell cycle", "cycle arrest"} <= set(counts.words)
    for i, text in enumerate(texts):
        assert Counter(counts.analyzer.terms(text)) == bag(counts, i), text


def test_batches_do_not_change_the_result(tmp_path, monkeypatch):
    texts = prose(("cell cycle", 4))
    whole = count(tmp_path, texts)
    monkeypatch.setattr(corpus, "_BATCH_DOCUMENTS", 7)
    parts = count(tmp_path, texts)
    assert (parts.words, parts.dropped) == (whole.words, whole.dropped)
    assert (parts.X != whole.X).nnz == 0


def test_a_large_vocabulary_needs_no_word_by_word_matrix(tmp_path):
    texts = [" ".join(f"w{(60 * i + j) % 30_000}" for j in range(120)) for i in range(500)]
    tracemalloc.start()
    counts = count(tmp_path, texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts.X.shape == (500, 30_000)
    assert peak < 30_000**2 / 10


def test_text_without_spaces_is_remarked_on(tmp_path):
    assert "without spaces" in count(tmp_path, ["细胞周期是生命的基础"] * 3).notes[0]
    assert "without spaces" not in count(tmp_path, ["细胞 周期 生命 基础"] * 3).notes[0]


def test_inflections_are_one_term_in_their_commonest_form(tmp_path):
    extras = ("neurons", 2), ("neuron", 4), ("teeth", 5), ("tooth", 10), ("llms llm llm", 7)
    texts = prose(*extras, ("neural networks", 3), ("neural network", 6), ("network " * 9, 6))
    counts = count(tmp_path, texts)
    terms = {"neurons", "teeth", "llm", "network", "neural networks"}
    assert set(counts.words) - set(FILLER) == terms
    assert {"neurons": 2, "neural networks": 2, "llm": 3}.items() <= bag(counts, 0).items()
    analyzer = Analyzer.from_json(json.loads(json.dumps(counts.analyzer.to_json())))
    assert analyzer.terms("A Neuron's neural network") == ["neurons", "neural networks"]
    typed = "Tooth", "neural network", "networked"
    assert list(map(analyzer.term, typed)) == ["teeth", "neural networks", "network"]
    assert analyzer.inflections("neuron") == ["neurons", "neuron"]
    stopped = count(tmp_path, texts, stop_words=("neurons", "tooth"))
    assert not {"neuron", "neurons"} & set(stopped.words)
    assert bag(stopped, 0)["teeth"] == 1
    assert "neuron" in count(tmp_path, texts, fold_inflections=False).words


def test_forms_that_the_texts_use_differently_stay_apart(tmp_path):
    texts = prose(("leaves " * 8, 20), ("leave", 3), documents=600)
    texts = [text.replace("leave ", "") if "leaves" in text else text for text in texts]
    assert {"leave", "leaves"} <= set(count(tmp_path, texts).words)


def test_each_language_is_detected_and_folded_by_its_own_dictionary(tmp_path):
    english = ["the mice of the town and the mouse in which it was, with mice"] * 9
    german = ["die Häuser und das Haus sind nicht mit den Häusern auf einem Haus"] * 9
    counts = count(tmp_path, [*english, *german, "mouse"])
    assert counts.words == ["haus", "mice", "town"]
    assert counts.languages == ["en"] * 9 + ["de"] * 9 + [None]


def test_an_analyzer_from_before_folding_loads():
    analyzer = Analyzer.from_json({"words": ["cell cycle", "cells"], "phrases": ["cell cycle"]})
    assert analyzer.terms("Cells, cell cycle, cell") == ["cells", "cell cycle"]


def test_the_lead_is_the_title_and_the_opening(tmp_path):
    counts = count(
        tmp_path, [{"title": "Orbit", "text": "cell orbit " + "gene " * 48 + "star"}] * 2
    )
    lead = dict(zip(counts.words, counts.lead.toarray()[1], strict=True))
    assert lead == pytest.approx({"cell": 1, "orbit": 1.905, "gene": 8.533, "star": 0}, abs=1e-3)


def test_uses_include_those_inside_phrases(tmp_path):
    extras = (
        ("cell cycle", 2),
        ("cycle arrest", 3),
        ("cell cycle arrest", 9),
        ("cell, cycle, arrest", 7),
        ("cell.", 5),
    )
    texts = [f"{text} cell" for text in prose(*extras)[:100]] + prose()[100:]
    counts = count(tmp_path, texts)
    for term in ("cell", "cycle", "cell cycle", "cycle arrest"):
        uses = counts.uses.toarray()[:, counts.analyzer.index[term]]
        assert uses.tolist() == [text.count(term) for text in texts]
