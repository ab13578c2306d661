"""What the form that chooses a set of articles needs."""

from typing import Any

from chronotopic.app.queries.facets import owners_facets, venue_facet
from chronotopic.app.queries.topics import sorted_topics
from chronotopic.modeling.storage.database import Snapshot

_LONGEST_MENU = 300  # A facet with more values gets a text box.


def menus(s: Snapshot) -> dict[str, Any]:
    """The topics, and each facet as its label, its parameter and its values or None."""

    def make() -> dict[str, Any]:
        facets = [
            (f.name, f.parameter, sorted(f.values) if len(f.values) <= _LONGEST_MENU else None)
            for f in (venue_facet(s), *owners_facets(s))
            if f.values
        ]
        return {"topics": sorted_topics(s, "name"), "facets": facets}

    return s.cached("set menus", make)
