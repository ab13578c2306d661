"""Terms that took one another's place, as "oxygen" took that of "dephlogisticated air".

Each term has one context vector for the whole archive, and is paired with the most similar terms
of an earlier and of a later time, so a slow change is found as well as a sudden one. Terms of one
subject all look alike in this way, so a logistic model weighs the likeness against that of rival
pairs, and against other evidence: "A or B" in a text, similar spelling and grammar, and how the
two terms' rates changed. Most terms are left without a partner.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array

from chronotopic.modeling.compute.sparse import membership, with_values
from chronotopic.modeling.text import contexts
from chronotopic.modeling.text.contexts import Floats
from chronotopic.modeling.text.usage import MIN_USES, Lexicon, Usage

Terms = NDArray[np.intp]

_ERAS, _REACH = 16, 3  # Rates near a turning point are from a fifth of the archive on each side.
_PERIODS = 4  # Longer than eras, so that each has enough uses to say how common a context is.
_MIN_ARTICLES = 5  # Fewer may all be one author's.
_MAX_COMPARED = 24_000  # The time goes as its square. More found no more known renamings.
_STEADY_UNEVENNESS = 0.1  # Keeps a common, steady term, to which another may have given way.
_LOOSE_PRIORITY = 2 / 3  # Most loose phrases are turns of speech.
_MIN_SHIFT = 0.1  # Of the archive's span, between two terms' mean dates. Less is often chance.
_NEIGHBOURS = 20  # A term's candidates in each direction of time.
_RIVALS = 10  # The nearest of them, whose mean cosine is the measure of a margin.
_MIN_COSINE = 0.1  # Unrelated terms come near it by their grammar alone.
_MIN_MARGIN = -0.3  # Other evidence hardly ever makes up for less.
_MAX_MARGIN = 0.8  # Beyond it lie small closed sets, such as the names of data sets.
_MIN_CHANGE = 0.4  # As a log ratio of rates: half as much again. Less is often chance.
_PSEUDO_LINKS = 3.0  # So that a term's only link is not taken as certain.

# Rounded from a logistic regression on the candidates of 148 known renamings and of 67 words that
# had none, several hundred model-labelled pairs that earlier weights proposed, and 4,000 random
# candidates taken as false, in the Royal Society's papers and in abstracts on machine learning.
_INTERCEPT = -16.75
_WEIGHTS = {
    "margin": 3.15,  # The log ratio of the cosine to those of each term's nearest rivals.
    "shift": 5.9,  # Between the two terms' mean dates.
    "fall": 1.1,  # The log ratio of the earlier term's rates across the turning point, up to 1.
    "growth": 0.5,  # The log ratio of the later term's rate after it to the earlier one's before.
    "articles": 0.83,  # The logarithm of those of the rarer term, on its own side.
    "either": 6.0,  # How much the texts say "A or B".
    "both": -12.7,  # How much they say "A and B".
    "grammar": 7.8,
    "repetition": 3.1,  # An article repeats the name of its subject, but not a turn of speech.
    "loose": -0.5,  # For each that is a loose phrase.
    "spelling": 4.5,
    "shared_word": 1.7,  # If two phrases have a word in common.
    "word_and_phrase": 0.7,  # If one is a word and the other a phrase.
}
_RIVALRY = 0.2  # A pair loses this part of what each of its terms scores more with another partner.
_MIN_SCORE = -1.4  # About nine in ten of the words that had no other name are then given none.


class Renaming(NamedTuple):
    earlier: int
    later: int
    strength: float
    """The logistic model's probability."""


class _History(NamedTuple):
    """Each term's use in each era: arrays of (terms, eras)."""

    uses: Floats
    articles: Floats
    profiles: Floats
    """Its rates, scaled to add up to one."""

    @property
    def dates(self) -> NDArray[np.float64]:
        """The mean of each profile, from 0 for the first era to 1 for the last."""
        return self.profiles @ np.linspace(0, 1, self.profiles.shape[1])


