import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling.text.contexts import nearest_apart


def test_nearest_apart_agrees_with_the_dense_product():
    rng = np.random.default_rng(0)
    rows = np.float32(rng.random((40, 30)) * (rng.random((40, 30)) < 0.3))
    limits = np.maximum(np.arange(40) // 3 * 3 - 5, 0)
    products = rows @ rows.T * (np.arange(40) < limits[:, None])
    found = nearest_apart(csr_array(rows), limits, 4)
    for best, dense in zip(found, (products, products.T), strict=True):
        np.testing.assert_allclose(best.values, -np.sort(-dense)[:, :4], rtol=1e-5)
        named = np.take_along_axis(dense, best.columns, axis=1) * (best.columns >= 0)
        np.testing.assert_allclose(named, best.values, rtol=1e-5)
