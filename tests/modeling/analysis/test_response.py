import numpy as np
import pytest
from mixtures import draw_counts, draw_topics
from scipy.sparse import csr_array
from sklearn.metrics import r2_score

from chronotopic.modeling.analysis.response import check_response, explain_response
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.models.core import sampling


@pytest.fixture(scope="module")
def prizes():
    """A 0/1 response that follows the first topic. Row 0 has no words; rows from 240 are blank."""
    rng = np.random.default_rng(0)
    topics, theta = draw_topics(rng, 3), rng.dirichlet(np.full(3, 0.3), 300)
    X = draw_counts(rng, theta, topics, np.r_[0, np.full(299, 60)])
    truth = (theta[:, 0] > 0.4).astype(float)
    return X, np.where(np.arange(300) < 240, truth, np.nan), truth, topics


@pytest.mark.parametrize("limit", [1000, 120])
def test_a_yes_or_no_is_explained_and_its_blanks_are_predicted(prizes, limit, monkeypatch):
    X, y, truth, topics = prizes
    monkeypatch.setattr(sampling, "_DOCUMENTS", limit)
    found = explain_response(X, y, "prize", topics=3)
    assert min(found.r2_slda, found.r2_lda) > 0.65
    assert r2_score(truth[240:], found.predictions[240:]) > 0.65
    assert np.flatnonzero(np.isnan(found.predictions)).tolist() == [0]
    assert found.top_words[found.coefficients.argmax(), 0] == topics[0].argmax()
    assert found.shares.sum() == pytest.approx(1)


def test_no_prediction_has_seen_its_own_response(prizes):
    X, y, _, _ = prizes
    altered = y.copy()
    altered[5] = 100
    before, after = (explain_response(X, v, "prize", topics=3).predictions for v in (y, altered))
    assert before[5] == after[5]
    assert before[299] != after[299]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([4.0] * 20 + [np.nan], '"rating" is always 4'),
        ([1.0, 2.0] + [np.nan] * 20, '"rating" has a value for only 2'),
        ([1.0, np.inf] * 10, '"rating" has an infinite value'),
    ],
)
def test_an_unusable_column_is_refused_by_name(y, message):
    with pytest.raises(InputError, match=message):
        check_response(np.array(y), "rating")


def test_responses_of_articles_without_words_do_not_count():
    X = csr_array(np.repeat([[1, 2], [0, 0]], 12, axis=0))
    with pytest.raises(InputError, match='"rating" is always 1'):
        explain_response(X, np.repeat([1.0, 2.0], 12), "rating", topics=2)
