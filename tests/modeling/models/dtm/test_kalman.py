import numpy as np
import pytest

from chronotopic.modeling.models.dtm.drift import step_variances
from chronotopic.modeling.models.dtm.kalman import Chains, Evidence, bound, update_chains

TIMES = np.array([1880.0, 1881, 1882, 1890, 1890.5, 1900, 1901])
STEPS = step_variances(0.05, TIMES)
PRIOR = np.minimum.outer(np.cumsum(STEPS, dtype=float), np.cumsum(STEPS, dtype=float))


@pytest.fixture
def problem():
    """Enough chains for several blocks and tiles, and a slice with no exposure."""
    rng = np.random.default_rng(0)
    shape = len(TIMES), 8000
    exposure = rng.uniform(10, 3000, shape) * (TIMES != 1882)[:, None]
    level = rng.normal(-6, 1, 8000)
    rate = np.exp(level + rng.normal(0, 0.7, shape))
    arrays = rng.poisson(exposure * rate), exposure, level, rate, rate * rng.random(shape)
    counts, exposure, level, rate, leverage = (x.astype(np.float32) for x in arrays)
    return Evidence(counts, exposure, level), Chains(rate, leverage)


def moments(chains):
    """Means and variances, as (chains, slices)."""
    variance = chains.leverage.astype(float) / chains.rate
    return np.moveaxis(np.log(chains.rate) - variance / 2, 0, -1), np.moveaxis(variance, 0, -1)


def dense_covariance(precision):
    return np.linalg.inv(np.linalg.inv(PRIOR) + precision[..., None] * np.eye(len(TIMES)))


def test_one_pass_is_a_newton_step_by_dense_inverse(problem):
    evidence, chains = problem
    (m, _), level = moments(chains), evidence.level[:, None]
    n, lam = (np.moveaxis(x, 0, -1) for x in (evidence.counts, evidence.exposure * chains.rate))
    h = np.maximum(lam, (lam + n) / 2)
    covariance = dense_covariance(h)
    expected = level + (covariance @ (h * (m - level) + n - lam)[..., None])[..., 0]
    with np.errstate(divide="ignore"):
        ceiling = np.log(np.maximum(2 * chains.rate, (evidence.counts + 1) / evidence.exposure)).T
    expected = np.minimum(expected, ceiling - covariance.diagonal(axis1=1, axis2=2) / 2)
    update_chains(evidence, chains, STEPS, 1)
    mean, variance = moments(chains)
    np.testing.assert_allclose(mean, expected, atol=3e-5)
    np.testing.assert_allclose(variance, covariance.diagonal(axis1=1, axis2=2), rtol=1e-4)


def test_passes_reach_the_point_where_the_bound_is_flat(problem):
    evidence, chains = problem
    update_chains(evidence, chains, STEPS, 60)
    pull = np.moveaxis(evidence.counts - evidence.exposure * chains.rate, 0, -1)
    away = moments(chains)[0] - evidence.level[:, None]
    np.testing.assert_allclose(pull, away @ np.linalg.inv(PRIOR), atol=0.01)


def test_the_bound_is_the_textbook_one_and_newton_steps_raise_it(problem):
    evidence, chains = problem
    update_chains(evidence, chains, STEPS, 3)
    early = bound(evidence, chains, STEPS)
    update_chains(evidence, chains, STEPS, 60)
    m, lam = moments(chains)[0], (evidence.exposure * chains.rate).T.astype(float)
    covariance, precision, away = (
        dense_covariance(np.maximum(lam, (lam + evidence.counts.T) / 2)),
        np.linalg.inv(PRIOR),
        m - evidence.level[:, None],
    )
    ratio = precision @ covariance
    twice = np.trace(ratio, axis1=1, axis2=2) - np.linalg.slogdet(ratio)[1] - len(TIMES)
    twice += ((away @ precision) * away).sum(axis=1)
    expected = (evidence.counts.T * m - lam).sum() - twice.sum() / 2
    assert bound(evidence, chains, STEPS) == pytest.approx(expected, rel=1e-5)
    assert early < expected
