"""A fitted archive in memory: what the tables are made from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling import DTM
from chronotopic.modeling.evaluation.choice import Choice
from chronotopic.modeling.pipeline.summaries import blend, membership
from chronotopic.modeling.proportions import proportions
from chronotopic.modeling.readers import Corpus
from chronotopic.modeling.text.counting import Counts

Array = NDArray[Any]


@dataclass(frozen=True)
class Fitted:
    """Arrays have a row for every article. One that is not modelled has zeros, never a guess."""

    corpus: Corpus
    counts: Counts
    model: DTM
    choice: Choice | None

    @property
    def topics(self) -> int:
        return int(self.model.components_.shape[1])

    @property
    def slice_count(self) -> int:
        return len(self.model.components_)

    @cached_property
    def times(self) -> Array:
        return self.corpus.documents["time"].fill_null(0).to_numpy().astype(np.float64)

    @cached_property
    def years(self) -> Array:
        return self.corpus.documents["year"].fill_null(0).to_numpy().astype(np.int32)

    @cached_property
    def slices(self) -> Array:
        if not self.corpus.dated:
            return np.zeros(len(self.times), np.int32)
        return self.model.slices_.locate(self.times).astype(np.int32)

    @cached_property
    def tokens(self) -> Array:
        return np.asarray(self.counts.X.sum(axis=1), np.float32)

    @cached_property
    def modelled(self) -> Array:
        return self.tokens > 0

    @cached_property
    def dirichlet(self) -> Array:
        return np.asarray(self.model.gamma_ * self.modelled[:, None], np.float32)

    @cached_property
    def proportions(self) -> Array:
        return proportions(self.dirichlet)

    @cached_property
    def mass(self) -> Array:
        """(slices, topics): how many words each topic has in each slice, and a trace more."""
        words = self.proportions * self.tokens[:, None]
        return np.asarray(membership(self.slices, self.slice_count) @ words + 1e-9, np.float64)

    @cached_property
    def topic_words(self) -> Array:
        """(topics, words): each topic over the whole archive."""
        return blend(self.model.components_, self.mass)

    @property
    def era_years(self) -> int | None:
        """A quarter of the archive's span; None if it has no second year."""
        span = int(np.ptp(self.years[self.modelled]))
        return max(round(span / 4), 1) if span else None
