"""The step of `chronotopic_0002` that stores postings, spreads and links in fewer bytes."""

from collections.abc import Callable

import numpy as np
import sqlalchemy as sa
from alembic import op
from numpy.typing import NDArray

from chronotopic.modeling.storage import packing

_BATCH = 500  # Words whose values are in memory at once.


def old_entries(value: bytes) -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
    """The articles' numbers and the counts in postings of the first format, in order."""
    entries = np.frombuffer(value, [("number", "<u4"), ("count", "<u2")])
    entries = entries[np.argsort(entries["number"], kind="stable")]
    return entries["number"], entries["count"]


def compress_words() -> None:
    topics = op.get_bind().exec_driver_sql("SELECT count(*) FROM topics").scalar_one()
    _rewrite("postings", "entries", lambda old: packing.pack_entries(*old_entries(old)))
    _rewrite(
        "curves",
        "spreads",
        lambda old: packing.compress_codes(np.frombuffer(old, np.uint8).reshape(-1, topics)),
    )


def _rewrite(table: str, column: str, convert: Callable[[bytes], bytes]) -> None:
    run = op.get_bind().execute
    read = sa.text(f"SELECT word, {column} FROM {table} WHERE word BETWEEN :first AND :last")
    write = sa.text(f"UPDATE {table} SET {column} = :value WHERE word = :word")
    for first in range(0, run(sa.text(f"SELECT count(*) FROM {table}")).scalar_one(), _BATCH):
        rows = run(read, {"first": first, "last": first + _BATCH - 1}).all()
        run(write, [{"word": word, "value": convert(old)} for word, old in rows])


def store_links_as_integers() -> None:
    """`distance` and `strength` become generated columns."""
    distance = sa.Column("distance_millionths", sa.Integer, nullable=False, server_default="0")
    op.add_column("neighbours", distance)
    op.add_column("neighbours", sa.Column("strength_millionths", sa.Integer))
    op.execute("UPDATE neighbours SET distance_millionths = round(distance * 1e6)")
    op.drop_column("neighbours", "distance")
    stored = op.get_bind().dialect.name != "sqlite"  # PostgreSQL before 18 has no other kind.
    for name in ("distance", "strength"):
        generated = sa.Computed(f"{name}_millionths / 1e6", persisted=stored)
        op.add_column("neighbours", sa.Column(name, sa.Double, generated))
