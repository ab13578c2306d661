"""What a build needs of a database, on SQLite and PostgreSQL alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.location import Location
from chronotopic.modeling.storage.writer import Writer

CarryOver = Callable[[Snapshot, Writer], None]
"""Copies the owner's work from the old archive to the new one."""

BUILD_LOCK_TIMEOUT = 1  # Seconds: enough for the lock of a build that has just died to be freed.


class Target(ABC):
    """A database whose build lock we hold. `exists` says whether it has an archive."""

    def __init__(self, location: Location, exists: bool, checkpoint: Path) -> None:
        self.location, self.exists, self.checkpoint = location, exists, checkpoint

    @abstractmethod
    def replacement(self, carry_over: CarryOver) -> AbstractContextManager[Writer]:
        """Empty tables, which become the archive if the block ends without an error.

        If there is an old archive, `carry_over` runs last, while edits wait, so none is lost.
        """

    @abstractmethod
    def additions(self) -> Iterable[str]:
        """The names of what the owner has added to the archive, which a rebuild would destroy."""

    def refuse_additions(self) -> None:
        if self.exists and (names := sorted(self.additions())):
            shown = ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
            elsewhere = "another file" if self.location.file else "another schema"
            raise InputError(
                f"A rebuild would destroy what was added to {self.location} ({shown}); move "
                f"tables to {elsewhere}, drop the rest, and build again."
            )

    def _carry_over(self, carry_over: CarryOver, writer: Writer) -> None:
        with open_archive(self.location) as old:
            carry_over(old, writer)


def added_names(found: Iterable[str], expected: Iterable[str]) -> set[str]:
    """Names are `table` or `table.column`. The columns of an added table are not listed."""
    added = set(found) - set(expected)
    return {name for name in added if "." not in name or name.partition(".")[0] not in added}


def busy(location: Location) -> InputError:
    return InputError(f"Another build is writing to {location}; try again when it has finished.")
