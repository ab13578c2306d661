"""The model's words: finding the one that was meant, and reading its curves."""

from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from sqlalchemy import select

from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import Floats
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.curves import read_curves
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import TOPICS, Grain
from chronotopic.modeling.storage.uses import uses_of
from chronotopic.modeling.text.analyzer import Analyzer

_VOCABULARY = select(tables.words.c.word, tables.words.c.id).order_by(
    tables.words.c["count"].desc(), tables.words.c.id
)


class Absence(Schema):
    """Why a word is not in the model."""

    word: str
    reason: str
    documents: int
    """How many articles use it. For a stop word or a rare word, titles are not looked at."""
    near: list[str]
    """Words of the model that are spelled nearly alike."""


def analyzer(s: Snapshot) -> Analyzer:
    """What turned the archive's texts into terms."""
    return s.cached("analyzer", lambda: Analyzer.from_json(s.report("analyzer")))


def vocabulary(s: Snapshot) -> dict[str, int]:
    """Each word's id, the most used first."""
    return s.cached("vocabulary", lambda: dict(s.connection.execute(_VOCABULARY).all()))


def spelled(s: Snapshot, typed: str) -> str:
    """A typed word or phrase as the model would write it."""
    return analyzer(s).term(typed) or typed


def near_spellings(s: Snapshot, word: str) -> list[str]:
    """Within two slips of the pen, or one for a short word; the closest and commonest first."""
    words = s.cached("spellings", lambda: list(vocabulary(s)))
    found = process.extract(
        word, words, scorer=Levenshtein.distance, score_cutoff=1 + (len(word) > 3), limit=9
    )
    return [near for near, _, _ in found if near != word][:8]


def absence(s: Snapshot, word: str) -> Absence:
    row = s.connection.execute(select(tables.dropped_words).filter_by(word=word)).first()
    return Absence(
        word=word,
        reason=row.reason if row else "not counted in this archive",
        documents=len(uses_of(s, word).documents) or (row.documents if row else 0),
        near=near_spellings(s, word),
    )


def probabilities(
    s: Snapshot, words: Sequence[int], slice_id: int | None = None, grain: Grain = TOPICS
) -> Floats:
    """Shaped (words, slices, topics). With `slice_id`, there is only that slice."""
    return read_curves(s, grain, words, slice_id=slice_id).probabilities().swapaxes(0, 1)
