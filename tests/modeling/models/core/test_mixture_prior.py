import numpy as np

from chronotopic.modeling.models.core.mixture_prior import first_mixes, priors

ALPHA = np.full(6, 0.2, np.float32)
KINDS = np.array([[0.5, 0.3, 0.2, 0, 0, 0], [0, 0, 0.2, 0.2, 0.3, 0.3], [0.3, 0, 0, 0, 0, 0.7]])


def test_the_mixture_prior_brings_short_documents_nearer_to_their_true_proportions():
    rng = np.random.default_rng(0)
    theta = KINDS[rng.integers(3, size=3000)]
    n = rng.multinomial(15, theta).astype(np.float32)

    def error(gamma):
        return np.abs(gamma / gamma.sum(axis=1, keepdims=True) - theta).mean()

    assert error(n + priors(n, ALPHA, first_mixes(n, ALPHA))) < 0.9 * error(n + ALPHA)


def test_a_long_document_speaks_for_itself_and_an_empty_one_keeps_alpha():
    n = np.float32([[0, 3000, 0, 3000, 0, 0], [0] * 6])
    gamma = n + priors(n, ALPHA, np.float32(100 * KINDS + 0.1))
    np.testing.assert_allclose(gamma[0] / gamma[0].sum(), n[0] / 6000, atol=0.005)
    np.testing.assert_array_equal(gamma[1], ALPHA)
