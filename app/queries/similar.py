"""An article's links, or a new text's: the best under any filter, and the best from each era."""

from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field
from sqlalchemy import bindparam, select

from chronotopic.app.queries.articles import Article, fetch, find_article, largest, modelled
from chronotopic.app.queries.periods import Years, eras, rows_in
from chronotopic.app.queries.reasons import Connection, Reason, connection, reasons
from chronotopic.app.queries.schemas import Limit, Listing, Paging, Schema, Text
from chronotopic.app.queries.topics import Floats
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.similarity import distances
from chronotopic.modeling.similarity.links import (
    RELATED,
    Profile,
    Ranking,
    SubjectRanking,
    TopicRanking,
    sparse_roots,
    strength,
    within_years,
)
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS
from chronotopic.modeling.storage.vectors import dirichlet_matrix, read_matrix

By = Literal["subject", "topics"]

_STORED = (
    select(tables.neighbours)
    .filter_by(document=bindparam("number"), other_era=bindparam("other_era"))
    .where(tables.neighbours.c.strength.is_not(None))
    .order_by(tables.neighbours.c.rank)
)


class Neighbour(Article):
    distance: float
    """The expected Hellinger distance: 0 for the same certain mix, 2 for no topic in common."""
    strength: float
    """From 0 to 1, by shared subjects and words. Below a third the two count as unrelated."""


class Counterpart(Neighbour):
    """The best link from one era."""

    era: str
    connection: Connection
    reasons: list[Reason]


class Era(Schema):
    label: str
    related: int
    """How many of its articles are related to the text."""


class Overlap(Article):
    cosine: float
    """Of the two articles' keywords."""


class RankingChoice(Schema):
    by: By = "subject"
    """`subject` ranks by keywords and subtopics together; `topics` by `distance` alone."""


class LinkChoice(RankingChoice, Years, Paging):
    limit: Limit = 10
    era: Text | None = None
    """Only the articles of the era with this label."""
    min_gap: float = Field(default=0, ge=0, le=20_000)
    """Leave out articles less than this many years away."""


def subject_ranking(s: Snapshot) -> SubjectRanking:
    def read() -> SubjectRanking:
        sparse = (
            read_matrix(s, "keywords"),
            read_matrix(s, "stems"),
            sparse_roots(dirichlet_matrix(s, SUBTOPICS)),
        )
        roots = np.asfortranarray(
            s.array("roots")
        )  # By columns, the product is three times as fast.
        return SubjectRanking(
            *sparse, roots, s.array("times").astype("f4"), s.array("link_slope")[0]
        )

    return s.cached("subject ranking", read)


def profile_of(s: Snapshot, number: int) -> Profile:
    return subject_ranking(s).profile(number)


def _era_rows(s: Snapshot) -> dict[str, slice]:
    return s.cached("era rows", lambda: {e.label: rows_in(s, e) for e in eras(s) if e.modelled})


class Links:
    """From one text to every article. `number` is the text's own, if it is in the archive."""

    def __init__(self, s: Snapshot, profile: Profile, by: By, number: int | None = None) -> None:
        self._s, self.profile, self._by, self._number = s, profile, by, number

    @classmethod
    def of_article(cls, s: Snapshot, number: int, by: By) -> Self:
        return cls(s, profile_of(s, number), by, number)

    def _without_itself(self, scores: Floats) -> Floats:
        return scores if self._number is None else scores * (np.arange(len(scores)) != self._number)

    @cached_property
    def _subject_scores(self) -> Floats:
        return subject_ranking(self._s).scores(self.profile)

    @cached_property
    def _scores(self) -> Floats:
        if self._by == "subject":
            return self._without_itself(self._subject_scores)
        ranking: Ranking = TopicRanking(subject_ranking(self._s).topics)
        return self._without_itself(ranking.scores(self.profile))

    def strengths(self, numbers: Any) -> Floats:
        return np.asarray(strength(self._subject_scores[numbers]))

    def distances(self, numbers: Any) -> Floats:
        return distances(self._s.array("roots")[numbers], self.profile.topics)

    def _described(self, numbers: Any) -> list[dict[str, Any]]:
        values = zip(
            fetch(self._s, numbers), self.distances(numbers), self.strengths(numbers), strict=True
        )
        return [row | {"distance": apart, "strength": chance} for row, apart, chance in values]

    def _stored(self, wanted: LinkChoice) -> list[Neighbour]:
        """The page as the build stored it, if it did; else nothing."""
        s, gaps = self._s, (0, self._s.archive.era_years)
        bounds = wanted.era, *(getattr(wanted, name) for name in Years.model_fields)
        if self._number is None or self._by != "subject" or wanted.min_gap not in gaps:
            return []
        if wanted.window.stop > tables.NEIGHBOURS or any(bound is not None for bound in bounds):
            return []
        key = {"number": self._number, "other_era": wanted.min_gap > 0}
        rows = s.connection.execute(_STORED, key).all()[wanted.window]
        found = zip(fetch(s, [row.neighbour for row in rows]), rows, strict=True)
        return [Neighbour(**a, distance=row.distance, strength=row.strength) for a, row in found]

    def best(self, wanted: LinkChoice) -> Listing[Neighbour]:
        s = self._s
        allowed = wanted.mask(s) & modelled(s) & self.profile.topics.any()
        if wanted.era:
            if wanted.era not in _era_rows(s):
                raise InputError(f"No era with articles is called “{wanted.era}”.")
            rows = _era_rows(s)[wanted.era]
            allowed[: rows.start] = allowed[rows.stop :] = False
        time = self.profile.time if self._number is None else s.array("times")[self._number]
        allowed[slice(*within_years(s.array("times"), time, wanted.min_gap))] = False
        if self._number is not None:
            allowed[self._number] = False
        if not (items := self._stored(wanted)):
            numbers = largest(self._scores * allowed, wanted.window.stop)[wanted.window]
            items = [Neighbour(**row) for row in self._described(numbers)]
        return Listing(items=items, total=int(np.count_nonzero(allowed)))

    @cached_property
    def eras(self) -> list[Era]:
        """Every era that has articles; none for a text without topics."""
        related = self._without_itself(self._subject_scores) >= RELATED
        rows = _era_rows(self._s) if self.profile.topics.any() else {}
        return [
            Era(label=label, related=int(np.count_nonzero(related[part])))
            for label, part in rows.items()
        ]

    def counterparts(self) -> list[Counterpart]:
        """By topics, every era has one; by subject, only an era with a related article."""
        s, rows = self._s, _era_rows(self._s)
        labels = [era.label for era in self.eras if era.related or self._by == "topics"]
        best = {
            label: rows[label].start + int(self._scores[rows[label]].argmax()) for label in labels
        }
        best = {label: number for label, number in best.items() if self._scores[number] > 0}
        found = []
        for label, row in zip(best, self._described(list(best.values())), strict=True):
            pair = s, self.profile, profile_of(s, row["number"])
            found.append(
                Counterpart(**row, era=label, connection=connection(*pair), reasons=reasons(*pair))
            )
        return found

    def overlapping(self, limit: int) -> list[Overlap]:
        """By shared keywords alone."""
        cosines = self._without_itself(subject_ranking(self._s).cosines(self.profile))
        found = fetch(self._s, largest(cosines * modelled(self._s), limit))
        return [Overlap(**row, cosine=cosines[row["number"]]) for row in found]


def similar(s: Snapshot, article_id: str, wanted: LinkChoice) -> Listing[Neighbour]:
    return Links.of_article(s, find_article(s, article_id).number, wanted.by).best(wanted)
