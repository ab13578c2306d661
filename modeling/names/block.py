"""Decide who is who among the bearers of one family name."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import exp, log, prod

from chronotopic.modeling.names import spelling
from chronotopic.modeling.names.evidence import Evidence, Profile
from chronotopic.modeling.names.people import Person, fullness
from chronotopic.modeling.names.personal import Name

# These four were chosen on half of the names in `benchmarks/authors.py`, precision first.
_THRESHOLD = 3.0  # The log odds needed to join a person.
_MARGIN = 1.5  # The lead needed over every rival.
_SIZE_WEIGHT = 0.5  # A prolific author is the likelier owner of a name, by this power of the count.
_MAX_NAMESAKES = 0.1  # Where more are expected, equal initials are not taken for one person.

_UNSEEN_BEARERS = 0.3  # Even a family name seen once may have another bearer.
_CONTEMPORARY = 25  # Years. People further apart than this are not counted as namesakes.
_VARIANT = -1.0  # The log odds against another spelling of a family name.
_MIDDLE_NAME = 2.0  # For each middle name or initial that agrees, as one in seven would by chance.
_EARLY = 1.5  # Before 1850 few people published, so a namesake is less likely.
_GUESS = -3.0  # Against a nickname, a missing "Jr.", or an "M." that means Monsieur.
# The usual share of a given name and of an initial, weighted as if seen among 200 names.
_PRIOR_NAMES, _NAME_SHARE, _INITIAL_SHARE = 200, 0.01, 0.06
_FEW = 12  # Among more candidates, only those who share a co-author could pass, and are scored.
_MAX_LINKS = 5
_COURTESY_INITIALS = ("m.", "d.")  # Monsieur and Dominus.

Candidates = dict[Person, float]
"""People whose names fit, each with the log odds of that fit."""


class GivenNames:
    """How common each first name and initial is in the archive."""

    def __init__(self, names: Sequence[Name]) -> None:
        self._words = Counter(name.given[0] for name in names if name.spelled_out)
        self._initials = Counter(name.given[0][0] for name in names if name.given)
        self._totals = self._words.total() + _PRIOR_NAMES, self._initials.total() + _PRIOR_NAMES

    def share(self, name: Name) -> float:
        """The share of people whose first name would fit this name."""
        if not name.given:
            return 1.0
        first = name.given[0]
        if first[1:] == ".":
            return (self._initials[first[0]] + _PRIOR_NAMES * _INITIAL_SHARE) / self._totals[1]
        return (self._words[first] + _PRIOR_NAMES * _NAME_SHARE) / self._totals[0]


class Block:
    def __init__(
        self, groups: list[Person], years: list[int | None], evidence: Evidence, given: GivenNames
    ) -> None:
        self._groups, self._years, self._evidence, self._given = groups, years, evidence, given
        self._people: list[Person] = []
        self._by_start: dict[str, list[Person]] = defaultdict(list)
        self._by_coauthor: dict[Hashable, list[Person]] = defaultdict(list)
        self._early = any(group.early for group in groups)
        self._bearers = 0

    def resolve(self) -> list[Person]:
        def order(group: Person) -> tuple[object, ...]:
            name = group.names[0]
            return fullness(name), bool(group.ids), len(group.mentions), name, group.mentions[0]

        for group in self._groups if self._early else ():
            if group.early:
                group.names[0] = _without_courtesy(group.names[0])
        for group in sorted(self._groups, key=order, reverse=True):
            self._place(group)
        return [person for person in self._people if not person.merged_into]

    def _place(self, group: Person) -> None:
        name = group.names[0]
        candidates = self._candidates(group)
        is_one_person = bool(group.ids) or name.spelled_out
        if is_one_person and not candidates:
            self._add(group, candidates)
            return
        namesakes = self._namesakes(group)
        equals = [person for person in candidates if name in person.names]
        if name.spelled_out and len(equals) == 1 and self._may_join(group, equals[0]):
            self._join(equals[0], group)  # One name, with an id on only some of its articles.
            return
        is_rare = namesakes * _middle_share(name) <= _MAX_NAMESAKES
        whole = group.ids or (name.spelled_out and not equals) or (is_rare and len(candidates) < 2)
        units = [group] if whole else [Person.of(name, [m], self._years) for m in group.mentions]
        # People known by a fuller name come first, so that a leftover "Dr. Wallis" is no rival.
        fuller = {p: fit for p, fit in candidates.items() if fullness(p.names[0]) > fullness(name)}
        before = {person: len(person.mentions) for person in candidates}
        # The second pass also uses the co-authors that the first has added to people.
        left = [unit for unit in units if not self._try(unit, fuller, namesakes)]
        if len(left) < len(units) or len(fuller) < len(candidates):
            units = [unit for unit in left if not self._try(unit, candidates, namesakes)]
        if not (whole or is_rare or name.spelled_out or group.early):
            self._cluster(units, candidates, namesakes)
        elif units:
            mentions = [mention for unit in units for mention in unit.mentions]
            rest = group if whole else Person.of(name, mentions, self._years)
            chosen = [person for person, size in before.items() if len(person.mentions) > size]
            # Where half of a spelling's articles went to one person and none elsewhere, all do.
            if len(chosen) == 1 and len(mentions) <= len(group.mentions) / 2 and not equals:
                units = [unit for unit in units if not self._follow(unit, chosen[0])]
                rest = Person.of(name, [unit.mentions[0] for unit in units], self._years)
            if rest.mentions:
                self._add(rest, candidates)

    def _follow(self, unit: Person, person: Person) -> bool:
        if follows := unit.gap(person) == 0 and self._may_join(unit, person):
            self._join(person, unit)
        return follows

    def _cluster(self, units: list[Person], known: Candidates, namesakes: float) -> None:
        """Make people of a common name's mentions that belong to nobody known."""
        found: Candidates = {}
        likeliest = dict.fromkeys(_largest(known), 0.0)
        for unit in units:
            scores = self._scores(unit, found, namesakes, len(known))
            matches = [person for score, person in scores if score >= _THRESHOLD]
            if not matches:
                self._add(unit, likeliest)
                self._index(unit)
                found[unit] = 0.0
                continue
            self._join(matches[0], unit)
            for other in matches[1:]:  # An article with the co-authors of two makes them one.
                if self._may_join(other, matches[0]):
                    self._join(matches[0], other)
                    del found[other]

    def _try(self, unit: Person, candidates: Candidates, namesakes: float) -> bool:
        """Join the unit to the best candidate, if that one is good enough and clearly the best."""
        scores = self._scores(unit, candidates, namesakes)
        if not scores or scores[0][0] < _THRESHOLD:
            return False
        if len(scores) > 1 and scores[0][0] - scores[1][0] < _MARGIN:
            return False
        self._join(scores[0][1], unit)
        return True

    def _scores(
        self, unit: Person, candidates: Candidates, namesakes: float, others: int = 0
    ) -> list[tuple[float, Person]]:
        """The log odds that the unit is each candidate, the best first."""
        if not candidates:
            return []
        own = self._profile(unit)
        if len(candidates) <= _FEW:
            scored = list(candidates)
            rivals = sum(_are_contemporary(unit, person) for person in scored) or 1
        else:
            keys = self._evidence.telling(own.coauthors)
            sharing = {p.current for key in keys for p in self._by_coauthor.get(key, ())}
            scored, rivals = [p for p in sharing if p in candidates], len(candidates)
        # Among many candidates, one is likely to fit by chance.
        prior = -log(namesakes) - log(rivals + others)
        scores = []
        for person in scored:
            if (gap := unit.gap(person)) is None:
                continue
            theirs = self._profile(person)
            score = prior + candidates[person] + _SIZE_WEIGHT * log(len(person.mentions))
            score += self._evidence.of_coauthors(own, theirs) + self._evidence.of_gap(gap)
            score += self._evidence.of_subjects(own, theirs)
            if score >= _THRESHOLD - _MARGIN and self._may_join(unit, person):
                scores.append((score, person))
        return sorted(scores, key=lambda pair: (-pair[0], pair[1].mentions[0]))

    def _may_join(self, a: Person, b: Person) -> bool:
        """Two authors of one article are two people, but catalogues list early ones twice."""
        apart = a.early or self._profile(a).articles.isdisjoint(self._profile(b).articles)
        return apart and a.gap(b) is not None

    def _candidates(self, group: Person) -> Candidates:
        name = group.names[0]
        if self._early or not name.given:
            near = self._people
        elif name.spelled_out and len(self._groups) > _FEW:
            near = self._by_start.get(name.given[0], [])
        else:
            near = self._by_start.get(name.given[0][0], [])
        candidates: Candidates = {}
        for person in near:
            if person.merged_into or (group.ids and group.has_other_id(person)):
                continue
            if group.gap(person) is not None and (fit := self._fit(group, person)) is not None:
                candidates[person] = fit
        if len(candidates) > _FEW:
            for person in candidates:
                self._index(person)
        return candidates

    def _fit(self, group: Person, person: Person) -> float | None:
        """The log odds of the name against all of a person's names, or `None` if it differs."""
        name, early, fit = group.names[0], group.early or person.early, 0.0
        families = {other.family for other in person.names}
        if name.family not in families:
            if not any(spelling.is_variant(name.family, family, early) for family in families):
                return None
            fit += _VARIANT
        # An initial or a title that was once joined does not limit what else may be.
        fullest = [n for n in person.names if n.spelled_out] or person.names[:1]
        if not all(spelling.compatible(name, other, early) for other in fullest):
            if early and name.given == _COURTESY_INITIALS[:1]:
                name = name._replace(given=(), gender="m")
                fit += log(_INITIAL_SHARE) - _GUESS - 1  # It then fits anyone, as "Mr." does.
            nicknames = len(self._groups) <= _FEW  # Of common names, Xia is not Xiaolan.
            if not all(spelling.compatible(name, other, early, nicknames) for other in fullest):
                return None
            fit += _GUESS
        if all(name.suffix != other.suffix for other in person.names):
            fit += _GUESS
        middle_names = min(len(name.given), max(len(other.given) for other in fullest)) - 1
        return fit + _MIDDLE_NAME * max(middle_names, 0) + _EARLY * early

    def _namesakes(self, group: Person) -> float:
        """How many other people of its time the name can be expected to fit."""
        if self._early or not self._bearers:
            near = [g for g in self._groups if not self._early or _are_contemporary(group, g)]
            self._bearers = _count_bearers(near)
        return (self._bearers - 1 + _UNSEEN_BEARERS) * self._given.share(group.names[0])

    def _profile(self, person: Person) -> Profile:
        if person.profile is None:
            person.profile = self._evidence.profile(person.mentions, person.names)
        return person.profile

    def _index(self, person: Person) -> None:
        if not person.indexed:
            person.indexed = True
            for key in self._profile(person).coauthors:
                self._by_coauthor[key].append(person)

    def _join(self, person: Person, unit: Person) -> None:
        theirs, own = self._profile(person), self._profile(unit)
        if person.indexed:
            for key in own.coauthors - theirs.coauthors:
                self._by_coauthor[key].append(person)
        theirs.update(own)
        person.absorb(unit)
        unit.profile = None

    def _add(self, person: Person, candidates: Candidates) -> None:
        if candidates:
            person.doubtful = _largest(candidates)
        self._people.append(person)
        for first in person.names[0].given[:1]:
            self._by_start[first].append(person)
            if len(first) > 1:
                self._by_start[first[0]].append(person)


