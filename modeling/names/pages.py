"""A page with a name of its own for each person, after the owner's corrections."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from chronotopic.modeling.names.evidence import Work
from chronotopic.modeling.names.matching import find_people
from chronotopic.modeling.names.people import Mention, Person
from chronotopic.modeling.names.personal import parse_name

Corrections = Mapping[tuple[str, int | None], str]
"""The person for a name: in one article, or with `None` in all."""

_MAX_LINKS = 8  # On one page, to the most prolific of those who may be the same person.


@dataclass(frozen=True)
class Pages:
    """All by a page's name. `spellings` has only the pages that have another spelling."""

    bylines: list[list[str]]
    """For each article, the page of each of its authors."""
    mentions: dict[str, list[Mention]]
    spellings: dict[str, Counter[str]]
    links: dict[str, list[str]]


def author_pages(works: Sequence[Work], corrections: Corrections) -> Pages:
    people = find_people(works)
    named = dict(_named(people, works))
    mentions = {name: person.mentions for name, person in named.items()}
    if corrections:
        mentions = _corrected(mentions, works, corrections)
    bylines = [list(work.authors) for work in works]
    spellings = {}
    for name, own in mentions.items():
        if (person := named.get(name)) and person.mentions is own and person.only_spelling == name:
            continue
        if (written := _spellings(own, works)).count(name) < len(written):
            spellings[name] = Counter(written)
            for article, position in own:
                bylines[article][position] = name
    return Pages(bylines, mentions, spellings, _links(people, bylines, mentions, spellings))


def _spellings(mentions: Sequence[Mention], works: Sequence[Work]) -> list[str]:
    """The name as printed in each mention, followed by any full names from the source."""
    printed = [works[article].authors[position] for article, position in mentions]
    details = (works[a].details[position] for a, position in mentions if works[a].details)
    return printed + [full for detail in details if (full := detail.partition("\t")[0])]


def _best(uses: Counter[str]) -> str:
    """The commonest spelling that has a first name, or else an initial, and is not in capitals."""

    def rank(text: str) -> tuple[object, ...]:
        name = parse_name(text)
        return name.spelled_out, bool(name.given), not text.isupper(), uses[text], len(text), text

    return max(uses, key=rank)


def _named(people: list[Person], works: Sequence[Work]) -> Iterator[tuple[str, Person]]:
    """A name's address is for whoever bears it most often. Namesakes add their first year."""
    namesakes = defaultdict(list)
    borne_by_others: dict[str, int] = {}  # By people whose pages have another heading.
    for person in people:
        if name := person.only_spelling:
            namesakes[name].append((len(person.mentions), person))
            continue
        uses = Counter(_spellings(person.mentions, works))
        name = _best(uses)
        namesakes[name].append((uses.pop(name), person))
        for other, count in uses.items():
            borne_by_others[other] = max(count, borne_by_others.get(other, 0))
    taken = set(namesakes)
    for name, own in namesakes.items():
        if len(own) > 1:
            own.sort(key=lambda pair: (-pair[0], min(pair[1].mentions)))
        if own[0][0] >= borne_by_others.get(name, 0):
            yield name, own.pop(0)[1]
        numbers: dict[int | None, int] = {}
        for _, person in own:
            page = name
            while page in taken:
                number = numbers[person.first] = numbers.get(person.first, 0) + 1
                mark = f"from {person.first}" + f", {number}" * (number > 1)
                page = f"{name} ({number + 1 if person.first is None else mark})"
            taken.add(page)
            yield page, person


def _corrected(
    found: dict[str, list[Mention]], works: Sequence[Work], corrections: Corrections
) -> dict[str, list[Mention]]:
    """Move each corrected mention to the page of its person, which is made if there is none."""
    names = {name for name, _ in corrections}
    kept: dict[str, list[Mention]] = {}
    moved: list[tuple[Mention, str, str]] = []
    bearers: dict[str, Counter[str]] = defaultdict(Counter)
    wanted = set(corrections.values())
    for page, mentions in found.items():
        written = set(_spellings(mentions, works))
        if written.isdisjoint(names) and written.isdisjoint(wanted):
            kept[page] = mentions
            continue
        for mention in mentions:
            own = _spellings([mention], works)
            keys = ((name, article) for article in (mention[0], None) for name in own)
            if person := next((corrections[key] for key in keys if key in corrections), None):
                moved.append((mention, own[0], person))
                continue
            kept.setdefault(page, []).append(mention)
            for name in own:
                bearers[name][page] += 1
    for mention, printed, person in moved:
        # A rebuild may have headed the person's page with another of their spellings.
        if person not in kept and person != printed and person in bearers:
            ((person, _),) = bearers[person].most_common(1)
        kept.setdefault(person, []).append(mention)
    return kept


def _links(
    people: list[Person],
    bylines: list[list[str]],
    mentions: dict[str, list[Mention]],
    spellings: dict[str, Counter[str]],
) -> dict[str, list[str]]:
    """Between pages that the matching left in doubt, and between those that share a spelling."""

    def page_of(person: Person) -> str:
        article, position = person.mentions[0]
        return bylines[article][position]

    def largest(pages: set[str]) -> list[str]:
        return sorted(pages, key=lambda page: (-len(mentions[page]), page))[:_MAX_LINKS]

    pairs = [(page_of(person), page_of(other)) for person in people for other in person.doubtful]
    bearers = defaultdict(set)
    for page, own in spellings.items():
        for name in own:
            bearers[name].add(page)
    for name, pages in bearers.items():
        pages |= {name} & mentions.keys()
        if len(pages) > 1:
            pairs += ((page, other) for other in largest(pages) for page in pages)
    links = defaultdict(set)
    for page, other in pairs:
        if page != other:
            links[page].add(other)
            links[other].add(page)
    return {page: largest(others) for page, others in links.items()}
