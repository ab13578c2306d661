"""Several terms plotted as one line, as in `gan + generative adversarial`."""

import re
from typing import Any

from chronotopic.app.queries.word import word_query

_JOINER = re.compile(r"[+|]| OR ")
JOINER = " + "


def alternatives(typed: str) -> list[str]:
    """The terms of one line. A term that only ends in a plus sign, as C++ does, stays whole."""
    terms = list(filter(None, map(str.strip, _JOINER.split(typed))))
    return terms if len(terms) != 1 else [typed.strip()]


def line_query(line: str) -> str:
    """The search for the articles that hold any of a line's terms."""
    return " OR ".join(word_query(term.replace('"', " ")) for term in alternatives(line))


def with_word(filters: dict[str, Any], line: str) -> dict[str, Any]:
    """A set's filters, narrowed to the articles that hold any of a line's terms."""
    if not filters.get("q"):
        return filters | {"q": line_query(line)}
    return filters | {"q": f"({filters['q']}) ({line_query(line)})"}
