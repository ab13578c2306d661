"""The mentions that are taken for one person."""

from dataclasses import dataclass, field

from chronotopic.modeling.names.evidence import Profile
from chronotopic.modeling.names.personal import Name
from chronotopic.modeling.names.spelling import EARLY

Mention = tuple[int, int]
"""An article's number, and a position among its authors."""

MAX_CAREER, MAX_SILENCE = 70, 40  # Years. Few have published for longer, or paused for longer.


def fullness(name: Name) -> tuple[bool, int]:
    """Greater for a name that says more."""
    return name.spelled_out, len(name.given)


@dataclass(eq=False, slots=True)
class Person:
    """Mentions that are taken for one person. `doubtful` has others who may be the same."""

    names: list[Name]
    mentions: list[Mention]
    ids: frozenset[str]
    first: int | None
    last: int | None
    only_spelling: str | None = None  # Where known, it spares looking at every mention.
    doubtful: list["Person"] = field(default_factory=list)
    profile: Profile | None = None
    indexed: bool = False  # Its co-authors are in its block's index.
    merged_into: "Person | None" = None

    @classmethod
    def of(
        cls,
        name: Name,
        mentions: list[Mention],
        years: list[int | None],
        ids: frozenset[str] = frozenset(),
    ) -> "Person":
        own = sorted([year for article, _ in mentions if (year := years[article]) is not None])
        first, last = (own[0], own[-1]) if own else (None, None)
        return cls([name], mentions, ids, first, last)

    @property
    def early(self) -> bool:
        return self.first is not None and self.first < EARLY

    @property
    def current(self) -> "Person":
        """The person that this one has become part of, or else itself."""
        person = self
        while person.merged_into:
            person = person.merged_into
        return person

    def gap(self, other: "Person") -> int | None:
        """The years between the two, or `None` if no one life could hold both."""
        if self.first is None or self.last is None or other.first is None or other.last is None:
            return 0
        gap = max(self.first - other.last, other.first - self.last, 0)
        career = max(self.last, other.last) - min(self.first, other.first)
        return None if gap > MAX_SILENCE or career > MAX_CAREER else gap

    def has_other_id(self, other: "Person") -> bool:
        schemes = [{key.partition(":")[0] for key in p.ids} for p in (self, other)]
        return not schemes[0].isdisjoint(schemes[1])

    def absorb(self, other: "Person") -> None:
        self.names += [name for name in other.names if name not in self.names]
        self.mentions += other.mentions
        self.ids |= other.ids
        self.doubtful += other.doubtful
        years = [y for y in (self.first, self.last, other.first, other.last) if y is not None]
        self.first, self.last = min(years, default=None), max(years, default=None)
        self.only_spelling, other.merged_into = None, self
