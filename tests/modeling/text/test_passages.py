import random

from exports import count

FILLER = [f"word{i}" for i in range(300)]
NOTICE = (
    "Supplied to libraries under agreement with the proprietors of {}, who retain the copyright. "
    "Patrons may print one copy for their personal scholarship, but never distribute or mail it."
)


def abstracts(ending):
    rng = random.Random(0)
    return [f"{' '.join(rng.choices(FILLER, k=30))}. {ending(n, rng)}" for n in range(100)]


def total(counts, word):
    return counts.uses[:, [counts.analyzer.index[word]]].sum()


def test_a_notice_is_not_counted_though_it_names_each_journal(tmp_path):
    def ending(n, rng):
        journal = ("Mosses Quarterly", "Acta Muralia", "Lichens")[n % 3]
        own = "We print a map." if n % 10 == 1 else ""
        return f"{own} {rng.choice(FILLER)} [SUMMARY BY VENDOR] " + NOTICE.format(journal) * (
            n % 2 == 0
        )

    texts = abstracts(ending)
    counts = count(tmp_path, texts)
    assert set(counts.words) - set(FILLER) == {"print", "map"}
    assert total(counts, "print") == 10
    assert total(counts, "word7") == sum(t.replace(".", "").split().count("word7") for t in texts)
    assert "not counted in 100 articles" in counts.notes[0]


def test_stock_phrases_are_counted(tmp_path):
    def ending(n, rng):
        opening = "Extensive experiments show that the method outperforms the rival methods on"
        return f"{opening} {rng.choice(FILLER)}." * (n % 2)

    assert total(count(tmp_path, abstracts(ending), phrases=False), "rival") == 50


def test_texts_that_are_wholly_alike_are_counted(tmp_path):
    assert "patrons" in count(tmp_path, [NOTICE.format("Lichens")] * 9, phrases=False).words
