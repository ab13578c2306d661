"""A set of articles: any mix of filters. Search, profiles, contrasts and trends all start here."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from chronotopic.app.queries.articles import Numbers, subject_shares
from chronotopic.app.queries.authors import by_namesakes, written_by
from chronotopic.app.queries.facets import Mask, owners_facets, venue_facet
from chronotopic.app.queries.periods import Years
from chronotopic.app.queries.schemas import Text
from chronotopic.app.queries.topics import MIN_SHARE, find_topic
from chronotopic.app.text import percent
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS, Grain
from chronotopic.modeling.storage.privacy import column_key
from chronotopic.modeling.storage.query import Field as QueryField
from chronotopic.modeling.storage.search import search

_MAX_ALTERNATIVES = 50  # Each author costs a query.


def _alternatives(given: Any) -> list[str]:
    """One value or several, without the blank ones."""
    values = given if isinstance(given, list | tuple | set) else [given]
    return [str(value) for value in values if value is not None and str(value).strip()]


AnyOf = Annotated[
    tuple[Text, ...], Field(max_length=_MAX_ALTERNATIVES), BeforeValidator(_alternatives)
]
_ANY_OF: TypeAdapter[tuple[str, ...]] = TypeAdapter(AnyOf)


class ArticleSet(Years):
    """Besides these fields, each of the owner's facets is a filter under its own name."""

    model_config = ConfigDict(extra="allow")

    q: Text = ""
    """Words, "phrases" and prefix*, with AND, OR, NOT, brackets, `title:` and `author:`."""
    titles_only: bool = False
    """Look for `q` in titles alone."""
    topic: int | None = None
    """Only articles in which this topic has at least `min_share`."""
    subtopic: int | None = None
    """The same for a subtopic."""
    min_share: float = Field(default=MIN_SHARE, ge=0, le=1)
    author: AnyOf = ()
    """A full name, or whole words of one. Repeat it for any of several, as with every facet."""
    venue: AnyOf = ()
    """A journal's whole name, in any case."""

    def settled(self, s: Snapshot, strict: bool = False) -> Self:
        """With facets under their own names. Other extras are dropped, or refused if `strict`."""
        known = {column_key(facet.parameter): facet.parameter for facet in owners_facets(s)}
        facets: dict[str, tuple[str, ...]] = {}
        for name, given in (self.model_extra or {}).items():
            if parameter := known.get(column_key(name)):
                try:
                    facets[parameter] = _ANY_OF.validate_python(given)
                except ValidationError:
                    raise InputError(f"“{name}” has too many values, or one too long.") from None
            elif strict:
                names = ", ".join([*ArticleSet.model_fields, *known.values()])
                raise InputError(f"There is no filter “{name}”; the filters are {names}.")
        own = {name: getattr(self, name) for name in type(self).model_fields}
        own.update((name, values) for name, values in facets.items() if values)
        return self.model_construct(**own)

    @property
    def filters(self) -> dict[str, Any]:
        """The parameters that select the set, without those of a view of it."""
        view = type(self).model_fields.keys() - ArticleSet.model_fields.keys()
        return self.model_dump(exclude_defaults=True, exclude=view)

    @property
    def subjects(self) -> list[tuple[Grain, int]]:
        """The topic and the subtopic that are filtered by, the finer last."""
        given = (TOPICS, self.topic), (SUBTOPICS, self.subtopic)
        return [(grain, k) for grain, k in given if k is not None]

    def at_any_time(self) -> Self:
        return self.model_copy(update=dict.fromkeys(Years.model_fields))


def parse_set(s: Snapshot, given: str | Mapping[str, Any]) -> ArticleSet:
    """A set from its query string, its page's whole address, or a dict of filters."""
    if isinstance(given, str):
        query = given
        if given.startswith(("?", "/", "http:", "https:")):
            page, _, query = given.partition("?")
            if page and not page.endswith(("/documents", "/profile", "/trends")):
                raise InputError("Give the address of a search, a profile or trends as a set.")
        repeated = defaultdict(list)
        for name, value in parse_qsl(query.partition("#")[0], keep_blank_values=True):
            if name not in ("sort", "limit", "offset", "words") and (value or "=" not in query):
                repeated[name].append(value)
        given = {k: values if values[1:] else values[0] for k, values in repeated.items()}
    try:
        return ArticleSet.model_validate(given).settled(s, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"In a set's “{first['loc'][0]}”: {first['msg']}.") from None


def _allowed(s: Snapshot, wanted: ArticleSet) -> Mask:
    """The articles that pass every filter but `q`."""
    allowed = wanted.mask(s)
    for grain, topic in wanted.subjects:
        shares = subject_shares(s, grain, topic)
        allowed &= (shares > 0) & (shares >= wanted.min_share)
    if wanted.venue:
        allowed &= venue_facet(s).having(wanted.venue)
    if wanted.author:
        allowed &= _mask(s, np.concatenate([written_by(s, a.strip()) for a in wanted.author]))
    chosen = wanted.settled(s).model_extra if wanted.model_extra else None
    for facet in owners_facets(s):
        if chosen and facet.parameter in chosen:
            allowed &= facet.having(chosen[facet.parameter])
    return allowed


def _mask(s: Snapshot, numbers: Numbers) -> Mask:
    found = np.zeros(s.archive.documents, bool)
    found[numbers] = True
    return found


def ranked(s: Snapshot, wanted: ArticleSet) -> Numbers:
    """The set's articles, the best match for `q` first, or else the oldest."""
    allowed = _allowed(s, wanted)
    if not wanted.q.strip():
        return np.flatnonzero(allowed)
    field: QueryField = "title" if wanted.titles_only else "any"
    hits = search(s, wanted.q, field=field, authors=partial(by_namesakes, s))
    return hits[allowed[hits]]


def members(s: Snapshot, wanted: ArticleSet) -> Mask:
    """Which articles are in the set."""
    return _mask(s, ranked(s, wanted)) if wanted.q.strip() else _allowed(s, wanted)


def described(s: Snapshot, wanted: ArticleSet) -> str:
    """A name for the set, such as "Michael Faraday · current, wire · 1820–1860"."""
    parts = [" or ".join(wanted.author)]
    if wanted.q.strip():
        parts.append(f"“{wanted.q.strip()}”" + " in titles" * wanted.titles_only)
    for grain, topic in wanted.subjects:
        least = f" (from {percent(wanted.min_share)})" * ("min_share" in wanted.filters)
        parts.append(find_topic(s, topic, grain).name + least)
    parts += map(" or ".join, (wanted.venue, *(wanted.settled(s).model_extra or {}).values()))
    first, last = (
        next((f"{bound:g}" for bound in bounds if bound is not None), "")
        for bounds in ((wanted.time_from, wanted.year_from), (wanted.time_to, wanted.year_to))
    )
    if not any(parts) and (first or last) and not (first and last):
        return f"Articles from {first}" if first else f"Articles up to {last}"
    if first and last:
        parts.append(first if first == last else f"{first}–{last}")
    else:
        parts += [first and f"from {first}", last and f"up to {last}"]
    return " · ".join(filter(None, parts)) or "All articles"
