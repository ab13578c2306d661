import numpy as np

from chronotopic.modeling.models.core.extrapolation import extrapolate


def test_the_step_equals_its_plain_twin_in_place_too():
    new, old = np.random.default_rng(0).exponential(size=(2, 50, 24)).astype(np.float32)
    expected = np.maximum(new + 0.7 * (new - old), new / 2)
    assert (expected == new / 2).any()
    np.testing.assert_allclose(extrapolate(new, old, 0.7), expected, rtol=1e-6)
    extrapolate(new, old, 0.7, out=old)
    np.testing.assert_allclose(old, expected, rtol=1e-6)
