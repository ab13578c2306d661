import numpy as np
import pytest

from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.models.dtm.curves import spreads
from chronotopic.modeling.models.dtm.drift import Walk
from chronotopic.modeling.models.dtm.kalman import Chains, Evidence, smooth

TIMES = np.array([1880.0, 1881, 1882, 1890, 1890.5, 1900, 1901])
STEPS = Walk(6, 0.05).steps(TIMES)
PRIOR = np.minimum.outer(np.cumsum(STEPS, dtype=float), np.cumsum(STEPS, dtype=float))


@pytest.fixture
def problem():
    """Enough words for several blocks and tiles, and a slice with no exposure."""
    rng = np.random.default_rng(0)
    shape = len(TIMES), 700, 16
    exposure = rng.uniform(10, 3000, (len(TIMES), 1, 16)) * (TIMES != 1882)[:, None, None]
    level = rng.normal(-6, 1, 700)
    rate = np.exp(level[:, None] + rng.normal(0, 0.7, shape))
    arrays = rng.poisson(exposure * rate), exposure, level, rate, rate * rng.random(shape)
    counts, exposure, level, rate, leverage = (x.astype(np.float32) for x in arrays)
    return Evidence(counts, exposure, level), Chains(rate, leverage)


def moments(chains):
    """Means and variances, as (words, topics, slices)."""
    variance = chains.leverage.astype(float) / chains.rate
    return np.moveaxis(np.log(chains.rate) - variance / 2, 0, -1), np.moveaxis(variance, 0, -1)


def dense_covariance(precision):
    return np.linalg.inv(np.linalg.inv(PRIOR) + precision[..., None] * np.eye(len(TIMES)))


def test_one_pass_is_a_newton_step_by_dense_inverse(problem):
    evidence, chains = problem
    (m, _), level = moments(chains), evidence.level[:, None, None]
    n, lam = (np.moveaxis(x, 0, -1) for x in (evidence.counts, evidence.exposure * chains.rate))
    h = np.maximum(lam, (lam + n) / 2)
    covariance = dense_covariance(h)
    expected = level + (covariance @ (h * (m - level) + n - lam)[..., None])[..., 0]
    with thread_pool() as workers:
        zeta = smooth(evidence, chains, STEPS, 1, workers)
    mean, variance = moments(chains)
    np.testing.assert_allclose(mean, expected, atol=3e-5)
    np.testing.assert_allclose(variance, covariance.diagonal(axis1=2, axis2=3), rtol=1e-4)
    np.testing.assert_allclose(zeta, chains.rate.sum(axis=1, dtype=float), rtol=1e-5)


def test_passes_reach_the_point_where_the_bound_is_flat(problem):
    evidence, chains = problem
    with thread_pool() as workers:
        smooth(evidence, chains, STEPS, 60, workers)
    pull = np.moveaxis(evidence.counts - evidence.exposure * chains.rate, 0, -1)
    away = moments(chains)[0] - evidence.level[:, None, None]
    np.testing.assert_allclose(pull, away @ np.linalg.inv(PRIOR), atol=0.01)


def test_spreads_are_those_of_the_dense_posterior(problem):
    evidence, chains = problem
    beta, sizes = chains.rate[..., :11], evidence.exposure[:, 0, :11]
    with thread_pool() as workers:
        spread = spreads(beta, sizes, np.ones((700, 11), np.float32), STEPS, workers)
    covariance = dense_covariance(np.moveaxis(beta * sizes[:, None], 0, -1))
    expected = np.sqrt(covariance.diagonal(axis1=2, axis2=3))
    np.testing.assert_allclose(np.moveaxis(spread, 0, -1), expected, rtol=1e-4)
