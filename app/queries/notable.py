"""A set's most novel and most influential articles."""

from typing import NamedTuple

import numpy as np

from chronotopic.app.queries.articles import Article, Numbers, fetch, largest, modelled
from chronotopic.app.queries.facets import Mask
from chronotopic.app.queries.mixes import grains, strata
from chronotopic.app.queries.topics import Floats, known
from chronotopic.modeling.analysis.novelty import surprises
from chronotopic.modeling.storage.database import Snapshot

_LISTED, _CANDIDATES = 8, 2_000
_SHORT = 0.5  # Under this part of the median length, an article's topics are mostly noise.


class NotableArticle(Article):
    novelty: float
    """How far its subjects are from those of the years before it, in bits."""
    transience: float | None
    """The same for the years after it; null near the archive's end."""
    resonance: float | None
    """Novelty less transience: high for an article on what was rare and became common."""


class Surprises(NamedTuple):
    novelty: Floats
    transience: Floats
    subjects: Numbers
    """Each article's largest topic, in the finest grain."""


def article_surprises(s: Snapshot) -> Surprises:
    def compute() -> Surprises:
        table, tokens = grains(s)[-1].table, s.array("tokens")
        moments = table.by_stratum(modelled(s))
        novelty, transience = surprises(table.matrix, table.strata, moments, strata(s).times)
        novelty[tokens < _SHORT * np.median(tokens[modelled(s)])] = np.nan
        return Surprises(novelty, transience, table.matrix.argmax(axis=1))

    return s.cached("surprises", compute)


def notable(s: Snapshot, chosen: Mask, resonant: bool) -> list[NotableArticle]:
    """By novelty or by resonance, with one article for each subject."""
    novelty, transience, subjects = article_surprises(s)
    scores = s.cached(
        ("notable", resonant), lambda: np.nan_to_num(novelty - transience if resonant else novelty)
    )
    best = largest(scores * chosen, _CANDIDATES)
    best = best[np.sort(np.unique(subjects[best], return_index=True)[1])]
    best = best[[k in grains(s)[-1].shown for k in subjects[best].tolist()]][:_LISTED]
    return [
        NotableArticle(**row, novelty=new, transience=gone, resonance=gone and new - gone)
        for row, new, gone in zip(
            fetch(s, best), novelty[best], known(transience[best]), strict=True
        )
    ]
