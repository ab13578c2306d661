import numpy as np
import pytest
from drifting import draw_archive
from mixtures import draw_counts, draw_topics
from scipy.sparse import csr_array
from scipy.special import digamma, gammaln, softmax
from scipy.stats import dirichlet
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from chronotopic.modeling import LDA
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.lda.meanfield import MeanField, evidence_lower_bound


@pytest.fixture(scope="module")
def planted():
    X, _, beta = draw_archive(5, 1, 800, words=300, length=100, alpha=0.2)
    return X, beta[0]


@pytest.mark.parametrize("method", ["collapsed", "mean-field"])
def test_planted_topics_are_recovered(planted, method):
    X, beta = planted
    model = LDA(5, method=method, random_state=0).fit(X)
    assert (np.sqrt(beta) @ np.sqrt(model.components_).T).max(axis=1).min() > 0.98
    np.testing.assert_allclose(model.components_.sum(axis=1), 1)
    assert model.converged_


@pytest.mark.parametrize("method", ["collapsed", "mean-field"])
def test_the_prior_on_proportions_follows_the_planted_one(method):
    archives = (draw_archive(4, 1, 400, words=300, length=200, alpha=a) for a in (0.03, 0.3, 2))
    sparse, usual, even = (
        LDA(4, method=method, random_state=0).fit(X).alpha_.mean() for X, _, _ in archives
    )
    assert 1.5 * sparse < usual < even / 1.5
    assert 0.15 < usual < 0.6


@pytest.mark.parametrize("alpha", [0.03, 0.1, 0.4])
def test_the_prior_of_short_documents_is_not_inflated(alpha):
    rng = np.random.default_rng(0)
    X = draw_counts(rng, rng.dirichlet(np.full(10, alpha), 1500), draw_topics(rng, 10, 1000), 80)
    assert LDA(10, random_state=0).fit(X).alpha_.mean() == pytest.approx(alpha, rel=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_the_mean_field_bound_never_falls(seed):
    X, _, _ = draw_archive(4, 1, 150, words=120, length=30, seed=seed)
    bounds = np.array(LDA(6, method="mean-field", random_state=seed).fit(X).history_)
    assert len(bounds) >= 20 and bounds[-1] > bounds[0] + 500
    assert np.diff(bounds).min() > -1e-7 * abs(bounds[-1])


def test_the_bound_agrees_with_the_papers_sum_of_seven_terms():
    rng = np.random.default_rng(0)
    fit = MeanField(rng.gamma(2, 2, (6, 3)), rng.gamma(2, 2, (3, 9)), rng.random(3) + 0.1, 0.3)
    with thread_pool() as workers:
        documents = Documents.arrange(csr_array(rng.poisson(1, (6, 9)), dtype="f4"), None, workers)
        bound = evidence_lower_bound(documents, fit)

    def mean_log(parameters):
        return digamma(parameters) - digamma(parameters.sum())

    expected = 0.0
    for posteriors, prior in (fit.gamma, fit.alpha), (fit.lam, np.full(9, fit.eta)):
        for q in posteriors:
            expected += gammaln(prior.sum()) - gammaln(prior).sum() + (prior - 1) @ mean_log(q)
            expected += dirichlet(q).entropy()
    for (d, w), count in np.ndenumerate(documents.X.toarray()):
        joint = mean_log(fit.gamma[d]) + [mean_log(topic)[w] for topic in fit.lam]
        expected += count * softmax(joint) @ (joint - np.log(softmax(joint)))
    assert bound == pytest.approx(expected, rel=1e-6)


def test_it_works_in_a_pipeline_under_cross_validation(planted):
    X, beta = planted
    labels = (X @ np.log(beta).T).argmax(axis=1)
    pipeline = make_pipeline(LDA(5, random_state=0), LogisticRegression(C=100))
    assert cross_val_score(pipeline, X, labels, cv=2).min() > 0.9


def test_one_seed_gives_one_result_on_any_number_of_threads(planted):
    one, three, other = (
        LDA(8, random_state=seed, n_jobs=n).fit(planted[0]).components_
        for seed, n in [(0, 1), (0, 3), (1, 1)]
    )
    np.testing.assert_array_equal(one, three)
    assert not np.allclose(one, other)


def test_the_callers_matrix_is_left_alone_and_repeated_entries_add_up():
    X = csr_array((np.ones(6, np.float32), [2, 0, 2, 1, 1, 3], [0, 3, 6]))
    model = LDA(2, random_state=0).fit(X)
    assert X.indices.tolist() == [2, 0, 2, 1, 1, 3]
    np.testing.assert_array_equal(model.gamma_, LDA(2, random_state=0).fit(X.toarray()).gamma_)


@pytest.mark.parametrize(
    ("X", "message"), [([[1, -1]], "Negative"), ([[0, 0]], "any words"), ([[np.nan, 1]], "NaN")]
)
def test_what_is_not_counts_is_refused(X, message):
    with pytest.raises(ValueError, match=message):
        LDA(2).fit(X)
