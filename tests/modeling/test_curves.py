import numpy as np
import pytest

from chronotopic.modeling.curves import Curves, Support


@pytest.fixture
def curves():
    rng = np.random.default_rng(0)
    used = np.r_[np.ones((1, 4), bool), rng.random((29, 4)) < 0.4]
    support, weight = Support.of(used), rng.uniform(0.5, 2, 4).astype("f4")
    rate, spread = rng.uniform(0.1, 1, (2, 3, len(support))).astype("f4")
    zeta = (rate[:, support.chains] * np.where(used, 1, weight)).sum(axis=1).astype("f4")
    return Curves(
        support, rate, zeta, weight, np.array([0, 0.25, 1, 2]), np.float32([0, 1, 0, 0]), spread
    )


def test_topics_sum_to_one_between_epochs_too_where_bands_are_wider(curves):
    np.testing.assert_allclose(curves.probabilities().sum(axis=1), 1, rtol=1e-5)
    spreads = curves.spreads()
    assert (spreads[1] > np.maximum(spreads[0], spreads[2])).all()


def test_parts_and_averages_agree_with_the_whole(curves):
    whole, order = curves.probabilities(), np.array([2, 0, 3, 1])
    np.testing.assert_array_equal(curves[1], whole[1].T)
    np.testing.assert_array_equal(curves.of_topics(order).probabilities(), whole[..., order])
    np.testing.assert_array_equal(curves.of_topics(order).spreads(), curves.spreads()[..., order])
    weights = np.random.default_rng(1).random((4, 4))
    expected = np.einsum("twk,tk->kw", whole, weights / weights.sum(axis=0))
    np.testing.assert_allclose(curves.average(weights), expected, rtol=1e-5)
