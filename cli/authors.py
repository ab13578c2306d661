"""`chronotopic authors`: who each printed name is, as a CSV that the owner corrects."""

from pathlib import Path
from typing import Annotated

import typer

from chronotopic.cli.options import DEFAULT_DB, Db
from chronotopic.cli.startup import importing
from chronotopic.modeling.errors import InputError

_MAX_PERSON = 300


def authors(
    db: Db = DEFAULT_DB,
    source: Annotated[
        Path | None,
        typer.Option("--import", help="Apply a CSV with the columns name and person."),
    ] = None,
    target: Annotated[
        Path | None, typer.Option("--export", help="Write who each name is, as a CSV to edit.")
    ] = None,
) -> None:
    """Correct which names are one person. Corrections show at once, and last through rebuilds."""
    with importing():
        from sqlalchemy import func, select

        from chronotopic.cli.label_files import check_export_path
        from chronotopic.modeling.storage import tables
        from chronotopic.modeling.storage.authors import (
            Attribution,
            attributions,
            stored_corrections,
        )
        from chronotopic.modeling.storage.database import open_archive
        from chronotopic.modeling.storage.spreadsheet import save_csv

    if target:
        check_export_path(target, Attribution._fields, "authors")
    if source and (edits := _read_edits(source, db)):
        with importing():
            from chronotopic.modeling.pipeline.authors import correct_authors

        correct_authors(db, edits)
    with open_archive(db) as snapshot:
        if target:
            save_csv(target, Attribution._fields, attributions(snapshot))
        people = snapshot.connection.scalar(select(func.count()).select_from(tables.authors))
        print(f"Authors: {people:,}. Corrections: {len(stored_corrections(snapshot)):,}.")
    if not (source or target):
        print("To correct them, edit the column person in the file that --export writes.")


def _read_edits(path: Path, db: str) -> dict[tuple[str, str], str]:
    """The rows whose person the owner has changed, by (name, article id)."""
    from chronotopic.modeling.readers import ReadOptions
    from chronotopic.modeling.readers.formats.tables import read_delimited
    from chronotopic.modeling.readers.io.files import on_disk
    from chronotopic.modeling.storage.authors import correctable
    from chronotopic.modeling.storage.database import open_archive
    from chronotopic.modeling.storage.spreadsheet import original
    from chronotopic.modeling.storage.writer import storable

    with open_archive(db) as snapshot:
        known = correctable(snapshot)
    edits: dict[tuple[str, str], str] = {}
    file = on_disk(path)
    header = ReadOptions(columns={"id": ("name",), "authors": ("person",)})
    for row, fields in read_delimited(file, header) if any(file.lines()) else ():
        place = f"{path}, row {row}"
        if isinstance(fields, str):
            raise InputError(f"{place}: {fields}.")
        cells = {column.lower(): original(str(cell).strip()) for column, cell in fields.items()}
        if not cells.keys() >= {"name", "person"}:
            raise InputError(f"{path} needs the columns name and person.")
        name, article = key = cells["name"], cells.get("article", "")
        person = storable(" ".join(cells["person"].split())) or ""
        if person and person == cells.get("found"):
            continue
        if key not in known:
            where = f"in the article {article[:60]!r}" if article else "in this archive"
            raise InputError(
                f"{place}: no author is printed as {name[:60]!r} {where}; copy the name and the "
                "article from `chronotopic authors --export`."
            )
        if len(person) > _MAX_PERSON:
            raise InputError(f"{place}: shorten the person to {_MAX_PERSON} characters.")
        if edits.setdefault(key, person) != person:
            raise InputError(f"{place}: {name[:60]!r} is given to two people; keep one row.")
    return edits
