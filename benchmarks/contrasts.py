"""Whether contrasts' intervals hold on a real archive: python -m benchmarks.contrasts DB

Random sets should differ in nothing. A planted set draws articles more often the more they have of
one topic, and its true difference from a random set follows from those chances.
"""

import argparse

import numpy as np

from chronotopic.app.queries.articles import modelled
from chronotopic.app.queries.contrast import contrast_between
from chronotopic.app.queries.matching import match
from chronotopic.app.queries.mixes import grains, strata
from chronotopic.modeling.analysis.contrast import regression_weights
from chronotopic.modeling.storage.database import open_archive


def no_effect(s, rng, trials):
    """How often a contrast of random sets calls anything clear, and its topics' intervals miss."""
    size = s.archive.documents
    draws = {
        "random halves": np.full(size, 0.5),
        "a late set and the rest": np.linspace(0, 0.6, size)[
            np.searchsorted(strata(s).of_article, strata(s).of_article)
        ],
        "40 articles and the rest": np.full(size, 40 / size),
    }
    for name, chance in draws.items():
        found = []
        for _ in range(trials):
            a = rng.random(size) < chance
            c = contrast_between(s, ("a", "b"), (a, ~a))
            lists = c.topics, c.subtopics, c.a.words + c.b.words
            missed = np.mean([not t.low <= 0 <= t.high for t in c.topics])
            found.append([missed, *(any(one.clear for one in own) for own in lists)])
        missed, *clear = np.mean(found, axis=0)
        claims = "{:.1%}, {:.1%}, {:.1%}".format(*clear)
        print(f"{name}: {missed:.1%} of intervals miss 0; a clear topic, subtopic, word: {claims}")


def planted(s, rng, trials, size):
    """How often the favoured topic's interval holds the true difference, and calls it clear."""
    layer, has_topics = strata(s).of_article, modelled(s)
    for mixes in grains(s):
        found = []
        for k in rng.choice(list(mixes.shown), trials):
            shares = mixes.table.matrix[:, [k]].toarray()[:, 0]
            chance = has_topics * (1 + 4 * shares)
            draw = rng.random(len(chance))
            a, b = draw < size * chance / chance.sum(), has_topics & (draw > 1 - size / len(draw))
            sums = [mixes.table.by_stratum(side) for side in (a, b)]
            matching = match(s, sums[0].n, sums[1].n, regression_weights)
            groups, gap = matching.groups[layer], matching.difference(*sums)
            tilted, plain = (
                np.bincount(groups, w * shares) / np.maximum(np.bincount(groups, w), 1)
                for w in (chance, has_topics)
            )
            true = np.average(tilted - plain, weights=matching.weights)
            found.append([gap.low[k] <= true <= gap.high[k], gap.low[k] > 0, true])
        held, seen, true = np.mean(found, axis=0)
        print(
            f"{mixes.kind}s, {size} a side, mean effect {true:.1%}: "
            f"{held:.1%} of intervals hold it, and {seen:.0%} lie above 0"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db")
    parser.add_argument("--trials", type=int, default=200)
    options, rng = parser.parse_args(), np.random.default_rng(0)
    with open_archive(options.db) as s:
        no_effect(s, rng, options.trials)
        for size in (50, 800):
            planted(s, rng, options.trials, size)


if __name__ == "__main__":
    main()
