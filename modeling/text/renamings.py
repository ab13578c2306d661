"""Terms that took one another's place, as "oxygen" took that of "dephlogisticated air".

At each of several turning points, the terms that fade are compared with those that rise, by the
contexts that both sides use. Terms of one subject all look alike in this way, so a logistic model
weighs the likeness against that of rival pairs, and against other evidence: "A or B" in a text,
similar spelling and grammar, and how sharply both changed. Most terms are left without a partner.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array

from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.text import contexts
from chronotopic.modeling.text.contexts import Floats
from chronotopic.modeling.text.usage import MIN_USES, Lexicon, Usage

_ERAS, _REACH = 16, 3  # A turning point has a fifth of the archive on each side.
_TURNS = range(2, _ERAS - 1)  # Every one, or a short-lived term may fall between two.
_MIN_ARTICLES = 4  # Fewer may all be one author's.
# A term fades or rises if its rate changes so many times, and its articles by so many standard
# errors. Loose phrases are many, so they need more to stand out from chance.
_MIN_RATIO, _MIN_Z = 2.0, 2.5
_MIN_LOOSE_RATIO, _MIN_LOOSE_Z = 3.6, 3.5
_MAX_COMPARED = 3_000  # On each side of a turning point, which bounds time and memory.
_MIN_STEADY_RATIO = 0.67  # A term that loses no more than this is counted as holding its place.
_MAX_CHANGE = 3.0  # As a log ratio. Beyond it, a change only says how small the pseudo-count is.
_BACKGROUND_USES = 2_000_000  # Enough to know how common each context is.
_MIN_COSINE = 0.1  # Unrelated terms come near it by their grammar alone.
_RIVALS = 10  # A term's nearest, which are its candidates and the measure of their margins.

# Rounded from a logistic regression on 47 known renamings, 49 words that had none, and 460
# model-labelled pairs that earlier weights proposed, in the Royal Society's papers and in
# abstracts on machine learning. The benchmark reports on other words.
_INTERCEPT = -7.2
_WEIGHTS = {
    "cosine": 0.5,  # Its logarithm.
    "margin": 2.5,  # The log ratio of the cosine to those of each term's nearest rivals.
    "greater_change": 0.15,  # The log ratio of a term's rates on the two sides.
    "lesser_change": -0.3,
    # The lesser change times the log of the rarer term's articles. Raised from the fitted 0.47, as
    # a family of terms that changed together, like the names of the gases, leaves each no margin.
    "upheaval": 0.78,
    "either": 0.2,  # The logarithm of the articles that say "A or B".
    "either_twice": 1.8,
    "both": -1.3,  # The logarithm of those that say "A and B".
    "spelling": 4.2,
    "same_head": 1.0,  # If two phrases end in one word.
    "grammar": 4.35,
    "unfinished": -0.85,  # How often a phrase is only the start of a name: "hidden Markov".
}
_MAX_MARGIN = 0.8  # Beyond it lie small closed sets, such as the names of data sets.
_RIVALRY = 0.3  # A pair loses this part of what each of its terms scores more with another partner.
_CHAIN_COST = 1.0  # A gave way to B, and B to C: then A to C is this much less sure than either.
_MIN_SCORE = -1.25  # On that list, a lower score adds far more false pairs than true ones.


class Renaming(NamedTuple):
    earlier: int
    later: int
    strength: float
    """The logistic model's probability."""


def find_renamings(
    lexicon: Lexicon, usage: Usage, times: NDArray[np.float64], wanted: NDArray[np.bool_]
) -> list[Renaming]:
    """Among the `wanted` articles, whose dates are `times`."""
    pairs = candidates(lexicon, usage, times, wanted)
    return [] if pairs.is_empty() else choose(pairs)


