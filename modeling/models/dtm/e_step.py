"""The E-step under sparse chains: that of `core.e_step`, on tables made as they are needed.

Where documents consider every topic, a shard has one table, of just the words that it uses. With
shortlists each document has its own, of its words in its topics. So the work follows the counts.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.compute.simd import (
    LANES,
    Floats,
    Width,
    inlined,
    kernel,
    load,
    pad,
    popcount,
    store,
    total,
    width_of,
    zeros,
)
from chronotopic.modeling.compute.sparse import Ids
from chronotopic.modeling.curves import Support
from chronotopic.modeling.models.core.e_step import Shard, assign_kernel

Words = NDArray[np.uint32]

_BITS = 32


class ChainIndex(NamedTuple):
    """A `Support` for the kernels. For each word, `bits` has a pair for every 32 topics: a set bit
    for each that has its own chain, and the first such chain."""

    starts: NDArray[np.uint32]
    topics: NDArray[np.uint16]
    bits: NDArray[np.uint32]

    @classmethod
    def of(cls, support: Support) -> Self:
        shape = len(support.starts) - 1, -(-support.n_topics // _BITS)
        group, bit = np.divmod(support.topics[support.own], _BITS)
        cells, size = support.words[support.own] * shape[1] + group, shape[0] * shape[1]
        bits = np.bincount(cells, np.ldexp(1.0, bit), size).reshape(shape)
        sizes = np.bincount(cells, minlength=size).reshape(shape)
        firsts = support.starts[:-1, None] + sizes.cumsum(axis=1) - sizes
        pairs = np.stack([bits, firsts], axis=2).astype(np.uint32)
        return cls(support.starts.astype(np.uint32), support.topics.copy(), pairs)


class SparseTopics(NamedTuple):
    """One epoch's chains. `curves` has the symbols, and `core.e_step` leverage and floor."""

    chains: ChainIndex
    rate: Floats
    leverage: Floats
    zeta: Floats
    weight: Floats
    floor: np.float32


class Expectation(NamedTuple):
    """Expected counts, and the sum over tokens of the log of what normalised their shares.

    `by_topic` has two rows: a topic's tokens, and those of them that fell to shared chains.
    """

    by_document: Floats
    by_chain: Floats
    by_topic: Floats
    score: float


class _Tables(NamedTuple):
    """Room for what `assign_kernel` reads and writes, with a row for each word at hand."""

    beta: Floats
    leverage: Floats
    by_word: Floats
    shares: Floats
    notes: Floats


@kernel
def _renumber(words: Words, vocabulary: int) -> tuple[Words, Words]:
    """The distinct words in order, and each entry's place among them."""
    places, size = np.zeros(vocabulary, np.uint32), 0
    distinct, local = np.empty(vocabulary, np.uint32), np.empty(len(words), np.uint32)
    for word in words:
        places[word] = 1
    for word in range(vocabulary):
        distinct[size], used = word, places[word]
        places[word] = size
        size += used
    for i in range(len(words)):
        local[i] = places[words[i]]
    return distinct[:size], local


@kernel
def _expand(
    words: Words, topics: SparseTopics, weight: Floats, tables: _Tables, row: Width
) -> None:
    """Each word's row: its shared chain in every topic, and then the topics' own chains."""
    starts, owners, _ = topics.chains
    weights = load(weight, 0, row)
    for i, word in enumerate(words):
        last = starts[word + 1] - 1
        store(tables.beta, i, weights * topics.rate[last])
        store(tables.leverage, i, weights * topics.leverage[last])
        store(tables.by_word, i, zeros(row))
        for chain in range(starts[word], starts[word + 1] - (owners[last] == len(topics.zeta))):
            tables.beta[i, owners[chain]] = topics.rate[chain]
            tables.leverage[i, owners[chain]] = topics.leverage[chain]


@kernel
def _collect(
    words: Words,
    topics: SparseTopics,
    by_word: Floats,
    by_chain: Floats,
    shared: Floats,
    row: Width,
) -> None:
    """Move counts from the table to the chains. What own chains leave is the shared one's."""
    starts, owners, _ = topics.chains
    for i, word in enumerate(words):
        last = starts[word + 1] - 1
        for chain in range(starts[word], starts[word + 1] - (owners[last] == len(topics.zeta))):
            by_chain[chain], by_word[i, owners[chain]] = by_word[i, owners[chain]], 0
    rest = zeros(row)
    for i, word in enumerate(words):
        by_chain[starts[word + 1] - 1] += total(load(by_word, i, row))
        rest += load(by_word, i, row)
    store(shared, 0, rest)


