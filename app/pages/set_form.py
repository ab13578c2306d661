"""What the form that chooses a set of articles needs."""

from typing import Any

from chronotopic.app.queries.facets import owners_facets, venue_facet
from chronotopic.app.queries.topics import Topic, shown_topics, sorted_topics, topic_rows
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import SUBTOPICS

_LONGEST_MENU = 300  # A facet with more values gets a text box.


def menus(s: Snapshot) -> dict[str, Any]:
    """The topics, each one's subtopics, and each facet's label, parameter and values or None."""

    def make() -> dict[str, Any]:
        facets = [
            (f.name, f.parameter, sorted(f.values) if len(f.values) <= _LONGEST_MENU else None)
            for f in (venue_facet(s), *owners_facets(s))
            if f.values
        ]
        subtopics: dict[int, list[Topic]] = {}
        for one in sorted(shown_topics(s, SUBTOPICS).values(), key=lambda one: one.name):
            subtopics.setdefault(topic_rows(s, SUBTOPICS)[one.id].parent, []).append(one)
        return {"topics": sorted_topics(s, "name"), "subtopics": subtopics, "facets": facets}

    return s.cached("set menus", make)
