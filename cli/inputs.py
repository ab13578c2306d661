"""The reading and counting options that `build` and `inspect` share."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.text.options import TextOptions

if TYPE_CHECKING:
    from chronotopic.modeling.readers import ReadOptions

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE", help="Files, folders and zips of articles, in any mix."),
]


@dataclass(frozen=True)
class Inputs:
    reading: "ReadOptions"
    text: TextOptions


def _option(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, **settings)


def _column(holds: str, *names: str) -> Any:
    return _option(f"The column of {holds}.", *names, metavar="NAME")


def _split(values: list[str] | None) -> tuple[str, ...]:
    items = (item.strip() for value in values or () for item in value.split(","))
    return tuple(filter(None, items))


def _word_list(values: list[str] | None) -> tuple[str, ...]:
    """Each value is a file with a word or phrase on each line, or words separated by commas.

    In a file, `#` starts a remark, and so does `|`, as in Snowball's lists.
    """
    from chronotopic.modeling.readers.io.files import on_disk

    lines = []
    for value in values or ():
        if "," not in value and Path(value).is_file():
            lines += [re.split("[#|]", line)[0] for line in on_disk(Path(value)).lines()]
        elif "/" in value or value.endswith((".txt", ".csv")):
            raise InputError(f"{value} does not exist; check the path of the word list.")
        else:
            lines.append(value)
    return _split(lines)


def _inputs(
    text_column: Annotated[
        list[str] | None, _column("texts; several are joined. A dot leads into nested fields")
    ] = None,
    date_column: Annotated[
        str | None, _column("dates or years", "--date-column", "--year-column")
    ] = None,
    title_column: Annotated[str | None, _column("titles")] = None,
    id_column: Annotated[str | None, _column("identifiers")] = None,
    authors_column: Annotated[str | None, _column("authors")] = None,
    venue_column: Annotated[str | None, _column("journals or other venues")] = None,
    url_column: Annotated[str | None, _column("links to the source")] = None,
    where: Annotated[
        list[str] | None,
        _option("Keep only such records: language=en, year>=1900.", metavar="CONDITION"),
    ] = None,
    day_first: Annotated[
        bool | None, _option("How to read 01/02/2024.", "--day-first/--month-first")
    ] = None,
    first_year: Annotated[
        int | None,
        _option(
            "The earliest year: dates two-digit years and dtm slices.",
            metavar="YEAR",
            min=1,
            max=2999,
        ),
    ] = None,
    undated: Annotated[bool, _option("Ignore all dates.", "--undated")] = False,
    encoding: Annotated[
        str | None, _option("The files' encoding, if it is misjudged.", metavar="NAME")
    ] = None,
    language: Annotated[
        list[str] | None,
        _option("Stop lists to use, as en,fr or none. Default: as detected.", metavar="CODES"),
    ] = None,
    stop_words: Annotated[
        list[str] | None, _option("More words to leave out.", metavar="FILE_OR_WORDS")
    ] = None,
    keep_words: Annotated[
        list[str] | None, _option("Words to model in any case.", metavar="FILE_OR_WORDS")
    ] = None,
    min_documents: Annotated[
        int | None,
        _option("Leave out words in fewer texts. Default: 2 to 10, by size.", metavar="N", min=1),
    ] = None,
    max_share: Annotated[
        float | None,
        _option("Leave out words in a larger share of texts.", metavar="X", min=0.001, max=1),
    ] = None,
    max_words: Annotated[
        int, _option("The largest vocabulary.", metavar="N", min=1)
    ] = TextOptions.max_words,
    phrases: Annotated[bool, _option('Treat pairs such as "cell cycle" as one term.')] = True,
    fold_inflections: Annotated[bool, _option('Treat "cell" and "cells" as one term.')] = True,
) -> Inputs:
    from chronotopic.modeling.readers import ReadOptions

    named = {
        "date": date_column,
        "title": title_column,
        "id": id_column,
        "authors": authors_column,
        "venue": venue_column,
        "url": url_column,
    }
    columns: dict[str, tuple[str, ...]] = {role: (name,) for role, name in named.items() if name}
    if text_column:
        columns["text"] = tuple(text_column)
    return Inputs(
        ReadOptions(columns, (), tuple(where or ()), day_first, first_year, undated, encoding),
        TextOptions(
            tuple(code.lower() for code in _split(language)),
            _word_list(stop_words),
            _word_list(keep_words),
            min_documents,
            max_share,
            max_words,
            phrases,
            fold_inflections,
        ),
    )


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer all these options in place of the command's parameter `inputs`."""
    shared = inspect.signature(_inputs).parameters
    own = [p for name, p in inspect.signature(command).parameters.items() if name != "inputs"]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]

    @wraps(command)
    def run(**values: Any) -> None:
        inputs = _inputs(**{name: values.pop(name) for name in shared})
        command(inputs=inputs, **values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run