def choose(pairs: pl.DataFrame) -> list[Renaming]:
    """The `candidates` that score well enough at any turning point, and chains of two of them."""
    score, sides = pl.col("score"), ("earlier", "later")
    linear = pl.sum_horizontal(pl.col(name) * weight for name, weight in _WEIGHTS.items())
    pairs = pairs.group_by(sides).agg(score=linear.max() + _INTERCEPT)
    shortfall = pl.sum_horizontal(score.max().over(side) - score for side in sides)
    pairs = pairs.with_columns(score - _RIVALRY * shortfall).filter(score > _MIN_SCORE)
    chains = pairs.join(pairs, left_on="later", right_on="earlier", suffix="_next").select(
        "earlier", later="later_next", score=pl.min_horizontal("score", "score_next") - _CHAIN_COST
    )
    pairs = pl.concat([pairs, chains]).group_by(sides).agg(score.max()).sort(sides)
    pairs = pairs.filter(score > _MIN_SCORE, pl.col("earlier") != pl.col("later"))
    return [Renaming(*row) for row in pairs.with_columns(score=1 / (1 + (-score).exp())).rows()]


def _eras(times: NDArray[np.float64], lengths: Floats) -> NDArray[np.intp]:
    """Each article's era. Eras are halfway between equal in years and equal in words."""
    steps = ((times - times.min()) / max(np.ptp(times), 1e-9) * 200).astype(np.intp)
    mass = np.sqrt(np.bincount(steps, lengths))
    middles = (np.cumsum(mass) - mass / 2) / mass.sum()
    return np.asarray(np.minimum(middles * _ERAS, _ERAS - 1)[steps], np.intp)


class _Side(NamedTuple):
    """The eras on one side of a turning point. Arrays have an entry for each term."""

    rates: Floats
    articles: Floats
    sampled: NDArray[np.bool_]
    """For each use of the sample, if it is from these eras."""
    background: Floats


