"""Author disambiguation: which of the names printed on articles are one person.

Names are compared only within a block of one family name and its variants, the fullest names
first. Each joins the person that it is compatible with, if the odds favour that person over a
namesake and over every rival. Otherwise it stays apart, and is linked to the candidates.

| Decides | How |
|---|---|
| An id from the source | One id is one person, and two ids of one scheme are two |
| One spelled-out name | One person, unless it is printed over more than a lifetime |
| Anything else | Log odds: `evidence`, less the log of the number of namesakes to be expected |
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

from chronotopic.modeling.names import spelling
from chronotopic.modeling.names.block import Block, GivenNames
from chronotopic.modeling.names.evidence import Evidence, Work
from chronotopic.modeling.names.people import MAX_CAREER, MAX_SILENCE, Mention, Person, fullness
from chronotopic.modeling.names.personal import Name, parse_name


def find_people(works: Sequence[Work]) -> list[Person]:
    """Every mention of an author belongs to exactly one of the people returned."""
    forms: dict[tuple[Name, str], list[Mention]] = defaultdict(list)
    only_spelling: dict[Name, str | None] = {}
    keys: dict[str, Hashable] = {}
    uses: Counter[Hashable] = Counter()
    for entry, mentions in _mentions(works).items():
        printed, detail = (entry, "") if isinstance(entry, str) else entry
        full, _, ids = detail.partition("\t")
        name = parse_name(full or printed)
        uses[keys.setdefault(printed, name.short)] += len(mentions)
        only_spelling[name] = None if detail or name in only_spelling else printed
        forms[name, ids] += mentions
    years = [work.year for work in works]
    evidence, given = Evidence(works, keys, uses), GivenNames([name for name, _ in forms])
    groups = list(_groups(forms, years))
    for group in groups:
        group.only_spelling = None if group.ids else only_spelling[group.names[0]]
    people = [group for group in groups if not group.names[0].personal]
    for block in _blocks([group for group in groups if group.names[0].personal]):
        people += Block(block, years, evidence, given).resolve() if len(block) > 1 else block
    return people


def _mentions(works: Sequence[Work]) -> dict[str | tuple[str, str], list[Mention]]:
    """By printed name, which is paired with its details where the source has any."""
    mentions: dict[str | tuple[str, str], list[Mention]] = defaultdict(list)
    for article, work in enumerate(works):
        entries: Iterable[str | tuple[str, str]] = work.authors
        if work.details:
            entries = zip(work.authors, work.details, strict=True)
        for position, entry in enumerate(entries):
            mentions[entry].append((article, position))
    return mentions


def _groups(
    forms: dict[tuple[Name, str], list[Mention]], years: list[int | None]
) -> Iterator[Person]:
    """The mentions of each id, and those of each name within one lifetime."""
    by_id: dict[str, Person] = {}
    identified = []
    for (name, ids), mentions in forms.items():
        if not ids:
            yield from _lifetimes(name, mentions, years)
            continue
        # A table's own ids may be row numbers, which recur in another table.
        keys = [f"{key}:{name.family}" if key.startswith("id:") else key for key in ids.split()]
        identified.append(group := Person.of(name, mentions, years, frozenset(keys)))
        for key in keys:
            if (other := by_id.setdefault(key, group).current) is not group.current:
                other.absorb(group.current)
    for group in identified:
        if not group.merged_into:
            group.names.sort(key=lambda name: (fullness(name), name), reverse=True)
            yield group


def _lifetimes(name: Name, mentions: list[Mention], years: list[int | None]) -> Iterator[Person]:
    """Split a name's mentions at long silences, until each part fits a career."""
    group = Person.of(name, mentions, years)
    career = (group.last or 0) - (group.first or 0)
    if career > MAX_SILENCE and not name.organisation:
        active = sorted(years[article] or 0 for article, _ in mentions)
        # A name in steady use for a century has no point at which to split it.
        shortest = MAX_SILENCE / 4 if career > MAX_CAREER else MAX_SILENCE
        # Posthumous articles are few, so a silence counts for more the fewer it cuts off.
        cuts = [
            ((b - a) / min(i, len(active) - i), b)
            for i, (a, b) in enumerate(pairwise(active), 1)
            if b - a > shortest
        ]
        if cuts:
            _, resumed = max(cuts)
            for later in (False, True):
                own = [m for m in mentions if ((years[m[0]] or 0) >= resumed) == later]
                yield from _lifetimes(name, own, years)
            return
    yield group


def _blocks(groups: list[Person]) -> Iterable[list[Person]]:
    """The groups by family name, with its variant spellings in the same block."""
    parent: dict[str, str] = {}

    def root(family: str) -> str:
        family = spelling.without_umlauts(family)
        while family in parent:
            family = parent[family]
        return family

    for pair in spelling.early_variants({g.names[0].family for g in groups if g.early}):
        low, high = sorted(map(root, pair))
        if low != high:
            parent[high] = low
    by_family = defaultdict(list)
    for group in groups:
        by_family[group.names[0].family].append(group)
    blocks: dict[str, list[Person]] = defaultdict(list)
    for family, own in by_family.items():
        blocks[root(family)] += own
    return blocks.values()
