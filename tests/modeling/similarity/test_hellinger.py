import numpy as np
import pytest

from chronotopic.modeling.similarity import distances, root_proportions


@pytest.mark.parametrize("scale", [0.05, 1, 300])
def test_the_closed_form_equals_sampling(scale):
    rng = np.random.default_rng(0)
    gamma = rng.gamma(1, scale, (2, 6)) + 0.02
    a, b = (np.sqrt(rng.dirichlet(g, 200_000)) for g in gamma)
    sampled = ((a - b) ** 2).sum(axis=1)
    roots = root_proportions(gamma)
    error = sampled.std() / np.sqrt(len(sampled))
    assert distances(roots, roots[0])[1] == pytest.approx(sampled.mean(), abs=4 * error)


def test_an_article_is_as_far_from_itself_as_it_is_uncertain():
    roots = root_proportions([[1, 1], [1e6, 1e6]])
    assert distances(roots, roots[0])[0] == pytest.approx(2 - 4 * (2 / 3) ** 2)
    assert distances(roots, roots[1])[1] == pytest.approx(0, abs=1e-5)
