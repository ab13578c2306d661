import numpy as np
import pytest
from scipy.sparse import csr_array

from chronotopic.modeling.compute.sparse import unit_rows
from chronotopic.modeling.similarity import root_proportions
from chronotopic.modeling.similarity.links import SubjectRanking, sparse_roots, within_years
from chronotopic.modeling.similarity.neighbours import all_neighbours
from chronotopic.modeling.similarity.stems import by_stem, stem_weights


def sparse(rng, width, density):
    values = rng.gamma(1, 1, (700, width)) * (rng.random((700, width)) < density)
    values[5] = 0  # An article that was not modelled.
    return csr_array(values.astype("f4"))


@pytest.mark.parametrize("subtopics", [0, 30])
def test_stored_links_are_the_best_by_the_ranking_that_the_site_uses(subtopics):
    rng = np.random.default_rng(0)
    times, topics = np.sort(rng.integers(1700, 1800, 700)).astype("f4"), sparse(rng, 6, 1).toarray()
    keywords = unit_rows(sparse(rng, 300, 0.03))
    parts = (
        keywords,
        stem_weights([f"w{n}" for n in range(300)], keywords),
        sparse_roots(sparse(rng, subtopics, 0.2)),
    )
    ranking = SubjectRanking(*parts, root_proportions(topics), times, slope=0.004)
    found, scores = all_neighbours(ranking, 5, within_years(times, times, 25))
    assert (found[5] == -1).all() and not (found == 5).any()
    for number in range(0, 700, 7):
        expected = ranking.scores(ranking.profile(number))
        expected[number] = 0
        for search, allowed in enumerate([True, np.abs(times - times[number]) >= 25]):
            np.testing.assert_allclose(
                scores[number, search], -np.sort(-expected * allowed)[:5], 1e-5
            )
            np.testing.assert_allclose(
                expected[found[number, search]], scores[number, search], 1e-5
            )


def test_sparse_roots_are_the_dense_ones():
    gamma = sparse(np.random.default_rng(1), 9, 0.5)
    np.testing.assert_allclose(
        sparse_roots(gamma).toarray(), root_proportions(gamma.toarray()), 1e-4
    )


def test_words_meet_by_their_stems_but_not_by_a_beginning_that_many_share():
    words = [
        "image denoising",
        "denoise",
        "comet",
        *(f"electro{letter}" for letter in "abcdefghijklm"),
    ]
    keywords = csr_array(np.eye(len(words), dtype="f4"))
    vectors = by_stem(keywords, stem_weights(words, keywords)).toarray()
    assert np.argwhere(np.triu(vectors @ vectors.T, 1)).tolist() == [[0, 1]]
