import numpy as np
import pytest
from drifting import draw_archive
from scipy.sparse import csr_array

from chronotopic.modeling import DTM
from chronotopic.modeling.evaluation.stability import agreement, random_half
from chronotopic.modeling.evaluation.verdicts import stability_verdict

RNG = np.random.default_rng(0)
THETA, LENGTHS = RNG.dirichlet(np.full(3, 0.1), 300), RNG.integers(5, 500, 300)


def test_it_is_the_weighted_correlation_in_any_order_of_topics():
    others = 0.7 * THETA + 0.3 * THETA[::-1]
    covariance = np.cov(THETA.T, others.T, aweights=LENGTHS)
    deviations = np.sqrt(covariance.diagonal())
    expected = covariance[:3, 3:].diagonal() / deviations[:3] / deviations[3:]
    assert agreement(THETA, others[:, [2, 0, 1]], LENGTHS) == pytest.approx(expected)


def test_only_one_of_two_merged_topics_keeps_a_match():
    noise = np.random.default_rng(1).random(300)
    others = np.c_[THETA[:, 0] + THETA[:, 1], THETA[:, 2] * noise, THETA[:, 2] * (1 - noise)]
    assert min(agreement(THETA, others, LENGTHS)[:2]) == 0


def test_a_topic_that_holds_only_the_prior_is_not_stable():
    padded = np.c_[THETA, 0.01 / LENGTHS]
    assert agreement(padded, padded, LENGTHS) == pytest.approx([1, 1, 1, 0])
    assert agreement(np.ones((300, 1)), np.ones((300, 1)), LENGTHS) == [1]


def test_real_topics_are_stable_and_topics_of_shuffled_words_are_not():
    X, years, _ = draw_archive(6, 3, 150)
    entries = X.tocoo()
    rows, words = (np.repeat(index, entries.data) for index in entries.coords)
    words = np.random.default_rng(0).permutation(words)
    shuffled = csr_array((np.ones(len(rows)), (rows, words)), X.shape)

    def scores(X):
        whole, half = (DTM(6, random_state=0).fit(x, years=years) for x in (X, random_half(X, 1)))
        return agreement(*(fit.transform(X, years=years) for fit in (whole, half)), X.sum(axis=1))

    real, chance = scores(X), scores(shuffled)
    assert stability_verdict(real.min()) == "stable"
    assert stability_verdict(chance.max()) != "stable"
    assert stability_verdict(chance.mean()) == "unstable"
