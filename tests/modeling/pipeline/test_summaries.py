import numpy as np
import pytest
from scipy.sparse import csr_array

from chronotopic.modeling.curves import Curves, Support
from chronotopic.modeling.pipeline import summaries
from chronotopic.modeling.pipeline.names import join_name


def test_a_steady_mix_is_flat_however_many_articles_a_year_has():
    slices = np.repeat([0, 1, 3], [100, 100, 10])
    proportions = np.tile([[1.0, 0], [0, 1.0]], (105, 1))
    share, low, high = summaries.shares_by_slice(csr_array(proportions), slices, 4)
    assert share[[0, 1, 3]] == pytest.approx(0.5)
    assert np.isnan([share[2], low[2], high[2]]).all()
    assert (low[3, 0], high[3, 0]) == pytest.approx((0.2163, 0.7837), abs=1e-4)  # Wilson at 2.179.


@pytest.mark.parametrize("articles", [1, 3, 30, 300])
def test_share_intervals_cover_the_truth(articles):
    alpha = np.array([0.1, 0.3, 0.6])
    proportions = np.random.default_rng(0).dirichlet(alpha, 1000 * articles)
    _, low, high = summaries.shares_by_slice(
        csr_array(proportions), np.arange(1000).repeat(articles), 1000
    )
    coverage = ((low <= alpha) & (alpha <= high)).mean(axis=0)
    assert coverage.min() > 0.92
    assert articles < 300 or coverage.max() < 0.975


def test_a_name_does_not_repeat_itself():
    ranked = ["plants", "plant", "cell cycle", "cell", "electricity", "electrical", "sea"]
    assert join_name(ranked) == "plants, cell cycle, electricity"
    assert join_name(["sun", "sea"]) == "sun, sea"


def own_words(probabilities):
    """From (slices, words, topics), with as many tokens in each slice and topic."""
    T, V, K = probabilities.shape
    rate, ones = probabilities.reshape(T, -1).astype("f4"), np.ones((T, K), "f4")
    curves = Curves(
        Support.of(np.ones((V, K), bool)), rate, ones, ones[0], np.arange(T) * 1.0, ones[:, 0]
    )
    return summaries.OwnWords(curves, ones)


def test_a_word_that_every_topic_uses_is_not_distinctive():
    topics = np.array([[0.4, 0.35, 0.25, 0], [0.4, 0, 0.05, 0.55]])
    probable, distinctive = own_words(topics.T[None]).top(0, None, 1)
    assert (probable[2].tolist(), distinctive[2].tolist()) == ([0, 3], [1, 3])


def test_only_words_that_move_are_listed_as_moving():
    rise = np.linspace(0.1, 0.4, 4)
    probabilities = np.stack([rise, 0.5 - rise, np.full(4, 0.5)], axis=1)[:, :, None]
    rows = list(own_words(probabilities).moving(5))
    assert [row[:4] for row in rows] == [(0, "rising", 0, 0), (0, "falling", 0, 1)]
    assert rows[0][4:] == pytest.approx((0.1, 0.4))
    assert not list(own_words(probabilities[:1]).moving(5))
