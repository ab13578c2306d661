"""Add subtopics, lasting labels and addresses, foreign keys and views

Each step is a function. All run in one transaction, on an empty database for a new archive and on
a full one for an archive of the first format.
"""

import io
import re
from collections import defaultdict
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

from chronotopic.migrations import compression, subtopics
from chronotopic.migrations.foreign_keys import add_foreign_keys
from chronotopic.modeling.storage import packing

revision = "chronotopic_0002"
down_revision = "chronotopic_0001"


def upgrade() -> None:
    _add_other_uses()
    _keep_private_things_private()
    _add_labels_and_addresses()
    _add_mixtures()
    _add_people()
    _add_facets()
    compression.compress_words()
    subtopics.upgrade()
    _declare_foreign_keys()
    compression.store_links_as_integers()  # Generated columns would stop the copying above.
    _create_views()


def _add_other_uses() -> None:
    """Add each phrase's counts to those of its words, which the first format left them out of."""
    other_uses = op.create_table(
        "other_uses",
        sa.Column("word", sa.Text, primary_key=True),
        sa.Column("entries", sa.LargeBinary, nullable=False),
    )
    run = op.get_bind().execute
    terms = "SELECT words.word, entries FROM words JOIN postings ON postings.word = words.id"
    counted: dict[str, bytes] = dict(run(sa.text(terms)).all())
    in_phrases: dict[str, bytes] = defaultdict(bytes)
    phrases = [term.split(" ") for term in counted if " " in term]
    for phrase in phrases:
        for word in phrase:
            in_phrases[word] += counted[" ".join(phrase)]
    if not phrases:
        return
    parts = run(sa.text("SELECT npy FROM arrays WHERE name = 'slices' ORDER BY part")).scalars()
    slices, size = (
        packing.unpack_array(parts),
        run(sa.text("SELECT count(*) FROM slices")).scalar_one(),
    )
    update = (
        "UPDATE words SET documents = :held, count = :uses, counts = :counts WHERE word = :word"
    )
    for word in in_phrases.keys() & counted.keys():
        numbers, uses = compression.old_entries(counted[word] + in_phrases[word])
        counts = np.bincount(slices[numbers], uses, size)
        totals = {"held": len(np.unique(numbers)), "uses": float(counts.sum())}
        run(sa.text(update), {"word": word, "counts": packing.pack_counts(counts), **totals})
    # A word outside the vocabulary has other uses too, which were not kept.
    only = run(sa.text("SELECT word FROM dropped_words WHERE reason = 'only in phrases'")).scalars()
    whole = sorted(in_phrases.keys() & {*counted, *only})
    packed = {
        word: packing.pack_entries(*compression.old_entries(in_phrases[word])) for word in whole
    }
    op.bulk_insert(other_uses, [{"word": word, "entries": packed[word]} for word in whole])
    # Of two phrases that overlap in a text, only one was counted.
    firsts, seconds = map(set, zip(*phrases, strict=True))
    overlapped = [f"{a} {b}" for a, b in phrases if a in seconds or b in firsts]
    reports = sa.table("reports", sa.column("name"), sa.column("body", sa.JSON))
    run(reports.insert().values(name="overlapped_phrases", body=overlapped))


def _json_rows(table: str, *columns: str, json: str) -> sa.TableClause:
    return sa.table(table, *map(sa.column, columns), sa.column(json, sa.JSON()))


def _reports() -> dict[str, Any]:
    return dict(op.get_bind().execute(_json_rows("reports", "name", json="body").select()).all())


