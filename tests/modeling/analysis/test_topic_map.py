import numpy as np
import pytest
from mixtures import draw_counts, draw_topics, logistic_normal, match_topics, paired
from scipy.sparse import csr_array, vstack
from scipy.spatial.distance import pdist, squareform
from sklearn.linear_model import Lasso

from chronotopic.modeling import DTM
from chronotopic.modeling.analysis.topic_map import lay_out, map_topics, select_edges
from chronotopic.modeling.models.core import sampling


@pytest.fixture(scope="module")
def fashions():
    """Topics 0 and 1 share articles, as do 2 and 3. Topics 4 and 5 only share a heyday."""
    rng = np.random.default_rng(0)
    topics, years = draw_topics(rng, 8), rng.integers(1900, 1910, 3000)
    mean = np.outer(np.where(years < 1905, 1.5, -1.5), [0, 0, 0, 0, 1, 1, 0, 0])
    X = draw_counts(rng, logistic_normal(rng, 3000, paired(8, [(0, 1), (2, 3)]), mean), topics, 100)
    model = DTM(8, random_state=0).fit(X, years=years)
    order, gap = match_topics(topics, model.components_.mean(axis=0))
    assert gap < 0.2
    return X, years, model, np.argsort(order)


def planted_pairs(edges, planted):
    return {tuple(sorted(planted[[edge.a, edge.b]].tolist())) for edge in edges}


def test_edges_join_topics_that_share_articles_and_not_those_that_share_years(fashions):
    X, years, model, planted = fashions
    edges = map_topics(X, model, years=years).edges
    assert planted_pairs(edges, planted) == {(0, 1), (2, 3)}
    assert all(0.5 < edge.weight < 0.9 for edge in edges)
    assert (4, 5) in planted_pairs(map_topics(X, model).edges, planted)


def test_a_sample_gives_the_same_graph(fashions, monkeypatch):
    X, years, model, planted = fashions
    monkeypatch.setattr(sampling, "_ENTRIES", X.nnz // 3)
    assert planted_pairs(map_topics(X, model, years=years).edges, planted) == {(0, 1), (2, 3)}


def test_joined_topics_are_each_others_nearest_on_the_map(fashions):
    X, years, model, _ = fashions
    _, edges, positions = map_topics(X, model, years=years)
    nearest = squareform(pdist(positions)).argsort(axis=1)[:, 1]
    assert [nearest[edge.a] for edge in edges] == [edge.b for edge in edges]


def test_the_map_is_the_same_on_any_number_of_threads(fashions, monkeypatch):
    X, years, model, _ = fashions
    maps = []
    for threads in 1, 3:
        monkeypatch.setattr(model, "n_jobs", threads)
        maps.append(map_topics(X, model, years=years))
    np.testing.assert_equal(*maps)


def test_an_edge_enters_at_the_penalty_where_a_plain_lasso_chooses_it_both_ways():
    rng = np.random.default_rng(1)
    data = rng.normal(size=(2000, 7)) @ (np.eye(7) + rng.uniform(-0.2, 0.5, (7, 7)))
    data = (data - data.mean(axis=0)) / data.std(axis=0)
    edges = select_edges(np.cov(data.T), len(data))
    assert [edge.penalty for edge in edges] == sorted((e.penalty for e in edges), reverse=True)
    for penalty in 0.2, 0.3, 0.45:
        lasso = Lasso(penalty, positive=True, tol=1e-10)
        chosen = np.array(
            [lasso.fit(data * (1 - np.eye(7)[k]), data[:, k]).coef_ for k in range(7)]
        )
        expected = set(map(tuple, np.argwhere(np.triu(chosen * chosen.T))))
        assert expected
        assert {(edge.a, edge.b) for edge in edges if edge.penalty > penalty} == expected


def test_a_chain_gains_no_edge_between_its_ends():
    chain = 0.7 ** np.abs(np.subtract.outer(range(4), range(4)))
    assert {edge[:2] for edge in select_edges(chain, 5000)} == {(0, 1), (1, 2), (2, 3)}


def test_identical_topics_get_places_of_their_own():
    covariance = paired(5, [(0, 1), (0, 2), (1, 2)], correlation=1)
    edges = select_edges(covariance, 1000)
    assert set() < {edge[:2] for edge in edges} <= {(0, 1), (0, 2), (1, 2)}
    positions = lay_out(edges, 5, seed=0)
    assert pdist(positions).min() > 0.02 * pdist(positions).max()
    np.testing.assert_array_equal(positions, lay_out(edges, 5, seed=0))


@pytest.mark.parametrize("topics", [1, 2, 5, 30])
@pytest.mark.parametrize("years", [None, [1880, 1882] * 13, range(1880, 1906)], ids=str)
def test_a_tiny_archive_with_empty_articles_has_a_sound_map(topics, years):
    rng = np.random.default_rng(0)
    X = draw_counts(rng, np.tile(np.eye(2), (12, 1)), np.kron(np.eye(2), np.full(6, 1 / 6)), 20)
    X = vstack([X, csr_array((2, 12), dtype=int)], format="csr")
    model = DTM(topics, random_state=0).fit(X, years=years)
    covariance, edges, positions = map_topics(X, model, years=years)
    assert np.linalg.eigvalsh(covariance).min() > 0
    assert positions.shape == (topics, 2)
    assert (pdist(positions) > 0).all()
    assert all(edge.a < edge.b and 0 < edge.weight < 1 for edge in edges)
