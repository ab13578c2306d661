import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling.compute.sparse import largest_in_rows, nearest
from chronotopic.modeling.compute.threads import SERIAL

RNG = np.random.default_rng(0)
DENSE = (RNG.random((150, 40)) * (RNG.random((150, 40)) < 0.1)).astype("f4")


def assert_best(found, scores, count):
    order = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    values = np.take_along_axis(scores, order, axis=1)
    np.testing.assert_allclose(found.values, values, rtol=1e-5)
    np.testing.assert_array_equal(found.columns, np.where(values > 0, order, -1))


def test_the_largest_in_rows_are_those_of_a_sort():
    assert_best(largest_in_rows(csr_array(DENSE), 5), DENSE, 5)


def test_the_nearest_are_those_of_the_dense_product_outside_each_barred_range():
    barred = np.tile([[70, 71], [20, 100]], (150, 1, 1))
    found = nearest(csr_array(DENSE), csr_array(DENSE.T), 4, SERIAL, barred)
    scores = np.repeat(DENSE @ DENSE.T, 2, axis=0)
    scores[::2, 70] = scores[1::2, 20:100] = 0
    assert_best(found, scores, 4)
