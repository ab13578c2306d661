"""Who each printed name has been taken for, as rows for the owner to correct."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import select

from chronotopic.modeling.names.personal import parse_name
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot


class Attribution(NamedTuple):
    """`found` is the person that the matching chose, and is empty for the owner's own choice."""

    name: str
    article: str
    person: str
    found: str = ""
    articles: int = 0
    years: str = ""
    title: str = ""
    perhaps: str = ""


def stored_corrections(snapshot: Snapshot) -> dict[tuple[str, str], str]:
    rows = snapshot.connection.execute(select(tables.author_corrections))
    return {(name, article): person for name, article, person in rows}


def attributions(snapshot: Snapshot) -> list[Attribution]:
    """A row for each name, or for each of its articles if it is several people's.

    They are in order of family name. Corrections whose name or article is absent are listed too.
    """
    corrections = stored_corrections(snapshot)
    rows = {(row.name, row.article): row for row in _present(snapshot, corrections)}
    for key, person in corrections.items():
        rows[key] = rows.get(key, Attribution(*key, "", ""))._replace(person=person, found="")
    return sorted(rows.values(), key=lambda row: (parse_name(row.person).family, row.person, row))


def _present(snapshot: Snapshot, corrections: dict[tuple[str, str], str]) -> Iterator[Attribution]:
    d, run = tables.documents.c, snapshot.connection.execute
    query = select(d.id, d.title, d.year, d.authors, tables.bylines.c.people)
    printed: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    for row in run(query.outerjoin_from(tables.documents, tables.bylines).order_by(d.number)):
        for name, person in zip(row.authors, row.people or row.authors, strict=True):
            printed[name].append((person, row))
    names = dict(run(select(tables.authors.c.id, tables.authors.c.name)).all())
    perhaps = defaultdict(list)
    for author, other in run(select(tables.author_links).order_by("author", "other")):
        perhaps[names[author]].append(names[other])
    by_article = {name for name, article in corrections if article}
    for name, uses in printed.items():
        apart = name in by_article or len({person for person, _ in uses}) > 1
        for part in ([use] for use in uses) if apart else [uses]:
            (person, first), (_, last) = part[0], part[-1]
            years = "" if first.year is None else f"{first.year} to {last.year}"
            years = str(first.year or "") if first.year == last.year else years
            similar = "; ".join(perhaps.get(person, ()))
            article = first.id if apart else ""
            yield Attribution(name, article, person, person, len(part), years, first.title, similar)


def correctable(snapshot: Snapshot) -> set[tuple[str, str]]:
    """Each (name, article id) that a correction may be about. An empty id is all the articles."""
    rows = snapshot.connection.execute(select(tables.documents.c.id, tables.documents.c.authors))
    keys = {(name, key) for article, names in rows for name in names for key in (article, "")}
    return keys | stored_corrections(snapshot).keys()
