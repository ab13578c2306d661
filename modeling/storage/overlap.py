"""Similarity by tf-idf cosine: the baseline that similarity by topics is compared with."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, func, select

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.packing import ENTRY, Floats, unpack_entries

KEYWORDS = 40
"""An article is compared through this many of its words, those of highest tf-idf."""
# To bound a request's time, drop the commonest keywords past this many postings, but keep ten.
_MAX_POSTINGS, _MIN_KEYWORDS = 100_000, 10

_KEYWORDS_OF = select(tables.texts.c.keywords).filter_by(document=bindparam("number"))
_FREQUENCIES = select(func.length(tables.postings.c.entries) // ENTRY.itemsize).order_by(
    tables.postings.c.word
)
_POSTINGS = select(tables.postings).where(tables.postings.c.word.in_(bindparam("words")))


def _damped(counts: NDArray[Any]) -> Floats:
    return np.asarray(1 + np.log(np.maximum(counts, 1), dtype=np.float32))


def tf_idf(counts: NDArray[Any], frequency: NDArray[Any] | int, documents: int) -> Floats:
    """The weight of a word used `counts` times, which `frequency` of the documents contain."""
    rarity = np.float32(1) + np.log((1 + documents) / (1 + frequency), dtype=np.float32)
    return np.asarray(_damped(counts) * rarity)


def _frequencies(snapshot: Snapshot) -> NDArray[np.int32]:
    """In how many articles the model counted each word."""
    return snapshot.cached(
        "frequencies", lambda: np.fromiter(snapshot.connection.scalars(_FREQUENCIES), np.int32)
    )


def overlap_scores(snapshot: Snapshot, number: int) -> Floats:
    """The tf-idf cosine of an article's keywords with every article; 0 with itself."""
    total = snapshot.archive.documents
    own = snapshot.connection.execute(_KEYWORDS_OF, {"number": number}).scalar_one()
    words, counts = unpack_entries(own)
    frequency = _frequencies(snapshot)[words]
    rarest = np.argsort(frequency, kind="stable")
    kept = rarest[: max(int((frequency[rarest].cumsum() <= _MAX_POSTINGS).sum()), _MIN_KEYWORDS)]
    words, frequency = words[kept].tolist(), frequency[kept]
    weights = tf_idf(counts[kept], frequency, total)
    packed: dict[int, bytes] = dict(snapshot.connection.execute(_POSTINGS, {"words": words}).all())
    numbers, theirs = unpack_entries(b"".join(packed[word] for word in words))
    factors = np.repeat(weights * tf_idf(np.ones(len(words)), frequency, total), frequency)
    scores = np.zeros(total, np.float32)
    np.add.at(scores, numbers, factors * _damped(theirs))
    scores[number] = 0
    scores /= np.maximum(snapshot.array("norms") * np.linalg.norm(weights), 1e-9)
    return scores
