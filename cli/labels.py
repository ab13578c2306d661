"""`chronotopic labels`: the owner's names for topics and subtopics."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from chronotopic.cli.options import DEFAULT_DB, Db
from chronotopic.cli.startup import importing
from chronotopic.modeling.errors import InputError


def labels(
    db: Db = DEFAULT_DB,
    subtopics: Annotated[
        bool, typer.Option("--subtopics", help="List, edit or export subtopics instead of topics.")
    ] = False,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="ID=LABEL", help="Name a topic; `ID=` restores its automatic name."),
    ] = None,
    hide: Annotated[list[int] | None, typer.Option(metavar="ID", help="Hide a topic.")] = None,
    show: Annotated[list[int] | None, typer.Option(metavar="ID", help="Show it again.")] = None,
    assign: Annotated[
        list[str] | None,
        typer.Option(metavar="N=ID", help="Give the waiting label N to a topic."),
    ] = None,
    forget: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Delete the waiting label N.")
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option("--import", help="Apply a CSV: topic or subtopic, and label or hidden."),
    ] = None,
    target: Annotated[
        Path | None, typer.Option("--export", help="Write the topics as a CSV to edit.")
    ] = None,
) -> None:
    """List, rename or hide topics. A running site shows the change at once."""
    with importing():
        from chronotopic.cli.label_files import check_export_path, header, read_labels, write_labels
        from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS
        from chronotopic.modeling.storage.labels import Label, edit_labels

    grain = SUBTOPICS if subtopics else TOPICS
    edits: dict[int, Label] = {}
    fit = None
    if source:
        edits, fit, imported = read_labels(source)
        if imported is not grain and (subtopics or rename or hide or show):
            remedy = "leave out" if subtopics else "add"
            raise InputError(f"{source} holds {imported.name}s; {remedy} --subtopics.")
        grain = imported
    if target:
        check_export_path(target, header(grain), f"labels of {grain.name}s")
    for pair in rename or []:
        topic, equals, text = pair.partition("=")
        if not (equals and topic.strip().isdecimal()):
            raise InputError(f'Write --rename as ID=LABEL, such as 3="Optics", not {pair!r}.')
        edits[int(topic)] = replace(edits.get(int(topic), Label()), text=text)
    for numbers, hidden in ((hide, True), (show, False)):
        for number in numbers or []:
            edits[number] = replace(edits.get(number, Label()), hidden=hidden)
    assignments = {}
    for pair in assign or []:
        waiting, _, topic = (part.strip() for part in pair.partition("="))
        if not (waiting.isdecimal() and topic.isdecimal()):
            raise InputError(f"Write --assign as two numbers, such as 2=7, not {pair!r}.")
        assignments[int(waiting)] = int(topic)
    if edits or assignments or forget:
        edit_labels(db, edits, grain=grain.name, assign=assignments, forget=forget or (), fit=fit)
    if target:
        write_labels(db, target, grain)
    _list_topics(db, grain.name)


def _list_topics(db: str, grain: str) -> None:
    from rich.console import Console
    from rich.table import Table

    from chronotopic.modeling.storage.database import open_archive
    from chronotopic.modeling.storage.labels import waiting_labels
    from chronotopic.modeling.storage.tables import subtopics, topics

    with open_archive(db) as archive:
        broad = archive.connection.execute(topics.select().order_by("id")).all()
        fine = archive.connection.execute(subtopics.select().order_by("parent", "id")).all()
        if grain == "topic":
            table = Table("Topic", "Share", "Label", "Words", "", box=None)
            for row in broad:
                state = "hidden" if row.hidden else ""
                table.add_row(str(row.id), f"{row.share:.1%}", row.label, row.name, state)
            footnote = f"--subtopics lists the {len(fine):,} subtopics." if fine else ""
        else:
            table = Table("Subtopic", "Topic", "Share", "Label", "Words", "", box=None)
            for row in fine:
                state = "hidden" if row.hidden else "its topic is hidden" * broad[row.parent].hidden
                cells = str(row.id), str(row.parent), f"{row.share:.2%}", row.label, row.name
                table.add_row(*cells, state)
            footnote = "" if fine else "This archive has no subtopics; a new build would find them."
        waiting = Table("Waiting", "Label", "Its words were", "", box=None)
        for row in waiting_labels(archive):
            notes = ["hidden"] * row.hidden + [row.grain] * (row.grain != "topic")
            waiting.add_row(str(row.id), row.label, row.name, ", ".join(notes))
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(*filter(None, (table if table.rows else None, footnote)), sep="\n")
    if waiting.rows:
        advice = "Each returns when a rebuild finds its topic; --assign N=ID gives it one now."
        console.print("", waiting, advice, sep="\n")
