"""Corpora that are already counted: Blei's lda-c and dtm files, and UCI bag of words.

They keep their vocabulary, titles and dates in companion files, known only by their names.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import chain, islice, repeat
from typing import Any

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.records import Rows

LDAC_START = re.compile(
    r"(?:\s*+0[ \t]*\n)*+\s*+\d+(?:[ \t]+\d+:\d+(?:\.0*)?){1,4}+(?:[ \t]+\d+:|\s*?(?:\n|$))"
)
_LDAC_LINE = re.compile(r"\s*\d{1,9}(?:\s+\d{1,9}:\d{1,9}(?:\.0*)?)*+\s*")
UCI_START = re.compile(r"(?:\s*?\d{1,9}[ \t]*\n){3}\d+[ \t]+\d+[ \t]+\d")
_UCI_LINE = re.compile(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})(?:\.0*)?\s*")
_COMPANIONS = {
    "vocabulary": re.compile(r"vocab|\.tokens$|\bterms\b|\bwords\b", re.IGNORECASE),
    "titles": re.compile(r"titles", re.IGNORECASE),
    "dates": re.compile(r"years|dates", re.IGNORECASE),
    "slices": re.compile(r"seq\.dat$", re.IGNORECASE),
}


def is_companion(name: str) -> bool:
    return any(pattern.search(name) for pattern in _COMPANIONS.values())


def find_companions(member: Member, others: Iterable[Member]) -> dict[str, Member]:
    """For each kind of companion, the file beside this one whose name is most like its own."""

    def likeness(other: Member) -> float:
        return SequenceMatcher(None, member.path.name, other.path.name).ratio()

    near = [m for m in others if m.path.parent == member.path.parent and m.name != member.name]
    kinds = {kind: [m for m in near if p.search(m.path.name)] for kind, p in _COMPANIONS.items()}
    return {kind: max(found, key=likeness) for kind, found in kinds.items() if found}


def _ldac(member: Member) -> Iterator[tuple[int, dict[int, int]]]:
    for row, line in enumerate(member.lines(), 1):
        if not line.strip():
            continue
        size, *pairs = line.split()
        if not _LDAC_LINE.fullmatch(line) or int(size) != len(pairs):
            raise InputError(
                f"{member.name}, row {row}: expected the number of terms and then that many "
                "term:count pairs; mend or remove that line."
            )
        counts: dict[int, int] = defaultdict(int)
        for pair in pairs:
            term, _, n = pair.partition(":")
            counts[int(term)] += int(float(n))
        yield row, counts


def _uci(member: Member) -> Iterator[tuple[int, dict[int, int]]]:
    """The header's totals are often wrong, so they are ignored."""
    lines = ((row, line) for row, line in enumerate(member.lines(), 1) if line.strip())
    current = 1
    counts: dict[int, int] = defaultdict(int)
    for row, line in islice(lines, 3, None):
        entry = _UCI_LINE.fullmatch(line)
        if not entry or not current <= int(entry[1]) < current + 10_000 or not int(entry[2]):
            raise InputError(
                f"{member.name}, row {row}: expected a document, a term and a count, numbered from "
                "1 with the documents in order; mend that line, or sort the entries."
            )
        while current < int(entry[1]):
            yield current, counts
            current, counts = current + 1, defaultdict(int)
        counts[int(entry[2]) - 1] += int(entry[3])
    yield current, counts


def _slices(member: Member) -> Iterator[int]:
    """Each document's slice, counted from 0."""
    numbers = member.whole().split()
    if not all(n.isdecimal() and len(n) < 10 for n in numbers) or not numbers:
        raise InputError(
            f"{member.name} must hold the number of slices and then each slice's number of "
            "documents; mend it."
        )
    return chain.from_iterable(repeat(i, int(n)) for i, n in enumerate(numbers[1:]))


def read_bags(member: Member, companions: dict[str, Member], first_year: int, uci: bool) -> Rows:
    def listed(kind: str) -> list[str]:
        return companions[kind].whole().rstrip().split("\n") if kind in companions else []

    words = [line.split("\t")[0].strip() for line in listed("vocabulary")]
    columns: dict[str, Iterator[Any]] = {}
    if "titles" in companions:
        columns["titles"] = iter(listed("titles"))
    if "dates" in companions:
        columns["dates"] = iter(listed("dates"))
    elif "slices" in companions:
        columns["slices"] = (first_year + i for i in _slices(companions["slices"]))
    for number, (row, counts) in enumerate(_uci(member) if uci else _ldac(member), 1):
        if words and max(counts, default=0) >= len(words):
            raise InputError(
                f"{member.name}, row {row}: a term's number is past the {len(words):,} words of "
                f"{companions['vocabulary'].name}; give the vocabulary that belongs to this file."
            )
        named: dict[str, int] = defaultdict(int)
        for term, n in counts.items():
            named[words[term] if words else f"w{term + uci}"] += n
        fields: dict[str, Any] = {"id": f"{member.path.stem}-{number}", "word_counts": named}
        for kind, values in columns.items():
            if (value := next(values, None)) is None:
                raise InputError(
                    f"{companions[kind].name} covers only {number - 1:,} of the documents in "
                    f"{member.name}; give the file that belongs to them."
                )
            fields["title" if kind == "titles" else "date"] = value
        yield row, fields
    for kind, values in columns.items():
        if next(values, None) is not None:
            raise InputError(
                f"{companions[kind].name} covers more documents than {member.name} has; "
                "give the file that belongs to them."
            )
