"""What co-authors, title words, venues and dates say for two sets of articles having one author.

Evidence is in nats, like a log likelihood ratio. Something that both sets have counts for as much
as it would be surprising by chance, so a co-author named Y. Wang says little and a rare name much.
The weights were chosen on one half of the names in `benchmarks/authors.py`.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import log
from typing import NamedTuple

from chronotopic.modeling.names.personal import Name

# Frequencies are taken as if the archive had this many more articles. In a small archive,
# everything would otherwise look common.
_PRIOR_ARTICLES = 2_000
_SAMPLED_TITLES = 20_000  # Enough to tell common words from rare ones.
_MAX_COAUTHORS = 30  # The first so many. A consortium's thousands would cost their square.
_COMMON = 0.002  # A co-author's name on a larger share of articles is shared mostly by chance.
_FURTHER = 0.5  # The weight of each further shared item: co-authors and words come in groups.
_WORD_WEIGHT = 0.3  # Different people in one field share words far more often than by chance.
_SAME_VENUE, _OTHER_VENUE = 0.5, -0.5  # Weak, since an archive has few venues.
_NO_SHARED_COAUTHOR = -1.0  # One person's articles usually share one.
_YEARS_PER_NAT = 6  # Most pauses in a career are shorter than this.
_WORD = re.compile(r"[^\W\d_]{4,}")


class Work(NamedTuple):
    """An article. `details` has for each author a full name, a tab and ids, or else is empty."""

    id: str
    title: str
    year: int | None
    venue: str | None
    authors: Sequence[str]
    details: Sequence[str] = ()


class Profile:
    """What a set of articles has: their co-authors, title words and venues."""

    __slots__ = ("articles", "coauthors", "own_words", "unread", "venues", "words")

    def __init__(self) -> None:
        self.articles: set[int] = set()
        self.coauthors: set[Hashable] = set()
        self.words: set[str] = set()
        self.venues: set[str] = set()
        self.own_words: set[str] = set()  # The author's name, which old titles include.
        self.unread: list[int] = []  # Articles whose words and venues are not yet among these.

    def update(self, other: "Profile") -> None:
        self.articles |= other.articles
        self.coauthors |= other.coauthors
        self.words |= other.words
        self.venues |= other.venues
        self.unread += other.unread


class Evidence:
    def __init__(self, works: Sequence[Work], keys: dict[str, Hashable], uses: Counter[Hashable]):
        """`keys` gives each printed name's family name and initial, and `uses` counts those."""
        self._works, self._keys, self._uses = works, keys, uses
        self._size = len(works) + _PRIOR_ARTICLES
        self._step = 1 + len(works) // _SAMPLED_TITLES
        sample = works[:: self._step]
        self._word_uses = Counter(word for work in sample for word in _words(work.title))

    def profile(self, mentions: Iterable[tuple[int, int]], names: Iterable[Name]) -> Profile:
        profile = Profile()
        for article, position in mentions:
            work = self._works[article]
            others = [*work.authors[:_MAX_COAUTHORS]]
            del others[position : position + 1]
            profile.articles.add(article)
            profile.unread.append(article)
            profile.coauthors.update(map(self._keys.__getitem__, others))
        profile.own_words = {name.family for name in names}
        return profile

    def _read_subjects(self, profile: Profile) -> None:
        """Most profiles are only ever asked for their co-authors, so this waits until needed."""
        for article in profile.unread:
            work = self._works[article]
            profile.words.update(_words(work.title) - profile.own_words)
            if work.venue:
                profile.venues.add(work.venue)
        profile.unread.clear()

    def of_coauthors(self, a: Profile, b: Profile) -> float:
        if shared := a.coauthors & b.coauthors:
            # The more co-authors there are, the likelier it is that some name recurs.
            discount = log(min(len(a.coauthors), len(b.coauthors)) + 1)
            uses = [self._uses[key] for key in shared]
            return self._surprise(uses, a, b, discount) + _NO_SHARED_COAUTHOR
        return _NO_SHARED_COAUTHOR if a.coauthors and b.coauthors else 0.0

    def telling(self, coauthors: Iterable[Hashable]) -> list[Hashable]:
        """The co-authors who are rare enough to single out one of many namesakes."""
        return [key for key in coauthors if self._uses[key] <= _COMMON * self._size]

    def of_subjects(self, a: Profile, b: Profile) -> float:
        self._read_subjects(a)
        self._read_subjects(b)
        uses = [self._step * (self._word_uses[word] or 1) for word in a.words & b.words]
        evidence = _WORD_WEIGHT * self._surprise(uses, a, b) if uses else 0.0
        if a.venues and b.venues:
            evidence += _OTHER_VENUE if a.venues.isdisjoint(b.venues) else _SAME_VENUE
        return evidence

    @staticmethod
    def of_gap(years: int) -> float:
        return -years / _YEARS_PER_NAT

    def _surprise(self, uses: list[int], a: Profile, b: Profile, discount: float = 0) -> float:
        trials = len(a.articles) * len(b.articles)
        rarest, *others = (
            max(0.0, log(self._size / (trials * n)) - discount) for n in sorted(uses)[:4]
        )
        return rarest + _FURTHER * sum(others)


def _words(title: str) -> set[str]:
    return set(_WORD.findall(title.lower()))
