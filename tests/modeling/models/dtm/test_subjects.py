import numpy as np
import pytest
from drifting import draw_subjects
from scipy.sparse import csr_array

from chronotopic.modeling.models.core.communities import even_sample
from chronotopic.modeling.models.core.keywords import WordWeights, keyword_vectors
from chronotopic.modeling.models.dtm.subjects import Subjects


@pytest.mark.parametrize(("subjects", "each"), [(3, 30), (6, 200), (60, 25)])
def test_an_archive_supports_as_many_subjects_as_were_planted(subjects, each):
    X, years, labels = draw_subjects(subjects, each)
    found = Subjects.find(X, years).communities(None, seed=0)
    assert len(set(found) - {-1}) == subjects
    assert len(set(zip(labels[found >= 0], found[found >= 0], strict=True))) == subjects
    assert (found >= 0).mean() > 0.9


def test_keywords_are_the_subjects_words_and_the_opening_counts_for_more():
    X, _, labels = draw_subjects(10, 30)
    keywords = keyword_vectors(X, WordWeights.of(X)).toarray()
    np.testing.assert_allclose(np.linalg.norm(keywords, axis=1), 1, rtol=1e-5)
    assert ((keywords.argmax(axis=1) - 200) // 12 == labels).mean() > 0.98
    opening = int(np.flatnonzero(keywords[0])[0])
    leads = csr_array(([1.0], ([0], [opening])), X.shape)
    assert keyword_vectors(X, WordWeights.of(X, leads), leads)[[0]].argmax() == opening


def test_a_sample_favours_thin_years_and_survives_a_few_more_documents():
    rng = np.random.default_rng(0)
    slices, lengths = np.repeat([0, 1, 2], [50, 400, 10_000]), rng.integers(30, 300, 10_450)
    sample = even_sample(lengths, slices, 1_200)
    assert np.bincount(slices[sample]).tolist() == pytest.approx([50, 192, 958], abs=2)
    rows = np.flatnonzero(rng.random(len(slices)) > 0.01)
    assert np.isin(rows[even_sample(lengths[rows], slices[rows], 1_200)], sample).mean() > 0.97
