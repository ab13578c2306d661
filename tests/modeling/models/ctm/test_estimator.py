import numpy as np
import pytest
from mixtures import draw_counts, draw_topics, logistic_normal, match_topics, paired
from scipy.sparse import csr_array, vstack
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from chronotopic.modeling import CTM, LDA

COVARIANCE = paired(8, [(0, 1), (2, 3), (4, 5), (6, 7)], correlation=0.85, variance=3)
MEAN = np.linspace(-0.7, 0.7, 8)


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    topics, theta = draw_topics(rng, 8), logistic_normal(rng, 2000, COVARIANCE, MEAN)
    X = draw_counts(rng, theta, topics, 120)
    return X, topics, theta, CTM(8, random_state=0, n_jobs=3).fit(X)


def test_it_recovers_planted_topics_proportions_and_prior(planted):
    X, topics, theta, model = planted
    order, gap = match_topics(topics, model.components_)
    assert gap < 0.15
    assert model.converged_
    assert np.abs(model.transform(X)[:, order] - theta).mean() < 0.025
    centre = np.eye(8) - 1 / 8  # A softmax cannot tell a shift of all its arguments.
    np.testing.assert_allclose(centre @ model.mean_[order], MEAN, atol=0.2)
    found, truth = (centre @ c @ centre for c in (model.covariance_[order][:, order], COVARIANCE))
    assert np.linalg.norm(found - truth) < 0.3 * np.linalg.norm(truth)


@pytest.mark.parametrize("seen", [2, 5, 10])
def test_it_predicts_the_rest_from_a_few_words_better_than_lda(planted, seen):
    X, topics, _, ctm = planted
    rng = np.random.default_rng(1)
    theta = logistic_normal(rng, 1000, COVARIANCE, MEAN)
    few, rest = (draw_counts(rng, theta, topics, length) for length in (seen, 100))

    def loss(model):
        return -(rest * np.log(model.transform(few) @ model.components_)).sum() / rest.sum()

    assert loss(ctm) < loss(LDA(8, random_state=0).fit(X)) - 0.01


def test_threads_and_empty_rows_change_nothing(planted):
    X, _, _, model = planted
    other = vstack([csr_array((3, X.shape[1]), dtype=int), X])
    again = CTM(8, random_state=0, n_jobs=1).fit(other)
    np.testing.assert_array_equal(again.components_, model.components_)
    np.testing.assert_array_equal(again.covariance_, model.covariance_)


def test_a_document_is_placed_alike_alone_and_among_others(planted):
    X, _, _, model = planted
    np.testing.assert_allclose(model.transform(X[[7]])[0], model.transform(X[:20])[7], atol=1e-3)


def test_an_empty_document_gets_about_the_priors_proportions(planted):
    X, _, _, model = planted
    np.testing.assert_allclose(model.transform(0 * X[:1])[0], softmax(model.mean_), atol=0.03)


@pytest.mark.parametrize("topics", [1, 3, 40])
@pytest.mark.parametrize("documents", [1, 30])
@pytest.mark.parametrize("length", [20, 200_000])
def test_inseparable_topics_leave_the_covariance_definite(topics, documents, length):
    rng = np.random.default_rng(0)
    theta = np.tile([[0.5, 0.5, 0], [0, 0, 1]], (15, 1))[:documents]
    X = draw_counts(rng, theta, draw_topics(rng, 3), length)
    model = CTM(topics, random_state=0).fit(X)
    assert np.linalg.eigvalsh(model.covariance_).min() > 0.01
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)
    np.testing.assert_allclose(model.transform(X).sum(axis=1), 1)


def test_it_feeds_a_classifier_under_cross_validation(planted):
    X, _, theta, _ = planted
    pipeline = make_pipeline(CTM(8, random_state=0), LogisticRegression(C=100))
    assert cross_val_score(pipeline, X[:600], theta[:600, 6:].sum(axis=1) > 0.3, cv=2).min() > 0.9
