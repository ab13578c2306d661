"""All that the dynamic model's EM carries from one step to the next."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import Floats
from chronotopic.modeling.compute.sparse import Ids
from chronotopic.modeling.compute.threads import Workers
from chronotopic.modeling.curves import Support
from chronotopic.modeling.models.dtm.drift import INITIAL_VARIANCE, step_variances
from chronotopic.modeling.models.dtm.e_step import ChainIndex, SparseTopics
from chronotopic.modeling.models.dtm.kalman import Chains
from chronotopic.modeling.models.dtm.sparsity import Epochs, spread_over_chains, sum_by_topic


@dataclass
class DTMState:
    """D documents consider W topics each, out of K. There are C chains over E epochs."""

    support: Support
    epochs: Epochs
    chains: Chains  # (E, C) each.
    weight: Floats  # (K,): how strongly each topic follows the shared chains.
    drift: float
    shortlists: Ids  # (D, W); no rows where every document considers every topic.
    by_document: Floats  # (D, W) expected counts.
    extrapolated: Floats  # The same, carried on in the direction of their last step.
    prior: Floats  # (D, W) Dirichlet priors on proportions, or one row for all.
    zeta: Floats = field(default_factory=lambda: np.zeros(0, np.float32))  # (E, K) normalisers.
    counts: Floats = field(default_factory=lambda: np.zeros(0, np.float32))  # The last (E, C).
    by_topic: Floats = field(default_factory=lambda: np.zeros(0, np.float32))  # And (E, 2, K).
    n_iter: int = 0
    history: list[float] = field(default_factory=list)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        plain = {name: getattr(self, name) for name in self.__dataclass_fields__}
        for name in ("epochs", "chains"):
            plain |= plain.pop(name)._asdict()
        support = plain.pop("support")
        plain |= {"starts": support.starts, "topics": support.topics}
        return {name: np.asarray(value) for name, value in plain.items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        rest: dict[str, Any] = dict(arrays)
        return cls(
            support=Support(len(rest["weight"]), rest.pop("starts"), rest.pop("topics")),
            epochs=Epochs(*map(rest.pop, Epochs._fields)),
            chains=Chains(*map(rest.pop, Chains._fields)),
            drift=float(rest.pop("drift")),
            n_iter=int(rest.pop("n_iter")),
            history=rest.pop("history").tolist(),
            **rest,
        )

    @cached_property
    def _index(self) -> ChainIndex:
        return ChainIndex.of(self.support)

    def topics(self, epoch: int, unseen: bool) -> SparseTopics:
        """Tokens that the chains have not seen have no effect on them to leave out."""
        rate, leverage = self.chains.rate[epoch], self.chains.leverage[epoch]
        leverage = np.zeros_like(rate) if unseen else leverage
        floor = np.float32(1 / INITIAL_VARIANCE)
        return SparseTopics(self._index, rate, leverage, self.zeta[epoch], self.weight, floor)

    @property
    def steps(self) -> Floats:
        return step_variances(self.drift, self.epochs.times)

    def rate_sums(self, threads: Workers) -> NDArray[np.float64]:
        """(E, 2, K): each topic's own rates added up, and the shared ones that it follows."""
        sums = np.zeros((len(self.chains.rate), 2, len(self.weight) + 1))
        layout = self.support.starts, self.support.topics
        jobs = ((*layout, *job) for job in zip(self.chains.rate, sums, strict=True))
        list(threads.map(sum_by_topic, jobs))
        return sums[..., :-1]

    def normalise(self, sums: NDArray[np.float64]) -> None:
        """ζ = Σ_w E[e^x], at which the paper's bound on the softmax is tightest (appendix A)."""
        self.zeta = (sums[:, 0] + self.weight * sums[:, 1]).astype(np.float32)

    def exposure(self, tokens: Floats, threads: Workers) -> Floats:
        """(E, C): the count that each chain expects at a rate of one, from (E, K) tokens."""
        values = np.zeros((len(tokens), 2, len(self.weight) + 1))
        values[:, 0, :-1] = tokens / self.zeta
        values[:, 1, :-1] = values[:, 0, :-1] * self.weight
        exposure, layout = (
            np.zeros(self.chains.rate.shape, np.float32),
            (self.support.starts, self.support.topics),
        )
        jobs = ((*layout, *job) for job in zip(values, exposure, strict=True))
        list(threads.map(spread_over_chains, jobs))
        return exposure