def _middle_share(name: Name) -> float:
    """The share of namesakes who would have these middle names too."""
    return prod(exp(-_MIDDLE_NAME) if word[-1] == "." else _NAME_SHARE for word in name.given[1:])


def _are_contemporary(a: Person, b: Person) -> bool:
    return (gap := a.gap(b)) is not None and gap <= _CONTEMPORARY


def _largest(candidates: Candidates) -> list[Person]:
    return sorted(candidates, key=lambda person: -len(person.mentions))[:_MAX_LINKS]


def _without_courtesy(name: Name) -> Name:
    """The names "D. Anthonii" and "M. Auguste" begin with a title, since a name follows in full."""
    is_title = len(name.given) > 1 and name.given[0] in _COURTESY_INITIALS
    return name._replace(given=name.given[1:]) if is_title and len(name.given[1]) > 2 else name


def _count_bearers(groups: list[Person]) -> int:
    """The fewest people who could have all these first names and initials, or these ids."""
    names = [(group.names[0], group.early) for group in groups]
    words = {spelling.usual_form(n.given[0], early) for n, early in names if n.spelled_out}
    covered = {word[0] for word in words} | {n.given[0][0] for n, _ in names if n.spelled_out}
    initials = {
        name.given
        for name, early in names
        if name.given
        and name.given[0][0] not in covered
        and not (early and name.given[0] in _COURTESY_INITIALS)
    }
    shortened = {given[:end] for given in initials for end in range(1, len(given))}
    return max(len(words) + len(initials - shortened), sum(bool(g.ids) for g in groups), 1)