def _keep_private_things_private() -> None:
    """Set apart what only the owner may see: notes on the files, and openings used as titles."""
    bind = op.get_bind()
    op.add_column(
        "archive", sa.Column("shown_columns", sa.JSON(), nullable=False, server_default="[]")
    )
    op.add_column("documents", sa.Column("opening", sa.Text()))
    op.create_table(
        "unmodelled",
        sa.Column("document", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("row", sa.Integer()),
    )
    if not (fit := _reports().get("fit")):
        return
    on_words = "Articles cleaned for", "Much of the text is", "Function words", "The vocabulary has"
    fit["reading_notes"] = [note for note in fit["notes"] if not note.startswith(on_words)]
    fit["notes"] = [note for note in fit["notes"] if note.startswith(on_words)]
    bind.execute(
        _json_rows("reports", "name", json="body").update().filter_by(name="fit"), {"body": fit}
    )
    untitled = []
    for number, title, start in bind.exec_driver_sql(
        "SELECT number, title, substr(text, 1, 320) FROM documents JOIN texts ON number = document "
        "WHERE length(title) <= 81 AND text IS NOT NULL"
    ):
        opening = " ".join(start.split())
        if title == (opening[:80].rsplit(" ", 1)[0] + "…" if len(opening) > 80 else opening):
            untitled.append({"number": number})
    if untitled:
        update = "UPDATE documents SET opening = title, title = id WHERE number = :number"
        bind.execute(sa.text(update), untitled)


def _add_labels_and_addresses() -> None:
    labels = op.create_table(
        "labels",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("grain", sa.Text(), nullable=False),
        sa.Column("topic", sa.Integer()),
        sa.Column("label", sa.Text()),
        sa.Column("hidden", sa.Boolean(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("signature", sa.JSON()),
    )
    op.execute(
        "INSERT INTO labels (id, grain, topic, label, hidden, name) SELECT row_number() OVER "
        "(ORDER BY id), 'topic', id, label, hidden, name FROM topics "
        "WHERE label IS NOT NULL OR hidden"
    )
    # Of a label that the last rebuild dropped, only a sentence is left. It waits to be assigned.
    placed = op.get_bind().exec_driver_sql("SELECT count(*) FROM labels").scalar_one()
    sentence = re.compile(r"[^“]*“(.*)”(?: \((.*)\))?(, which was hidden)?\.")
    lost = filter(None, map(sentence.fullmatch, _reports().get("lost_labels", [])))
    for number, (text, name, hidden) in enumerate((found.groups() for found in lost), placed + 1):
        said = {"label": name and text, "name": name or text, "hidden": bool(hidden)}
        op.execute(labels.insert().values(id=number, grain="topic", signature={}, **said))
    op.execute("DELETE FROM reports WHERE name = 'lost_labels'")
    op.create_table(
        "addresses",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("document", sa.Integer()),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sqlite_with_rowid=False,
    )


def _add_mixtures() -> None:
    """Put all of each article's proportions where SQL can read them."""
    bind = op.get_bind()
    mixtures = op.create_table(
        "mixtures",
        sa.Column("document", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("proportions", sa.JSON(), nullable=False),
    )
    first = 0
    parts = bind.exec_driver_sql("SELECT npy FROM arrays WHERE name = 'dirichlet' ORDER BY part")
    for part in parts.scalars().all():
        gamma = np.load(io.BytesIO(part)).astype(float)
        rows = [
            {"document": number, "proportions": (row / row.sum()).round(7).tolist()}
            for number, row in enumerate(gamma, first)
            if row.any()
        ]
        op.bulk_insert(mixtures, rows)
        first += len(gamma)


def _add_people() -> None:
    """An older archive keeps an author for each spelling until it is rebuilt or corrected."""

    def key(name: str, kind: Any, to: str | None = None) -> sa.Column[Any]:
        references = [sa.ForeignKey(to)] if to else []
        return sa.Column(name, kind, *references, primary_key=True, autoincrement=False)

    op.create_table(
        "bylines",
        key("document", sa.Integer, "documents.number"),
        sa.Column("people", sa.JSON, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
    )
    op.create_table(
        "author_spellings",
        key("name", sa.Text),
        key("author", sa.Integer, "authors.id"),
        sa.Column("documents", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("author_spellings_author", "author_spellings", ["author"])
    op.create_table(
        "author_links",
        key("author", sa.Integer, "authors.id"),
        key("other", sa.Integer, "authors.id"),
        sqlite_with_rowid=False,
    )
    op.create_index("author_links_other", "author_links", ["other"])
    op.create_table(
        "author_corrections",
        key("name", sa.Text),
        key("article", sa.Text),
        sa.Column("person", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )


def _add_facets() -> None:
    op.create_table(
        "facet_values",
        sa.Column("facet", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, primary_key=True),
        sa.Column("document", sa.Integer, sa.ForeignKey("documents.number"), primary_key=True),
        sqlite_with_rowid=False,
    )


def _declare_foreign_keys() -> None:
    document, topic, word = "documents.number", "topics.id", "words.id"
    add_foreign_keys("documents", slice="slices.id", topic=topic, subtopic="subtopics.id")
    for table in ("texts", "mixtures", "unmodelled", "addresses"):
        add_foreign_keys(table, document=document)
    for table in ("proportions", "influences"):
        add_foreign_keys(table, document=document, topic=topic)
    for table in ("top_words", "moving_words", "leaders", "words"):
        add_foreign_keys(table, topic=topic)
    add_foreign_keys("neighbours", document=document, neighbour=document)
    add_foreign_keys("authorships", author="authors.id", document=document)
    add_foreign_keys("shares", topic=topic, slice="slices.id")
    add_foreign_keys("edges", a=topic, b=topic)
    add_foreign_keys("postings", word=word)


def _create_views() -> None:
    """In these, an article is always its `id`, and a topic's `name` is its label if it has one."""
    if op.get_bind().dialect.name == "sqlite":
        each, key, value = "json_each(m.proportions) AS p", "p.key", "p.value"
    else:
        each = "json_array_elements_text(m.proportions) WITH ORDINALITY AS p (value, place)"
        key, value = "p.place - 1", "CAST(p.value AS double precision)"
    name = "coalesce(t.label, t.name) AS name"
    article = "JOIN documents d ON d.number"
    views = {
        "article_topics": f"d.id, d.year, d.slice, t.id AS topic, {name}, {value} AS proportion "
        f"FROM mixtures m CROSS JOIN {each} {article} = m.document JOIN topics t ON t.id = {key}",
        "article_subtopics": f"d.id, d.year, d.slice, t.id AS subtopic, {name}, t.parent AS topic, "
        f"p.proportion FROM subtopic_proportions p {article} = p.document "
        "JOIN subtopics t ON t.id = p.topic",
        "article_links": "d.id, n.other_era, n.rank, e.id AS neighbour, n.strength, n.distance "
        f"FROM neighbours n {article} = n.document JOIN documents e ON e.number = n.neighbour",
        "article_authors": "d.id, d.year, a.name AS author "
        f"FROM authorships s {article} = s.document JOIN authors a ON a.id = s.author",
        "article_influences": f"d.id, d.year, t.id AS topic, {name}, i.score, i.words "
        f"FROM influences i {article} = i.document JOIN topics t ON t.id = i.topic",
        "article_texts": f"d.id, d.year, d.title, x.text FROM texts x {article} = x.document",
        "topic_shares": f"t.id AS topic, {name}, p.id AS slice, p.label AS period, p.start, "
        "p.stop, s.share, s.low, s.high "
        "FROM shares s JOIN topics t ON t.id = s.topic JOIN slices p ON p.id = s.slice",
    }
    for view, query in views.items():
        op.execute(f"CREATE VIEW {view} AS SELECT {query}")
