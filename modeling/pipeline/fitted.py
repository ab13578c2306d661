"""A fitted archive in memory: what the tables are made from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling import DTM
from chronotopic.modeling.compute.sparse import membership, per_entry, with_values
from chronotopic.modeling.evaluation.choice import Choice
from chronotopic.modeling.models.dtm.subjects import Subjects
from chronotopic.modeling.proportions import proportions, sparse_proportions
from chronotopic.modeling.readers import Corpus
from chronotopic.modeling.text.counting import Counts

Array = NDArray[Any]


@dataclass(frozen=True)
class FittedGrain:
    """Topics or subtopics, with each article's slice and number of tokens."""

    model: DTM
    slices: Array
    tokens: Array

    @property
    def count(self) -> int:
        return len(self.model.alpha_)

    @cached_property
    def dirichlet(self) -> csr_array:
        """For the topics that each article considered. An unmodelled article has none."""
        gamma = self.model.posterior_.matrix(self.count)
        gamma.data *= per_entry(gamma, self.tokens > 0)
        gamma.eliminate_zeros()
        return gamma

    @cached_property
    def proportions(self) -> csr_array:
        return sparse_proportions(self.dirichlet)

    @cached_property
    def largest(self) -> Array:
        """Each article's largest topic, or -1."""
        posterior = self.model.posterior_
        best = posterior.topics[np.arange(len(self.tokens)), posterior.gamma.argmax(axis=1)]
        return np.where(self.tokens > 0, best, -1)

    @cached_property
    def mass(self) -> Array:
        """(slices, topics): how many words each topic has in each slice, and a trace more."""
        theta = self.proportions
        words = with_values(theta, theta.data * per_entry(theta, self.tokens))
        by_slice = membership(self.slices, len(self.model.curves_)) @ words
        return np.asarray(by_slice.toarray() + 1e-9, np.float64)

    @cached_property
    def topic_words(self) -> Array:
        """(topics, words): each topic over the whole archive."""
        return self.model.curves_.average(self.mass)


@dataclass(frozen=True)
class Fitted:
    """Arrays have a row for every article. One that is not modelled has zeros, never a guess."""

    corpus: Corpus
    counts: Counts
    subjects: Subjects
    model: DTM
    submodel: DTM | None
    choice: Choice | None

    @cached_property
    def topics(self) -> FittedGrain:
        return FittedGrain(self.model, self.slices, self.tokens)

    @cached_property
    def subtopics(self) -> FittedGrain | None:
        return (
            None if self.submodel is None else FittedGrain(self.submodel, self.slices, self.tokens)
        )

    @property
    def slice_count(self) -> int:
        return self.model.slices_.count

    @cached_property
    def times(self) -> Array:
        return article_times(self.corpus)

    @cached_property
    def years(self) -> Array:
        return self.corpus.documents["year"].fill_null(0).to_numpy().astype(np.int32)

    @cached_property
    def slices(self) -> Array:
        return self.model.slices_.locate(self.times).astype(np.int32)

    @cached_property
    def tokens(self) -> Array:
        return np.asarray(self.counts.X.sum(axis=1), np.float32)

    @cached_property
    def modelled(self) -> Array:
        return self.tokens > 0

    @cached_property
    def dirichlet(self) -> Array:
        """Over all the topics."""
        return np.asarray(self.model.gamma_ * self.modelled[:, None], np.float32)

    @cached_property
    def proportions(self) -> Array:
        return proportions(self.dirichlet)

    @property
    def era_years(self) -> int | None:
        """A quarter of the archive's span; None if it has no second year."""
        span = int(np.ptp(self.years[self.modelled]))
        return max(round(span / 4), 1) if span else None


def article_times(corpus: Corpus) -> Array:
    """Decimal years; all zero in an undated archive."""
    return corpus.documents["time"].fill_null(0).to_numpy().astype(np.float64)
