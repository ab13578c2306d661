"""Make one record of those that describe one article, and give every record an id of its own."""

import hashlib
from collections import Counter, defaultdict

from rapidfuzz.fuzz import partial_ratio

from chronotopic.modeling.readers.fields.columns import key
from chronotopic.modeling.readers.records import LeftOut, Record, Spool

MAX_ID = 300
DUPLICATE = "merged with the same article in"

_CANDIDATES = 8
_ALIKE, _COMPARED = 80, 500


def absorb(record: Record, other: Record) -> None:
    """Fill the record's blanks from the other, and take the fuller text."""
    record.text = max(record.text, other.text, key=lambda span: span.length)
    record.counts = max(record.counts, other.counts, key=lambda span: span.length)
    if record.when is None and (other.when or not any(record.written)):
        record.when, record.written = other.when, other.written
    for name in ("id", "title", "authors", "venue", "url", "doi", "pmid", "text_file"):
        setattr(record, name, getattr(record, name) or getattr(other, name))
    record.extra = other.extra | record.extra


def _alike(a: str, b: str) -> bool:
    """As two databases' copies of a title or abstract are, with their own markup and notices."""
    return partial_ratio(a[:_COMPARED].casefold(), b[:_COMPARED].casefold()) >= _ALIKE


def _same(a: Record, b: Record, kind: str, spool: Spool) -> bool:
    """If two records that share a name of this kind describe one article."""
    apart = a.file != b.file
    if kind == "content":
        return apart
    # A title that only repeats the id, as a text file's does, proves nothing.
    titles = [key(r.title) if key(r.title) != key(r.id) else "" for r in (a, b)]
    texts = spool.get(a.text), spool.get(b.text)
    if apart and kind != "id":
        return not all((*titles, *texts)) or _alike(*titles) or _alike(*texts)
    if all(titles) and titles[0] != titles[1]:
        return False
    # Ids such as 1, 2, 3 recur between files. Under any other, a later export may have revisions.
    revised = apart and not (a.id.isdecimal() and len(a.id) < 6)
    if a.when and b.when and abs(a.when.year - b.when.year) > revised:
        return False
    if not (a.has_text and b.has_text) or (all(titles) and revised):
        return True
    if all(titles) and all(texts) and (apart or kind != "id"):
        return _alike(*texts)
    return texts[0] == texts[1] and spool.get(a.counts) == spool.get(b.counts)


def _digest(record: Record, spool: Spool) -> str:
    content = record.title, record.when, spool.get(record.text), spool.get(record.counts)
    return hashlib.sha256("\n".join(map(str, content)).encode()).hexdigest()[:12]


def _names(records: list[Record], spool: Spool) -> list[list[tuple[str, str]]]:
    """For each record, the identifiers that it shares with another, each after its kind."""
    several_files = any(record.file != records[0].file for record in records)
    # The chapters of a book may share its DOI, which then says no more than any id.
    titles: dict[tuple[str, str], str] = {}
    books = {
        r.doi for r in records if r.doi and titles.setdefault((r.file, r.doi), r.title) != r.title
    }
    names = []
    for r in records:
        own = {("id" if r.doi in books else "doi", r.doi), ("pmid", r.pmid), ("id", r.id)}
        if several_files and r.has_text and not r.id:
            own.add(("content", _digest(r, spool)))
        names.append(sorted(name for name in own if name[1]))
    uses = Counter(name for own in names for name in own)
    return [[name for name in own if uses[name] > 1] for own in names]


def merge(records: list[Record], spool: Spool) -> tuple[list[Record], list[LeftOut]]:
    """The distinct articles, and the duplicates. Two halves of one record are no duplicate."""
    seen: dict[tuple[str, str], list[Record]] = defaultdict(list)
    distinct, duplicates = [], []
    for record, names in zip(records, _names(records, spool), strict=True):
        twins = (r for n in names for r in seen[n][:_CANDIDATES] if _same(r, record, n[0], spool))
        twin = next(twins, None) if names else None
        if twin is None:
            distinct.append(record)
        else:
            overlap = (twin.title and record.title) or (twin.when and record.when)
            if overlap or twin.has_text == record.has_text:
                duplicates.append(record.left_out(f"{DUPLICATE} {twin.file}"))
            absorb(twin, record)
        for name in names:
            seen[name].append(twin or record)
    return distinct, duplicates


def identify(records: list[Record], spool: Spool) -> int:
    """Make missing and shared ids from the content, so that they outlast a rebuild in any order.

    Returns the number of records that shared one.
    """
    for record in records:
        usable = len(record.id) <= MAX_ID and record.id.isprintable() and record.id.strip("./")
        record.id = record.id if usable else ""
    uses = Counter(record.id for record in records)
    shared = 0
    for record in records:
        if record.id and uses[record.id] == 1:
            continue
        shared += bool(record.id)
        name = f"{record.id}-{_digest(record, spool)}".lstrip("-")
        uses[name] += 1
        record.id = name if uses[name] == 1 else f"{name}-{uses[name]}"
    return shared
