import numpy as np
import pytest
from numba import njit

from chronotopic.modeling.compute.simd import exp, load, log, maximum, pad, store, total, width_of


@njit
def apply(x, logs, exps, sums, row):
    for i in range(len(x)):
        value = load(x, i, row)
        store(logs, i, log(maximum(value, 1e-30)))
        store(exps, i, exp(value))
        sums[i] = total(2 * value - value / 4 + 1)


@pytest.fixture(scope="module")
def results():
    rng = np.random.default_rng(0)
    x = pad(np.r_[10 ** rng.uniform(-25, 25, (300, 24)), rng.uniform(-79, 79, (300, 24))])
    out = np.empty_like(x), np.empty_like(x), np.empty(len(x))
    apply(x, *out, width_of(x))
    return x.astype(float), *out


def test_log_agrees_with_numpy_over_fifty_magnitudes(results):
    x, logs, _, _ = results
    np.testing.assert_allclose(logs[:300], np.log(x[:300]), rtol=3e-7, atol=3e-7)


def test_exp_agrees_with_numpy_and_never_overflows(results):
    x, _, exps, _ = results
    np.testing.assert_allclose(exps, np.exp(np.minimum(x, 80)), rtol=1e-5)


def test_arithmetic_mixes_rows_and_numbers(results):
    x, _, _, sums = results
    np.testing.assert_allclose(sums, (1.75 * x + 1).sum(axis=1), rtol=1e-5, atol=1e-3)
