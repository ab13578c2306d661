"""The tables of authors and venues, and the owner's corrections of who is who."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sqlalchemy import select

from chronotopic.modeling.garbage import young_collections_only
from chronotopic.modeling.names.evidence import Work
from chronotopic.modeling.names.pages import Corrections, author_pages
from chronotopic.modeling.pipeline.fitted import Array
from chronotopic.modeling.pipeline.summaries import top
from chronotopic.modeling.proportions import proportions as mean_proportions
from chronotopic.modeling.readers.records import Record
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.publishing import amend
from chronotopic.modeling.storage.writer import Writer, storable

_LEADERS = 10
_LEAST_WEIGHT = 0.05  # Less than a twentieth of one article makes nobody a topic's leader.
_corrections = tables.author_corrections


def write_authors_and_venues(
    writer: Writer, articles: Sequence[Record], proportions: Array
) -> None:
    def lines(text: str) -> list[str]:
        return (storable(text) or "").split("\n") if text else []

    works = [
        Work(
            a.id,
            a.title,
            a.when and a.when.year,
            a.venue,
            *map(lines, (a.authors, a.author_details)),
        )
        for a in articles
    ]
    _write_authors(writer, works, {}, proportions)
    venues: dict[str, list[int]] = {}
    for number, article in enumerate(articles):
        if venue := storable(article.venue):
            venues.setdefault(venue, []).append(number)
    venue_of = np.full(len(articles), -1, np.int32)
    for venue, number in _write_names(writer, "venue", venues, proportions).items():
        venue_of[venues[venue]] = number
    writer.array("venues", venue_of)


def correct_authors(place: str | Path, edits: Mapping[tuple[str, str], str]) -> None:
    """Say who a (name, article id) is, for this archive and its rebuilds.

    An empty id stands for all the name's articles, and an empty person withdraws a correction.
    """
    with open_archive(place) as snapshot:
        fit, proportions = snapshot.archive.fit, mean_proportions(snapshot.array("dirichlet"))
    with amend(place, fit=fit) as writer:
        rows = writer.connection.execute(select(_corrections))
        merged = {(name, article): person for name, article, person in rows} | dict(edits)
        writer.connection.execute(_corrections.delete())
        writer.insert(_corrections, [(*key, person) for key, person in merged.items() if person])
        _rewrite_authors(writer, proportions)


def carry_corrections(old: Snapshot, writer: Writer, proportions: Array) -> None:
    """All are kept, since a name that this build lacks may be back in the next."""
    if rows := old.connection.execute(select(_corrections)).all():
        writer.insert(_corrections, rows)
        _rewrite_authors(writer, proportions)


def _rewrite_authors(writer: Writer, proportions: Array) -> None:
    """Match the stored articles' authors again, with the stored corrections."""
    run, d, former = writer.connection.execute, tables.documents.c, tables.addresses.c
    query = select(d.id, d.title, d.year, d.venue, d.authors, tables.bylines.c.details)
    rows = run(query.outerjoin_from(tables.documents, tables.bylines).order_by(d.number))
    works = [Work(*row[:-1], row.details or []) for row in rows]
    corrected = select(former.id, former.document).where(
        former.id.in_(select(_corrections.c.article))
    )
    numbers = {article: number for article, number in run(corrected) if number is not None}
    numbers |= {work.id: number for number, work in enumerate(works)}
    corrections = {
        (name, numbers.get(article)): person
        for name, article, person in run(select(_corrections).order_by(*_corrections.primary_key))
        if not article or article in numbers
    }
    run(tables.leaders.delete().filter_by(kind="author"))
    for table in (tables.bylines, tables.author_links, tables.author_spellings, tables.authorships):
        run(table.delete())
    run(tables.authors.delete())
    _write_authors(writer, works, corrections, proportions)


@young_collections_only()
def _write_authors(
    writer: Writer, works: Sequence[Work], corrections: Corrections, proportions: Array
) -> None:
    pages = author_pages(works, corrections)
    articles = {name: sorted({a for a, _ in own}) for name, own in pages.mentions.items()}
    ids = _write_names(writer, "author", articles, proportions)
    writer.insert(tables.authorships, ((i, a) for name, i in ids.items() for a in articles[name]))
    bylines = enumerate(zip(works, pages.bylines, strict=True))
    writer.insert(
        tables.bylines,
        (
            (n, own, work.details)
            for n, (work, own) in bylines
            if work.details or own != work.authors
        ),
    )
    writer.insert(
        tables.author_spellings,
        ((text, ids[name], n) for name, own in pages.spellings.items() for text, n in own.items()),
    )
    links = ((ids[name], ids[other]) for name, others in pages.links.items() for other in others)
    writer.insert(tables.author_links, links)
    printed = set(chain.from_iterable(work.authors for work in works))
    writer.report("authors", {"printed_names": len(printed)})


def _write_names(
    writer: Writer, kind: str, articles: dict[str, list[int]], proportions: Array
) -> dict[str, int]:
    """Store the names, numbered in order, and each topic's leaders among them."""
    names = sorted(articles)
    sizes = [len(articles[name]) for name in names]
    table = tables.authors if kind == "author" else tables.venues
    writer.insert(table, zip(range(len(names)), names, sizes, strict=True))
    if names:
        numbers = np.fromiter(chain.from_iterable(map(articles.__getitem__, names)), np.int64)
        cells = np.ones(len(numbers), np.float32), numbers, np.cumsum([0, *sizes])
        weights = (csr_array(cells, (len(names), len(proportions))) @ proportions).T
        leaders = (
            (k, kind, rank, names[i], float(weights[k, i]), sizes[i])
            for k, chosen in enumerate(top(weights, _LEADERS).tolist())
            for rank, i in enumerate(chosen)
            if weights[k, i] >= _LEAST_WEIGHT
        )
        writer.insert(tables.leaders, leaders)
    return {name: number for number, name in enumerate(names)}
