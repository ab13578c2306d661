"""A set of articles against its contemporaries."""

import numpy as np

from chronotopic.app.queries.articles import modelled
from chronotopic.app.queries.authors import find_author
from chronotopic.app.queries.facets import FacetCounts, Mask, authorships, facet_counts
from chronotopic.app.queries.key_words import KeyWord, key_words, rates
from chronotopic.app.queries.matching import Adjustment, Matching, match
from chronotopic.app.queries.mixes import Mixes, Subject, grains, strata
from chronotopic.app.queries.periods import ERAS, Period, coarsened, periods
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.sets import ArticleSet, described, members
from chronotopic.app.queries.tally import Tally, tally
from chronotopic.app.queries.topics import Floats, known
from chronotopic.modeling.analysis.contrast import first_sets_weights
from chronotopic.modeling.analysis.moments import Moments
from chronotopic.modeling.storage.database import Snapshot

_SUBTOPICS, _WORDS, _FACET_VALUES = 12, 24, 8
_LEAST_FOR_WORDS = 3  # Fewer articles cannot show that a word is more than chance.
_ARTICLES_AN_ERA = 6  # Fewer articles would make a chart of single articles.


class ProfileTopic(Subject):
    share: float
    """Its mean proportion in the set's modelled articles."""
    contemporaries: float | None
    """The same in the other articles of the same years, weighted to the set's own years."""
    difference: float | None
    """The set less its contemporaries, in the years that have both."""
    low: float | None
    """With `high`, a 95% interval of the difference."""
    high: float | None
    clear: bool
    """If the difference holds after allowing for the number of topics."""
    shares: list[float | None]
    """Its share of the set in each of `eras`."""


class Presence(Tally):
    share: float | None
    """The set's part of the period's articles."""


class Profile(Schema):
    name: str
    documents: int
    modelled: int
    share: float
    """Its part of the archive's articles."""
    histogram: list[Presence]
    adjusted_for: Adjustment | None
    """Contemporaries are of the same year or era. If null, they are all the other articles."""
    eras: list[Period]
    """The set's own time, in periods that count its own modelled articles."""
    topics: list[ProfileTopic]
    """The largest first."""
    subtopics: list[ProfileTopic]
    """The largest few."""
    words: list[KeyWord]
    """Those that it uses more than its contemporaries do."""
    facets: list[FacetCounts]


def own_eras(s: Snapshot, n: Floats, articles: int, most: int = ERAS) -> list[Period]:
    """The time of a set with `n` articles in each stratum, cut to suit so many articles."""
    if not (s.archive.dated and n.any()):
        return []
    filled = strata(s).slices[n > 0]
    most = min(max(articles // _ARTICLES_AN_ERA, 2), most)
    return coarsened(periods(s)[filled[0] : filled[-1] + 1], most)


def _topics(
    s: Snapshot, mixes: Mixes, own: Moments, matching: Matching | None, eras: list[Period]
) -> list[ProfileTopic]:
    shares = own.sums.sum(axis=0) / own.n.sum()
    by_era = own.merged(strata(s).bins(eras), len(eras))
    curves = np.where(by_era.n[:, None] > 0, by_era.means, np.nan)
    gap = matching and matching.difference(own, mixes.table.others(own, strata(s).modelled))
    ranked = mixes.ranked(shares)
    return [
        ProfileTopic(
            **dict(mixes.shown[k]),
            share=shares[k],
            contemporaries=gap.b[k] if gap else None,
            difference=gap.a[k] - gap.b[k] if gap else None,
            low=gap.low[k] if gap else None,
            high=gap.high[k] if gap else None,
            clear=bool(gap and gap.clear[k]),
            shares=known(curves[:, k]),
        )
        for k in (
            ranked if mixes.kind == "topic" else [k for k in ranked[:_SUBTOPICS] if shares[k]]
        )
    ]


def profile_of(s: Snapshot, name: str, chosen: Mask) -> Profile:
    numbers, with_topics = np.flatnonzero(chosen), chosen & modelled(s)
    sums = [mixes.table.by_stratum(with_topics) for mixes in grains(s)]
    n = sums[0].n
    n_others = strata(s).modelled - n
    matching = match(s, n, n_others, first_sets_weights)
    eras = own_eras(s, n, int(n.sum()))
    sizes = sums[0].merged(strata(s).bins(eras), len(eras)).n
    lists = {
        mixes.kind: _topics(s, mixes, own, matching, eras)
        for mixes, own in zip(grains(s), sums, strict=True)
        if n.any()
    }
    words = []
    if matching and n.sum() >= _LEAST_FOR_WORDS:
        mine = rates(s, np.flatnonzero(with_topics), matching.article_weights(n))
        others = rates(s, np.flatnonzero(modelled(s) & ~chosen), matching.article_weights(n_others))
        words = key_words(s, mine, others, _WORDS)
    return Profile(
        name=name,
        documents=len(numbers),
        modelled=n.sum(),
        share=len(numbers) / len(chosen),
        histogram=[
            Presence(**dict(own), share=own.count / p.documents if p.documents else None)
            for own, p in zip(tally(s, numbers), periods(s), strict=True)
        ],
        adjusted_for=matching.adjusted_for if matching else None,
        eras=[
            era.model_copy(update={"modelled": int(size)})
            for era, size in zip(eras, sizes, strict=True)
        ],
        topics=lists.get("topic", []),
        subtopics=lists.get("subtopic", []),
        words=words,
        facets=facet_counts(s, chosen, _FACET_VALUES),
    )


def profile(s: Snapshot, wanted: ArticleSet) -> Profile:
    return profile_of(s, described(s, wanted), members(s, wanted))


def authors_profile(s: Snapshot, name: str) -> Profile:
    """That of one person, where the filter `author` may take in namesakes."""
    chosen = np.zeros(s.archive.documents, bool)
    chosen[authorships(s)[[find_author(s, name).id]].indices] = True
    return profile_of(s, name, chosen)
