"""Posterior proportions of documents under dynamic topics that are already fitted."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.compute.simd import Floats, pad
from chronotopic.modeling.compute.sparse import Best, Ids
from chronotopic.modeling.curves import Curves
from chronotopic.modeling.models.core.e_step import Shard
from chronotopic.modeling.models.core.inference import settle
from chronotopic.modeling.models.dtm.e_step import ChainIndex, SparseTopics, expect
from chronotopic.modeling.models.dtm.shortlists import Shortlists, shortlist


class Posterior(NamedTuple):
    """Each document's Dirichlet parameters for the topics that it considered, which may be all."""

    topics: Ids
    gamma: Floats

    @classmethod
    def of(cls, shortlists: Ids | None, gamma: Floats) -> "Posterior":
        """Without shortlists, the columns are the topics."""
        if shortlists is None or not len(shortlists):
            shortlists = np.broadcast_to(np.arange(gamma.shape[1], dtype=np.int32), gamma.shape)
        return cls(shortlists, gamma)

    def matrix(self, n_topics: int) -> csr_array:
        """(documents, topics), without the topics that a document did not consider."""
        return Best(np.where(self.gamma > 0, self.topics, -1), self.gamma).matrix(n_topics)

    def dense(self, alpha: NDArray[Any]) -> NDArray[np.float64]:
        """The same with those topics, which keep their prior."""
        gamma = self.matrix(len(alpha)).toarray().astype(np.float64)
        return np.where(gamma > 0, gamma, alpha)


def topics_at(curves: Curves, index: ChainIndex, t: int) -> SparseTopics:
    rate, zeta = (np.require(curves.at(t, x), "f4", ["C", "W"]) for x in (curves.rate, curves.zeta))
    weight = np.require(curves.weight, "f4", ["C", "W"])
    return SparseTopics(index, rate, np.zeros_like(rate), zeta, weight, np.float32(0))


def infer_shard(
    shard: Shard,
    topics: SparseTopics,
    alpha: NDArray[Any],
    mixes: NDArray[Any],
    shortlists: Shortlists | None,
) -> Posterior:
    """Under one slice's topics. `alpha` and `mixes` are the prior where there are no shortlists."""
    considered, prior = shortlists or (None, pad(alpha[None]))

    def update(n: Floats, prior: Floats, rounds: int) -> Floats:
        return expect(shard, n, prior, considered, topics, rounds, tally=False).by_document

    gamma = settle(update, len(shard.slices), prior, None if shortlists else mixes)
    return Posterior.of(considered, gamma)


def infer_shortlisted(
    curves: Curves, counts: Floats, keywords: csr_array, signatures_by_word: csr_array
) -> NDArray[np.float64]:
    """One document's Dirichlet parameters by topic, from its own words' curves in one slice."""
    lists = shortlist(keywords, counts.sum(keepdims=True), signatures_by_word)
    topics, none = topics_at(curves, ChainIndex.of(curves.support), 0), np.zeros(0)
    posterior = infer_shard(Shard.of_one(counts), topics, none, none, lists)
    return np.asarray(posterior.matrix(len(curves.weight)).toarray()[0], np.float64)
