"""Articles' topics and subtopics, ready to be summed over any set of articles, year by year."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from chronotopic.app.queries.articles import Numbers, modelled, proportion_matrix
from chronotopic.app.queries.periods import Period
from chronotopic.app.queries.schemas import NotFoundError
from chronotopic.app.queries.topics import NO_SUBTOPICS, Floats, Topic, shown_topics
from chronotopic.modeling.analysis.moments import Array, Proportions
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import GRAINS, Grain
from chronotopic.modeling.storage.vectors import topic_count

Kind = Literal["topic", "subtopic"]


@dataclass(frozen=True)
class Strata:
    """Runs of articles that share a year and a slice. An undated archive has one."""

    of_article: Numbers
    slices: Numbers
    times: Floats
    """The mean date of each."""
    modelled: Array

    def bins(self, periods: list[Period]) -> Numbers:
        """For each stratum, which of some consecutive periods holds it, or -1."""
        if not periods:
            return np.full(len(self.slices), -1)
        found = np.searchsorted([p.slices[0] for p in periods], self.slices, "right") - 1
        return np.where(self.slices < periods[-1].slices[1], found, -1)


def strata(s: Snapshot) -> Strata:
    def cut() -> Strata:
        years, slices = s.array("years"), s.array("slices")
        starts = np.append(True, (np.diff(years) != 0) | (np.diff(slices) != 0))
        own = starts.cumsum() - 1
        times = np.bincount(own, s.array("times")) / np.bincount(own)
        return Strata(own, slices[starts], times, np.bincount(own, modelled(s)))

    return s.cached("strata", cut)


class Subject(Topic):
    """A topic or a subtopic."""

    kind: Kind
    parent: int | None
    """A subtopic's topic."""


@dataclass(frozen=True)
class Mixes:
    """The topics of one grain. `shown` leaves out the hidden ones, which `table` still has."""

    kind: Kind
    shown: dict[int, Subject]
    table: Proportions

    def ranked(self, scores: Floats) -> list[int]:
        """The shown topics' ids, from the highest score down."""
        return [k for k in np.argsort(-scores, kind="stable").tolist() if k in self.shown]


def grains(s: Snapshot) -> list[Mixes]:
    """The topics and then, if the archive has any, the subtopics."""

    def arrange(grain: Grain) -> Mixes:
        shown = {
            k: Subject(**dict(topic), kind=grain.name)
            for k, topic in shown_topics(s, grain).items()
        }
        table = Proportions(proportion_matrix(s, grain), strata(s).of_article)
        return Mixes(grain.name, shown, table)

    return s.cached("grains", lambda: [arrange(g) for g in GRAINS.values() if topic_count(s, g)])


def mixes_of(s: Snapshot, kind: Kind) -> Mixes:
    for mixes in grains(s):
        if mixes.kind == kind:
            return mixes
    raise NotFoundError(NO_SUBTOPICS)
