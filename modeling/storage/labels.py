"""The owner's labels: editing them, and carrying them through a rebuild.

The table `labels` keeps every label until the owner removes it. One whose topic is not in the
present fit waits there. The columns `label` and `hidden` of `topics` are copies, for the site.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Row, func, select

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage import matching, tables
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.grains import GRAINS
from chronotopic.modeling.storage.publishing import amend
from chronotopic.modeling.storage.vectors import read_matrix
from chronotopic.modeling.storage.writer import Writer, storable

MAX_LABEL = 200

_labels = tables.labels


def _distributions(snapshot: Snapshot, grain: str) -> matching.Distributions:
    return (
        snapshot.array("topic_words")
        if grain == "topic"
        else read_matrix(snapshot, "subtopic_words")
    )


@dataclass(frozen=True)
class Label:
    """An edit of a topic. None leaves a field as it is."""

    text: str | None = None
    hidden: bool | None = None


@dataclass(frozen=True)
class Placement:
    """Where a rebuild put a label. `topic` is None if the label waits."""

    topic: int | None
    sentence: str


def edit_labels(
    place: str | Path,
    edits: Mapping[int, Label],
    *,
    grain: str = "topic",
    assign: Mapping[int, int] | None = None,
    forget: Sequence[int] = (),
    fit: str | None = None,
) -> None:
    """Apply all the edits or none. An empty text brings the automatic name back.

    `assign` gives topics to waiting labels, and `forget` deletes waiting labels; both go by the
    labels' ids. `fit` names the fit whose topic numbers are meant, where that is known.
    """
    with open_archive(place) as snapshot:
        if fit and fit != snapshot.archive.fit:
            raise InputError(
                "These labels are for another fit, whose topics are numbered differently; "
                "start from a new `chronotopic labels --export`."
            )
        fit = snapshot.archive.fit
    with amend(place, fit=fit) as writer:
        connection = writer.connection
        for number in forget:
            _take_waiting(connection, number)
        for topic, edit in edits.items():
            _edit(connection, grain, topic, edit)
        for number, topic in (assign or {}).items():
            label = _take_waiting(connection, number)
            if label.label and _topic(connection, label.grain, topic).label:
                raise InputError(
                    f"The {label.grain} {topic} has a label already; remove that one first."
                )
            _edit(connection, label.grain, topic, Label(label.label, label.hidden))


def waiting_labels(snapshot: Snapshot) -> Sequence[Row[Any]]:
    """The labels that have no topic in the present fit."""
    query = select(_labels).where(_labels.c.topic.is_(None)).order_by(_labels.c.id)
    return snapshot.connection.execute(query).all()


def _topic(connection: Connection, grain: str, topic: int) -> Row[Any]:
    table = GRAINS[grain].topics
    count = connection.scalar(select(func.count()).select_from(table)) or 0
    if not count:
        raise InputError("This archive has no subtopics; a new build would find them.")
    if not 0 <= topic < count:
        raise InputError(f"There is no {grain} {topic}; they run from 0 to {count - 1}.")
    return connection.execute(select(table).filter_by(id=topic)).one()


def _take_waiting(connection: Connection, number: int) -> Row[Any]:
    for row in connection.execute(select(_labels).filter_by(topic=None)).all():
        if row.id == number:
            connection.execute(_labels.delete().filter_by(id=number))
            return row
    raise InputError(f"No label {number} is waiting; `chronotopic labels` lists those that are.")


def _edit(connection: Connection, grain: str, topic: int, edit: Label) -> None:
    before = _topic(connection, grain, topic)
    text, hidden = before.label, before.hidden if edit.hidden is None else edit.hidden
    if edit.text is not None:
        if len(edit.text) > MAX_LABEL:
            raise InputError(f"Shorten {grain} {topic}'s label to {MAX_LABEL} characters.")
        text = storable(" ".join(edit.text.split())) or None
    values, own = {"label": text, "hidden": hidden}, {"grain": grain, "topic": topic}
    connection.execute(GRAINS[grain].topics.update().filter_by(id=topic).values(values))
    if connection.execute(_labels.update().filter_by(**own).values(values)).rowcount:
        if not (text or hidden):
            connection.execute(_labels.delete().filter_by(**own))
    elif (text, hidden) != (before.label, before.hidden):
        # This also records that a topic which a build hid as a precaution is to be shown.
        number = (connection.scalar(select(func.max(_labels.c.id))) or 0) + 1
        connection.execute(_labels.insert().values(id=number, name=before.name, **own, **values))


def carry_labels(
    old: Snapshot,
    writer: Writer,
    words: Sequence[str],
    distributions: Mapping[str, matching.Distributions],
    term_of: Callable[[str], str],
    *,
    same_fit: bool,
) -> list[Placement]:
    """Store the old archive's labels in the new one, each on its topic or else waiting.

    `distributions` has the new topics of each grain over `words`, and their tables must be filled
    already. `term_of` gives the new vocabulary's term for a word of an older one.
    """
    placements = []
    for grain in GRAINS:
        query = select(_labels).filter_by(grain=grain).order_by(_labels.c.id)
        if not (rows := old.connection.execute(query).all()):
            continue
        signatures = _signatures(old, grain, rows)
        new = matching.signatures(words, distributions[grain]) if grain in distributions else []
        similarity = matching.similarities([matching.respell(s, term_of) for s in signatures], new)
        if same_fit:
            topics = {i: row.topic for i, row in enumerate(rows) if row.topic is not None}
        else:
            topics = matching.clear_matches(similarity)
        for i, row in enumerate(rows):
            stored = row._asdict() | {"topic": topics.get(i), "signature": signatures[i]}
            writer.insert(_labels, [list(stored.values())])
        placements += _apply(writer.connection, grain, rows, topics, similarity)
    return placements


def _signatures(old: Snapshot, grain: str, rows: Sequence[Row[Any]]) -> list[matching.Signature]:
    """A label keeps the signature of the topic that the owner gave it to, so it cannot drift."""
    present = []
    if any(row.signature is None for row in rows):
        words = old.connection.scalars(select(tables.words.c.word).order_by(tables.words.c.id))
        present = matching.signatures(words.all(), _distributions(old, grain))
    return [present[row.topic] if row.signature is None else row.signature for row in rows]


def _apply(
    connection: Connection,
    grain: str,
    rows: Sequence[Row[Any]],
    topics: Mapping[int, int],
    similarity: NDArray[np.float64],
) -> list[Placement]:
    """Copy the labels to the new topics, and say where each went."""
    table = GRAINS[grain].topics
    names = connection.scalars(select(table.c.name).order_by(table.c.id)).all()
    placements = []
    for i, row in enumerate(rows):
        if (topic := topics.get(i)) is not None:
            values = {"label": row.label, "hidden": row.hidden}
            connection.execute(table.update().filter_by(id=topic).values(values))
            fate = f"is on {grain} {topic} ({names[topic]})."
        else:
            near = [k for k in matching.lookalikes(similarity[i]) if k not in topics.values()]
            listed = " and ".join(f"{grain} {k} ({names[k]})" for k in near)
            fate = f"waits as label {row.id}: no {grain} clearly matches it."
            if near and row.hidden:  # What was hidden must not turn public for want of a match.
                connection.execute(table.update().where(table.c.id.in_(near)).values(hidden=True))
                fate += f" Hidden meanwhile, for resembling it: {listed}."
            elif near:
                fate += f" Nearest: {listed}."
        if row.label or row.hidden:
            subject = f"“{row.label or row.name}”" + (" (hidden)" if row.hidden else "")
            placements.append(Placement(topic, f"{subject} {fate}"))
    return placements