def candidates(
    lexicon: Lexicon, usage: Usage, times: NDArray[np.float64], wanted: NDArray[np.bool_]
) -> pl.DataFrame:
    """A row for each likely pair at each turning point, with the evidence about it."""
    damped = usage.counts.astype(np.float32).sqrt()  # So that no one article makes a term common.
    era = _eras(times, damped.sum(axis=1))
    member = csr_array((np.float32(wanted), (era, np.arange(len(era)))), (_ERAS, len(era)))
    counts, articles = (member @ damped).toarray(), (member @ damped.sign()).toarray()
    sample, era_of_use = usage.sample, era.astype(np.int8)[usage.sample.documents]
    thinned = slice(None, None, len(era_of_use) // _BACKGROUND_USES + 1)
    backgrounds = np.array(
        [
            contexts.frequencies(sample.contexts[thinned][era_of_use[thinned] == e])
            for e in range(_ERAS)
        ]
    )

    def side(start: int, stop: int) -> _Side:
        eras = slice(max(start, 0), stop)
        uses = counts[eras].sum(axis=0) + 0.5
        sampled = (era_of_use >= start) & (era_of_use < stop)
        return _Side(
            uses / uses.sum(), articles[eras].sum(axis=0), sampled, backgrounds[eras].sum(axis=0)
        )

    def compare(turn: int) -> pl.DataFrame | None:
        return _compare(lexicon, usage, side(turn - _REACH, turn), side(turn, turn + _REACH))

    with thread_pool(2) as workers:  # Each holds matrices of some 100 MB.
        found = [
            part for part in workers.map(compare, ((turn,) for turn in _TURNS)) if part is not None
        ]
    if not found:
        return pl.DataFrame()
    pairs = _with_spelling(pl.concat(found), lexicon.names)
    likeness = contexts.grammatical_likeness(sample, *pairs.select("earlier", "later").to_numpy().T)
    modifies = contexts.modifier_shares(sample, len(lexicon.names))
    modifies[: len(lexicon.fold)] = 0
    return pairs.with_columns(
        grammar=likeness,
        unfinished=modifies[pairs["earlier"].to_numpy()] + modifies[pairs["later"].to_numpy()],
    )


def _changing(
    lexicon: Lexicon, usage: Usage, own: _Side, other: _Side
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The terms that are much commoner on this side, and all that are common enough on it."""
    sampled = np.bincount(usage.sample.terms[own.sampled], minlength=len(own.rates))
    usable = (own.articles >= _MIN_ARTICLES) & (sampled >= MIN_USES) & usage.stands_alone
    total = own.articles + other.articles
    share = own.articles.sum() / max(total.sum(), 1)
    z = (own.articles - share * total) / np.sqrt(share * (1 - share) * total + 1e-9)
    loose, ratio = np.arange(len(z)) >= lexicon.first_loose, own.rates / other.rates
    excess = z - np.where(loose, _MIN_LOOSE_Z, _MIN_Z)
    changing = usable & (excess > 0) & (ratio > np.where(loose, _MIN_LOOSE_RATIO, _MIN_RATIO))
    changing[np.argsort(-excess * changing, kind="stable")[_MAX_COMPARED:]] = False
    return changing, usable & (ratio > _MIN_STEADY_RATIO)


def _compare(lexicon: Lexicon, usage: Usage, before: _Side, after: _Side) -> pl.DataFrame | None:
    fading, steady_before = _changing(lexicon, usage, before, after)
    rising, steady_after = _changing(lexicon, usage, after, before)
    # A term may also give way to one that was there all along: "globules or corpuscles".
    either = usage.either >= 2
    chosen = (
        fading | (steady_before & (either @ rising)),
        rising | (steady_after & (either @ fading)),
    )
    old, new = map(np.flatnonzero, chosen)
    if not (len(old) and len(new)):
        return None
    uses = [
        usage.sample.where(np.flatnonzero(side.sampled & terms.take(usage.sample.terms)))
        for side, terms in zip((before, after), chosen, strict=True)
    ]
    cosines = contexts.cosines(uses, [old, new], [before.background, after.background])
    cosines[old[:, None] == new] = 0
    (least_of_old, usual_of_old), (least_of_new, usual_of_new) = (
        _rivals(cosines),
        _rivals(cosines.T),
    )
    near = (cosines >= least_of_old[:, None]) | (cosines >= least_of_new)
    rows, columns = np.nonzero(near)
    if not len(rows):
        return None
    a, b, cosine = old[rows], new[columns], cosines[rows, columns]
    changes = np.log([before.rates[a] / after.rates[a], after.rates[b] / before.rates[b]])
    changes = changes.clip(max=_MAX_CHANGE)
    articles = np.log(np.minimum(before.articles[a], after.articles[b]))
    return pl.DataFrame(
        {
            "earlier": a,
            "later": b,
            "cosine": np.log(cosine),
            "margin": np.log(cosine**2 / usual_of_old[rows] / usual_of_new[columns]).clip(
                max=_MAX_MARGIN
            ),
            "lesser_change": changes.min(axis=0),
            "greater_change": changes.max(axis=0),
            "upheaval": changes.min(axis=0).clip(0) * (articles - 2).clip(0),
            "either": np.log1p(usage.either[a, b], dtype=float),
            "either_twice": np.float32(usage.either[a, b] >= 2),
            "both": np.log1p(usage.both[a, b], dtype=float),
        }
    )


def _rivals(cosines: Floats) -> tuple[Floats, Floats]:
    """For each row, the least cosine that makes a candidate, and the mean of its largest."""
    count = min(_RIVALS, cosines.shape[1])
    largest = np.partition(np.ascontiguousarray(cosines), -count)[:, -count:]
    usual = largest.sum(axis=1) / _RIVALS
    return np.maximum(largest[:, 0], _MIN_COSINE), np.maximum(usual, _MIN_COSINE / 2)


def _with_spelling(pairs: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """Adds the evidence of the names themselves, and drops a phrase paired with its own word."""
    a, b = (pl.Series(names).gather(pairs[side]) for side in ("earlier", "later"))
    letters = [name.str.replace(" ", "").to_list() for name in (a, b)]
    likeness = cpdist(*letters, scorer=Levenshtein.normalized_similarity)
    a, b = a.str.split(" "), b.str.split(" ")
    shared = a.list.set_intersection(b).list.len()
    return pairs.with_columns(
        spelling=np.maximum(2 * likeness - 1, 0) * (shared == 0).to_numpy(),
        same_head=(a.list.last() == b.list.last()).cast(pl.Float32),
    ).filter((shared < a.list.len()) & (shared < b.list.len()))
