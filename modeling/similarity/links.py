"""Ranking an archive's articles by how likely they are to be on a text's subject.

    score = (words + 0.1 subtopics + 0.3 field) * (1 + slope * years apart)

- `words` is the cosine of the two texts' keywords, by `stems`. It finds the subject.
- `subtopics` is Σ E√θ · E√θ', or one minus half the expected Hellinger distance over subtopics.
  It holds where the words have changed.
- `field` is the cosine of the ways in which their topics depart from the archive's average. It
  discounts a word that is shared by chance.

The last factor makes up for the words that time alone changes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.similarity.hellinger import Floats, root_proportions
from chronotopic.modeling.similarity.stems import by_stem

# These were chosen on the subjects of `benchmarks/subjects.json`, and on the venues' fields.
SUBTOPIC_WEIGHT, FIELD_WEIGHT = np.float32(0.1), np.float32(0.3)
LEAST_SCORE = np.float32(1e-4)  # So that a list of links can go on to the last article.
_MOST_CORRECTION = 0.25  # Across the whole archive.
_SLIGHT = 0.2  # A departure from the average that is smaller than this has no sure direction.
_PROBES = 200  # Articles on which the slope is measured.
_EVEN_SCORE, _STEEPNESS = 0.52, 5.0
RELATED = _EVEN_SCORE / 2 ** (1 / _STEEPNESS)
"""The score whose strength is a third."""


def link_score(words: Any, subtopics: Any, field: Any, correction: Any) -> Any:
    """For numbers or arrays; `neighbours` compiles it."""
    field = FIELD_WEIGHT * np.maximum(field, np.float32(0))
    return (words + SUBTOPIC_WEIGHT * subtopics + field + LEAST_SCORE) * correction


def strength(scores: Any) -> Any:
    """The chance that two articles with this score are on one subject: a logistic curve in its
    logarithm, fitted to judged links (`docs/models.md`)."""
    odds = (scores / _EVEN_SCORE) ** _STEEPNESS
    return odds / (1 + odds)


def within_years(times: NDArray[Any], of: Any, gap: float) -> NDArray[np.intp]:
    """The range of rows that are less than `gap` years from a time, or from each of several."""
    of, reach = np.asarray(of, np.float64), max(gap - 1e-9, 0)
    return np.stack(
        [
            times.searchsorted(of - reach),
            times.searchsorted(of + reach, "right" if gap else "left"),
        ],
        -1,
    )


class Profile(NamedTuple):
    """What a text is compared by: sparse rows of keywords and of E√θ, dense E√θ, and its date."""

    keywords: csr_array
    subtopics: csr_array
    topics: Floats
    time: float


class Ranking(Protocol):
    def scores(self, profile: Profile) -> Floats:
        """For each article: higher for a nearer one, and 0 for one that is nobody's neighbour."""


@dataclass(frozen=True)
class TopicRanking:
    """Blei and Lafferty's (2007): by the expected Hellinger distance over topics alone."""

    roots: Floats

    def scores(self, profile: Profile) -> Floats:
        return np.asarray(self.roots @ profile.topics)


def sparse_roots(dirichlet: csr_array) -> csr_array:
    """E√θ for the topics that each article considered."""
    totals = np.repeat(dirichlet.sum(axis=1), np.diff(dirichlet.indptr))
    roots = root_proportions(
        np.column_stack([dirichlet.data, np.maximum(totals - dirichlet.data, 0)])
    )
    return csr_array((roots[:, 0].copy(), dirichlet.indices, dirichlet.indptr), dirichlet.shape)


def _products(row: csr_array, postings: csr_array) -> Floats:
    """Of one sparse row with every column."""
    return np.asarray(row.data @ postings[row.indices], np.float32)


@dataclass(frozen=True)
class SubjectRanking:
    """By keywords, subtopics and topics together. Arrays have a row for every article."""

    keywords: csr_array
    stem_weights: csr_array
    subtopics: csr_array
    topics: Floats
    times: Floats
    slope: float = 0.0

    @cached_property
    def by_word(self) -> csr_array:
        return by_stem(self.keywords, self.stem_weights).T.tocsr()

    @cached_property
    def by_subtopic(self) -> csr_array:
        return self.subtopics.T.tocsr()

    @cached_property
    def linkable(self) -> NDArray[np.bool_]:
        return np.asarray(self.topics.any(axis=1))

    def profile(self, number: int) -> Profile:
        row = slice(number, number + 1)
        return Profile(
            self.keywords[row], self.subtopics[row], self.topics[number], self.times[number]
        )

    def cosines(self, profile: Profile) -> Floats:
        return _products(by_stem(profile.keywords, self.stem_weights), self.by_word)

    @cached_property
    def _usual_topics(self) -> Floats:
        """(subtopics, topics): the mean roots of each subtopic's articles."""
        shares = self.subtopics.power(2)
        return np.asarray((shares.T @ self.topics) / (shares.sum(axis=0)[:, None] + 1e-9), "f4")

    def _steadied(self, subtopics: csr_array, topics: Floats) -> Floats:
        """A short text's topics are noisy, so those that are usual for its subtopics are added."""
        return np.asarray(topics + subtopics.power(2) @ self._usual_topics)

    @cached_property
    def _average(self) -> Floats:
        return np.asarray(self._steadied(self.subtopics, self.topics)[self.linkable].mean(axis=0))

    def _field(self, subtopics: csr_array, topics: Floats) -> Floats:
        away = self._steadied(subtopics, topics) - self._average
        return np.asarray(away / np.maximum(np.linalg.norm(away, axis=1, keepdims=True), _SLIGHT))

    @cached_property
    def fields(self) -> Floats:
        """Stored by columns, which makes a product three times as fast."""
        return np.asfortranarray(self._field(self.subtopics, self.topics), np.float32)

    def scores(self, profile: Profile) -> Floats:
        field = self.fields @ self._field(profile.subtopics, profile.topics[None])[0].astype("f4")
        subtopics = _products(profile.subtopics, self.by_subtopic)
        correction = 1 + np.float32(self.slope) * np.abs(self.times - np.float32(profile.time))
        scores = link_score(self.cosines(profile), subtopics, field, correction)
        return np.asarray(scores * (self.linkable & profile.topics.any()))

    def measured_slope(self) -> float:
        """How fast the cosine of articles in one subtopic falls as the years between them grow.

        The correction makes up a quarter of that fall. More would favour distant articles for
        their distance alone.
        """
        groups = self.subtopics if self.subtopics.shape[1] else self.topics
        main = np.where(self.linkable, np.asarray(groups.argmax(axis=1)).ravel(), -1)
        rows = np.flatnonzero(self.linkable)
        gaps, cosines = [], []
        for number in rows[:: len(rows) // _PROBES + 1]:
            others = np.setdiff1d(np.flatnonzero(main == main[number]), number)
            gaps.append(np.abs(self.times[others] - self.times[number]))
            cosines.append(self.cosines(self.profile(number))[others])
        years, cosine = np.concatenate(gaps), np.concatenate(cosines)
        if len(years) < 2 or not years.std() or not cosine.any():
            return 0.0
        fall, at_once = np.polyfit(years, cosine, 1)
        return float(
            np.clip(-fall / max(at_once, 1e-6) / 4, 0, _MOST_CORRECTION / np.ptp(self.times[rows]))
        )
