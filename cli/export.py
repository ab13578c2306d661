"""`chronotopic export`: the archive as tables, or as a site that needs no server."""

from pathlib import Path
from typing import Annotated

import typer

from chronotopic.cli.options import DEFAULT_DB, Db
from chronotopic.cli.progress import progress_bars
from chronotopic.cli.startup import importing
from chronotopic.modeling.errors import InputError


def export(
    directory: Annotated[
        Path | None,
        typer.Argument(help="A new folder for the CSV tables.", show_default="chronotopic-tables"),
    ] = None,
    db: Db = DEFAULT_DB,
    site: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a static site into this folder.")
    ] = None,
    texts: Annotated[bool, typer.Option("--texts", help="Add a table of the full texts.")] = False,
    curves: Annotated[
        bool, typer.Option("--curves", help="Add every word's probability in every slice (large).")
    ] = False,
    withhold_text: Annotated[
        bool, typer.Option("--withhold-text", help="Keep the articles' text out of the export.")
    ] = False,
) -> None:
    """Write CSV tables for R and pandas, or a static site."""
    with importing():
        from chronotopic.modeling.storage.export import export_tables

    if texts and withhold_text:
        raise InputError("Give either --texts or --withhold-text, not both.")
    if site:
        with importing():
            from chronotopic.app.publish import publish

        with progress_bars() as progress:
            publish(db, site, progress, withhold_text=withhold_text)
        print(f"Wrote a static site to {site}; open {site / 'index.html'}.")
    if directory or texts or curves or not site:
        directory = directory or Path("chronotopic-tables")
        with progress_bars() as progress:
            paths = export_tables(
                db,
                directory,
                texts=texts,
                curves=curves,
                withhold_text=withhold_text,
                progress=progress,
            )
        print(f"Wrote {len(paths)} tables to {directory}: {', '.join(p.stem for p in paths)}.")