@inlined
def _find(index: ChainIndex, word: int, topic: np.uint32) -> tuple[int, int]:
    """The chain that a topic follows for a word, and 1 if it is the topic's own."""
    group, bit = np.uint64(topic // _BITS), np.uint64(topic % _BITS)
    bits = np.uint64(index.bits[word, group, 0])
    own = (bits >> bit) & np.uint64(1)
    chain = index.bits[word, group, 1] + popcount(bits ^ (bits >> bit << bit))
    shared = index.starts[word + np.uint32(1)] - np.uint64(1)
    return (chain if own else shared), own  # type: ignore[return-value]


@kernel
def _expect_shortlisted(
    shard: Shard,
    n: Floats,
    prior: Floats,
    shortlists: Ids,
    topics: SparseTopics,
    rounds: int,
    by_chain: Floats,
    shared: Floats,
    tables: _Tables,
    in_order: Words,
    row: Width,
) -> float:
    chains = np.empty((len(tables.beta), n.shape[1]), np.uint32)  # Twice the chain, plus `own`.
    scale, ends, score = np.empty((1, n.shape[1]), np.float32), np.zeros(2, np.int64), 0.0
    for d, chosen in enumerate(shortlists):
        entries = slice(shard.starts[d], shard.starts[d + 1])
        words = shard.words[entries]
        ends[1], tallied = len(words), len(words) if len(by_chain) else 0
        for j in range(len(chosen)):
            scale[0, j] = 1 / topics.zeta[chosen[j]]
        for i in range(len(words)):
            store(tables.by_word, i, zeros(row))
            for j in range(len(chosen)):
                chain, own = _find(topics.chains, words[i], np.uint32(chosen[j]))
                factor = np.float32(1) if own else topics.weight[np.uint32(chosen[j])]
                tables.beta[i, j] = factor * topics.rate[chain]
                tables.leverage[i, j] = factor * topics.leverage[chain]
                chains[i, j] = chain + chain + own
        score += assign_kernel(
            ends, in_order, shard.counts[entries], shard.slices, n[d : d + 1], prior[d : d + 1],
            tables.beta, scale, tables.leverage, topics.floor, rounds, tables.by_word[:tallied],
            tables.shares, tables.notes, row,
        )  # fmt: skip
        for j in range(len(chosen)):
            rest = np.float32(0)
            for i in range(tallied):
                by_chain[np.uint32(chains[i, j] >> 1)] += tables.by_word[i, j]
                rest += tables.by_word[i, j] * np.float32(1 - (chains[i, j] & 1))
            shared[chosen[j]] += rest
    return score


def expect(
    shard: Shard,
    n: Floats,
    prior: Floats,
    shortlists: Ids | None,
    topics: SparseTopics,
    rounds: int = 1,
    tally: bool = True,
) -> Expectation:
    """Update each document from `n`, up to `rounds` times; `tally` also counts by chain.

    `shortlists` names the topic of each cell of `n`. Without them, its columns are all the topics.
    """
    n, K, row = n.copy(), len(topics.zeta), width_of(n)
    longest = int(np.diff(shard.starts).max(initial=0)) + LANES
    scratch = np.empty((longest, n.shape[1]), np.float32), np.empty((2, longest), np.float32)
    by_chain, shared = np.zeros(len(topics.rate) * tally, np.float32), pad(np.zeros(K))

    def room(words: int) -> _Tables:
        beta, leverage, by_word = np.empty((3, words, n.shape[1]), np.float32)
        return _Tables(beta, leverage, by_word, *scratch)

    if shortlists is None:
        words, local = _renumber(shard.words, len(topics.chains.bits))
        tables = room(len(words))
        _expand(words, topics, pad(topics.weight), tables, row)
        score = assign_kernel(
            shard.starts, local, shard.counts, shard.slices, n, prior, tables.beta,
            pad(1 / topics.zeta[None]), tables.leverage, topics.floor, rounds,
            tables.by_word[: len(words) * tally], *scratch, row,
        )  # fmt: skip
        if tally:
            _collect(words, topics, tables.by_word, by_chain, shared, row)
        tokens = n.sum(axis=0)[:K]
    else:
        tables = room(longest)
        score = _expect_shortlisted(
            shard, n, prior, shortlists, topics, rounds, by_chain, shared, tables,
            np.arange(longest, dtype=np.uint32), row,
        )  # fmt: skip
        tokens = np.bincount(shortlists.ravel(), n.ravel(), K)
    return Expectation(n, by_chain, np.array([tokens, shared[:K]], np.float32), score)
