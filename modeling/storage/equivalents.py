"""What a term was called at another time, from the renamings that the build found."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.uses import uses_of

Span = tuple[int | None, int | None]
"""A first and a last year. None leaves that end open."""

_MIN_ARTICLES = 2  # One article may be quoting an older name, or coining one that nobody took up.
_MIN_SHARE = 0.1  # Of the articles with the term itself. Below it, the term was its own name.
_MIN_OF_BEST = 0.25  # A partner far weaker than the best is seldom more than a related term.


class Equivalent(NamedTuple):
    word: str
    strength: float
    """From 0 to 1: how sure the build is that the two terms took one another's place."""
    earlier: bool
    """If it came before the term that was asked about."""
    documents: int
    """The articles that hold it in the years asked for."""


def has_renamings(snapshot: Snapshot) -> bool:
    """False for an archive of the first format, which needs a new build to have them."""
    return snapshot.report("renamings") is not None


def equivalents(
    snapshot: Snapshot, words: Iterable[str], from_years: Span | None, to_years: Span | None
) -> dict[str, list[Equivalent]]:
    """For those of the terms that have any, what stood in their place in `to_years`, best first.

    The terms are as the analyzer gives them, and were used in `from_years`. Without `from_years`,
    the rest of the archive is meant; without `to_years`, any time.
    """
    partners = snapshot.cached("renamings", lambda: _partners(snapshot))
    found = {}
    for word in words:
        items = []
        for other, strength, earlier in partners.get(word, ()):
            own, theirs = years_of(snapshot, word), years_of(snapshot, other)
            own_then, theirs_then = _within(own, to_years), _within(theirs, to_years)
            own_now, theirs_now = _within(own, from_years), _within(theirs, from_years)
            if to_years is None or (
                theirs_then >= max(_MIN_ARTICLES, _MIN_SHARE * own_then)
                and theirs_then * own_now > theirs_now * own_then
            ):
                items.append(Equivalent(other, strength, earlier, theirs_then))
        if items:
            found[word] = [e for e in items if e.strength >= _MIN_OF_BEST * items[0].strength]
    return found


def years_of(snapshot: Snapshot, term: str) -> NDArray[np.int32]:
    """The years of the articles that hold a term of some renaming, ascending."""
    return snapshot.cached(
        ("years of", term), lambda: snapshot.array("years")[uses_of(snapshot, term).documents]
    )


def _within(years: NDArray[np.int32], span: Span | None) -> int:
    first, last = span or (None, None)
    start = 0 if first is None else np.searchsorted(years, first)
    stop = len(years) if last is None else np.searchsorted(years, last, "right")
    return max(int(stop - start), 0)


def _partners(snapshot: Snapshot) -> dict[str, list[tuple[str, float, bool]]]:
    found = defaultdict(list)
    pairs = sorted(snapshot.report("renamings") or (), key=lambda pair: -pair[2])
    for earlier, later, strength in pairs:
        found[later].append((earlier, strength, True))
        found[earlier].append((later, strength, False))
    return dict(found)
