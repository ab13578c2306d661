import numpy as np
import pytest
from scipy.sparse import csr_array

from chronotopic.modeling.analysis.bursts import bursts
from chronotopic.modeling.analysis.moments import Proportions
from chronotopic.modeling.analysis.novelty import surprises
from chronotopic.modeling.analysis.sources import fix_mix, steps_of_sources
from chronotopic.modeling.analysis.trend import births, diversity, slopes

TIMES = np.arange(10.0)


def articles(rng, means, sizes):
    years = np.repeat(np.arange(len(sizes)), sizes)
    gamma = rng.gamma(0.7 * means[years] + 1e-9) + 1e-30
    matrix = csr_array((gamma / gamma.sum(axis=1, keepdims=True)).astype(np.float32))
    table = Proportions(matrix, years)
    return table, table.by_stratum(np.ones(len(years), bool))


def test_intervals_cover_planted_slopes_in_a_growing_archive():
    rng, true = np.random.default_rng(0), np.array([0.03, -0.03, 0, 0, 0])
    means = np.array([0.05, 0.4, 0.3, 0.245, 0.005]) + np.outer(TIMES, true)
    sizes = [2, 5, 10, 20, 40, 60, 100, 150, 200, 300]
    found = [slopes(articles(rng, means, sizes)[1], TIMES) for _ in range(150)]
    assert np.mean([(s.low <= true) & (true <= s.high) for s in found], axis=0).min() >= 0.92
    assert np.mean([s.value for s in found], axis=0) == pytest.approx(true, abs=0.002)
    assert np.mean([s.clear[2:].any() for s in found]) <= 0.05
    assert np.mean([s.clear[0] for s in found]) > 0.7
    assert slopes(articles(rng, means, [5])[1], TIMES[:1]) is None


def newcomer():
    means = np.tile([0.5, 0.3, 0.2, 0.0], (10, 1))
    means[6:] = [0.3, 0.3, 0.2, 0.2]
    return articles(np.random.default_rng(0), means, [300] * 10)


def test_only_a_topic_that_was_absent_is_born():
    born = births(newcomer()[1])
    assert (born.topics.tolist(), born.periods.tolist()) == ([3], [6])


def test_the_first_articles_on_a_lasting_topic_are_novel_and_resonate():
    table, moments = newcomer()
    novelty, transience = surprises(table.matrix, table.strata, moments, TIMES)
    assert np.isnan(novelty[:300]).all()
    assert np.isnan(transience[-300:]).all()
    for best in (np.nanargmax(novelty), np.nanargmax(novelty - transience)):
        assert table.strata[best] == 6
        assert table.matrix[best, 3] > 0.9


def test_diversity_does_not_depend_on_the_number_of_articles():
    _, moments = articles(np.random.default_rng(0), np.full((60, 20), 0.05), [30] * 59 + [3000])
    found = diversity(moments)
    assert np.median(found[:-1]) == pytest.approx(20, rel=0.1)
    assert found[-1] == pytest.approx(20, rel=0.02)


def sourced(counts, shares):
    sums = np.asarray(counts) * shares
    return fix_mix(np.asarray(counts, float), sums.sum(axis=1)[:, None], sums.sum(axis=0)[:, None])


def test_a_missing_venue_is_not_taken_for_a_fall():
    growth = np.array([1, 1.1, 1.2, 1.3])
    counts = [[2000] * 4, [1000, 1000, 0, 1000], [500] * 4]
    mix = sourced(counts, np.outer([0.02, 0.2, 0.03], growth))
    assert mix.raw[2, 0] < mix.raw[1, 0] / 2
    assert mix.fixed[:, 0] / mix.fixed[0, 0] == pytest.approx(growth, rel=0.02)
    assert sorted(step[:3] for step in steps_of_sources(mix)[0]) == [(1, 2, 1), (2, 3, 1)]


@pytest.mark.parametrize("counts", [[[900, 900], [400, 300]], [[900, 0], [0, 900]]])
def test_a_real_fall_is_not_put_down_to_sources(counts):
    mix = sourced(counts, np.outer([0.2, 0.25], [1, 0.3]))
    assert mix.fixed == pytest.approx(mix.raw, rel=0.05)
    assert not steps_of_sources(mix)


def test_a_burst_is_found_with_its_span_and_noise_is_not():
    exposure = np.array([50, 100, 200, 400, 800, 1600, 3200, 6400.0])
    rates = np.full((8, 3000), 0.01)
    rates[4:7, 5] = [0.08, 0.15, 0.1]
    holders = np.random.default_rng(0).poisson(rates * exposure[:, None]).astype(np.float32)
    assert [burst[:4] for burst in bursts(holders, exposure, 0, 10)] == [(5, 4, 5, 6)]
