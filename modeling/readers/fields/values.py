"""Cells as plain text, whatever type or nesting their format gave them."""

from datetime import date, datetime
from typing import Any

_MAX_DEPTH = 8  # Of lists within lists. Real records have two or three.

_BLANKS = {"", "na", "n/a", "nan", "null", "none", "not available", "no text", "abstract"}
_BLANKS |= {f"no abstract{end}" for end in ("", " available", " is available", " provided")}
_BLANKS |= {
    f"abstract {end}" for end in ("not available", "unavailable", "is not available", "missing")
}


def flatten(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested objects as dotted names. Objects keyed by words stay whole."""
    if not prefix and dict not in map(type, record.values()):
        return record
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict) and not name.endswith(("gramCount", "_index", "_counts")):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def lookup(record: Any, name: str) -> Any:
    """A field by its dotted name. In a list, a number picks one item and a name goes into each."""
    if isinstance(record, dict) and name in record:
        return record[name]
    step, _, rest = name.partition(".")
    if isinstance(record, dict):
        return lookup(record.get(step), rest) if rest else None
    if not isinstance(record, list):
        return None
    if not step.isdecimal():
        return [lookup(item, name) for item in record if isinstance(item, dict)]
    item = record[int(step)] if int(step) < len(record) else None
    return lookup(item, rest) if rest else item


def as_text(value: Any, between: str = "; ", depth: int = _MAX_DEPTH) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or isinstance(value, dict) or value != value:
        return ""
    if isinstance(value, list):
        items = (as_text(item, between, depth - 1) for item in value) if depth else ()
        return between.join(filter(None, items))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value).isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_count(value: Any) -> int:
    """A whole number, also as "2.0", or else 0."""
    digits = as_text(value).removesuffix(".0")
    return int(digits[:18]) if digits.isdecimal() else 0


def is_blank(text: str) -> bool:
    """Nothing, or a placeholder such as "N/A" or "[No abstract available]"."""
    return len(text) < 40 and text.strip(" .-–—?#[]()<>").lower() in _BLANKS


def as_prose(value: Any) -> str:
    """A text, a list of pages, or OpenAlex's map from each word to its positions."""
    if isinstance(value, dict):
        places = ((as_text(p), w) for w, at in value.items() if isinstance(at, list) for p in at)
        value = " ".join(word for _, word in sorted(places, key=lambda p: (len(p[0]), p[0])))
    text = as_text(value, "\n\n")
    return "" if is_blank(text) else text
