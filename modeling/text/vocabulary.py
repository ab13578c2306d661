"""Which words to model. The defaults follow the size of the archive."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.text.options import TextOptions

_MAX_SHARE = 0.6  # A word in more of the texts than this tells no subject from another.
# An abbreviation in tables has so many uses in each text that has it, and is in so few of them.
_CODE_USES, _CODE_SHARE = 15, 0.03


class Fate(IntEnum):
    KEPT = 0
    STOP = 1
    RARE = 2
    UBIQUITOUS = 3
    PAST_CAP = 4
    IN_PHRASES = 5
    CODE = 6
    LOOSE = 7


REASONS = {
    Fate.STOP: "stop word",
    Fate.RARE: "rare",
    Fate.UBIQUITOUS: "ubiquitous",
    Fate.PAST_CAP: "past the cap",
    Fate.IN_PHRASES: "only in phrases",
    Fate.CODE: "abbreviation in tables",
    Fate.LOOSE: "counted as two words",
}


def limits(documents: NDArray[np.int64], texts: int, options: TextOptions) -> tuple[int, int]:
    """The fewest and the most texts that a word may be in, given how many each one is in."""
    least = options.min_documents
    if least is None:
        # A larger archive has more chance words. This gives 2 at 1,000 texts and 10 at 55,000.
        least = int(np.clip(round(texts ** (1 / 3) / 4), 2, 10))
        if texts < 5 or not (documents >= least).any():
            least = 1
    most = int((options.max_share or _MAX_SHARE) * texts)
    if options.max_share is None:
        # In a small or narrow archive the commonest words are its subject, so they are kept.
        remaining = (documents >= least).sum()
        if texts < 50 or remaining < 500 or (documents > most).sum() > remaining / 10:
            most = texts
    return least, most


def table_codes(
    words: list[str], documents: NDArray[np.int64], uses: NDArray[np.int64], texts: int
) -> NDArray[np.bool_]:
    """Two letters that fill a few texts, as "SW" fills weather tables. They would form topics."""
    short = np.array([len(word) == 2 and word.isascii() and word.isalpha() for word in words])
    return np.asarray(short & (uses >= _CODE_USES * documents) & (documents < _CODE_SHARE * texts))


def prune(
    documents: NDArray[np.int64],
    stop: NDArray[np.bool_],
    codes: NDArray[np.bool_],
    least: int,
    most: int,
) -> NDArray[np.int64]:
    """Each word's fate, before the cap."""
    causes = [stop, documents < least, documents > most, codes]
    return np.select(causes, [Fate.STOP, Fate.RARE, Fate.UBIQUITOUS, Fate.CODE], Fate.KEPT)


def past_cap(documents: NDArray[np.int64], kept: NDArray[np.bool_], cap: int) -> NDArray[np.intp]:
    """The kept terms that are not among the `cap` in most documents."""
    candidates = np.flatnonzero(kept)
    return candidates[np.argsort(-documents[candidates], kind="stable")[cap:]]
