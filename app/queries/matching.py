"""Setting two sets of articles against each other within the same years."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from chronotopic.app.queries.articles import Numbers
from chronotopic.app.queries.mixes import strata
from chronotopic.app.queries.periods import eras
from chronotopic.modeling.analysis.contrast import adjusted_difference
from chronotopic.modeling.analysis.moments import Array, Difference, Moments
from chronotopic.modeling.storage.database import Snapshot

Adjustment = Literal["year", "era"]

_LEAST_MATCHED = 0.5  # Years are too fine if they leave out most of both sets.


@dataclass(frozen=True)
class Matching:
    """Groups of strata within which two sets are compared, and each group's weight."""

    adjusted_for: Adjustment | None
    groups: Numbers
    weights: Array

    def difference(self, a: Moments, b: Moments) -> Difference:
        a, b = (side.merged(self.groups, len(self.weights)) for side in (a, b))
        return adjusted_difference(a, b, self.weights)

    def article_weights(self, n: Array) -> Array:
        """For a set with `n` articles in each stratum, the weight of one of them there."""
        return np.asarray((self.weights / np.maximum(np.bincount(self.groups, n), 1))[self.groups])

    def compared(self, n: Array) -> int:
        """How many of a set's articles have a counterpart."""
        return int(n[self.weights[self.groups] > 0].sum())


def match(
    s: Snapshot, a: Array, b: Array, weigh: Callable[[Array, Array], Array]
) -> Matching | None:
    """From each set's articles by stratum: by year if they overlap, else by era, else as wholes."""
    if not (a.any() and b.any()):
        return None
    if s.archive.dated:
        ladder: dict[Adjustment, Numbers] = {
            "year": np.arange(len(a)),
            "era": strata(s).bins(eras(s)),
        }
        for name, groups in ladder.items():
            sizes = np.bincount(groups, a), np.bincount(groups, b)
            found = Matching(name, groups, weigh(*sizes))
            if any(found.compared(n) >= _LEAST_MATCHED * n.sum() for n in (a, b)):
                return found
    return Matching(None, np.zeros(len(a), np.intp), np.ones(1))
