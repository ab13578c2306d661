"""Cells as plain text, whatever type or nesting their format gave them."""

import html
import re
from datetime import date, datetime
from typing import Any

MAX_NAME = 300
_MAX_DEPTH = 8

_BLANKS = {"", "na", "n/a", "nan", "null", "none", "not available", "no text", "abstract"}
_BLANKS |= {f"no abstract{end}" for end in ("", " available", " is available", " provided")}
_BLANKS |= {
    f"abstract {end}" for end in ("not available", "unavailable", "is not available", "missing")
}
_TAG = re.compile(r"</?(?:[a-z]+:)?[a-z][a-z-]*(?:\s[^<>]*+)?/?>")
_ENTITY = re.compile(r"&#?\w{2,8};")
_TEX_ACCENTS = dict(zip("`'^~\"cv", "\u0300\u0301\u0302\u0303\u0308\u0327\u030c", strict=True))
_TEX_ACCENT = re.compile(r"""\\([`'^~"]|[cv](?=[{ ])) ?\{?\\?([A-Za-z])\}?""")
_INITIALS = re.compile(r"(?:[^\W\d_a-z][.\s-]*){1,4}|[JS]r\.?")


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


def untex(value: str) -> str:
    """Accents, escapes and protective braces resolved. A full LaTeX decoder cuts text at any %."""
    value = _TEX_ACCENT.sub(lambda m: m[2] + _TEX_ACCENTS[m[1]], value)
    value = re.sub(r"\\([&%_#])", r"\1", value)
    return " ".join((value if "\\" in value else re.sub("[{}]", "", value)).split())


def _unmarked(names: str) -> str:
    if "&" in names:
        names = _ENTITY.sub(lambda entity: html.unescape(entity[0]), names)
    if "<" in names:
        names = _TAG.sub("", names.replace("><", "> <"))
    return untex(names) if "\\" in names else names


def as_authors(value: Any) -> list[str]:
    if isinstance(value, list):
        names = [_unmarked(name if isinstance(name, str) else _name(name)) for name in value]
    else:
        names = _split_names(_unmarked(as_text(value)))
    tidy = (" ".join(name.split())[:MAX_NAME] for name in names)
    return [name for name in dict.fromkeys(tidy) if not is_blank(name) and "No author" not in name]


def _name(author: Any) -> str:
    if isinstance(author, list):  # arXiv: family name, given names, suffix.
        return as_text([*author[1:2], *author[:1], *author[2:3]], " ")
    if isinstance(author, dict):
        whole = author.get("name") or author.get("display_name") or author.get("literal")
        return as_text(whole or [author.get("given"), author.get("family")], " ")
    return as_text(author)


def _split_names(cell: str) -> list[str]:
    if cell.startswith(("['", '["')):  # A list that pandas wrote.
        return re.split(r"""['"], ?['"]""", cell[2:-2])
    if ";" in cell or "|" in cell:
        return re.split("[;|]", cell)
    names = []
    for group in re.split(r"\s(?:and|&)\s" + ("" if "," in cell else r"|\n"), cell):
        parts = [part.strip() for part in group.split(",") if part.strip()]
        if all(" " in part and not _INITIALS.fullmatch(part) for part in parts):
            names += parts  # Ada Lovelace, Mary Somerville
        elif len(parts) % 2 == 0:  # Lovelace, A., Somerville, M.
            names += map(", ".join, zip(parts[::2], parts[1::2], strict=True))
        else:
            names += [", ".join(parts)] if _INITIALS.fullmatch(parts[-1]) else parts
    return names
