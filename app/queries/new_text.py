"""A new text placed among the archive's topics and articles, from the database alone."""

from datetime import date

import numpy as np
from pydantic import Field

from chronotopic.app.queries.inference import LEAST_SUBTOPIC, Bag, dense_posterior
from chronotopic.app.queries.periods import periods, slice_at
from chronotopic.app.queries.schemas import Schema, Time
from chronotopic.app.queries.similar import Counterpart, Era, LinkChoice, Links, Neighbour
from chronotopic.app.queries.topics import Floats, TopicPart, parts
from chronotopic.app.queries.vocabulary import analyzer, probabilities, vocabulary
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.proportions import proportions
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS

MAX_TEXT = 500_000
_DATING_WORDS = 1_000  # The text's commonest words; each costs a read of all its curves.
_DATING_ROUNDS = 2  # The second refits the mix of topics in the period that the first found.
# A text's words are far from independent, so n of them count as n ** 0.55. Chosen on held-out
# articles, as the largest power tried whose ranges held about nine true years in ten.
_EVIDENCE_POWER = 0.55
_NO_KNOWN_WORD = "none of its words is in the model's vocabulary"


class NewText(LinkChoice):
    """The bounds on years and the paging apply to `similar`."""

    text: str = Field(max_length=MAX_TEXT)
    year: Time | None = None
    """When it was written. Without it, the year is estimated from the words."""


class Dating(Schema):
    period: str
    year: float
    log_likelihood: float
    """Of the text's words under the period's topics, per word."""


class YearRange(Schema):
    first: int
    last: int


class Placement(Schema):
    modelled: bool
    unmodelled: str | None
    """Why the text has no topics; null when it has."""
    tokens: int
    """How many of its words the model knows."""
    year: float | None
    estimated: bool = False
    """Whether `year` was estimated. It is then the best-fitting year, however slight its lead."""
    year_range: YearRange | None = None
    """When it was probably written. Null if `year` was given, or if its words cannot tell."""
    period: str | None = None
    dating: list[Dating] = Field(default=[])
    """The evidence for an estimated year."""
    dirichlet: list[float] | None = None
    """The posterior Dirichlet parameters, by topic id."""
    proportions: list[float] | None = None
    """Their mean, which is what the estimator's `transform` returns."""
    topics: list[TopicPart] = Field(default=[])
    subtopics: list[TopicPart] = Field(default=[])
    similar: list[Neighbour] = Field(default=[])
    similar_total: int = 0
    """The length of the whole list, of which `similar` is one page."""
    counterparts: list[Counterpart] = Field(default=[])
    eras: list[Era] = Field(default=[])

    @property
    def dated(self) -> bool:
        """Whether its year is known well enough to show."""
        return self.year is not None and bool(self.year_range or not self.estimated)


def _dating(s: Snapshot, words: list[int], counts: Floats) -> tuple[int, Floats]:
    """The likeliest slice that has articles, and each slice's log likelihood per word.

    It alternates between the best mix of topics and the best slice.
    """
    curves, counts = probabilities(s, words[:_DATING_WORDS]), counts[:_DATING_WORDS]
    empty = np.array([not period.modelled for period in periods(s)])
    topics = curves.mean(axis=1)
    for _ in range(_DATING_ROUNDS):
        gamma = dense_posterior(s, topics, counts)
        scores = counts @ np.log(curves @ np.float32(gamma / gamma.sum())) / counts.sum()
        best = int(np.where(empty, -np.inf, scores).argmax())
        topics = curves[:, best]
    return best, scores


def _year_range(s: Snapshot, scores: Floats, best: int, tokens: float) -> YearRange | None:
    """The central 95% of a tempered posterior over periods, unless that is most of the archive."""
    fine = periods(s)
    weights = np.exp(tokens**_EVIDENCE_POWER * (scores - scores.max()))
    mass = np.cumsum(weights * [period.modelled > 0 for period in fine])
    low, high = np.searchsorted(mass, [0.025 * mass[-1], 0.975 * mass[-1]]).tolist()
    start, end = fine[min(low, best)].start, fine[max(high, best)].end
    if end - start > (fine[-1].end - fine[0].start) / 2:
        return None
    return YearRange(first=np.floor(start), last=np.ceil(end) - 1)


def _check_year(s: Snapshot, year: float) -> None:
    """Years outside the archive are allowed, and take the topics of its nearest period."""
    fine = periods(s)
    first, last = int(min(1, fine[0].start)), int(max(date.today().year + 1, fine[-1].end))
    if not first <= year < last + 1:
        raise InputError(f"Give a year from {first} to {last}, or none to have it estimated.")


def place(s: Snapshot, new: NewText) -> Placement:
    ids, fine = vocabulary(s), periods(s)
    terms = [ids[term] for term in analyzer(s).terms(new.text)]
    year = new.year if fine else None
    if year is not None:
        _check_year(s, year)
    if not terms:
        return Placement(modelled=False, unmodelled=_NO_KNOWN_WORD, tokens=0, year=year)
    bag = Bag(s, terms)
    words, counts = bag.words, bag.counts
    dating, year_range = [], None
    if fine and year is None:
        best, scores = _dating(s, words, counts)
        year = fine[best].start
        year_range = _year_range(s, scores, best, counts[:_DATING_WORDS].sum())
        dating = [
            Dating(period=p.label, year=p.start, log_likelihood=score)
            for p, score in zip(fine, scores, strict=True)
        ]
    slice_id = 0 if year is None else slice_at(s, year)
    gamma, finer = (bag.posterior(grain, slice_id) for grain in (TOPICS, SUBTOPICS))
    mix, links = proportions(gamma), Links(s, bag.profile(gamma, finer, year or 0), new.by)
    nearest = links.best(new)
    return Placement(
        modelled=True,
        unmodelled=None,
        tokens=counts.sum(),
        year=year,
        estimated=bool(dating),
        year_range=year_range,
        period=fine[slice_id].label if fine else None,
        dating=dating,
        dirichlet=gamma.tolist(),
        proportions=mix.tolist(),
        topics=parts(s, mix, slice_id),
        subtopics=parts(s, proportions(finer), slice_id, LEAST_SUBTOPIC, SUBTOPICS),
        similar=nearest.items,
        similar_total=nearest.total,
        counterparts=links.counterparts(),
        eras=links.eras,
    )


def warm_up(s: Snapshot) -> None:
    """Load or compile the kernel before a reader has to wait for it."""
    place(s, NewText(text=next(iter(vocabulary(s)))))
