"""The `chronotopic` command. Each subcommand has a module, and imports its heavy parts when run."""

import io
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from chronotopic.cli import (
    authors,
    build,
    demo,
    evaluate,
    export,
    harvest,
    inspect,
    labels,
    migrate,
    serve,
)
from chronotopic.modeling.errors import InputError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # In 80 columns, Rich's tables cut the names of options short.
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"chronotopic {version('chronotopic')}")
        raise typer.Exit


@app.callback()
def chronotopic(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Browse an archive of dated articles through topics that change over time."""


# Commands, in the order of `--help`.
app.command()(demo.demo)
app.command()(harvest.harvest)
app.command()(inspect.inspect)
app.command()(build.build)
app.command()(serve.serve)
app.command()(evaluate.evaluate)
app.command()(labels.labels)
app.command()(authors.authors)
app.command()(export.export)
app.command()(migrate.migrate)


def _write_any_character() -> None:
    """Pipes and files get UTF-8, where Windows would use a code page that lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def main() -> None:
    """Run a command. What the user can put right is told in one sentence, without a traceback."""
    _write_any_character()
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{place}.")
    except MemoryError:
        sys.exit("Error: Memory ran out; use fewer topics, wider slices or a smaller vocabulary.")
