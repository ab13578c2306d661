"""The tables of an archive, the same on SQLite and PostgreSQL.

Topics, slices, words, documents, authors and venues are numbered from 0 without gaps, so a number
is also a row of the packed arrays. `packing` has the binary layouts, and `search` the full-text
index, which each database keeps in its own way. The views are defined in the migrations.
"""

import uuid
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Computed,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

FORMAT = "chronotopic_0002"
"""The newest migration."""

ALL_SLICES = -1
"""Stands in `top_words.slice` for the archive as a whole."""

FRONT_MATTER = "front matter, an index or errata"
"""One of the reasons in `documents.unmodelled`."""

NEIGHBOURS = 10
"""Stored for each article, overall and again in other eras."""

metadata = MetaData()


def new_edition() -> str:
    """A value for `archive.edition`, which every write renews."""
    return uuid.uuid4().hex[:16]


def _key(name: str, kind: Any = Integer, *, to: str | None = None) -> Column[Any]:
    references = [ForeignKey(to)] if to else []
    return Column(name, kind, *references, primary_key=True, autoincrement=False)


def _value(name: str, kind: Any, *, to: str | None = None) -> Column[Any]:
    references = [ForeignKey(to)] if to else []
    return Column(name, kind, *references, nullable=False)


def _narrow(name: str, *columns: Any) -> Table:
    """A table of small rows, which SQLite stores in the order of their key."""
    return Table(name, metadata, *columns, sqlite_with_rowid=False)


archive = Table(  # One row.
    "archive",
    metadata,
    _key("fit", Text),  # Names the fit in citations: equal inputs and settings give an equal name.
    _value("edition", Text),  # Changes at every write, so it validates caches.
    _value("title", Text),
    _value("description", Text),
    _value("built", Text),  # ISO 8601, UTC.
    _value("version", Text),
    _value("documents", Integer),
    _value("modelled", Integer),
    _value("tokens", Double),
    _value("dated", Boolean),  # An undated archive has one slice, without bounds.
    Column("era_years", Double),  # Articles at least this far apart are from other eras.
    _value("text_withheld", Boolean),
    _value("shown_columns", JSON),  # Public besides the bibliographic ones: see `privacy`.
)

reports = Table("reports", metadata, _key("name", Text), _value("body", JSON))

arrays = Table("arrays", metadata, _key("name", Text), _key("part"), _value("npy", LargeBinary))

slices = Table(
    "slices",
    metadata,
    _key("id"),
    _value("label", Text),
    Column("start", Double),  # Decimal years, from `start` up to but without `stop`.
    Column("stop", Double),
    _value("documents", Integer),
    _value("modelled", Integer),  # The denominator of every share.
    _value("tokens", Double),  # The denominator of a word's raw counts.
)


def _topic_columns() -> list[Column[Any]]:
    return [
        _key("id"),
        _value("name", Text),  # From its articles' keywords.
        Column("label", Text),  # The owner's name for it, shown instead. Copied from `labels`.
        _value("hidden", Boolean),
        _value("share", Double),
        Column("coherence", Double),
        Column("exclusivity", Double),
    ]


