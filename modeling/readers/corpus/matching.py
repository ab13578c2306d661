"""Find records of one article that share no identifier, by their titles, years and authors.

A wrong merge loses an article, so every field that both records have must agree, and a title is
never enough: a journal has many an "Editorial", and an author many an "Extract of a Letter".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from rapidfuzz import fuzz

from chronotopic.modeling.names.personal import fold, parse_name
from chronotopic.modeling.readers.fields.columns import key
from chronotopic.modeling.readers.records import Record, Spool

# Titles are compared if they share this many letters at either end. One database may add a
# subtitle, or spell out a Greek letter.
_END = 16
_MAX_CANDIDATES = 30  # For each end and year. Only a generic title has more.
# Similarities out of 100. Databases' copies of an abstract differ by headings and notices.
_ALIKE_TITLES, _ALIKE_TEXTS, _EQUAL_TEXTS = 90, 85, 97
_SAMPLE, _ABSTRACT = 400, 5_000  # Characters compared, and the most that an abstract has.
_DISTINCTIVE_WORDS = 4
_MIN_ACCESSION = 6  # Characters. A shorter id may be a row number.
_PLACES = {
    "volume": {"volume", "vl", "vi"},
    "page": {"pagestart", "startpage", "bp", "pg", "pages", "pagination", "firstpage"},
}
_NUMBER = re.compile(r"\d+|\b[IVX]+\b")
_MINOR_WORDS = re.compile(r"\b(?:the|and|of|on|in|for|de|la|des|der|für)\b")
_ABOUT_ANOTHER = re.compile(r"errat|corrig|correction|retract|reply|comment|response|addend")


def repeats(records: list[Record], spool: Spool) -> Iterator[tuple[Record, Record]]:
    """Each record that repeats an earlier one, after it. The caller merges them before the next."""
    titles = [fold(record.title) for record in records]
    # Within one file only equal titles are compared.
    several_files = any(record.file != records[0].file for record in records)
    ends = [(t[:_END], t[-_END:]) if several_files else (t,) for t in titles]
    uses = Counter(end for own in ends for end in set(own))
    shared = [
        (record, title, own)
        for record, title, both in zip(records, titles, ends, strict=True)
        if title and (own := [end for end in dict.fromkeys(both) if uses[end] > 1])
    ]
    in_file = Counter((record.file, title) for record, title, _ in shared)
    seen: dict[tuple[str, int], list[tuple[Record, str]]] = defaultdict(list)
    for record, title, own in shared:
        year = _year(record)
        # Print and online publication can fall in different years.
        near = (
            seen.get((end, y), [])[-_MAX_CANDIDATES:]
            for end in own
            for y in (year, year - 1, year + 1)
        )
        for other, other_title in {id(pair[0]): pair for pairs in near for pair in pairs}.values():
            unique = in_file[record.file, title] == in_file[other.file, other_title] == 1
            if _titles_agree(other, record, other_title, title) and _same_article(
                other, record, spool, unique and title == other_title
            ):
                yield other, record
                break
        else:
            for end in own:
                seen[end, year].append((record, title))


def _year(record: Record) -> int:
    return record.when.year if record.when else 0


def _titles_agree(a: Record, b: Record, folded_a: str, folded_b: str) -> bool:
    """Parts I and II differ by a numeral, and an erratum from its article by a word."""
    if folded_a == folded_b:
        return True
    if a.file == b.file or not (a.authors and b.authors):
        return False
    if _NUMBER.findall(a.title) != _NUMBER.findall(b.title):
        return False
    if _ABOUT_ANOTHER.findall(folded_a) != _ABOUT_ANOTHER.findall(folded_b):
        return False
    has_subtitle = folded_a.startswith(folded_b) or folded_b.startswith(folded_a)
    return has_subtitle or fuzz.ratio(folded_a, folded_b) >= _ALIKE_TITLES


def _same_article(a: Record, b: Record, spool: Spool, title_is_unique: bool) -> bool:
    """`title_is_unique` says that the titles are equal, and that neither file has it twice."""
    if _differ(a.doi, b.doi) or _differ(a.pmid, b.pmid) or _numbered_apart(a, b):
        return False
    (volume_a, page_a), (volume_b, page_b) = _volume_and_page(a), _volume_and_page(b)
    same_year, same_page = _year(a) == _year(b), bool(page_a and page_a == page_b)
    # An article that is online before print is paged from 1.
    if _differ(volume_a, volume_b) or (_differ(page_a, page_b) and "1" not in (page_a, page_b)):
        return False
    has_authors = bool(a.authors and b.authors)
    if has_authors and not _authors_agree(a, b):
        return False
    # A workshop paper and its later version may have one abstract, and are two publications.
    if not (same_page or _venues_agree(a.venue, b.venue)):
        return False
    distinctive = len(a.title.split()) >= _DISTINCTIVE_WORDS
    if not (a.text.length and b.text.length):
        placed = same_page or (distinctive and same_year)
        return title_is_unique and has_authors and placed and bool(a.when) and a.file != b.file
    similarity = _text_similarity(spool.get(a.text), spool.get(b.text))
    if a.file == b.file:
        # One export lists an article once, unless it is a library filled from several databases.
        certain = has_authors and distinctive and same_year
        return certain and similarity >= _EQUAL_TEXTS
    if has_authors:
        return similarity >= _ALIKE_TEXTS
    return same_year and distinctive and similarity >= _EQUAL_TEXTS


def _differ(a: str, b: str) -> bool:
    return bool(a and b and a != b)


def _numbered_apart(a: Record, b: Record) -> bool:
    """If one database has given them different numbers, as WOS:0001 and WOS:0002."""
    if min(len(a.id), len(b.id)) < _MIN_ACCESSION or a.id == b.id:
        return False
    return re.sub(r"\d+", "0", a.id) == re.sub(r"\d+", "0", b.id)


def _volume_and_page(record: Record) -> list[str]:
    found = dict.fromkeys(_PLACES, "")
    for column, cell in record.extra.items():
        for place, names in _PLACES.items():
            if key(column) in names and (number := re.search(r"[1-9]\d*", cell)):
                found[place] = number[0]
    return list(found.values())


def _authors_agree(a: Record, b: Record) -> bool:
    """Each one's first author is among the other's. Some exports list only the first."""

    def has_first(one: Record, other: Record) -> bool:
        first = parse_name(one.authors.partition("\n")[0])
        return any(
            first.family in fold(printed) and (first.short[1] in fold(printed))
            for printed in other.authors.split("\n")
        )

    return has_first(a, b) and has_first(b, a)


def _venues_agree(a: str, b: str) -> bool:
    """If one is missing or abbreviates the other, as "J Ecol" does "Journal of Ecology"."""
    if not (a and b):
        return True
    first, second = (re.findall(r"\w+", _MINOR_WORDS.sub("", name.lower())) for name in (a, b))
    if len(first) == len(second) == 1:
        return first == second
    # One may go on to a subtitle or a place.
    return all(x.startswith(y) or y.startswith(x) for x, y in zip(first, second, strict=False))


def _text_similarity(a: str, b: str) -> float:
    """How well the shorter text is found in the other, which may be the full text of an abstract.

    Two full texts must also agree at their middle, since a series may repeat its opening.
    """
    a, b = sorted((a, b), key=len)
    starts = [0, len(a) // 2] if len(a) > 2 * _SAMPLE else [0]
    scores = []
    for start in starts:
        around = b[max(0, start - _ABSTRACT) : start + _ABSTRACT]
        scores.append(fuzz.partial_ratio(fold(a[start : start + _SAMPLE]), fold(around)))
    return min(scores)
