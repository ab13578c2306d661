"""Addresses. Pages never spell one out, so they hold under a proxy's prefix and as plain files."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

from starlette.convertors import Convertor, register_url_convertor
from starlette.requests import Request

_PLAIN = re.compile(r"[\w.-]*", re.ASCII).fullmatch
_DOTS = re.compile(r"~*\.\.?").fullmatch
_ESCAPED_SLASH = re.compile("%2f", re.IGNORECASE)


def _quoted(value: Any) -> str:
    text = f"{value:.12g}" if isinstance(value, float) else str(value)
    return text if _PLAIN(text) else quote(text, safe=",")


@lru_cache(maxsize=4096, typed=True)
def _segment(value: Any) -> str:
    """Browsers resolve the segments "." and ".." even when quoted, so those get a tilde."""
    text = _quoted(value)
    return f"~{text}" if _DOTS(text) else text


def address(path: Iterable[Any], query: dict[str, Any]) -> str:
    """A path from its segments, with the parameters that have values. A tuple repeats one."""
    if not query:
        return "/" + "/".join(map(_segment, path))
    pairs = [
        f"{_quoted(key)}={_quoted(value)}"
        for key, given in query.items()
        for value in (given if isinstance(given, tuple) else (given,))
        if value not in (None, "")
    ]
    return address(path, {}) + ("?" + "&".join(pairs) if pairs else "")


def query_string(query: dict[str, Any]) -> str:
    return address((), query)[2:]


class Links:
    """`links("topics", 3, year=1750)`. It gives None for a view that this site does not have."""

    live = True
    """Whether a server stands behind the pages, to answer forms."""

    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix

    def __call__(self, /, *path: Any, **query: Any) -> str | None:
        return self.prefix + address(path, query)


def routable(raw_path: bytes) -> str:
    """A path decoded but for slashes and per cent signs, so `a%2Fsimilar` stays one name."""
    pieces = _ESCAPED_SLASH.split(raw_path.decode(errors="replace"))
    return "%2F".join(unquote(piece).replace("%", "%25") for piece in pieces)


def route_path(request: Request) -> str:
    """The path without the site's prefix, which a proxy may or may not have removed."""
    path: str = request.scope["path"]
    prefix = request.app.state.links.prefix
    return path[len(prefix) :] if path.startswith(f"{prefix}/") else path


class _Name(Convertor[str]):
    """An article's id, a word or an author in a `routable` path. Slashes may be left plain."""

    regex = "(?s:.+)"

    def convert(self, value: str) -> str:
        return value.removeprefix("~") if _DOTS(value) else unquote(value)

    def to_string(self, value: str) -> str:
        return _segment(value)


register_url_convertor("name", _Name())
