import numpy as np
import pytest
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import pad
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics


def plain_assign(X, n, prior, beta, scale, leverage, floor):
    by_document, by_word, score = np.zeros(n.shape), np.zeros(beta.shape), 0.0
    prior, leverage = np.broadcast_to(prior, n.shape), np.broadcast_to(leverage, beta.shape)
    for d, w in zip(*X.nonzero(), strict=True):
        guess = (n[d] + prior[d]) * scale * beta[w]
        guess /= guess.sum()
        share = np.maximum(n[d] + prior[d] - guess, prior[d]) * scale
        share *= np.maximum(beta[w] - guess * leverage[w], floor * leverage[w])
        score += X[d, w] * np.log(share.sum())
        by_document[d] += X[d, w] * share / share.sum()
        by_word[w] += X[d, w] * share / share.sum()
    return by_document, by_word, score


@pytest.mark.parametrize("K", [1, 5, 8, 20])
@pytest.mark.parametrize("full_tables", [False, True])
def test_the_kernel_agrees_with_its_plain_twin(K, full_tables):
    rng = np.random.default_rng(K)
    counts = rng.poisson(0.7, (30, 40)) * (np.arange(30) != 3)[:, None]
    n, beta, scale = rng.gamma(0.5, 4, (30, K)), rng.gamma(0.3, 0.1, (40, K)), rng.random(K) + 0.5
    prior = rng.random((30 if full_tables else 1, K))
    leverage = rng.random((40 if full_tables else 1, K)) / 50
    with thread_pool() as workers:
        documents = Documents.arrange(csr_array(counts, dtype=np.float32), None, workers)
        topics = Topics(pad(beta), pad(scale[None]), pad(leverage), 0.1)
        found = documents.assign(pad(n), pad(prior), topics)
    twin = plain_assign(documents.X.toarray(), n, prior, beta, scale, leverage, 0.1)
    np.testing.assert_allclose(found.by_document, pad(twin[0]), rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(found.by_word, pad(twin[1]), rtol=1e-4, atol=1e-5)
    assert found.score == pytest.approx(twin[2], rel=1e-5)