def find_renamings(
    lexicon: Lexicon, usage: Usage, times: NDArray[np.float64], wanted: NDArray[np.bool_]
) -> list[Renaming]:
    """Among the `wanted` articles, whose dates are `times`."""
    pairs = candidates(lexicon, usage, times, wanted)
    if pairs.is_empty():
        return []
    score, sides = pl.col("score"), ("earlier", "later")
    linear = pl.sum_horizontal(pl.col(name) * weight for name, weight in _WEIGHTS.items())
    shortfall = pl.sum_horizontal(score.max().over(side) - score for side in sides)
    pairs = pairs.select(*sides, score=linear + _INTERCEPT)
    pairs = pairs.with_columns(score - _RIVALRY * shortfall).filter(score > _MIN_SCORE).sort(sides)
    return [Renaming(*row) for row in pairs.with_columns(score=1 / (1 + (-score).exp())).rows()]


def candidates(
    lexicon: Lexicon, usage: Usage, times: NDArray[np.float64], wanted: NDArray[np.bool_]
) -> pl.DataFrame:
    """A row for each likely pair, with the evidence about it."""
    # Square roots, so that no one article makes a term common.
    damped = with_values(usage.counts, np.sqrt(usage.counts.data, dtype=np.float32))
    era = _eras(times, damped.sum(axis=1))
    history = _history(damped, np.where(wanted, era, -1))
    terms = _compared(lexicon, usage, history)
    if not len(terms):
        return pl.DataFrame()
    vectors = contexts.vectors(usage.sample, terms, era * _PERIODS // _ERAS)
    pairs = _neighbours(vectors, terms, history.dates[terms])
    if pairs.is_empty():
        return pairs
    a, b = pairs["earlier"].to_numpy(), pairs["later"].to_numpy()
    repetition = history.uses.sum(axis=1) / history.articles.sum(axis=1).clip(1)
    pairs = pairs.with_columns(
        **_succession(history, a, b),
        either=_link_share(usage.either, lexicon, a, b),
        both=_link_share(usage.both, lexicon, a, b),
        grammar=contexts.grammatical_likeness(usage.sample, a, b),
        repetition=np.log(np.minimum(repetition[a], repetition[b])),
        loose=np.sum([a >= lexicon.first_loose, b >= lexicon.first_loose], axis=0),
    )
    # Unless the names themselves are tied, a term that held steady was only the other's companion.
    tied = pl.sum_horizontal("either", "spelling", "shared_word") > 0
    changed = pl.min_horizontal("fall", "rise") > _MIN_CHANGE
    return _with_spelling(pairs, lexicon.names).filter(tied | changed)


def _eras(times: NDArray[np.float64], lengths: Floats) -> NDArray[np.intp]:
    """Each article's era. Eras are halfway between equal in years and equal in words."""
    steps = ((times - times.min()) / max(np.ptp(times), 1e-9) * 200).astype(np.intp)
    mass = np.sqrt(np.bincount(steps, lengths))
    middles = (np.cumsum(mass) - mass / 2) / mass.sum()
    return np.asarray(np.minimum(middles * _ERAS, _ERAS - 1)[steps], np.intp)


def _history(counts: csr_array, era: NDArray[np.intp]) -> _History:
    """Articles of era -1 are left out, and so are eras without a word."""
    member = membership(era, _ERAS)
    uses, articles = ((member @ part).toarray() for part in (counts, counts.sign()))
    used = uses.any(axis=1)
    uses, articles = uses[used].T, articles[used].T
    rates = uses / uses.sum(axis=0)
    return _History(uses, articles, rates / rates.sum(axis=1, keepdims=True).clip(1e-30))


def _compared(lexicon: Lexicon, usage: Usage, history: _History) -> Terms:
    """The terms whose use most surely changes with time, in the order of their dates."""
    articles, dates = history.articles.sum(axis=1), history.dates
    sampled = np.bincount(usage.sample.terms, minlength=len(dates))
    terms = np.flatnonzero((articles >= _MIN_ARTICLES) & (sampled >= MIN_USES) & usage.stands_alone)
    unevenness = np.abs(history.profiles[terms] - 1 / history.profiles.shape[1]).sum(axis=1)
    priority = np.sqrt(articles[terms]) * (unevenness + _STEADY_UNEVENNESS)
    priority[terms >= lexicon.first_loose] *= _LOOSE_PRIORITY
    terms = terms[np.argsort(-priority, kind="stable")[:_MAX_COMPARED]]
    return terms[np.argsort(dates[terms], kind="stable")]


def _neighbours(vectors: csr_array, terms: Terms, dates: NDArray[np.float64]) -> pl.DataFrame:
    """Pairs of similar terms of different dates, and by how much they beat each term's rivals."""
    limits = np.searchsorted(dates, dates - _MIN_SHIFT)
    before, after = contexts.nearest_apart(vectors, limits, _NEIGHBOURS)
    found = after.matrix(len(terms)).maximum(before.matrix(len(terms)).T).tocoo()
    margins = np.log(
        [
            found.data / best.values[:, :_RIVALS].mean(axis=1).clip(_MIN_COSINE / 2)[side]
            for best, side in ((after, found.row), (before, found.col))
        ]
    )
    return pl.DataFrame(
        {
            "earlier": terms[found.row],
            "later": terms[found.col],
            "margin": margins.sum(axis=0).clip(max=_MAX_MARGIN),
        }
    ).filter(found.data > _MIN_COSINE, pl.col("margin") > _MIN_MARGIN)


def _succession(history: _History, a: Terms, b: Terms) -> dict[str, NDArray[np.floating]]:
    """How terms `a` gave way to terms `b`, at the turning point that parts each pair best."""
    lead = np.cumsum(history.profiles[a] - history.profiles[b], axis=1)
    turn, eras = lead.argmax(axis=1) + 1, lead.shape[1]
    rows, words = np.arange(len(turn)), history.uses.sum(axis=0, keepdims=True)

    def sides(by_era: Floats, terms: Terms, reach: int) -> NDArray[np.float64]:
        """Two rows: the sums over so many eras before the turning point, and after it."""
        running = np.pad(by_era[terms], ((0, 0), (1, 0))).cumsum(axis=1)
        bounds = np.clip([turn - reach, turn, turn + reach], 0, eras)
        return np.asarray(np.diff(running[rows, bounds], axis=0))

    def log_rates(terms: Terms, reach: int) -> NDArray[np.float64]:
        totals = sides(words, np.zeros_like(terms), reach)
        return np.asarray(np.log((sides(history.uses, terms, reach) + 0.5) / (totals + 1)))

    held = sides(history.articles, a, _REACH)[0], sides(history.articles, b, _REACH)[1]
    return {
        "shift": history.dates[b] - history.dates[a],
        "fall": -np.diff(log_rates(a, eras), axis=0)[0].clip(-1, 1),
        "rise": np.diff(log_rates(b, eras), axis=0)[0].clip(-1, 1),
        "growth": log_rates(b, _REACH)[1] - log_rates(a, _REACH)[0],
        "articles": np.log1p(np.minimum(*held)),
    }


def _link_share(links: csr_array, lexicon: Lexicon, a: Terms, b: Terms) -> NDArray[np.float64]:
    """The root of each pair's share of all the links of its two terms."""
    # Phrases with one head are linked by their first words: "sulphuric and muriatic acids".
    words = np.arange(len(lexicon.fold))
    first, head = (np.append(words, column) for column in lexicon.pairs.T)
    shortened = (np.where(head[a] == head[b], first[term], term) for term in (a, b))
    totals = links.sum(axis=1) + _PSEUDO_LINKS
    shares = [links[x, y] / np.sqrt(totals[x] * totals[y]) for x, y in ((a, b), shortened)]
    return np.asarray(np.sqrt(np.maximum(*shares)))


def _with_spelling(pairs: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """Adds the evidence of the names themselves, and drops a phrase paired with its own word."""
    a, b = (pl.Series(names).gather(pairs[side]) for side in ("earlier", "later"))
    letters = [name.str.replace(" ", "").to_list() for name in (a, b)]
    likeness = cpdist(*letters, scorer=Levenshtein.normalized_similarity)
    a, b = a.str.split(" "), b.str.split(" ")
    shared = a.list.set_intersection(b).list.len()
    return pairs.with_columns(
        spelling=np.maximum(2 * likeness - 1, 0) * (shared == 0).to_numpy(),
        shared_word=shared,
        word_and_phrase=a.list.len() != b.list.len(),
    ).filter((shared < a.list.len()) & (shared < b.list.len()))
