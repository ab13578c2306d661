"""Facets: the journal, the author, and the columns that the owner named with `--facet`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sqlalchemy import bindparam, select

from chronotopic.app.queries.articles import Numbers, largest
from chronotopic.app.queries.schemas import Schema
from chronotopic.modeling.names.venues import venue_key
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot

Mask = NDArray[np.bool_]

# The parameters of pages that take a set. A column with such a name is filtered by `facet_NAME`.
_RESERVED = frozenset(
    """q titles_only topic subtopic min_share author venue year_from year_to time_from time_to
    sort limit offset download words""".split()  # noqa: SIM905
)
_AUTHOR_NAMES = select(tables.authors.c.id, tables.authors.c.name).where(
    tables.authors.c.id.in_(bindparam("ids"))
)


class FacetValue(Schema):
    value: str
    documents: int


class FacetCounts(Schema):
    name: str
    parameter: str
    """The filter that selects by it."""
    values: list[FacetValue]
    """The commonest in the set."""


@dataclass(frozen=True)
class Facet:
    """`members` is (values, articles). Two spellings with the same `key` are one value."""

    name: str
    parameter: str
    values: list[str]
    members: csr_array
    key: Callable[[str], str] = str.casefold

    @cached_property
    def _rows(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, value in enumerate(self.values):
            rows[self.key(value)].append(row)
        return rows

    def having(self, values: Iterable[str]) -> Mask:
        """Which articles have any of the values."""
        rows = [row for value in values for row in self._rows.get(self.key(value.strip()), ())]
        found = np.zeros(self.members.shape[1], bool)
        found[self.members[rows].indices] = True
        return found


def _members(s: Snapshot, values: Numbers, articles: Numbers) -> csr_array:
    cells = np.ones(len(values), np.float32), (values.astype(np.int32), articles.astype(np.int32))
    return csr_array(cells, (values.max(initial=-1) + 1, s.archive.documents))


def venue_facet(s: Snapshot) -> Facet:
    def read() -> Facet:
        names = s.connection.scalars(select(tables.venues.c.name).order_by(tables.venues.c.id))
        articles = np.flatnonzero(s.array("venues") >= 0)
        members = _members(s, s.array("venues")[articles], articles)
        return Facet("Journal", "venue", list(names), members, venue_key)

    return s.cached("venue facet", read)


def owners_facets(s: Snapshot) -> list[Facet]:
    def facet(column: str) -> Facet:
        c, ids = tables.facet_values.c, dict[str, int]()
        rows = s.connection.execute(select(c.value, c.document).where(c.facet == column))
        pairs = np.array([(ids.setdefault(value, len(ids)), n) for value, n in rows])
        parameter = re.sub(r"\W+", "_", column.casefold()).strip("_")
        parameter = f"facet_{parameter}" if parameter in _RESERVED else parameter
        name = column.replace("_", " ")
        return Facet(name[:1].upper() + name[1:], parameter, list(ids), _members(s, *pairs.T))

    columns = select(tables.facet_values.c.facet).distinct()
    return s.cached("facets", lambda: [facet(c) for c in sorted(s.connection.scalars(columns))])


def authorships(s: Snapshot) -> csr_array:
    """(authors, articles)."""

    def read() -> csr_array:
        rows = s.connection.execute(select(tables.authorships).execution_options(yield_per=20_000))
        return _members(s, *np.fromiter(chain.from_iterable(rows), np.intp).reshape(-1, 2).T)

    return s.cached("authorships", read)


def facet_counts(s: Snapshot, members: Mask, limit: int) -> list[FacetCounts]:
    """Each facet's commonest values among some articles."""
    weights = members.astype(np.float32)

    def commonest(matrix: csr_array) -> dict[int, int]:
        counts = matrix @ weights
        return {row: int(counts[row]) for row in largest(counts, limit).tolist()}

    authors = commonest(authorships(s))
    names = dict(s.connection.execute(_AUTHOR_NAMES, {"ids": list(authors)}).all())
    found = [("Author", "author", [(names[row], n) for row, n in authors.items()])]
    found += [
        (f.name, f.parameter, [(f.values[row], n) for row, n in commonest(f.members).items()])
        for f in (venue_facet(s), *owners_facets(s))
    ]
    return [
        FacetCounts(
            name=name,
            parameter=parameter,
            values=[FacetValue(value=value, documents=n) for value, n in values],
        )
        for name, parameter, values in found
        if values
    ]
