"""The sparse E-step and its sums, against the dense tables that they stand for."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import pad
from chronotopic.modeling.curves import Support
from chronotopic.modeling.models.core.e_step import Shard, Topics, assign
from chronotopic.modeling.models.dtm.e_step import ChainIndex, SparseTopics, expect
from chronotopic.modeling.models.dtm.sparsity import Epochs, spread_over_chains, sum_by_topic


def problem(K):
    rng = np.random.default_rng(K)
    used = rng.random((50, K)) < 0.3
    used[0], used[1] = True, False
    support = Support.of(used)
    rate = rng.uniform(0.01, 1, len(support)).astype("f4")
    zeta, weight = rng.uniform(0.5, 2, (2, K)).astype("f4")
    topics = SparseTopics(ChainIndex.of(support), rate, rate / 5, zeta, weight, np.float32(0.25))
    X = csr_array(rng.poisson(0.4, (30, 50)).astype("f4"))
    shard = Shard(X.indptr.astype("i8"), X.indices.astype("u4"), X.data, np.zeros(30, "i8"))
    return rng, used, support, topics, shard, rate[support.chains] * np.where(used, 1, weight)


@pytest.mark.parametrize("shortlisted", [False, True])
def test_the_e_step_is_the_dense_one(shortlisted):
    K = 37 if shortlisted else 5
    rng, used, support, topics, shard, table = problem(K)
    columns = np.array([rng.permutation(K)[:8] if shortlisted else range(K) for _ in range(30)])
    n, prior = rng.uniform(0.1, 3, (2, *columns.shape))
    found = expect(shard, pad(n), pad(prior), columns.astype("i4") if shortlisted else None, topics)

    by_word, score = np.zeros((50, K)), 0
    for d, chosen in enumerate(columns):
        one = shard._replace(starts=shard.starts[d : d + 2], slices=shard.slices[:1])
        dense = Topics(
            pad(table[:, chosen]),
            pad(1 / topics.zeta[None, chosen]),
            pad(table[:, chosen] / 5),
            0.25,
        )
        expected = assign(one, pad(n[[d]]), pad(prior[[d]]), dense)
        np.testing.assert_allclose(found.by_document[d], expected.by_document[0], rtol=1e-4)
        by_word[:, chosen] += expected.by_word[:, : len(chosen)]
        score += expected.score
    by_chain = np.bincount(support.chains.ravel(), by_word.ravel())
    np.testing.assert_allclose(found.by_chain, by_chain, rtol=1e-4, atol=1e-6)
    np.testing.assert_allclose(
        found.by_topic, [by_word.sum(0), (by_word * ~used).sum(0)], rtol=1e-4
    )
    assert found.score == pytest.approx(score, rel=1e-4)


def test_normalisers_and_exposures_are_sums_over_the_dense_table():
    rng, used, support, topics, _, table = problem(6)
    sums = np.zeros((2, 7))
    sum_by_topic(support.starts, support.topics, topics.rate, sums)
    np.testing.assert_allclose(sums[0, :6] + topics.weight * sums[1, :6], table.sum(0), rtol=1e-5)
    values, out = np.c_[rng.random((2, 6)), [0, 0]], np.zeros(len(support), "f4")
    spread_over_chains(support.starts, support.topics, values, out)
    expected = np.bincount(support.chains.ravel(), np.where(used, *values[:, :6]).ravel())
    np.testing.assert_allclose(out, expected, rtol=1e-5)


def test_slices_are_pooled_only_where_chains_would_outgrow_the_counts():
    starts, documents = (
        np.arange(1900.0, 2000),
        np.r_[np.full(40, 2), np.zeros(10), np.full(50, 200)],
    )
    every = Epochs.choose(starts, documents, chains=1_000, counts=10_000)
    assert every.times.tolist() == starts[documents > 0].tolist()
    position, bridge = every.interpolation(starts, drift=0.1)
    assert position[[39, 50]].tolist() == [39, 40] and 39 < position[45] < 40
    assert not bridge[documents > 0].any() and bridge[45] == pytest.approx(0.1 * 6 * 5 / 11)

    pooled = Epochs.choose(starts, documents, chains=400_000, counts=10_000)
    widths = np.bincount(pooled.of_slice[documents > 0])
    assert len(pooled.times) <= 20 and widths[0] > 2 * widths[-1]
