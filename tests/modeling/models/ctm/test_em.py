import numpy as np
from mixtures import draw_counts, draw_topics, paired
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from chronotopic.modeling.compute.simd import pad
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics
from chronotopic.modeling.models.ctm.em import Correlated, Posterior, climb


def bound(lam, nu, n, mean, P):
    words = n @ lam - n.sum() * logsumexp(lam + nu / 2)
    return words - ((lam - mean) @ P @ (lam - mean) + P.diagonal() @ nu - np.log(nu).sum()) / 2


def test_climbing_reaches_the_maximum_that_an_optimiser_finds():
    rng = np.random.default_rng(0)
    P = np.linalg.inv(paired(5, [(0, 1), (0, 2), (1, 2)], correlation=0.95))
    mean = rng.normal(size=5)
    n = np.array([[0, 0, 0, 0, 0], [1, 0, 0, 0, 2], [30, 0, 4, 0, 9], [900, 5, 70, 2, 0]], float)
    q = Posterior(np.zeros_like(n), np.ones_like(n), n)
    for _ in range(600):
        q = climb(q, mean, P)
    for lam, nu, counts in zip(*q, strict=True):
        best = minimize(lambda x, c: -bound(x[:5], np.exp(x[5:]), c, mean, P), np.zeros(10), counts)
        np.testing.assert_allclose(np.r_[lam, np.log(nu)], best.x, atol=0.01)


def test_a_step_equals_its_plain_twin():
    rng = np.random.default_rng(0)
    topics = draw_topics(rng, 3, 40) + 1e-4
    X = draw_counts(rng, rng.dirichlet(np.ones(3), 12), topics / topics.sum(1, keepdims=True), 25)
    with thread_pool() as workers:
        documents = Documents.arrange(X.astype(np.float32), np.arange(12) % 2, workers)
        fit = Correlated.starting_at(25 * rng.dirichlet(np.ones(3), 12), documents)
        before, floor = fit.q, np.linalg.inv(fit.covariance).diagonal()
        by_word = fit.step(documents, Topics.fixed(pad(topics.T)), tally=True)

    shares = np.zeros((12, 40, 3))
    for d, counts in enumerate(documents.X.toarray()):
        theta, shape = softmax(before.lam[d] + before.nu[d] / 2), before.n[d] + floor
        for w, count in enumerate(counts):
            guess = theta * topics[:, w] / (theta @ topics[:, w])
            share = theta * np.maximum(shape - guess, floor) / shape * topics[:, w]
            shares[d, w] = count * share / share.sum()
    np.testing.assert_allclose(fit.q.n, shares.sum(axis=1), rtol=1e-4)
    np.testing.assert_allclose(by_word[:, :3], shares.sum(axis=0), rtol=1e-4)

    lam, nu, n = fit.q
    np.testing.assert_allclose(fit.mean, [lam[:6].mean(axis=0), lam[6:].mean(axis=0)], atol=1e-5)
    within = (np.cov(lam[:6].T) + np.cov(lam[6:].T)) / 2 + np.diag((nu + nu**2 * n).mean(axis=0))
    np.testing.assert_allclose(fit.covariance, (10 * within + 5 * np.eye(3)) / 15, atol=1e-5)
