"""What two texts have in common, in their own words."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from sqlalchemy import select

from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.topics import Topic, shown_topics
from chronotopic.app.queries.vocabulary import analyzer
from chronotopic.modeling.similarity.links import Profile
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.equivalents import equivalents
from chronotopic.modeling.storage.grains import SUBTOPICS
from chronotopic.modeling.storage.vectors import read_matrix

_REASONS, _WORDS, _OWN_WORDS = 3, 6, 4
_LEAST_PART = 0.15  # Of the likeness, for a topic or a word after the first.
# The least products of two roots. Below the first, one text has only the trace of a topic that the
# prior gives to all; the second is of two texts that are each a fifth about a subtopic.
_LEAST_TOPIC, _LEAST_SUBTOPIC = 0.05, 0.2
_LEAST_RENAMING = 0.4  # Most weaker ones are only related terms.
_SUBJECT_WORDS = 30  # Further down, a subtopic's signature has names and general words.
_MAIN_TOPICS = select(tables.words.c.topic).order_by(tables.words.c.id)


class Reason(Topic):
    """A topic that two articles share."""

    weight: float
    """The part of their likeness in topics that it accounts for."""
    words: list[str]
    """The first one's own keywords in this topic."""
    other_words: list[str]


class Renaming(Schema):
    word: str
    other_word: str


class Connection(Schema):
    """Why two articles are linked. Every word is one that its article uses."""

    subtopic: Topic | None
    """The subject that they share most, if they share one."""
    shared_words: list[str]
    renamings: list[Renaming]
    """Words of the first that stood, at another time, in the place of words of the other."""
    words: list[str]
    """The first one's words for that subject, which are not among the other's keywords."""
    other_words: list[str]


def _entries(matrix: Any, row: int = 0) -> dict[int, float]:
    part = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return dict(zip(matrix.indices[part].tolist(), matrix.data[part].tolist(), strict=True))


def _common(a: dict[int, float], b: dict[int, float]) -> list[tuple[int, float]]:
    """The terms of a dot product, largest first."""
    return sorted(((key, a[key] * b[key]) for key in a if key in b), key=lambda term: -term[1])


def _spelled(s: Snapshot, words: Iterable[int], count: int) -> list[str]:
    return [analyzer(s).words[word] for word in islice(words, count)]


def reasons(s: Snapshot, a: Profile, b: Profile) -> list[Reason]:
    """Likeness in topics is a sum with one term for each; these are its largest terms."""
    terms, shown = (a.topics * b.topics).tolist(), shown_topics(s)
    least = max(min(_LEAST_PART * sum(terms), max(terms)), _LEAST_TOPIC)
    main = s.cached("main topics", lambda: list(s.connection.scalars(_MAIN_TOPICS)))

    def own(text: Profile, topic: int) -> list[str]:
        return _spelled(s, (w for w in _entries(text.keywords) if main[w] == topic), _WORDS)

    return [
        Reason(
            id=k,
            name=shown[k].name,
            weight=terms[k] / sum(terms),
            words=own(a, k),
            other_words=own(b, k),
        )
        for k in sorted(range(len(terms)), key=terms.__getitem__, reverse=True)[:_REASONS]
        if k in shown and terms[k] >= least
    ]


def _renamings(
    s: Snapshot, ours: Iterable[int], theirs: Iterable[int], times: tuple[float, float]
) -> list[Renaming]:
    """Those that the build is fairly sure of, and that took place between the two texts."""
    words, reach = analyzer(s).words, (s.archive.era_years or 0) / 2
    if not reach or abs(times[0] - times[1]) < reach:
        return []
    others = {words[word] for word in theirs}
    then, now = ((int(time - reach), int(time + reach)) for time in times)
    return [
        Renaming(word=word, other_word=partner.word)
        for word, partners in equivalents(s, (words[w] for w in ours), then, now).items()
        for partner in partners[:1]
        if partner.word in others and partner.strength >= _LEAST_RENAMING
    ]


def connection(s: Snapshot, a: Profile, b: Profile) -> Connection:
    first, second, shown = _entries(a.keywords), _entries(b.keywords), shown_topics(s, SUBTOPICS)
    shared = _common(first, second)
    both = _common(_entries(a.subtopics), _entries(b.subtopics))
    subject = next((shown[k] for k, term in both if k in shown and term >= _LEAST_SUBTOPIC), None)
    signature = _entries(read_matrix(s, "subtopic_signatures"), subject.id) if subject else {}
    signature = dict(islice(signature.items(), _SUBJECT_WORDS))
    only_first = {word: weight for word, weight in first.items() if word not in second}
    only_second = {word: weight for word, weight in second.items() if word not in first}
    words, other_words = (
        _spelled(s, (word for word, _ in _common(own, signature)), _OWN_WORDS)
        for own in (only_first, only_second)
    )
    telling = (word for word, term in shared if term >= _LEAST_PART / 3 * shared[0][1])
    return Connection(
        subtopic=subject,
        shared_words=_spelled(s, telling, _WORDS),
        renamings=_renamings(s, only_first, only_second, (a.time, b.time))[:_REASONS],
        words=words,
        other_words=other_words,
    )
