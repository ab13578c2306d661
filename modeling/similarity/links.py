"""Ranking an archive's articles by how likely they are to be on a text's subject.

    score = (cosine + 0.1) * sqrt(subtopic affinity + 0.3 topic affinity + 0.1) * (1 + slope years)

The cosine is of keywords, by `stems`, and finds the subject. An affinity is Σ E√θ · E√θ', or one
minus half the expected Hellinger distance: it discounts a word shared by chance, and keeps to the
field where no word is shared. The last factor makes up for the words that time alone changes.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.similarity.hellinger import Floats, root_proportions
from chronotopic.modeling.similarity.stems import by_stem

if TYPE_CHECKING:  # The site's first page does without SciPy.
    from scipy.sparse import csr_array

# These were chosen on the subjects of `benchmarks/subjects.json`, and on the venues' fields.
NO_SHARED_WORD = np.float32(0.1)
TOPIC_WEIGHT = np.float32(0.3)
NO_SHARED_TOPIC = np.float32(0.1)
_MOST_CORRECTION = 0.25  # Across the whole archive.
_PROBES = 200  # Articles on which the slope is measured.
_EVEN_SCORE, _STEEPNESS = 0.15, 2.0
RELATED = _EVEN_SCORE / 3 ** (1 / _STEEPNESS)
"""The score whose strength is a quarter."""


def link_score(cosine: Any, subtopics: Any, topics: Any, correction: Any) -> Any:
    """For numbers or arrays; `neighbours` compiles it."""
    affinity = subtopics + TOPIC_WEIGHT * topics + NO_SHARED_TOPIC
    return (cosine + NO_SHARED_WORD) * np.sqrt(affinity) * correction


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
    return type(dirichlet)(
        (roots[:, 0].copy(), dirichlet.indices, dirichlet.indptr), dirichlet.shape
    )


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
    def _linkable(self) -> NDArray[np.bool_]:
        return np.asarray(self.topics.any(axis=1))

    def profile(self, number: int) -> Profile:
        row = slice(number, number + 1)
        return Profile(
            self.keywords[row], self.subtopics[row], self.topics[number], self.times[number]
        )

    def cosines(self, profile: Profile) -> Floats:
        return _products(by_stem(profile.keywords, self.stem_weights), self.by_word)

    def scores(self, profile: Profile) -> Floats:
        topics = self.topics @ profile.topics
        subtopics = (
            _products(profile.subtopics, self.by_subtopic) if self.subtopics.shape[1] else topics
        )
        correction = 1 + np.float32(self.slope) * np.abs(self.times - np.float32(profile.time))
        return np.asarray(
            link_score(self.cosines(profile), subtopics, topics, correction) * (topics > 0)
        )

    def measured_slope(self) -> float:
        """How fast the cosine of articles in one subtopic falls as the years between them grow.

        The correction makes up a quarter of that fall. More would favour distant articles for
        their distance alone.
        """
        groups = self.subtopics if self.subtopics.shape[1] else self.topics
        main = np.where(self._linkable, np.asarray(groups.argmax(axis=1)).ravel(), -1)
        rows = np.flatnonzero(self._linkable)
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
