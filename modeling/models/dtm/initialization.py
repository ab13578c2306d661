"""Where the dynamic model starts: static topics, from communities of documents on one subject.

From a random start, topics go to the busiest years, to filler and to tables, and a subject whose
words change is cut in two. So the start works on keywords (`core.keywords`), and from communities
that reach across eras (`core.communities`). Only then does it turn to the counts themselves.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import Floats, pad, padded
from chronotopic.modeling.compute.sparse import Best, Ids, membership, per_entry, with_values
from chronotopic.modeling.models.core.documents import Documents
from chronotopic.modeling.models.core.e_step import Topics
from chronotopic.modeling.models.dtm.drift import INITIAL_VARIANCE, typical_drift
from chronotopic.modeling.models.dtm.kalman import Chains
from chronotopic.modeling.models.dtm.shortlists import Shortlists
from chronotopic.modeling.models.dtm.sparsity import Epochs, choose_support
from chronotopic.modeling.models.dtm.state import DTMState
from chronotopic.modeling.models.dtm.subjects import Subjects
from chronotopic.modeling.models.lda.collapsed import LDAState, estimate, fixed_sweeps
from chronotopic.modeling.progress import Progress, follow
from chronotopic.modeling.slices import Times

ALPHA = 0.05
"""The prior on proportions. A fitted one comes out too high, which exaggerates the topics."""

_ETA, _SHORTLISTED_ETA = 0.05, 0.01  # The static topics' prior; small topics need a smaller one.
_SAMPLE_A_TOPIC = 500  # Documents on whose counts the static topics settle.
_KEYWORD_TOKENS = 40  # Every document's keywords count as this many tokens, about an abstract's.
_KEYWORD_SWEEPS, _COUNT_SWEEPS = 20, 30  # Twice as many gain under 0.5% in perplexity.
_NOISE = 0.05  # Of each document's first proportions, so that no topic starts empty.


def _from_proportions(documents: Documents, weights: NDArray[Any], K: int) -> LDAState:
    theta = weights / weights.sum(axis=1, keepdims=True)
    by_document = theta * documents.lengths[:, None].astype(np.float32)
    return LDAState(by_document, documents.X.T @ theta, pad(np.full(K, ALPHA)), _ETA)


def static_topics(
    documents: Documents,
    subjects: Subjects,
    K: int,
    rng: np.random.Generator,
    progress: Progress | None,
) -> LDAState:
    """LDA on keywords, and then on counts. Those of the held-out documents stay unseen."""
    labels = subjects.communities(K, int(rng.integers(2**31)))
    keywords, everyone = subjects.keywords[subjects.sample], np.arange(len(labels))
    shares = _KEYWORD_TOKENS * keywords.data / per_entry(keywords, keywords.sum(axis=1))
    gists = Documents(with_values(keywords, shares), 0 * everyone, everyone, documents.workers)
    noise = pad(rng.random((len(labels), K)) * (2 * _NOISE / K))
    fit = _from_proportions(gists, membership(labels, padded(K)).T.toarray() + noise, K)

    def sweeps() -> Iterator[int]:
        nonlocal fit
        yield from (left + _COUNT_SWEEPS for left in fixed_sweeps(fit, gists, _KEYWORD_SWEEPS))
        kept = np.flatnonzero(np.isin(subjects.sample, documents.hold_out()[1]))
        kept = kept if len(kept) else everyone
        kept = kept[np.argsort(subjects.sample[kept])][:: -(-len(kept) // (_SAMPLE_A_TOPIC * K))]
        sample = documents.part(subjects.sample[kept])
        fit = _from_proportions(sample, fit.by_document[kept] + fit.alpha / 10, K)
        yield from fixed_sweeps(fit, sample, _COUNT_SWEEPS)

    follow(sweeps(), "Finding topics", progress)
    return fit


def _begin(
    documents: Documents,
    starts: Times,
    topics: Topics,
    by_word: Floats,
    shortlists: Ids,
    n: Floats,
    prior: Floats,
) -> DTMState:
    """Every epoch starts with the static `topics`. `by_word` has the counts of all documents."""
    support, K = choose_support(by_word, shortlisted=len(shortlists) > 0), by_word.shape[1]
    sizes = np.bincount(documents.slices, minlength=len(starts))
    epochs = Epochs.choose(starts, sizes, len(support), documents.X.nnz)
    words, owners = support.words[support.own], support.topics[support.own]
    beta, tokens = topics.beta[:, :K], by_word.sum(axis=0) + 1
    follows = np.ones_like(beta)
    follows[words, owners] = 0
    shared = ((beta * follows) @ tokens + 1e-6) / (follows @ tokens + 1)
    weight = ((beta * follows).sum(axis=0) + 1e-6) / (shared @ follows + 1e-6)
    rate, leverage = np.ones(padded(len(support)), "f4"), np.zeros(padded(len(support)), "f4")
    rate[: len(support)], rate[support.own] = shared[support.words], beta[words, owners]
    leverage[support.own] = topics.leverage[0, owners].clip(0, rate[support.own] * INITIAL_VARIANCE)
    chains = Chains(*(np.tile(x, (len(epochs.times), 1)) for x in (rate, leverage)))
    drift = typical_drift(epochs.times)
    state = DTMState(support, epochs, chains, weight, drift, shortlists, n, n.copy(), prior)
    state.normalise(state.rate_sums(documents.workers))
    return state


def from_static(start: LDAState, documents: Documents, starts: Times) -> DTMState:
    """Every document considers every topic. `starts` are the slices' times."""
    K, topics = start.n_topics, start.topics()
    prior = pad(np.full((1, K), ALPHA))
    n = np.zeros((len(documents), prior.shape[1]), np.float32)
    n, by_word, _ = documents.assign(n, prior, Topics.fixed(topics.beta), rounds=4)
    return _begin(documents, starts, topics, by_word[:, :K], np.zeros((0, K), np.int32), n, prior)


def from_shortlists(lists: Shortlists, K: int, documents: Documents, starts: Times) -> DTMState:
    """Every document starts with the proportions of its prior."""
    theta = lists.priors / lists.priors.sum(axis=1, keepdims=True)
    weights = Best(lists.topics, theta).matrix(K)

    def by_word(rows: NDArray[np.intp]) -> Floats:
        return np.asarray((weights[rows].T.tocsr() @ documents.X[rows]).toarray().T, order="C")

    held, kept = documents.workers.map(by_word, zip(documents.hold_out()))
    topics, n = estimate(kept, _SHORTLISTED_ETA), theta * documents.lengths[:, None].astype("f4")
    return _begin(documents, starts, topics, kept + held, lists.topics, n, lists.priors)
