"""The two grains of topics, which have tables and arrays of the same shapes."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Table

from chronotopic.modeling.storage import tables


@dataclass(frozen=True)
class Grain:
    """In each of its tables, the column `topic` is an id of this grain."""

    name: Literal["topic", "subtopic"]
    prefix: str
    """Before the names of its tables and arrays."""
    topics: Table

    def _table(self, name: str) -> Table:
        return tables.metadata.tables[self.prefix + name]

    @property
    def shares(self) -> Table:
        return self._table("shares")

    @property
    def top_words(self) -> Table:
        return self._table("top_words")

    @property
    def moving_words(self) -> Table:
        return self._table("moving_words")

    @property
    def curves(self) -> Table:
        return self._table("curves")

    @property
    def proportions(self) -> Table:
        return self._table("proportions")


TOPICS = Grain("topic", "", tables.topics)
SUBTOPICS = Grain("subtopic", "subtopic_", tables.subtopics)
GRAINS: dict[str, Grain] = {grain.name: grain for grain in (TOPICS, SUBTOPICS)}
