"""Posterior proportions of documents under topics that are already fitted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import Floats, pad
from chronotopic.modeling.models.core.e_step import Shard, Topics, assign
from chronotopic.modeling.models.core.mixture_prior import priors

ROUNDS = 100  # At most; a document stops as soon as it settles.
_STAGES = 8, 3  # Rounds before each update of a mixture prior.


def settle(
    update: Callable[[Floats, Floats, int], Floats],
    documents: int,
    prior: Floats,
    mixes: NDArray[Any] | None = None,
) -> Floats:
    """Dirichlet parameters, where `update(n, prior, rounds)` is the E-step for the documents."""
    n, alpha = np.zeros((documents, prior.shape[1]), np.float32), prior[0]
    if mixes is not None:
        for rounds in _STAGES:
            n = update(n, prior, rounds)
            prior = priors(n, alpha, pad(mixes))
    return update(n, prior, ROUNDS) + prior


def infer_shard(
    shard: Shard, topics: NDArray[Any], alpha: NDArray[Any], mixes: NDArray[Any] | None = None
) -> NDArray[np.float64]:
    """Dirichlet parameters, (documents, topics), under one (words, topics) table."""
    fixed = Topics.fixed(np.maximum(pad(topics), 1e-20))

    def update(n: Floats, prior: Floats, rounds: int) -> Floats:
        return assign(shard, n, prior, fixed, rounds, tally=False).by_document

    gamma = settle(update, len(shard.slices), pad(alpha[None]), mixes)
    return gamma[:, : len(alpha)].astype(np.float64)


def infer_document(
    topics: NDArray[Any],
    counts: NDArray[Any],
    alpha: NDArray[Any],
    mixes: NDArray[Any] | None = None,
) -> NDArray[np.float64]:
    """One document's Dirichlet parameters, from its words' counts and their rows of the topics."""
    return np.asarray(infer_shard(Shard.of_one(counts), topics, alpha, mixes)[0])