def _grain_tables(prefix: str, topic: str) -> tuple[Table, Table, Table, Table, Table]:
    """What topics and subtopics both have. `topic` is the column that holds the grain's ids."""
    return (
        _narrow(  # The mean proportion of a slice's articles; null where it has none.
            f"{prefix}shares",
            _key("topic", to=topic),
            _key("slice", to="slices.id"),
            Column("share", Double),
            Column("low", Double),  # A 95% interval.
            Column("high", Double),
        ),
        _narrow(  # A topic has every slice, and a subtopic a few, spread over its life.
            f"{prefix}top_words",
            _key("topic", to=topic),
            _key("slice"),
            _key("ranking", Text),  # "probability" or "distinctiveness".
            _key("rank"),
            _value("word", Text),
            _value("probability", Double),
        ),
        _narrow(
            f"{prefix}moving_words",
            _key("topic", to=topic),
            _key("direction", Text),  # "rising" or "falling".
            _key("rank"),
            _value("word", Text),
            _value("early", Double),  # Its probability in the topic's early and late periods.
            _value("late", Double),
        ),
        Table(  # `storage.curves` reads them.
            f"{prefix}curves",
            metadata,
            _key("word"),
            _value("probabilities", LargeBinary),  # Epochs x chains: packing.unpack_probabilities
            _value("spreads", LargeBinary),  # packing.decompress_codes, then unpack_spreads
            Column("topics", LargeBinary),  # Each chain's topic; null if every topic has its own.
        ),
        _narrow(  # Those of 0.05 or more.
            f"{prefix}proportions",
            _key("document", to="documents.number"),
            _key("topic", to=topic),
            _value("proportion", Double),
        ),
    )


topics = Table(
    "topics",
    metadata,
    *_topic_columns(),
    Column("x", Double),  # Its place on the map.
    Column("y", Double),
)

subtopics = Table(
    "subtopics",
    metadata,
    *_topic_columns(),
    _value("parent", Integer, to="topics.id"),  # The topic that its articles have most of.
    _value("documents", Integer),  # The articles whose largest subtopic it is.
)

shares, top_words, moving_words, curves, proportions = _grain_tables("", "topics.id")
_grain_tables("subtopic_", "subtopics.id")  # Reached through `grains.SUBTOPICS`.

leaders = _narrow(  # A topic's leading authors and venues.
    "leaders",
    _key("topic", to="topics.id"),
    _key("kind", Text),  # "author" or "venue".
    _key("rank"),
    _value("name", Text),
    _value("weight", Double),  # The sum of the topic's proportion over their articles.
    _value("documents", Integer),
)

edges = _narrow(
    "edges",
    _key("a", to="topics.id"),  # a < b.
    _key("b", to="topics.id"),
    _value("weight", Double),
    _value("penalty", Double),  # The lasso penalty at which the edge enters: strongest is largest.
)

words = Table(
    "words",
    metadata,
    _key("id"),
    _value("word", Text),
    _value("documents", Integer),  # Like the counts, over all its forms and inside phrases too.
    _value("count", Double),
    _value("topic", Integer, to="topics.id"),  # The topic that uses it most.
    _value("counts", LargeBinary),  # packing.unpack_counts
    Index("words_word", "word", unique=True),
)

postings = Table(  # The documents in which the model counted a word, and how often.
    "postings",
    metadata,
    _key("word", to="words.id"),
    _value("entries", LargeBinary),  # packing.unpack_entries
)

other_uses = Table(  # The uses that `postings` leaves out, such as those inside a phrase.
    "other_uses",
    metadata,
    _key("word", Text),
    _value("entries", LargeBinary),  # packing.unpack_entries
)

dropped_words = _narrow(
    "dropped_words", _key("word", Text), _value("documents", Integer), _value("reason", Text)
)

documents = Table(
    "documents",
    metadata,
    _key("number"),
    _value("id", Text),  # The source's identifier. It is in URLs, and outlasts a rebuild.
    _value("title", Text),  # The id, if the article has no title.
    Column("year", Integer),
    Column("time", Double),
    Column("date", Text),
    _value("slice", Integer, to="slices.id"),
    _value("authors", JSON),
    Column("venue", Text),
    Column("url", Text),
    _value("tokens", Integer),
    Column("unmodelled", Text),  # Why the article has no topics; null when it has.
    Column("topic", Integer, ForeignKey("topics.id")),  # Its largest.
    Column("response", Double),
    Column("prediction", Double),
    Column("opening", Text),  # An untitled article's first words: see `privacy.public_title`.
    Column("subtopic", Integer, ForeignKey("subtopics.id")),  # Its largest.
    Index("documents_id", "id", unique=True),
    Index("documents_year", "year"),
)

