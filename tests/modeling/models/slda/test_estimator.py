import numpy as np
import pytest
from mixtures import draw_counts, draw_topics, match_topics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from chronotopic.modeling import LDA, SLDA
from chronotopic.modeling.errors import InputError

COEFFICIENTS = np.array([10.0, 14.0, 11.0, 7.0, 9.0])


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    topics, theta = draw_topics(rng, 5), rng.dirichlet(np.full(5, 0.4), 1200)
    X, y = draw_counts(rng, theta, topics, 100), theta @ COEFFICIENTS + rng.normal(0, 0.3, 1200)
    return X, y, topics, SLDA(5, random_state=0, n_jobs=3).fit(X[:900], y[:900])


def test_it_recovers_planted_topics_and_coefficients(planted):
    X, y, topics, model = planted
    order, gap = match_topics(topics, model.components_)
    assert gap < 0.1
    np.testing.assert_allclose(model.coef_[order], COEFFICIENTS, atol=0.35)
    assert model.score(X[900:], y[900:]) > 0.85


def test_the_response_draws_out_topics_that_lda_overlooks():
    """Eight mingled subjects compete for four topics; a few words of opinion give the rating."""
    rng = np.random.default_rng(0)
    y = rng.random(1500)
    theta = np.c_[0.9 * rng.dirichlet(np.full(8, 1.0), 1500), 0.1 * y, 0.1 * (1 - y)]
    X = draw_counts(rng, theta, draw_topics(rng, 10, 600), 150)
    baseline = make_pipeline(LDA(4, random_state=0), LinearRegression()).fit(X[:1200], y[:1200])
    model = SLDA(4, random_state=0).fit(X[:1200], y[:1200])
    assert model.score(X[1200:], y[1200:]) > baseline.score(X[1200:], y[1200:]) + 0.25


def test_a_prediction_is_the_coefficients_times_the_mean_assignment(planted):
    X, _, _, model = planted
    X = X[:5].toarray()
    X[3], X[4] = 0, np.eye(X.shape[1])[model.components_[0].argmax()]
    zbar = model.transform(X)
    np.testing.assert_allclose(model.predict(X), zbar @ model.coef_)
    np.testing.assert_allclose(zbar[3], model.alpha_ / model.alpha_.sum(), atol=1e-6)
    shares = model.alpha_ * (model.components_ @ X[4])
    np.testing.assert_allclose(zbar[4], shares / shares.sum(), atol=0.01)


def test_threads_and_blank_responses_change_nothing(planted):
    X, y, _, model = planted
    again = SLDA(5, random_state=0, n_jobs=1).fit(X, np.r_[y[:900], np.full(300, np.nan)])
    np.testing.assert_array_equal(again.coef_, model.coef_)
    np.testing.assert_array_equal(again.components_, model.components_)


def test_the_unit_of_the_response_does_not_matter(planted):
    X, y, _, model = planted
    again = SLDA(5, random_state=0).fit(X[:900], 1e6 * y[:900] + 1e9)
    np.testing.assert_allclose((again.coef_ - 1e9) / 1e6, model.coef_, atol=1e-3)


def test_noise_is_not_learnt(planted):
    X, _, _, _ = planted
    noise = np.random.default_rng(1).normal(size=1200)
    assert SLDA(20, random_state=0).fit(X[:400], noise[:400]).score(X[400:], noise[400:]) > -0.06


def test_it_predicts_a_yes_or_no_from_text_under_cross_validation():
    rng = np.random.default_rng(0)
    words = [["cell", "gene", "enzyme", "tissue"], ["star", "orbit", "comet", "planet"]]
    y = np.arange(24) % 2
    texts = [" ".join(rng.choice(words[label], 20)) for label in y]
    pipeline = make_pipeline(CountVectorizer(), SLDA(2, random_state=0))
    assert cross_val_score(pipeline, texts, y, cv=3).min() > 0.9


@pytest.mark.parametrize("topics", [1, 2, 40])
@pytest.mark.parametrize("y", [[0, 1], [3, 3, 3], [0, 0, 0, 0, 0, 1e12]], ids=str)
def test_tiny_fits_are_finite(planted, topics, y):
    X = planted[0]
    model = SLDA(topics, random_state=0).fit(X[: len(y)], y)
    assert np.isfinite(model.predict(X[:20])).all()
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["good", "bad", "bad"], "must be numbers"),
        ([1, 2], "3 documents but 2 responses"),
        ([1, 2, np.inf], "infinite"),
        ([1, np.nan, np.nan], "At least two"),
    ],
)
def test_an_unusable_response_is_refused(planted, y, message):
    with pytest.raises(InputError, match=message):
        SLDA(2).fit(planted[0][:3], y)
