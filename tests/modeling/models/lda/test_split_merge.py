from functools import partial

import numpy as np
import pytest
from mixtures import draw_counts, match_topics

from chronotopic.modeling import LDA
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.lda.split_merge import propose, splits

TOPICS = np.kron(np.eye(3), np.full(10, 0.1))


@pytest.fixture(scope="module")
def uneven():
    rng = np.random.default_rng(0)
    return draw_counts(rng, np.eye(3)[rng.choice(3, 300, p=[0.6, 0.3, 0.1])], TOPICS, 40)


def move_from(X, shares, suggest=propose):
    """The proposal for a fit that shares out each word among the topics as given."""
    with thread_pool() as workers:
        documents = Documents.arrange(X.astype(np.float32), None, workers)
        counts = documents.X @ shares, X.sum(axis=0)[:, None] * shares
        return suggest(documents, *(n.astype(np.float32) for n in counts))


def test_twins_are_merged_and_a_topic_of_two_subjects_is_split_between_them(uneven):
    move = move_from(uneven, np.repeat([[0.5, 0.5, 0], [0, 0, 1], [0, 0, 1]], 10, axis=0))
    assert move[:3] == (0, 1, 2)
    assert abs(move.fraction[10:20].mean() - move.fraction[20:].mean()) > 0.6
    np.testing.assert_allclose(move.apply(np.array([1.0, 2.0, 8.0]), 0.25), [3, 2, 6])


def test_growth_fills_an_empty_column_from_the_topic_of_two_subjects(uneven):
    shares = np.repeat([[1.0, 0], [0, 1], [0, 1]], 10, axis=0)
    (move,) = move_from(uneven, shares, partial(splits, count=1))
    assert abs(move.fraction[10:20].mean() - move.fraction[20:].mean()) > 0.6
    np.testing.assert_allclose(move.apply(np.array([1.0, 8.0, 0.0]), 0.25), [1, 6, 2])


def test_a_right_fit_is_left_alone(uneven):
    assert move_from(uneven, TOPICS.T * 10) is None


@pytest.mark.parametrize("seed", range(6))
def test_a_small_topic_is_found_from_any_start(uneven, seed):
    assert match_topics(TOPICS, LDA(3, random_state=seed).fit(uneven).components_)[1] < 0.1