texts = Table(  # Apart from `documents`, which lists read.
    "texts",
    metadata,
    _key("document", to="documents.number"),
    Column("text", Text),  # Null when withheld, or when the source had only word counts.
    _value("extra", JSON),  # The source's other columns, private ones included.
)

neighbours = _narrow(
    "neighbours",
    _key("document", to="documents.number"),
    _key("other_era", Boolean),
    _key("rank"),
    _value("neighbour", Integer, to="documents.number"),
    # SQLite takes three bytes for such an integer, eight for a float and none for a generated one.
    _value("distance_millionths", Integer),  # The expected Hellinger distance over topics.
    Column("strength_millionths", Integer),  # Null in a migrated archive, which ranks by distance.
    Column("distance", Double, Computed("distance_millionths / 1e6")),
    Column("strength", Double, Computed("strength_millionths / 1e6")),
)

authors = Table(
    "authors",
    metadata,
    _key("id"),
    _value("name", Text),
    _value("documents", Integer),
    Index("authors_name", "name", unique=True),
)

authorships = _narrow(
    "authorships", _key("author", to="authors.id"), _key("document", to="documents.number")
)

bylines = Table(  # Only for articles whose `authors` do not say it all.
    "bylines",
    metadata,
    _key("document", to="documents.number"),
    _value("people", JSON),  # For each printed name, the person's name in `authors`.
    _value("details", JSON),  # For each, the source's full name, a tab and its ids; or empty.
)

author_spellings = _narrow(  # All the spellings of each author who has more than one.
    "author_spellings",
    _key("name", Text),
    _key("author", to="authors.id"),
    _value("documents", Integer),
    Index("author_spellings_author", "author"),
)

author_links = _narrow(  # Authors who were left apart, and may be one person.
    "author_links",
    _key("author", to="authors.id"),
    _key("other", to="authors.id"),
    Index("author_links_other", "other"),
)

author_corrections = _narrow(  # The owner's, kept until they are withdrawn.
    "author_corrections",
    _key("name", Text),  # As printed.
    _key("article", Text),  # An article's id, or empty for all that bear the name.
    _value("person", Text),
)

venues = Table("venues", metadata, _key("id"), _value("name", Text), _value("documents", Integer))

facet_values = _narrow(  # The columns named with --facet, with a row for each value in a cell.
    "facet_values",
    _key("facet", Text),
    _key("value", Text),
    _key("document", to="documents.number"),
)

influences = _narrow(
    "influences",
    _key("document", to="documents.number"),
    _key("topic", to="topics.id"),
    _value("score", Double),
    _value("words", JSON),  # Those that the article brought in.
    Index("influences_topic", "topic", "score"),
)

mixtures = Table(  # A modelled article's proportions of all topics, for the view `article_topics`.
    "mixtures", metadata, _key("document", to="documents.number"), _value("proportions", JSON)
)

labels = Table(  # Every label that the owner has given and not removed.
    "labels",
    metadata,
    _key("id"),
    _value("grain", Text),  # "topic" or "subtopic".
    Column("topic", Integer),  # Its id in that grain; null while the label waits for a match.
    Column("label", Text),
    _value("hidden", Boolean),
    _value("name", Text),  # The topic's automatic name when it was labelled.
    Column("signature", JSON),  # See `matching`. The first rebuild after labelling fills it in.
)

addresses = _narrow(  # Every id under which an article was ever published.
    "addresses",
    _key("id", Text),
    Column("document", Integer, ForeignKey("documents.number")),  # Null while it is absent.
    _value("fingerprint", LargeBinary),  # addresses.fingerprint
)

unmodelled = Table(  # Where the articles without topics came from. Private, as `left_out` is.
    "unmodelled",
    metadata,
    _key("document", to="documents.number"),
    _value("file", Text),
    Column("row", Integer),
)

left_out = Table(
    "left_out",
    metadata,
    _key("number"),
    _value("file", Text),
    Column("row", Integer),
    Column("id", Text),
    Column("title", Text),
    _value("reason", Text),
)
