"""LDA by mean-field variational EM, as in Blei, Ng and Jordan (2003), section 5.4.

| symbol | shape  | meaning                                    |
|--------|--------|--------------------------------------------|
| gamma  | (D, K) | q(theta_d) = Dirichlet(gamma[d])           |
| lam    | (K, V) | q(beta_k) = Dirichlet(lam[k])              |
| alpha  | (K,)   | the prior on proportions                   |
| eta    |        | the symmetric prior on topics              |

The word assignments' q(z) is never stored: it is always the best one for gamma and lam. Every
update maximises the bound in its own variables, or climbs it, so the bound never falls.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, gammaln, polygamma

from chronotopic.modeling.compute.simd import pad
from chronotopic.modeling.models.core.convergence import steps_left
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics

Doubles = NDArray[np.float64]
_MAX_STEPS = 500  # A guard; this method converges more slowly than the collapsed one.
_TOLERANCE = 1e-4  # Gain in the bound, for a token in a step.
_ROUNDS = 4  # Updates of each document in a step.
_SMALLEST = 0.03  # Below this, exp(digamma(prior)) is lost in single precision.


@dataclass
class MeanField:
    gamma: Doubles
    lam: Doubles
    alpha: Doubles
    eta: float
    history: list[float] = field(default_factory=list)

    @classmethod
    def random(cls, documents: Documents, n_topics: int, rng: np.random.Generator) -> Self:
        frequency = documents.X.sum(axis=0) / n_topics
        lam = 0.5 + frequency * rng.gamma(10, 0.1, (n_topics, len(frequency)))
        gamma = 0.5 + np.repeat(documents.lengths[:, None] / n_topics, n_topics, axis=1)
        return cls(gamma, lam, np.full(n_topics, 0.5), 0.5)

    @property
    def converged(self) -> bool:
        return len(self.history) < _MAX_STEPS


def expected_log(parameters: Doubles) -> Doubles:
    """E[log x] under each row's Dirichlet distribution."""
    return np.asarray(digamma(parameters) - digamma(parameters.sum(axis=1, keepdims=True)))


def _divergence(posterior: Doubles, prior: Any) -> float:
    """KL(Dirichlet(posterior) || Dirichlet(prior)), summed over rows."""
    prior = np.broadcast_to(prior, posterior.shape[1])
    normalisers = gammaln(posterior.sum(axis=1)).sum() - gammaln(posterior).sum()
    normalisers -= len(posterior) * (gammaln(prior.sum()) - gammaln(prior).sum())
    return float(normalisers + ((posterior - prior) * expected_log(posterior)).sum())


def _topics(lam: Doubles) -> Topics:
    return Topics.fixed(pad(np.exp(expected_log(lam)).T))


def _assign(
    documents: Documents, gamma: Doubles, topics: Topics, tally: bool = False
) -> tuple[Doubles, Doubles, float]:
    """q(z) ∝ exp(E[log theta] + E[log beta]): counts by document and by topic, and its log sum."""
    K, log_theta = gamma.shape[1], expected_log(gamma)
    peak = log_theta.max(axis=1)
    weights = pad(np.exp(log_theta - peak[:, None]))
    found = documents.assign(0 * weights, weights, topics, tally=tally)
    by_document, by_word = (x[:, :K].astype(np.float64) for x in found[:2])
    return by_document, by_word.T, found.score + float(peak @ documents.lengths)


def evidence_lower_bound(documents: Documents, fit: MeanField) -> float:
    """E[log p(w, z | theta, beta)] + H(z) - KL(q(theta) || p) - KL(q(beta) || p)."""
    words = _assign(documents, fit.gamma, _topics(fit.lam))[2]
    return words - _divergence(fit.gamma, fit.alpha) - _divergence(fit.lam, fit.eta)


def _minka_update(prior: Any, size: float, mean_log: Any) -> Any:
    """Minka's step, digamma(prior) = digamma(its sum) + E[log x], which never lowers the bound."""
    target = digamma(size) + mean_log
    for _ in range(8):
        prior = np.maximum(prior - (digamma(prior) - target) / polygamma(1, prior), _SMALLEST)
    return prior


def steps(fit: MeanField, documents: Documents) -> Iterator[int]:
    """Improve `fit` until the bound settles, yielding an estimate of the steps left."""
    while left := steps_left(fit.history, _TOLERANCE * documents.lengths.sum(), 20, _MAX_STEPS):
        topics = _topics(fit.lam)
        for turn in range(1, _ROUNDS + 1):
            by_document, by_topic, _ = _assign(documents, fit.gamma, topics, turn == _ROUNDS)
            fit.gamma = fit.alpha + by_document
        fit.lam = fit.eta + by_topic
        fit.alpha = _minka_update(fit.alpha, fit.alpha.sum(), expected_log(fit.gamma).mean(axis=0))
        fit.eta = float(
            _minka_update(fit.eta, fit.eta * fit.lam.shape[1], expected_log(fit.lam).mean())
        )
        fit.history.append(evidence_lower_bound(documents, fit))
        yield left - 1
