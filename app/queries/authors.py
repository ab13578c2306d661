"""Authors, found by any part of a name, and what each wrote about."""

import re
from array import array
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Row, bindparam, select

from chronotopic.app.queries.articles import Article, Numbers, fetch, mean_mix
from chronotopic.app.queries.schemas import Limit, Listing, NotFoundError, Paging, Schema, Text
from chronotopic.app.queries.tally import Tally, tally
from chronotopic.app.queries.topics import TopicPart, parts
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.terms import terms

_BATCH = 5_000  # Both databases limit the values that one statement may bind.
_spellings, _links = tables.author_spellings, tables.author_links
_AUTHOR = select(tables.authors).filter_by(name=bindparam("name"))
_BEARERS = (
    select(tables.authors)
    .join(_spellings)
    .where(_spellings.c.name == bindparam("name"))
    .order_by(_spellings.c.documents.desc(), tables.authors.c.id)
)
_SPELLINGS = (
    select(_spellings.c.name, _spellings.c.documents)
    .filter_by(author=bindparam("id"))
    .order_by(_spellings.c.documents.desc(), _spellings.c.name)
)
_SIMILAR = (
    select(tables.authors)
    .join(_links, _links.c.other == tables.authors.c.id)
    .where(_links.c.author == bindparam("id"))
    .order_by(tables.authors.c.documents.desc(), tables.authors.c.id)
)
_NAMESAKE_MARK = re.compile(r" \((?:from \d+)?(?:, )?\d*\)$")
_BY_IDS = select(tables.authors).where(tables.authors.c.id.in_(bindparam("ids")))
_SPELLINGS_BY_IDS = select(_spellings.c.author.label("id"), _spellings.c.name).where(
    _spellings.c.author.in_(bindparam("ids"))
)
_WORKS = select(tables.authorships.c.document).where(
    tables.authorships.c.author.in_(bindparam("ids"))
)


class Author(Schema):
    name: str
    documents: int


class AuthorDetail(Author):
    spellings: list[Author]
    """The ways the name is written in the sources, if there are others than `name`."""
    similar: list[Author]
    """Authors who were left apart, but may be the same person."""
    topics: list[TopicPart]
    histogram: list[Tally]
    articles: Listing[Article]


class AuthorFilter(Paging):
    limit: Limit = 120
    q: Text = ""
    """Whole words of a name, in any order."""


@dataclass(frozen=True)
class _Directory:
    """Authors' ids, the most prolific first, and their spellings' words as sorted hashes."""

    ids: Numbers
    hashes: NDArray[np.int64]
    owners: Numbers  # For each hash, a position in `ids`.

    def find(self, typed: str) -> Numbers:
        found = None
        for key in {hash(term) for term in terms(typed)}:
            owners = self.owners[slice(*np.searchsorted(self.hashes, [key, key + 1]))]
            found = np.unique(owners) if found is None else np.intersect1d(found, owners)
        return self.ids if found is None else self.ids[found]


def directory(s: Snapshot) -> _Directory:
    def read() -> _Directory:
        c = tables.authors.c
        query = select(c.id, c.name).order_by(c.documents.desc(), c.id)
        ids, lengths, hashes = array("q"), array("q"), array("q")  # Lists would take 100 MB.
        others = defaultdict(list)
        for name, author in s.connection.execute(select(_spellings.c.name, _spellings.c.author)):
            others[author].append(name)
        for author, name in s.connection.execute(query.execution_options(yield_per=5_000)):
            words = terms(" ".join(others.get(author, ())) + f" {name}")
            ids.append(author)
            lengths.append(len(words))
            hashes.extend(map(hash, words))
        order, owners = np.argsort(hashes), np.repeat(np.arange(len(ids)), lengths)
        return _Directory(np.array(ids), np.array(hashes)[order], owners[order])

    return s.cached("author directory", read)


def list_authors(s: Snapshot, wanted: AuthorFilter) -> Listing[Author]:
    ids = directory(s).find(wanted.q)
    page = ids[wanted.window].tolist()
    rows = s.connection.execute(_BY_IDS, {"ids": page}).mappings() if page else ()
    found = {row["id"]: Author(**row) for row in rows}
    return Listing(items=[found[n] for n in page], total=len(ids))


def find_author(s: Snapshot, name: str) -> Row[Any]:
    """The author with this page, or else the one whose name is most often written so.

    A namesake's page that a rebuild has since joined to another opens under the bare name.
    """
    for wanted in (name, _NAMESAKE_MARK.sub("", name)):
        for query in (_AUTHOR, _BEARERS):
            if row := s.connection.execute(query, {"name": wanted}).first():
                return row
    raise NotFoundError(f"There is no author named “{name}”.")


def _articles(s: Snapshot, ids: list[int]) -> Numbers:
    return np.unique(np.array(s.connection.scalars(_WORKS, {"ids": ids}).all(), np.intp))


def by_namesakes(s: Snapshot, words: str) -> Numbers:
    """The articles of everyone whose name holds these words, in any order and any case."""
    ids = directory(s).find(words).tolist() if terms(words) else []
    parts = [_articles(s, ids[n : n + _BATCH]) for n in range(0, len(ids), _BATCH)]
    return np.unique(np.concatenate(parts)) if parts else np.zeros(0, np.intp)


def written_by(s: Snapshot, name: str) -> Numbers:
    """The articles of the author of just this name or spelling, or else of all whose names hold it.

    A single word is a surname, and so gives all who bear it.
    """
    words, ids = terms(name), directory(s).find(name).tolist()
    if len(words) > 1 and len(ids) <= _BATCH:
        for query in (_BY_IDS, _SPELLINGS_BY_IDS):
            rows = s.connection.execute(query, {"ids": ids})
            if exact := [row.id for row in rows if terms(row.name) == words]:
                return _articles(s, exact)
    return by_namesakes(s, name)


def author_detail(s: Snapshot, name: str, paging: Paging) -> AuthorDetail:
    author = find_author(s, name)
    numbers = _articles(s, [author.id])
    spellings, similar = (
        [Author(**row) for row in s.connection.execute(query, {"id": author.id}).mappings()]
        for query in (_SPELLINGS, _SIMILAR)
    )
    mix = mean_mix(s, numbers)
    midlife = int(s.array("slices")[numbers[len(numbers) // 2]])
    articles = [Article(**row) for row in fetch(s, numbers[paging.window])]
    return AuthorDetail(
        name=author.name,
        spellings=spellings,
        similar=similar,
        documents=len(numbers),
        topics=[] if mix is None else parts(s, mix, midlife),
        histogram=tally(s, numbers),
        articles=Listing(items=articles, total=len(numbers)),
    )
