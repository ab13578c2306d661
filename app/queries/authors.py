"""Authors, found by any part of a name, and what each wrote about."""

from array import array
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, select

from chronotopic.app.queries.articles import Article, Numbers, fetch, mean_mix
from chronotopic.app.queries.schemas import Limit, Listing, NotFoundError, Paging, Schema, Text
from chronotopic.app.queries.tally import Tally, tally
from chronotopic.app.queries.topics import TopicPart, parts
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.terms import terms

_BATCH = 5_000  # Both databases limit the values that one statement may bind.
_ID = select(tables.authors.c.id).filter_by(name=bindparam("name"))
_BY_IDS = select(tables.authors).where(tables.authors.c.id.in_(bindparam("ids")))
_WORKS = select(tables.authorships.c.document).where(
    tables.authorships.c.author.in_(bindparam("ids"))
)


class Author(Schema):
    name: str
    documents: int


class AuthorDetail(Author):
    topics: list[TopicPart]
    histogram: list[Tally]
    articles: Listing[Article]


class AuthorFilter(Paging):
    limit: Limit = 120
    q: Text = ""
    """Whole words of a name, in any order."""


@dataclass(frozen=True)
class _Directory:
    """Authors' ids, the most prolific first, and the words of their names as sorted hashes."""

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
        for author, name in s.connection.execute(query.execution_options(yield_per=5_000)):
            words = terms(name)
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


def _author_id(s: Snapshot, name: str) -> int | None:
    found: int | None = s.connection.scalar(_ID, {"name": name})
    return found


def _articles(s: Snapshot, ids: list[int]) -> Numbers:
    return np.unique(np.array(s.connection.scalars(_WORKS, {"ids": ids}).all(), np.intp))


def by_namesakes(s: Snapshot, words: str) -> Numbers:
    """The articles of everyone whose name holds these words, in any order and any case."""
    ids = directory(s).find(words).tolist() if terms(words) else []
    parts = [_articles(s, ids[n : n + _BATCH]) for n in range(0, len(ids), _BATCH)]
    return np.unique(np.concatenate(parts)) if parts else np.zeros(0, np.intp)


def written_by(s: Snapshot, name: str) -> Numbers:
    """The articles of the author of just this name, or else of all whose names hold it.

    A single word is a surname, and so gives all who bear it.
    """
    words, ids = terms(name), directory(s).find(name).tolist()
    if len(words) > 1 and len(ids) <= _BATCH:
        rows = s.connection.execute(_BY_IDS, {"ids": ids})
        if exact := [row.id for row in rows if terms(row.name) == words]:
            return _articles(s, exact)
    return by_namesakes(s, name)


def author_detail(s: Snapshot, name: str, paging: Paging) -> AuthorDetail:
    author = _author_id(s, name)
    if author is None:
        raise NotFoundError(f"There is no author named “{name}”.")
    numbers = _articles(s, [author])
    mix = mean_mix(s, numbers)
    midlife = int(s.array("slices")[numbers[len(numbers) // 2]])
    articles = [Article(**row) for row in fetch(s, numbers[paging.window])]
    return AuthorDetail(
        name=name,
        documents=len(numbers),
        topics=[] if mix is None else parts(s, mix, midlife),
        histogram=tally(s, numbers),
        articles=Listing(items=articles, total=len(numbers)),
    )
