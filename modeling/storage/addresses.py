"""Keeping each published address on its article through rebuilds.

An article's address is its id, and an id can change: a made-up one with the article's text, a
source's own when another file uses it too. So the table `addresses` keeps every id that was ever
published, with a fingerprint by which the article is known again. It holds no wording.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import count

from sqlalchemy import select

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.writer import storable

_SIZE = 8  # Bytes of a digest: a chance collision among a million articles is 1 in 10 million.
_BLANK = bytes(_SIZE)
_END = 60  # Characters at each end of a text: about ten words, which few articles share.
_PARTS = 6
_SURE_PARTS = 2  # The first parts identify an article even when two old records have been merged.


def fingerprint(title: str, year: int | None, url: str | None, text: str | None) -> bytes:
    """Six digests, the most telling first. A correction leaves some of them unchanged."""
    title, text = storable(title) or "", storable(text) or ""
    parts = (
        text and f"{year} {title} {text}",
        title and url and f"{title} {url}",
        title and f"{year} {title}",
        url,
        text and f"{year} {text[:_END]}",
        text and f"{year} {text[-_END:]}",
    )
    return b"".join(blake2b(p.encode(), digest_size=_SIZE).digest() if p else _BLANK for p in parts)


def _part(whole: bytes, part: int) -> bytes:
    return whole[part * _SIZE : (part + 1) * _SIZE]


def _share_a_part(a: bytes, b: bytes) -> bool:
    return a == b or any(_part(a, n) == _part(b, n) != _BLANK for n in range(_PARTS))


@dataclass(frozen=True)
class Published:
    """Every address with its fingerprint, and those that are articles' ids at present."""

    fingerprints: dict[str, bytes]
    current: set[str]

    @classmethod
    def read(cls, old: Snapshot) -> "Published":
        run, documents = old.connection.execute, tables.documents.c
        found = dict(run(select(tables.addresses.c.id, tables.addresses.c.fingerprint)).all())
        if not found:  # A migrated archive has none stored.
            query = select(documents.id, documents.title, documents.year, documents.url)
            query = query.add_columns(tables.texts.c.text).where(
                documents.number == tables.texts.c.document
            )
            for id, title, *rest in run(query.execution_options(yield_per=200)):
                found[id] = fingerprint("" if title == id else title, *rest)
        return cls(found, set(run(select(documents.id)).scalars()))


@dataclass(frozen=True)
class Addresses:
    """The id of each article, and the rows of the table `addresses`."""

    ids: list[str]
    rows: list[tuple[str, int | None, bytes]]


def assign(
    old: Published, ids: Sequence[str], made_up: Sequence[bool], fingerprints: Sequence[bytes]
) -> Addresses:
    """Settle the articles' ids so that every old address opens its article, or else nothing.

    A source's id is used unless it was published for another article. In place of one that is
    taken or made up, an article keeps the id that it was published under.
    """
    holders = _recognise(old.fingerprints, ids, fingerprints)
    earlier = {
        holders[address]: address for address in sorted(holders, key=old.current.__contains__)
    }
    taken, settled = {*ids, *old.fingerprints}, list(ids)
    for number, id in enumerate(ids):
        is_anothers = id in old.fingerprints and holders.get(id) != number
        if number in earlier and (is_anothers or made_up[number]):
            settled[number] = earlier[number]
        elif is_anothers:
            settled[number] = next(name for name in _suffixed(id) if name not in taken)
            taken.add(settled[number])
    holders |= {id: number for number, id in enumerate(settled)}
    rows: list[tuple[str, int | None, bytes]] = [
        (id, None, mark) for id, mark in old.fingerprints.items() if id not in holders
    ]
    rows += ((id, number, fingerprints[number]) for id, number in holders.items())
    return Addresses(settled, sorted(rows, key=lambda row: row[0]))


def _suffixed(id: str) -> Iterator[str]:
    return (f"{id}-{n}" for n in count(2))


def _recognise(old: dict[str, bytes], ids: Sequence[str], new: Sequence[bytes]) -> dict[str, int]:
    """For each old address whose article is still there, that article's number."""
    same_id = {id: number for number, id in enumerate(ids) if id in old}
    holders = {id: n for id, n in same_id.items() if old[id] == new[n]}
    for part in range(_PARTS):
        if part == 1:  # No article has moved unchanged, so trust an id that anything confirms.
            free = same_id.keys() - holders.keys()
            known = set(holders.values())
            holders |= {
                id: same_id[id]
                for id in sorted(free)
                if same_id[id] not in known and _share_a_part(old[id], new[same_id[id]])
            }
        if len(holders) == len(old):
            break
        in_new = Counter(_part(mark, part) for mark in new)
        in_old = Counter(_part(mark, part) for mark in set(old.values()))
        numbers = {_part(mark, part): number for number, mark in enumerate(new)}
        known = set(holders.values())
        for address, mark in old.items():
            key = _part(mark, part)
            if address in holders or key == _BLANK or in_new[key] != 1:
                continue
            if part < _SURE_PARTS or (in_old[key] == 1 and numbers[key] not in known):
                holders[address] = numbers[key]
    # Where nothing else tells, the source's word stands: the same id is the same article.
    known = set(holders.values())
    return {id: n for id, n in same_id.items() if n not in known} | holders
