"""`chronotopic build`: from files to an archive."""

import shlex
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from chronotopic.cli.inputs import Files, Inputs, with_inputs
from chronotopic.cli.options import DEFAULT_DB, Db
from chronotopic.cli.progress import progress_bars
from chronotopic.cli.startup import importing
from chronotopic.modeling.errors import InputError

if TYPE_CHECKING:
    from chronotopic.modeling.pipeline import Outcome
    from chronotopic.modeling.readers import LeftOut
    from chronotopic.modeling.slices import Unit

_EXAMPLES = 3


def _slice_option(unit: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        min=1,
        max=10_000,
        metavar="N",
        help=f"Slices of N {unit}.",
        show_default="chosen from the dates" if unit == "years" else False,
    )
    return option


@with_inputs
def build(
    files: Files,
    inputs: Inputs,
    db: Db = DEFAULT_DB,
    replace: Annotated[
        bool,
        typer.Option(
            "--replace",
            help="Rebuild an archive, keeping its labels, addresses and what is public.",
        ),
    ] = False,
    title: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The site's name.", show_default="from the first file"),
    ] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the archive is, and its credits.")
    ] = None,
    withhold_text: Annotated[
        bool | None,
        typer.Option(help="Store no text; search still finds articles.", show_default=False),
    ] = None,
    show_columns: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAMES", help="Columns to make public besides the bibliographic ones, as a,b."
        ),
    ] = None,
    facet: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Columns that readers can filter by. They are public."),
    ] = None,
    topics: Annotated[str, typer.Option(metavar="K|auto", help="How many topics.")] = "20",
    subtopics: Annotated[
        str, typer.Option(metavar="N|auto|none", help="How many subjects beneath the topics.")
    ] = "auto",
    slice_years: Annotated[int | None, _slice_option("years")] = None,
    slice_months: Annotated[int | None, _slice_option("months")] = None,
    slice_days: Annotated[int | None, _slice_option("days")] = None,
    drift: Annotated[
        float | None,
        typer.Option(
            metavar="X",
            help="How fast topics change: the variance a year of a word's log weight.",
            show_default="chosen from the data",
        ),
    ] = None,
    response: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="A numeric column to predict from text."),
    ] = None,
    seed: Annotated[
        int,
        typer.Option(min=0, max=2**32 - 1, metavar="N", help="One seed, one result."),
    ] = 0,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Fit on a Dask cluster."),
    ] = None,
) -> None:
    """Fit topics to articles, and store an archive for `serve`."""
    count, finer = _topic_count(topics), _subtopic_count(subtopics)
    width, unit = _slice_length(slice_years, slice_months, slice_days)

    with importing():
        from chronotopic.modeling.pipeline import Settings, build_archive

    settings = Settings(
        topics=count,
        subtopics=finer,
        slice_width=width,
        slice_unit=unit,
        drift=drift,
        seed=seed,
        response=response,
        title=title,
        description=description,
        withhold_text=withhold_text,
        show_columns=_names(show_columns),
        facets=_names(facet),
        reading=inputs.reading,
        text=inputs.text,
    )
    with progress_bars() as progress:
        outcome = build_archive(
            files, db, settings, replace_existing=replace, scheduler=scheduler, progress=progress
        )
    print_outcome(outcome)
    where = "" if db == DEFAULT_DB else f" --db {shlex.quote(str(outcome.location))}"
    print(f"Browse it with: chronotopic serve{where}")


def _names(lists: list[str] | None) -> tuple[str, ...] | None:
    """None if the option was not given; an empty value names nothing."""
    return tuple(filter(None, map(str.strip, ",".join(lists).split(",")))) if lists else None


def _topic_count(topics: str) -> int | Literal["auto"]:
    if topics == "auto":
        return "auto"
    if not topics.isdecimal() or int(topics) < 1:
        raise InputError(f"--topics takes a whole number from 1 up, or auto, and not {topics!r}.")
    return int(topics)


def _subtopic_count(subtopics: str) -> int | Literal["auto"]:
    if subtopics == "auto":
        return "auto"
    if subtopics != "none" and not subtopics.isdecimal():
        raise InputError(f"--subtopics takes a whole number, auto or none, and not {subtopics!r}.")
    return 0 if subtopics == "none" else int(subtopics)


def _slice_length(
    years: int | None, months: int | None, days: int | None
) -> "tuple[int | Literal['auto'], Unit]":
    lengths: list[tuple[int | None, Unit]] = [(years, "year"), (months, "month"), (days, "day")]
    given = [(width, unit) for width, unit in lengths if width]
    if len(given) > 1:
        raise InputError("Give only one of --slice-years, --slice-months and --slice-days.")
    return given[0] if given else ("auto", "year")


def print_outcome(outcome: "Outcome") -> None:
    """Say what was done, and account for every record."""
    report = outcome.report
    for note in report["notes"]:
        print(note)
    if outcome.resumed:
        print("Resumed the fit from the checkpoint of an interrupted build.")
    slices = f"in slices of {report['slice_span']}" if report["slice_span"] else "without dates"
    finer = f" and {outcome.subtopics} subtopics" if outcome.subtopics else ""
    print(f"Fitted {outcome.topics} topics{finer} over {report['words']:,} words, {slices}.")
    if not report["converged"]:
        print(f"The fit was still improving when it stopped, after {report['iterations']} steps.")
    if response := outcome.response:
        column, r2 = response["column"], response["r2_slda"]
        print(f"The words predict {column!r} with a cross-validated R² of {r2:.2f}.")
    if outcome.choices_kept:
        print(f"Kept from the earlier build: {', '.join(outcome.choices_kept)}.")
    for label in outcome.labels:
        print(label.sentence)
    if outcome.labels_lost:
        print("`chronotopic labels --assign N=ID` gives a waiting label to a topic.")
    modelled = report["records"] - len(outcome.left_out) - len(outcome.unmodelled)
    print(
        f"{report['records']:,} records: {modelled:,} modelled, "
        f"{len(outcome.unmodelled):,} kept but not modelled, {len(outcome.left_out):,} left out."
    )
    _print_reasons("not modelled", outcome.unmodelled)
    _print_reasons("left out", outcome.left_out)
    if outcome.unmodelled or outcome.left_out:
        print("`chronotopic export` lists every one, in left_out.csv and unmodelled.csv.")


def _print_reasons(fate: str, records: "list[LeftOut]") -> None:
    places: dict[str, list[str]] = defaultdict(list)
    for record in sorted(records, key=lambda record: (record.file, record.row or 0)):
        # A merge names the record that was kept, which would make each a reason of its own.
        reason = (
            "merged with the same article" if record.reason.startswith("merged") else record.reason
        )
        places[reason].append(record.file + (f" row {record.row}" if record.row else ""))
    reasons = sorted(places.items(), key=lambda item: -len(item[1]))
    for reason, found in reasons[:10]:
        examples = ", ".join(found[:_EXAMPLES]) + (", ..." if len(found) > _EXAMPLES else "")
        print(f"  {len(found):,} {fate}: {reason} ({examples})")
    if rest := sum(len(found) for _, found in reasons[10:]):
        print(f"  {rest:,} {fate} for other reasons")
