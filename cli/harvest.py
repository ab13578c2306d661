"""`chronotopic harvest`: titles and abstracts from OpenAlex."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from chronotopic.cli.progress import progress_bars


def harvest(
    issn: Annotated[
        list[str] | None,
        typer.Option(metavar="ISSN", help="A journal, such as 0036-8075 for Science."),
    ] = None,
    filters: Annotated[
        list[str] | None,
        typer.Option(
            "--filter",
            metavar="FILTER",
            help="Any OpenAlex filter, such as publication_year:>1999.",
        ),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")] = Path(
        "openalex.jsonl"
    ),
    replace: Annotated[
        bool, typer.Option("--replace", help="Start afresh, and overwrite the file at the end.")
    ] = False,
    api_url: Annotated[
        str, typer.Option(envvar="OPENALEX_API_URL", metavar="URL", help="Where the service is.")
    ] = "https://api.openalex.org",
) -> None:
    """Download titles and abstracts from OpenAlex. The key goes in OPENALEX_API_KEY.

    Run the same command again to resume after an interruption or a spent daily allowance.
    """
    import httpx2

    from chronotopic.modeling.harvest.download import download
    from chronotopic.modeling.harvest.openalex import OpenAlex, works_filter

    works = works_filter(issn or [], filters or [])
    key = os.environ.get("OPENALEX_API_KEY", "").strip()
    with httpx2.Client() as http, progress_bars() as progress:
        done = download(OpenAlex(http, api_url, key), works, output, replace, progress)
    print(f"Wrote {done.records:,} works, {done.with_text:,} with an abstract, to {output}.")
    print(f"Build an archive with: chronotopic build {shlex.quote(str(output))}")
