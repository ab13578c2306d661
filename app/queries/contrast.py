"""Two sets of articles side by side."""

import numpy as np

from chronotopic.app.queries.articles import Numbers, largest, modelled, proportions
from chronotopic.app.queries.facets import Mask
from chronotopic.app.queries.key_words import BUDGET, KeyWord, key_words, rates
from chronotopic.app.queries.matching import Adjustment, Matching, match
from chronotopic.app.queries.mixes import Mixes, Subject, grains, strata
from chronotopic.app.queries.profile import own_eras
from chronotopic.app.queries.schemas import Schema, Text
from chronotopic.app.queries.sets import ArticleSet, described, members, parse_set
from chronotopic.app.queries.topics import Floats, Topic, known
from chronotopic.modeling.analysis.contrast import divergence, regression_weights
from chronotopic.modeling.analysis.moments import Difference, Moments
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.database import Snapshot

_SUBTOPICS, _WORDS, _SHARED_TOPICS, _TOPIC_WORDS = 14, 16, 3, 8
_ON_TOPIC = 0.2  # An article with this much of a topic takes many of its words from it.
_LEAST_ARTICLES = 3
_OWN_WORDS = 500  # A topic's most probable, of those that it uses more than topics do on average.


class Sets(Schema):
    a: Text = ""
    """A set's query string, such as `author=Faraday&topic=3`. Empty is the whole archive."""
    b: Text = ""
    """The other set's."""


class Side(Schema):
    name: str
    documents: int
    compared: int
    """Its modelled articles, less those set aside as shared or without contemporaries."""
    words: list[KeyWord]
    """Those that it uses more than the other set. None are listed if no difference is clear."""


class TopicDifference(Subject):
    a: float
    """Its share of the first set, with the years weighted alike in both."""
    b: float
    difference: float
    """`a` less `b`."""
    low: float
    """With `high`, a 95% interval."""
    high: float
    clear: bool
    """If the difference holds after allowing for the number of topics."""


class Wording(Topic):
    """The words of one topic that each set's articles on it use more than the other's."""

    a: list[KeyWord]
    b: list[KeyWord]


class Divergence(Schema):
    period: str
    year: float
    end: float
    divergence: float | None
    """Jensen-Shannon's, in bits, between the sets' mean topics. Null if either has under two."""
    chance: float | None
    """What a random split of the same articles would give."""
    a: int
    """The first set's articles."""
    b: int


class Contrast(Schema):
    a: Side
    b: Side
    shared: int
    """Articles in both. They count for a set that lies within the other, and else for neither."""
    adjusted_for: Adjustment | None
    """Null if the sets hardly overlap in time, so that differences may be those of their times."""
    topics: list[TopicDifference]
    """From the most favoured by `a` to the most favoured by `b`."""
    subtopics: list[TopicDifference]
    """Those that differ most, in the same order."""
    wording: list[Wording]
    """For the topics that the sets share most."""
    divergence: list[Divergence]


