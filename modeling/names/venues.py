"""One name for a venue, however its sources capitalise and punctuate it."""

import re
from collections import Counter
from collections.abc import Iterable

from chronotopic.modeling.names.personal import fold


def venue_key(name: str) -> str:
    """Equal for "WALL ECOLOGY & ROOFS" and "The Wall Ecology and Roofs.", but not C and C++."""
    name = re.sub(r"^the\s", "", name.strip(), flags=re.IGNORECASE)
    return fold(name.replace("&", "and").replace("+", "plus").replace("#", "sharp")) or name


def usual_spellings(venues: Iterable[str]) -> dict[str, str]:
    """For each spelling, its venue's commonest one, preferring mixed case to capitals."""
    uses = Counter(venues)
    ranked = sorted(uses, key=lambda name: (name.isupper(), name.islower(), -uses[name], name))
    usual: dict[str, str] = {}
    return {name: usual.setdefault(venue_key(name), name) for name in ranked}
