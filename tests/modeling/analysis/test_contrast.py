"""Intervals are checked on skewed, Dirichlet proportions whose true means are known."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from chronotopic.modeling.analysis.contrast import (
    adjusted_difference,
    divergence,
    regression_weights,
)
from chronotopic.modeling.analysis.keyness import keyness, rates
from chronotopic.modeling.analysis.moments import GroupSums, Proportions, critical_value

YEARS, TOPICS = 8, 12
EFFECT = np.array([0.06, -0.06, *[0] * (TOPICS - 2)])


def means(years):
    """Topic 2 gives way to topic 3, and the last topics are rare."""
    found = np.tile([0.1, 0.16, 0.2, 0.2, 0.1, 0.1, 0.07, 0.04, 0.02, 0.005, 0.003, 0.002], (8, 1))
    found[:, 2:4] += np.outer(np.linspace(-1, 1, YEARS), [-0.18, 0.18])
    return found[years]


def draw(rng, size, part, effect):
    """The first set is about `part` of the articles, and mostly late."""
    years = np.sort(np.arange(size) % YEARS)
    in_a = rng.random(size) < part * (years + 1) / 4.5
    gamma = rng.gamma(0.7 * (means(years) + np.outer(in_a, effect))) + 1e-30
    matrix = csr_array((gamma / gamma.sum(axis=1, keepdims=True)).astype(np.float32))
    table = Proportions(matrix, years)
    return table.by_stratum(in_a), table.by_stratum(~in_a)


def compare(a, b):
    return adjusted_difference(a, b, regression_weights(a.n, b.n))


@pytest.mark.parametrize("density", [0.05, 0.9])
def test_sums_agree_with_plain_ones(density):
    rng = np.random.default_rng(0)
    plain = (rng.random((300, 7)) * (rng.random((300, 7)) < density)).astype(np.float32)
    strata = np.arange(300) // 60
    members = rng.random(300) < strata / 4
    table = Proportions(csr_array(plain), strata)
    found = table.by_stratum(members)
    for chosen, moments in ((members, found), (~members, table.others(found, np.full(5, 60)))):
        for t in range(5):
            rows = plain[chosen & (strata == t)]
            assert moments.n[t] == len(rows)
            assert moments.sums[t] == pytest.approx(rows.sum(axis=0), abs=1e-4)
            assert moments.squares[t] == pytest.approx((rows**2).sum(axis=0), abs=1e-4)
    n, sums = GroupSums(csr_array(plain), np.arange(300) % 2 * 2, 4)(members)
    assert n.tolist() == [members[::2].sum(), 0, members[1::2].sum(), 0]
    assert sums[2] == pytest.approx(plain[1::2][members[1::2]].sum(axis=0), abs=1e-4)


@pytest.mark.parametrize(("size", "part"), [(1600, 0.5), (400, 0.04), (48, 0.5)])
def test_intervals_cover_a_planted_effect_although_the_sets_differ_in_date(size, part):
    rng = np.random.default_rng(0)
    found = [compare(*draw(rng, size, part, EFFECT)) for _ in range(120)]
    covered = np.array([(d.low <= EFFECT) & (d.high >= EFFECT) for d in found])
    assert covered.mean() >= 0.94
    assert covered.mean(axis=0).min() >= 0.9
    assert np.mean([d.clear[2:].any() for d in found]) <= 0.05
    if size > 1000:
        assert covered[:, :6].mean() <= 0.975  # They are no wider than they need be.
        assert np.mean([d.clear[:2] for d in found]) > 0.8
        assert np.mean([d.value for d in found], axis=0) == pytest.approx(EFFECT, abs=0.005)


def test_random_halves_diverge_as_chance_would_have_it():
    rng = np.random.default_rng(0)
    pairs = [divergence(*draw(rng, 1600, 0.5, 0 * EFFECT)) for _ in range(20)]
    observed, chance = np.mean(pairs, axis=(0, 2))
    assert observed == pytest.approx(chance, rel=0.2)


@pytest.mark.parametrize("budget", [10**6, 10**4])
def test_a_key_word_is_spread_over_articles(budget):
    counts = np.random.default_rng(0).poisson(0.1, (2000, 500))
    counts[:1000:3, 7] += 2
    counts[:2, 8] += 250
    matrix, lengths = csr_array(counts.astype(np.uint8)), counts.sum(axis=1)
    a, b = (rates(matrix, lengths, np.arange(1000) + n, np.ones(1000), budget) for n in (0, 1000))
    for (gap, error), expected in ((keyness(a, b), [7]), (keyness(b, a), [])):
        assert np.flatnonzero(gap > critical_value(500) * error).tolist() == expected
