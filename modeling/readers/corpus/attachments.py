"""Join files that hold one article each to the rows that name them, or make articles of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from unicodedata import normalize

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.corpus.corpus import Corpus
from chronotopic.modeling.readers.corpus.merging import absorb
from chronotopic.modeling.readers.formats import loose, pdfs
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.records import Record, Spool

Loose = tuple[Member, Record]

# A name such as 0001 or scan_12 says nothing about the article.
_NUMBERED = re.compile(r"(?:[a-z]{0,2}|doc|document|file|text|page|scan|img|article|paper)[\W\d_]*")
_MAX_TITLE = 300  # Characters. A longer first line is a paragraph.


def attach(files: list[Loose], rows: Iterable[Record]) -> list[Loose]:
    """Give each file to the rows that name it, and return the files that no row names."""
    present = {stem for member, _ in files for stem in loose.stems(member)}
    owners: dict[str, list[Record]] = defaultdict(list)
    for row in rows:
        for names in loose.names_of(row):
            if name := next((name for name in names if name in present), None):
                owners[name].append(row)
    alone = []
    first_named: dict[tuple[str, bool], Loose] = {}
    for member, record in files:
        name = next((stem for stem in loose.stems(member) if stem in owners), None)
        if name is None:
            alone.append((member, record))
            continue
        rival, other = first_named.setdefault((name, bool(record.counts.length)), (member, record))
        same_kind = rival.path.suffix.lower() == member.path.suffix.lower()
        if (
            same_kind
            and rival.path.parent != member.path.parent
            and other.text.size != record.text.size
        ):
            raise InputError(
                f"{owners[name][0].place} could mean {rival.name} or {member.name}; write the "
                "folder before the name in that table."
            )
        record.extra.pop(pdfs.CREATED, None)
        for owner in owners[name]:
            absorb(owner, record)
    return alone


def as_articles(files: list[Loose], corpus: Corpus) -> list[Record]:
    """Give each file the id, title and date that it lacks, from its path and its first line."""
    paths = [normalize("NFC", member.path.as_posix()).split("/") for member, _ in files]
    stems = [normalize("NFC", member.path.stem) for member, _ in files]
    folders: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for path, stem in zip(paths, stems, strict=True):
        folders[stem].add(tuple(path[:-1]))
    depths = {stem: _distinguishing_depth(own) for stem, own in folders.items()}
    for (_, record), path, stem in zip(files, paths, stems, strict=True):
        parts = [*path[:-1][len(path) - 1 - depths[stem] :], loose.COUNTS_NAME.sub("", stem)]
        record.id = record.id or "/".join(filter(None, parts))
        if not record.title and (depths[stem] or _NUMBERED.fullmatch(stem.lower())):
            record.title = _first_line(record, corpus.spool)
        record.title = record.title or stem.replace("_", " ")
    _date(files, corpus.notes)
    corpus.names.pop(pdfs.CREATED, None)
    return [record for _, record in files]


def _distinguishing_depth(folders: set[tuple[str, ...]]) -> int:
    """How many of the innermost folders it takes to tell files of one name apart."""
    depth = 0
    while max(Counter(folder[::-1][:depth] for folder in folders).values()) > 1:
        depth += 1
    return depth


def _first_line(record: Record, spool: Spool) -> str:
    line, _, rest = spool.get(record.text).strip().partition("\n")
    return " ".join(line.split()) if rest and len(line) <= _MAX_TITLE else ""


def _date(files: list[Loose], notes: list[str]) -> None:
    """A stated date comes first, then one in the path, and last the day on which a PDF was made."""
    in_names = [loose.date_in_name(member) for member, _ in files]
    # A few numbers that look like years, among files named by number, are no dates.
    names_are_dated = sum(map(bool, in_names)) >= len(files) / 2
    named, created = [], []
    for (member, record), in_name in zip(files, in_names, strict=True):
        made = record.extra.pop(pdfs.CREATED, "")
        if any(record.written):
            continue
        if in_name and (names_are_dated or (made and not member.path.stem.isdecimal())):
            record.written = ("", in_name, "", "")
            named.append(f"{in_name} from {record.file}")
        elif made:
            record.written = ("", made, "", "")
            created.append(record.file)
    if named:
        notes.append(f"Dates are taken from the names of files, as {named[0]}.")
    if created:
        notes.append(
            f"PDFs that state no date ({len(created):,}, such as {created[0]}) are dated by the "
            "day the file was made; if they were published earlier, put the year in their names."
        )
