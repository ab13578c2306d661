"""The owner's choices about publishing, which a rebuild keeps until they are changed on purpose."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.pipeline.settings import Settings
from chronotopic.modeling.progress import Progress
from chronotopic.modeling.readers import Corpus, read_corpus
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.privacy import column_key
from chronotopic.modeling.storage.target import Target


def settle_choices(given: Settings, target: Target) -> tuple[Settings, list[str]]:
    """Fill in what `given` leaves unset from the old archive, and name the options so kept."""
    kept, settings, where = [], given, given.reading.where
    if target.exists:
        with open_archive(target.location) as old:
            archive, before = old.archive, old.report("fit")["settings"]
        earlier = {
            "title": before["title"] and archive.title,  # An automatic title is made anew.
            "description": archive.description,
            "withhold_text": archive.text_withheld,
            "show_columns": tuple(before.get("show_columns") or ()),
            "facets": tuple(before.get("facets") or ()),
        }
        for name, value in earlier.items():
            if value and getattr(given, name) is None:
                settings = replace(settings, **{name: value})
                kept.append("--facet" if name == "facets" else f"--{name.replace('_', '-')}")
        if not where:
            where = tuple(before["reading"]["where"])
            kept += (f"--where {shlex.quote(condition)}" for condition in where)
    settled = replace(
        settings,
        description=settings.description or "",
        withhold_text=bool(settings.withhold_text),
        show_columns=settings.show_columns or (),
        facets=settings.facets or (),
        reading=replace(settings.reading, where=tuple(filter(None, where))),
    )
    return settled, kept


@contextmanager
def read_chosen(
    files: Sequence[Path], settings: Settings, kept: list[str], progress: Progress
) -> Iterator[Corpus]:
    """Read the records and columns that settled `settings` ask for."""
    shown = settings.show_columns or ()
    keep = (*settings.reading.keep, *settings.named_columns, *filter(None, [settings.response]))
    with ExitStack() as stack:
        try:
            corpus = stack.enter_context(
                read_corpus(files, replace(settings.reading, keep=keep), progress)
            )
            corpus.require_text()
        except InputError as error:
            # A kept filter may not suit the new files, and the command as typed does not show it.
            filters = " ".join(option for option in kept if option.startswith("--where"))
            if filters and ("--where" in str(error) or "has a column" in str(error)):
                hint = f'The earlier build\'s {filters} still applies; --where "" lifts it.'
                raise InputError(f"{error} {hint}") from None
            raise
        known = set(map(column_key, corpus.names))
        for name in () if "--show-columns" in kept else shown:
            if column_key(name) not in known:
                raise corpus.no_such_column(name)
        for name in settings.facets or ():
            if "--facet" in kept and column_key(name) not in known | {"venue", "author", "year"}:
                hint = f'The earlier build\'s --facet {name} still applies; --facet "" lifts it.'
                raise InputError(f"{corpus.no_such_column(name)} {hint}")
        yield corpus
