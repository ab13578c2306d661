"""Add subtopics, lasting labels and addresses, foreign keys and views

Each step is a function. All run in one transaction, on an empty database for a new archive and on
a full one for an archive of the first format.
"""

from collections import defaultdict

import numpy as np
import sqlalchemy as sa
from alembic import op

from chronotopic.modeling.storage import packing

revision = "chronotopic_0002"
down_revision = "chronotopic_0001"


def upgrade() -> None:
    _add_other_uses()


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
        numbers, uses = packing.unpack_entries(counted[word] + in_phrases[word])
        counts = np.bincount(slices[numbers], uses, size)
        totals = {"held": len(np.unique(numbers)), "uses": float(counts.sum())}
        run(sa.text(update), {"word": word, "counts": packing.pack_counts(counts), **totals})
    # A word outside the vocabulary has other uses too, which were not kept.
    only = run(sa.text("SELECT word FROM dropped_words WHERE reason = 'only in phrases'")).scalars()
    whole = sorted(in_phrases.keys() & {*counted, *only})
    op.bulk_insert(other_uses, [{"word": word, "entries": in_phrases[word]} for word in whole])
    # Of two phrases that overlap in a text, only one was counted.
    firsts, seconds = map(set, zip(*phrases, strict=True))
    overlapped = [f"{a} {b}" for a, b in phrases if a in seconds or b in firsts]
    reports = sa.table("reports", sa.column("name"), sa.column("body", sa.JSON))
    run(reports.insert().values(name="overlapped_phrases", body=overlapped))
