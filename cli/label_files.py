"""Topics' labels as a CSV that the owner edits in a spreadsheet."""

import re
from pathlib import Path

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers import ReadOptions
from chronotopic.modeling.readers.formats.tables import read_delimited
from chronotopic.modeling.readers.io.files import on_disk
from chronotopic.modeling.storage.database import open_archive
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS, Grain
from chronotopic.modeling.storage.labels import Label
from chronotopic.modeling.storage.spreadsheet import original, save_csv

_FLAGS = {
    **dict.fromkeys(("yes", "y", "true", "1", "x"), True),
    **dict.fromkeys(("no", "n", "false", "0", ""), False),
}
_FIT = "fit-"  # A spreadsheet would take a bare digest such as 12e345 for a number.


def header(grain: Grain) -> tuple[str, ...]:
    return grain.name, "label", "hidden", "words", "fit", *(["parent"] * (grain is SUBTOPICS))


def check_export_path(path: Path, columns: tuple[str, ...], kind: str) -> None:
    """Refuse to overwrite anything but an earlier export with these columns."""
    if not path.is_file():
        return
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        first = file.readline(200)
    if first and tuple(re.findall(r"\w+", first.lower())) != columns:
        raise InputError(f"{path} exists and is no export of {kind}; give --export a new name.")


def write_labels(db: str, path: Path, grain: Grain) -> None:
    with open_archive(db) as snapshot:
        fit = _FIT + snapshot.archive.fit
        rows = [
            (row.id, row.label, "yes" if row.hidden else "no", row.name, fit)
            + ((row.parent,) if grain is SUBTOPICS else ())
            for row in snapshot.connection.execute(grain.topics.select().order_by("id"))
        ]
    save_csv(path, header(grain), rows)


def read_labels(path: Path) -> tuple[dict[int, Label], str | None, Grain]:
    """Edits by id, the fit that the file was exported from if it says, and whose ids they are."""
    edits: dict[int, Label] = {}
    fit, grain = None, TOPICS
    file = on_disk(path)
    options = ReadOptions(columns={"id": ("subtopic", "topic"), "title": ("label",)})
    for row, fields in read_delimited(file, options) if any(file.lines()) else ():
        place = f"{path}, row {row}"
        if isinstance(fields, str):
            raise InputError(f"{place}: {fields}.")
        cells = {name.lower(): str(cell).strip() for name, cell in fields.items()}
        grain = SUBTOPICS if "subtopic" in cells else TOPICS
        topic, label, hidden = (
            cells.get(grain.name, cells.get("id")),
            *map(cells.get, ("label", "hidden")),
        )
        if topic is None or (label is None and hidden is None):
            raise InputError(f"{path} needs the columns topic or subtopic, and label or hidden.")
        if not topic.isdecimal() or int(topic) in edits:
            raise InputError(
                f"{place}: give each {grain.name}'s number once, and not {topic[:40]!r}."
            )
        if hidden is not None and hidden.lower() not in _FLAGS:
            raise InputError(f"{place}: write yes or no under hidden, and not {hidden[:40]!r}.")
        flag = None if hidden is None else _FLAGS[hidden.lower()]
        edits[int(topic)] = Label(label and original(label), flag)
        fit = cells.get("fit", "").removeprefix(_FIT) or fit
    if not edits:
        raise InputError(f"{path} has no rows; give it one for each topic to change.")
    return edits, fit, grain
