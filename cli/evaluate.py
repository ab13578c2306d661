"""`chronotopic evaluate`: evidence on whether an archive's model can be trusted."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from chronotopic.cli.options import DEFAULT_DB, Db
from chronotopic.cli.progress import progress_bars
from chronotopic.cli.startup import importing
from chronotopic.modeling.evaluation.verdicts import forecast_finding, stability_verdicts

if TYPE_CHECKING:
    from rich.console import RenderableType

    from chronotopic.modeling.pipeline.evaluate import Evaluation


def evaluate(
    db: Db = DEFAULT_DB,
    period: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=10_000,
            metavar="N",
            help="Predict N slices at a time.",
            show_default="as few as ten fits' time allows",
        ),
    ] = None,
    seeds: Annotated[
        int,
        typer.Option(
            min=0,
            max=100,
            metavar="N",
            help="Fit again to N random halves of the articles; 0 keeps the earlier results.",
        ),
    ] = 2,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Test how far an archive's model can be trusted.

    It predicts each period from its past, and sees which topics survive a change of seed. The
    results are stored in the archive, for the page about the fit.
    """
    from rich.console import Console

    with importing():
        from chronotopic.modeling.pipeline.evaluate import evaluate_archive

    with progress_bars() as progress:
        evaluation = evaluate_archive(db, seeds=seeds, slices_a_period=period, progress=progress)
    if as_json:
        print(json.dumps(evaluation, indent=2))
        return
    console = Console(markup=False, highlight=False, emoji=False)
    for part in (*_forecast(evaluation), *_stability(evaluation, db)):
        console.print(part)


def _forecast(evaluation: "Evaluation") -> "list[RenderableType]":
    from rich.table import Column, Table

    if not evaluation["forecast"]:
        return [forecast_finding(evaluation)]
    headings = "Articles", "DTM", "LDA, recounted", "LDA, all past", "LDA, last period"
    table = Table("Period", *(Column(heading, justify="right") for heading in headings), box=None)
    for row in evaluation["forecast"]:
        scores = row["dtm"], row["lda_recounted"], row["lda_all"], row["lda_last"]
        table.add_row(row["period"], f"{row['documents']:,}", *(f"{x:,.1f}" for x in scores))
    return [
        "Perplexity of each period's articles, given only earlier ones (lower is better):",
        table,
        forecast_finding(evaluation),
    ]


def _stability(evaluation: "Evaluation", db: str) -> "list[RenderableType]":
    from rich.table import Table

    from chronotopic.modeling.storage.database import open_archive
    from chronotopic.modeling.storage.tables import topics

    if not (verdicts := stability_verdicts(evaluation)):
        return []
    table = Table("Topic", "Stability", "Verdict", "Name", box=None)
    with open_archive(db) as archive:
        rows = archive.connection.execute(topics.select().order_by(topics.c.id))
        for row, score, verdict in zip(rows, evaluation["stability"], verdicts, strict=False):
            table.add_row(str(row.id), f"{score:.2f}", verdict, row.label or row.name)
    return [
        "\nHow far fits to half of the archive give each topic the same articles (1 is identical):",
        table,
    ]
