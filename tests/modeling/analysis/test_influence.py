import numpy as np
import pytest
from drifting import draw_archive
from scipy.sparse import csr_array, hstack, random_array

from chronotopic.modeling import DTM
from chronotopic.modeling.analysis.influence import influences, ridge

TOPICS, YEARS, PER_YEAR, WORDS, COINED = 4, 12, 80, 400, 5


def score(X, years):
    model = DTM(TOPICS, random_state=0).fit(X, years=years)
    slices = model.slices_.locate(years)
    return influences(X, slices, model.components_, model.transform(X, years=years))


@pytest.fixture(scope="module")
def planted():
    """Eight articles coin five words each. The words of the first four catch on in their topics."""
    rng = np.random.default_rng(0)
    X, years, beta = draw_archive(TOPICS, YEARS, PER_YEAR, words=WORDS, drift=0.01)
    subjects = (X @ np.log(beta.mean(axis=0)).T).argmax(axis=1)
    new, coiners = np.zeros((len(years), 8, COINED), int), []
    for n, year in enumerate([2002, 2004, 2006, 2008] * 2):
        subject = subjects == n % TOPICS
        coiners.append(np.flatnonzero(subject & (years == year))[n // TOPICS])
        new[coiners[-1], n] = 2
        if n < TOPICS:
            heirs = subject & (years > year)
            new[heirs, n] = rng.poisson(0.6, (heirs.sum(), COINED))
    X = hstack([X, csr_array(new.reshape(len(years), -1))], "csr")
    return years, coiners, score(X, years)


def test_planted_influential_articles_rank_at_the_top(planted):
    _, coiners, found = planted
    ranked = sorted(found, key=lambda influence: -influence.score)
    assert set(list(dict.fromkeys(x.document for x in ranked))[:4]) == set(coiners[:4])


def test_an_article_is_credited_with_the_words_that_it_brought_in(planted):
    _, coiners, found = planted
    for n, document in enumerate(coiners[:4]):
        best = max((x for x in found if x.document == document), key=lambda x: x.score)
        assert sorted(best.words[:COINED]) == list(WORDS + COINED * n + np.arange(COINED))


def test_new_words_that_nobody_takes_up_earn_little(planted):
    _, coiners, found = planted
    best = [max((x.score for x in found if x.document == d), default=0) for d in coiners]
    assert max(best[4:]) < min(best[:4]) / 2, best


def test_results_are_in_order_and_the_last_slice_has_none(planted):
    years, _, found = planted
    pairs = [(x.document, x.topic) for x in found]
    assert pairs == sorted(set(pairs))
    assert max(years[x.document] for x in found) == years.max() - 1
    assert all(x.score >= 1 and x.words for x in found)


def test_one_slice_has_no_influences():
    X, years, _ = draw_archive(TOPICS, 1, 40)
    assert score(X, years) == []


def test_topics_that_never_change_owe_nothing_to_any_article():
    X, years, beta = draw_archive(TOPICS, 3, 20)
    theta = np.full((len(years), TOPICS), 1 / TOPICS)
    assert influences(X, (years - 2000).astype(int), beta.astype(np.float32), theta) == []


def test_gaps_and_slices_of_empty_articles_are_passed_over():
    X, years, _ = draw_archive(TOPICS, 6, 40, drift=0.3)
    years[years >= 2003] += 2
    X = csr_array(X.toarray() * (years != 2001)[:, None])
    assert {years[x.document] for x in score(X, years)} == {2000, 2002, 2005, 2006}


def test_ridge_agrees_with_a_dense_solution():
    rng = np.random.default_rng(0)
    push = random_array((30, 200), density=0.05, format="csr", dtype=np.float32, rng=rng)
    change, dense = rng.normal(size=200).astype(np.float32), push.toarray()
    exact = np.linalg.solve(dense @ dense.T + np.eye(30), dense @ change)
    assert ridge(push, change) == pytest.approx(exact, abs=0.02)
