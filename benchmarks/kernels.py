"""How near the two hot kernels come to one core's arithmetic and memory limits.

uv run python -m benchmarks.kernels
"""

from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.datasets import load
from chronotopic.modeling.compute.simd import pad
from chronotopic.modeling.models.core.e_step import Shard, assign
from chronotopic.modeling.models.dtm.kalman import Chains, Evidence, update_chains
from chronotopic.modeling.models.lda.collapsed import estimate

E_STEP_OPERATIONS = 17  # For each topic of each count, as written in the kernel.
SMOOTHER_OPERATIONS = 65  # For each cell in a pass, with its `log` and `exp`.


def fastest(job) -> float:
    return min(repeat(job, number=1, repeat=7))


def main() -> None:
    rng = np.random.default_rng(0)
    square, large = np.ones((1500, 1500), "f4"), np.ones(50_000_000, "f4")
    with threadpool_limits(1):
        peak = 2 * 1500**3 / fastest(lambda: square @ square) / 1e9
    stream = 2 * large.nbytes / fastest(lambda: np.negative(large, out=large)) / 1e9
    print(f"One core: {peak:.0f} GFLOP/s in a matrix product, {stream:.0f} GB/s in a stream")

    X = load("neurips").train.X
    D, V = X.shape
    arrays = X.indptr.astype("i8"), X.indices.astype("u4"), X.data.astype("f4")
    shard = Shard(*arrays, np.zeros(D, "i8"))
    for K in 20, 50, 100:
        n, topics = pad(rng.random((D, K))), estimate(pad(rng.random((V, K))), 0.1)
        prior = pad(np.full((1, K), 0.1))
        seconds = fastest(lambda: assign(shard, n, prior, topics))  # noqa: B023
        rate = E_STEP_OPERATIONS * n.shape[1] * X.nnz / seconds / 1e9
        print(f"E-step, {K} topics: {seconds / X.nnz * 1e9:.0f} ns a count, {rate:.0f} GFLOP/s")

    counts = rng.random((123, 24 * V), "f4")
    evidence = Evidence(counts, np.ones_like(counts), np.zeros(24 * V, "f4"))
    chains, steps = Chains(np.ones_like(counts), np.zeros_like(counts)), np.full(123, 0.1, "f4")
    each = fastest(lambda: update_chains(evidence, chains, steps, 2)) / counts.size / 2 * 1e9
    print(f"Smoother: {each:.1f} ns a cell and pass, {SMOOTHER_OPERATIONS / each:.0f} GFLOP/s")


if __name__ == "__main__":
    main()
