"""Make one record of those that describe one article, and give every record an id of its own."""

import hashlib
from collections import Counter, defaultdict

from rapidfuzz.fuzz import partial_ratio

from chronotopic.modeling.names.personal import parse_name
from chronotopic.modeling.readers.corpus.matching import repeats
from chronotopic.modeling.readers.fields.columns import key
from chronotopic.modeling.readers.records import LeftOut, Record, Spool

MAX_ID = 300
DUPLICATE = "merged with the same article in"

_CANDIDATES = 8  # Earlier records compared for each identifier. Only a placeholder has more.
# Out of 100, over so many characters. A shared identifier needs only loose confirmation.
_ALIKE, _COMPARED = 80, 500


def absorb(record: Record, other: Record) -> None:
    """Fill the record's blanks from the other, and take the fuller text."""
    record.text = max(record.text, other.text, key=lambda span: span.length)
    record.counts = max(record.counts, other.counts, key=lambda span: span.length)
    if record.when is None and (other.when or not any(record.written)):
        record.when, record.written = other.when, other.written
    if not record.authors:
        record.authors, record.author_details = other.authors, other.author_details
    elif other.authors and (other.author_details or other.authors != record.authors):
        record.author_details = _pooled_details(record, other)
    for name in ("id", "title", "venue", "url", "doi", "pmid", "text_file"):
        setattr(record, name, getattr(record, name) or getattr(other, name))
    record.extra = other.extra | record.extra


def _pooled_details(record: Record, other: Record) -> str:
    """Each author's fullest name and ids from both records, if their lists of authors line up."""
    lists = [r.authors.split("\n") for r in (record, other)]
    if len(lists[0]) != len(lists[1]):
        return record.author_details
    details = [
        (r.author_details or "\n" * (len(lists[0]) - 1)).split("\n") for r in (record, other)
    ]
    lines = []
    for printed, other_printed, detail, other_detail in zip(*lists, *details, strict=True):
        (full, _, ids), (other_full, _, other_ids) = (
            detail.partition("\t"),
            other_detail.partition("\t"),
        )
        names = [
            (parse_name(name), name) for name in (full or printed, other_full or other_printed)
        ]
        if names[0][0].short != names[1][0].short:
            lines.append(f"{full}\t{ids}")
            continue
        _, fullest = max(names, key=lambda pair: (pair[0].spelled_out, len(pair[0].given)))
        pooled = " ".join(sorted({*ids.split(), *other_ids.split()}))
        lines.append(f"{'' if fullest == printed else fullest}\t{pooled}")
    return "\n".join(lines) if "".join(lines).strip() else ""


def _alike(a: str, b: str) -> bool:
    """If they could be two databases' copies of a title or abstract, with different markup."""
    return partial_ratio(a[:_COMPARED].casefold(), b[:_COMPARED].casefold()) >= _ALIKE


def _same(a: Record, b: Record, kind: str, spool: Spool) -> bool:
    """If two records that share an identifier of this kind describe one article."""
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
    # Short numbers may be row numbers. Under any other id, a later export may revise a record.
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


def _identifiers(records: list[Record], spool: Spool) -> list[list[tuple[str, str]]]:
    """For each record, the (kind, value) of each identifier that it shares with another."""
    several_files = any(record.file != records[0].file for record in records)
    # The chapters of a book may share its DOI, which then says no more than any id.
    titles: dict[tuple[str, str], str] = {}
    books = {
        r.doi for r in records if r.doi and titles.setdefault((r.file, r.doi), r.title) != r.title
    }
    columns = {
        "content": [
            _digest(r, spool) if several_files and r.has_text and not r.id else "" for r in records
        ],
        "doi": [r.doi for r in records],
        "id": [r.id for r in records],
        "pmid": [r.pmid for r in records],
    }
    shared: list[list[tuple[str, str]]] = [[] for _ in records]
    for kind, values in columns.items():
        uses = Counter(values)
        for own, value in zip(shared, values, strict=True):
            if value and uses[value] > 1:
                own.append(("id" if kind == "doi" and value in books else kind, value))
    return shared


def merge(records: list[Record], spool: Spool) -> tuple[list[Record], list[LeftOut]]:
    """The distinct articles, and the duplicates.

    A text and the row that describes it are joined without either counting as a duplicate.
    """
    seen: dict[tuple[str, str], list[Record]] = defaultdict(list)
    distinct, duplicates = [], []
    for record, names in zip(records, _identifiers(records, spool), strict=True):
        if not names:
            distinct.append(record)
            continue
        twins = (r for n in names for r in seen[n][:_CANDIDATES] if _same(r, record, n[0], spool))
        twin = next(twins, None)
        if twin is None:
            distinct.append(record)
        else:
            overlap = (twin.title and record.title) or (twin.when and record.when)
            if overlap or twin.has_text == record.has_text:
                duplicates.append(record.left_out(f"{DUPLICATE} {twin.place}"))
            absorb(twin, record)
        for name in names:
            seen[name].append(twin or record)
    repeated = set()
    for twin, record in repeats(distinct, spool):
        duplicates.append(record.left_out(f"{DUPLICATE} {twin.place}, matched by title"))
        absorb(twin, record)
        repeated.add(id(record))
    return [record for record in distinct if id(record) not in repeated], duplicates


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