def _differences(mixes: Mixes, gap: Difference) -> list[TopicDifference]:
    value = gap.value
    ranked = mixes.ranked(value)
    if mixes.kind == "subtopic":
        surest = mixes.ranked(np.maximum(gap.low, -gap.high))[:_SUBTOPICS]
        kept = {k for k in surest if gap.low[k] > 0 or gap.high[k] < 0}
        kept.update(mixes.ranked(np.abs(value))[: _SUBTOPICS // 2])
        ranked = [k for k in ranked if k in kept]
    return [
        TopicDifference(
            **dict(mixes.shown[k]),
            **{name: column[k].item() for name, column in gap._asdict().items()},
            difference=value[k],
        )
        for k in ranked
    ]


def _words(
    s: Snapshot, sides: list[Mask], weights: list[Floats], limit: int, topic: int | None = None
) -> list[list[KeyWord]]:
    """Each side's key words. With `topic`, only among that topic's own."""

    def own_words() -> Numbers:
        topics = s.array("topic_words")
        return largest(topics[topic] * (topics[topic] >= topics.mean(axis=0)), _OWN_WORDS)

    among = None if topic is None else s.cached(("own words", topic), own_words)
    budget = BUDGET if topic is None else BUDGET // 3
    a, b = (rates(s, np.flatnonzero(m), w, budget) for m, w in zip(sides, weights, strict=True))
    return [key_words(s, a, b, limit, among), key_words(s, b, a, limit, among)]


def _wording(s: Snapshot, sides: list[Mask], gap: Difference) -> list[Wording]:
    mixes, layers, found = grains(s)[0], strata(s), []
    for k in mixes.ranked(np.minimum(gap.a, gap.b))[:_SHARED_TOPICS]:
        on_topic = [side & (proportions(s)[:, k] >= _ON_TOPIC) for side in sides]
        sizes = [np.bincount(layers.of_article[m], minlength=len(layers.times)) for m in on_topic]
        matching = match(s, sizes[0], sizes[1], regression_weights)
        if matching and min(map(matching.compared, sizes)) >= _LEAST_ARTICLES:
            weights = [matching.article_weights(n) for n in sizes]
            a, b = _words(s, on_topic, weights, _TOPIC_WORDS, k)
            found.append(Wording(**dict(mixes.shown[k]), a=a, b=b))
    return found


def _divergence(s: Snapshot, a: Moments, b: Moments, matching: Matching) -> list[Divergence]:
    if not matching.adjusted_for:
        return []
    common = (a.n + b.n) * (matching.weights[matching.groups] > 0)
    eras = own_eras(s, common, min(matching.compared(a.n), matching.compared(b.n)))
    a, b = (side.merged(strata(s).bins(eras), len(eras)) for side in (a, b))
    values = zip(eras, *map(known, divergence(a, b)), a.n, b.n, strict=True)
    return [
        Divergence(period=p.label, year=p.start, end=p.end, divergence=d, chance=c, a=n_a, b=n_b)
        for p, d, c, n_a, n_b in values
    ]


def contrast_between(s: Snapshot, names: tuple[str, str], chosen: tuple[Mask, Mask]) -> Contrast:
    for name, one in zip(names, chosen, strict=True):
        if not (one & modelled(s)).any():
            raise InputError(f"The set {name} has no article with topics; loosen its filters.")
    a, b = (one & modelled(s) for one in chosen)
    only_a, only_b = a & ~b, b & ~a
    sides = [only_a if only_a.any() else a, only_b if only_b.any() else b]
    sums = [[mixes.table.by_stratum(side) for side in sides] for mixes in grains(s)]
    sizes = [side.n for side in sums[0]]
    matching = match(s, sizes[0], sizes[1], regression_weights)
    assert matching  # Neither side is empty.
    gaps = [matching.difference(*pair) for pair in sums]
    lists = {m.kind: _differences(m, gap) for m, gap in zip(grains(s), gaps, strict=True)}
    words = _words(s, sides, [matching.article_weights(n) for n in sizes], _WORDS)
    wording = _wording(s, sides, gaps[0])
    if not (any(gap.clear.any() for gap in gaps) or any(w.clear for own in words for w in own)):
        # Among thousands of words, some always differ a little.
        words, wording = [[], []], [t.model_copy(update={"a": [], "b": []}) for t in wording]
    side_a, side_b = (
        Side(name=name, documents=one.sum(), compared=matching.compared(n), words=own)
        for name, one, n, own in zip(names, chosen, sizes, words, strict=True)
    )
    return Contrast(
        a=side_a,
        b=side_b,
        shared=(chosen[0] & chosen[1]).sum(),
        adjusted_for=matching.adjusted_for,
        topics=lists["topic"],
        subtopics=lists.get("subtopic", []),
        wording=wording,
        divergence=_divergence(s, sums[0][0], sums[0][1], matching),
    )


def contrast_of(s: Snapshot, a: ArticleSet, b: ArticleSet) -> Contrast:
    return contrast_between(s, (described(s, a), described(s, b)), (members(s, a), members(s, b)))


def contrast(s: Snapshot, sets: Sets) -> Contrast:
    return contrast_of(s, parse_set(s, sets.a), parse_set(s, sets.b))
