"""The step of `chronotopic_0002` that adds subtopics, sparse curves and links by keywords."""

from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op
from numpy.typing import NDArray

from chronotopic.modeling.storage import packing


def _key(name: str, kind: Any = sa.Integer, to: str | None = None) -> sa.Column[Any]:
    references = [sa.ForeignKey(to)] if to else []
    return sa.Column(name, kind, *references, primary_key=True, autoincrement=False)


def _values(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]


def _optional(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name, kind in kinds.items()]


def _narrow(name: str, *columns: sa.Column[Any]) -> None:
    op.create_table(f"subtopic_{name}", *columns, sqlite_with_rowid=False)


def upgrade() -> None:
    number, text, blob, topic = (
        sa.Double,
        sa.Text,
        sa.LargeBinary,
        ("topic", sa.Integer, "subtopics.id"),
    )
    op.create_table(
        "subtopics", _key("id"), *_values(name=text), *_optional(label=text),
        *_values(hidden=sa.Boolean, share=number), *_optional(coherence=number, exclusivity=number),
        sa.Column("parent", sa.Integer, sa.ForeignKey("topics.id"), nullable=False),
        *_values(documents=sa.Integer),
    )  # fmt: skip
    interval = _optional(share=number, low=number, high=number)
    _narrow("shares", _key(*topic), _key("slice", to="slices.id"), *interval)
    keys = _key(*topic), _key("slice"), _key("ranking", text), _key("rank")
    _narrow("top_words", *keys, *_values(word=text, probability=number))
    change = _values(word=text, early=number, late=number)
    _narrow("moving_words", _key(*topic), _key("direction", text), _key("rank"), *change)
    article = _key("document", to="documents.number")
    _narrow("proportions", article, _key(*topic), *_values(proportion=number))
    chains = *_values(probabilities=blob, spreads=blob), *_optional(topics=blob)
    op.create_table("subtopic_curves", _key("word"), *chains)
    op.add_column("curves", sa.Column("topics", blob))
    op.add_column("documents", sa.Column("subtopic", sa.Integer))
    op.drop_column(
        "texts", "keywords"
    )  # These two followed from the counts, as their successors do.
    op.execute("DELETE FROM arrays WHERE name = 'norms'")
    if op.get_bind().exec_driver_sql("SELECT count(*) FROM archive").scalar_one():
        arrays = sa.table("arrays", sa.column("name"), sa.column("part"), sa.column("npy", blob))
        for name, array in (_dense_curves() | _keywords()).items():
            for part, npy in enumerate(packing.pack_array(array)):
                op.execute(arrays.insert().values(name=name, part=part, npy=npy))


def _count(table: str) -> int:
    return int(op.get_bind().exec_driver_sql(f"SELECT count(*) FROM {table}").scalar_one())


def _dense_curves() -> dict[str, NDArray[Any]]:
    """The old curves are the case in which every slice is an epoch and no chain is shared."""
    slices, topics = _count("slices"), _count("topics")
    return {
        "zeta": np.ones((slices, topics), np.float32),
        "weight": np.ones(topics, np.float32),
        "position": np.arange(slices, dtype=np.float64),
        "bridge": np.zeros(slices, np.float32),
    }


def _keywords() -> dict[str, NDArray[Any]]:
    from chronotopic.modeling.models.core.keywords import WordWeights, keyword_vectors
    from chronotopic.modeling.similarity.stems import stem_weights
    from chronotopic.modeling.storage.vectors import count_matrix, matrix_arrays

    postings = op.get_bind().exec_driver_sql("SELECT entries FROM postings ORDER BY word")
    X = count_matrix(postings.scalars(), _count("documents"))
    weights = WordWeights.of(X)
    keywords = keyword_vectors(X, weights)
    words = op.get_bind().exec_driver_sql("SELECT word FROM words ORDER BY id").scalars().all()
    arrays = matrix_arrays("keywords", keywords, "<f2")
    arrays |= matrix_arrays("stems", stem_weights(words, keywords))
    return arrays | {"word_weights": np.array(weights), "link_slope": np.zeros(1)}
