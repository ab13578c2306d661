"""On planted topics: how often bands hold the truth, and whether a changing subject stays whole.

uv run python -m benchmarks.planted
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from chronotopic.modeling import DTM
from tests.support.drifting import draw_sliding

YEARS, PER_YEAR, WORDS, LENGTH, DRIFT = 15, 200, 600, 100, 0.03
SEEDS = range(100, 108)  # The model's constants were set on others.


def coverage(topics: int, own: float, seed: int) -> NDArray[Any]:
    """Of all words, and of those above 0.003. The smaller `own`, the more the topics overlap."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(0, 1, WORDS) + rng.normal(0, own, (topics, WORDS)).clip(None, 4)
    weights = np.exp(logits + rng.normal(0, DRIFT**0.5, (YEARS, topics, WORDS)).cumsum(axis=0))
    beta = weights / weights.sum(axis=2, keepdims=True)
    theta = rng.dirichlet(np.full(topics, 0.1), (YEARS, PER_YEAR))
    X = csr_array(rng.multinomial(LENGTH, (theta @ beta).reshape(-1, WORDS)))
    model = DTM(topics, random_state=seed).fit(X, years=np.arange(YEARS).repeat(PER_YEAR))
    overlap = np.einsum("tkw,tjw->kj", np.sqrt(beta), np.sqrt(model.components_))
    match = linear_sum_assignment(-overlap)[1]
    held = np.abs(np.log(model.components_[:, match] / beta)) < 1.96 * model.spread_[:, match]
    return np.array([held.mean(), held[beta > 0.003].mean()])


def lost(topics: int, alpha: float, seed: int) -> int:
    """Topics with under 70% of their mass on their subject's words, for a tenth of the time."""
    X, years = draw_sliding(topics, alpha=alpha, seed=seed)
    model = DTM(topics, random_state=seed).fit_topics(X, years=years)
    tables = model.components_[model.slices_.locate(years[::10])]
    least = np.quantile(tables.reshape(len(tables), topics, topics, -1).sum(axis=3), 0.1, axis=0)
    return int((least[linear_sum_assignment(-least)] < 0.7).sum())


def main() -> None:
    for topics, own in (5, 2), (20, 2), (20, 1.3), (20, 1):
        every, common = np.mean([coverage(topics, own, seed) for seed in SEEDS[:3]], axis=0)
        print(
            f"{topics} topics, own spread {own}: bands hold {every:.3f}; common words {common:.3f}"
        )
    for topics in 4, 20:
        for alpha in 0.02, 0.1, 0.3:
            seeds = sum(lost(topics, alpha, seed) > 0 for seed in SEEDS)
            print(f"{topics} sliding topics, α = {alpha}: one is lost in {seeds} of {len(SEEDS)}")


if __name__ == "__main__":
    main()
