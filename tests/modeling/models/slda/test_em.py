import numpy as np
from mixtures import draw_counts, draw_topics
from sklearn.linear_model import Ridge

from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics
from chronotopic.modeling.models.lda.collapsed import LDAState
from chronotopic.modeling.models.slda.em import regress, tilted_counts


def test_tilted_counts_equal_their_plain_twin():
    rng = np.random.default_rng(0)
    X = draw_counts(rng, rng.dirichlet(np.ones(3), 6), draw_topics(rng, 3, 40), 25)
    pull = np.array([0, 0.5, -0.5, 1, 9, -9])
    with thread_pool() as workers:
        documents = Documents.arrange(X.astype(np.float32), None, workers)
        words = LDAState.begin(documents, 3, rng)
        topics = Topics.fixed(words.topics().beta)
        found = tilted_counts(words, documents, topics, pull)
    expected = np.zeros((40, 3))
    for d, counts in enumerate(documents.X.toarray()):
        tilt = np.exp(np.clip(pull[d], -2, 2) * np.array([1, -1, 0]))
        prior = words.alpha[:3] * tilt
        gamma = words.by_document[d, :3] * tilt + prior
        for w, beta in enumerate(topics.beta[:, :3]):
            share = np.maximum(gamma - gamma * beta / (gamma @ beta), prior) * beta
            expected[w] += counts[w] * share / share.sum()
    np.testing.assert_allclose(found[:, :3], expected, rtol=1e-4)


def test_the_regression_is_a_ridge_about_the_mean():
    rng = np.random.default_rng(0)
    zbar, y = rng.dirichlet(np.ones(4), 30), rng.normal(5, 1, 30)
    ridge = Ridge(0.05, fit_intercept=False).fit(zbar, y - y.mean())
    np.testing.assert_allclose(regress(zbar, y), y.mean() + ridge.coef_)
