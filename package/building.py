"""A build from a data frame or from paths, with its options as keywords."""

import os
import warnings
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from chronotopic.frames import Library, library_of, write_frame
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.pipeline import Settings, build_archive
from chronotopic.modeling.readers import ReadOptions
from chronotopic.modeling.text.options import TextOptions

_ROLES = ("id", "title", "text", "date", "authors", "venue", "url")
# The command's own names for the same things.
_SYNONYMS = {"facet": "facets", "language": "languages", "slice_years": "slice_width"}


def _several(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _settings(given: dict[str, Any]) -> Settings:
    options = {_SYNONYMS.get(name, name): value for name, value in given.items()}
    columns = dict(options.pop("columns", {}))
    columns |= {role: name for role in _ROLES if (name := options.pop(f"{role}_column", None))}
    if unknown := columns.keys() - set(_ROLES):
        raise InputError(f"A column's role is one of {', '.join(_ROLES)}, not {min(unknown)!r}.")
    options["columns"] = {role: _several(names) for role, names in columns.items()}

    def take(kind: type) -> dict[str, Any]:
        hints = get_type_hints(kind)
        own = {f.name: options.pop(f.name) for f in fields(kind) if f.name in options}
        return {
            name: _several(value) if value is not None and _is_tuple(hints[name]) else value
            for name, value in own.items()
        }

    parts: dict[str, Any] = {
        "reading": ReadOptions(**take(ReadOptions)),
        "text": TextOptions(**take(TextOptions)),
    }
    settings = Settings(**parts | take(Settings))
    if options:
        raise InputError(f"build has no option {min(options)!r}; see help(chronotopic.build).")
    if settings.topics != "auto" and not (isinstance(settings.topics, int) and settings.topics > 0):
        raise InputError(f'topics is a whole number from 1 up, or "auto", not {settings.topics!r}.')
    return settings


def _is_tuple(hint: Any) -> bool:
    choices = get_args(hint) if isinstance(hint, UnionType) else [hint]
    return any(get_origin(one) is tuple for one in choices)


def build_from(source: Any, db: str, replace: bool, options: dict[str, Any]) -> Library | None:
    """Gives the library of a source that is a frame. What the command would report is a warning."""
    settings, library = _settings(options), library_of(source)
    with ExitStack() as stack:
        if library:
            paths = [Path(stack.enter_context(TemporaryDirectory()), "articles.jsonl")]
            write_frame(source, paths[0])
        else:
            paths = list(map(Path, [source] if isinstance(source, str | os.PathLike) else source))
        try:
            outcome = build_archive(paths, db, settings, replace_existing=replace)
        except InputError as error:
            raise InputError(str(error).replace("add --replace", "give replace=True")) from None
    notes = outcome.labels_lost
    for fate, records in (("left out", outcome.left_out), ("not modelled", outcome.unmodelled)):
        if records:
            notes.append(f"{len(records):,} {fate}; the first because {records[0].reason}.")
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return library
