"""Variational EM for a logistic-normal prior on topic proportions.

Blei and Lafferty (2007), "A correlated topic model of Science". A document's proportions are
softmax(eta), where eta ~ N(mean[its slice], covariance), and q(eta) = N(lam, diag(nu)).

| symbol     | shape  | meaning                                                    |
|------------|--------|------------------------------------------------------------|
| mean       | (T, K) | the prior's mean in each slice                             |
| covariance | (K, K) | the prior's covariance; P is its inverse                   |
| lam, nu    | (D, K) | each document's posterior means and variances              |
| n          | (D, K) | its expected count of each topic; N is its length          |
| theta      | (D, K) | its expected proportions, softmax(lam + nu / 2)            |
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import Floats, pad
from chronotopic.modeling.models.core.convergence import steps_left
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Assignment, Shard, Topics, assign

Doubles = NDArray[np.float64]
_FEWEST_STEPS, _MAX_STEPS = 15, 200  # The covariance forms slowly at first; the cap is a guard.
_TOLERANCE = 2e-4  # Gain in a token's log probability, in a step.
_ROUNDS = 60  # Updates of a new document.
_PRIOR_DOCUMENTS = 5  # Imagined, with independent topics. They keep the covariance definite.


class Posterior(NamedTuple):
    lam: Floats
    nu: Floats
    n: Floats

    @property
    def theta(self) -> Floats:
        weights = np.exp(self.lam + self.nu / 2)
        return np.asarray(weights / np.einsum("dk->d", weights)[:, None])


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("dk,dk->d", a, b)[:, None])


def climb(q: Posterior, mean: Floats, P: Floats) -> Posterior:
    """Given the counts, move lam and nu up the paper's bound,

        n·lam - N log sum exp(lam + nu/2) - (lam - mean)' P (lam - mean)/2 - P_kk·nu/2 + log(nu)/2.

    lam follows its diagonal Newton direction, as far as the whole Hessian says is best: strong
    correlations would make the plain step diverge. nu goes half way, in logs, to its fixed point.
    """
    theta = q.theta
    rate = theta * np.einsum("dk->d", q.n)[:, None]
    gradient = q.n - rate - (q.lam - mean) @ P
    curvature = rate + P.diagonal()
    step = gradient / curvature
    bend = _dot(step, step @ P + rate * (step - _dot(theta, step)))
    step *= np.minimum(_dot(gradient, step) / (bend + 1e-20), 1.5)
    lam = q.lam + np.clip(step, -1, 1)
    # Adding one number to all of lam changes no proportion, so the prior alone chooses it.
    lam -= (lam - mean) @ (P.sum(axis=1, keepdims=True) / P.sum())
    return Posterior(lam, np.sqrt(q.nu / curvature), q.n)


def _update(
    shard: Shard, q: Posterior, means: Floats, P: Floats, topics: Topics, tally: bool
) -> tuple[Posterior, Assignment]:
    """Share the words out, then climb.

    A token is weighed by theta without that token. As for a gamma variable of shape n + P_kk,
    leaving out a share s multiplies theta by 1 - s / shape, which is what `assign` computes.
    """
    own = shard._replace(slices=np.arange(len(q.n)))
    scale = pad(q.theta / (q.n + P.diagonal()))
    found = assign(own, pad(q.n), pad(P.diagonal()[None]), topics._replace(scale=scale), 1, tally)
    q = q._replace(n=found.by_document[:, : len(P)].copy())
    return climb(q, means[shard.slices], P), found


def _infer(shard: Shard, means: Floats, P: Floats, topics: Topics) -> Floats:
    lam = means[shard.slices]
    q = Posterior(lam, np.ones_like(lam) / P.diagonal(), np.zeros_like(lam))
    for _ in range(_ROUNDS):
        q, _ = _update(shard, q, means, P, topics, tally=False)
    return q.theta


def _single(mean: Doubles, covariance: Doubles) -> tuple[Floats, Floats]:
    """The prior as the updates want it."""
    return mean.astype(np.float32), np.linalg.inv(covariance).astype(np.float32)


def expected_proportions(
    documents: Documents, mean: Doubles, covariance: Doubles, topics: Topics
) -> Floats:
    """theta for new documents, in the input's order."""
    jobs = ((shard, *_single(mean, covariance), topics) for _, shard in documents.shards)
    return documents.restore(np.concatenate(list(documents.workers.map(_infer, jobs))))


def _best_prior(q: Posterior, documents: Documents) -> tuple[Doubles, Doubles]:
    """The M-step. The bound takes the counts as known, which would shrink the covariance step by
    step; their variance is at most n, and adds nu² n to that of eta."""
    lam = q.lam.astype(np.float64)
    sizes = np.bincount(documents.slices)[:, None]
    mean = documents.sum_by_slice(lam) / np.maximum(sizes, 1)
    lam -= mean[documents.slices]
    doubt = (q.nu + q.nu * q.nu * q.n).mean(axis=0, dtype=np.float64)
    free = len(lam) - np.count_nonzero(sizes)  # Each slice's mean has used up one document.
    scatter = lam.T @ lam + np.diag(free * doubt + _PRIOR_DOCUMENTS)
    return mean, scatter / (free + _PRIOR_DOCUMENTS)


@dataclass
class Correlated:
    """The state of a fit, on documents that all have words."""

    q: Posterior
    mean: Doubles
    covariance: Doubles
    history: list[float] = field(default_factory=list)

    @classmethod
    def starting_at(cls, n: NDArray[Any], documents: Documents) -> Self:
        """From the expected counts of a model with a Dirichlet prior."""
        n = n.astype(np.float32)
        lam = np.log(n + 0.3)
        q = Posterior(lam - lam.mean(axis=1, keepdims=True), 1 / (n + 1), n)
        return cls(q, *_best_prior(q, documents))

    @property
    def converged(self) -> bool:
        return len(self.history) < _MAX_STEPS

    @property
    def steps_left(self) -> int:
        return steps_left(self.history, _TOLERANCE, _FEWEST_STEPS, _MAX_STEPS)

    def step(self, documents: Documents, topics: Topics, tally: bool) -> Floats:
        """Update the documents and then the prior. With `tally`, return the counts by word."""
        prior = _single(self.mean, self.covariance)
        jobs = (
            (shard, Posterior(*(x[part] for x in self.q)), *prior, topics, tally)
            for part, shard in documents.shards
        )
        parts, score = [], 0.0
        by_word = np.zeros_like(topics.beta[: None if tally else 0])
        for q, found in documents.workers.map(_update, jobs):
            parts.append(q)
            by_word += found.by_word
            score += found.score
        self.q = Posterior(*map(np.concatenate, zip(*parts, strict=True)))
        self.mean, self.covariance = _best_prior(self.q, documents)
        self.history.append(score / float(documents.lengths.sum()))
        return by_word


def prior_steps(fit: Correlated, documents: Documents, topics: Topics) -> Iterator[int]:
    """Fit the prior over topics that stay as they are, yielding an estimate of the steps left."""
    while left := fit.steps_left:
        fit.step(documents, topics, tally=False)
        yield left - 1
