"""Exporting into a folder that may hold the owner's own files.

Files are written to a draft inside the folder, and moved into place once all are whole. The next
export clears the draft of one that was killed.
"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from chronotopic.modeling.errors import InputError

WORKSPACE = ".chronotopic-draft"


def contents(folder: Path) -> list[Path]:
    """A folder's entries, without what an interrupted export left."""
    return [path for path in folder.iterdir() if path.name != WORKSPACE] if folder.exists() else []


def files_in(folder: Path) -> set[str]:
    """The relative names of all the files below a folder."""
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """An empty folder to write to, which is removed afterwards with whatever is left in it."""
    workspace, is_new = folder / WORKSPACE, not folder.exists()
    workspace.mkdir(parents=True, exist_ok=True)
    lock = FileLock(workspace / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another export is writing to {folder}; wait for it to end.") from None
    with ExitStack() as cleanup:  # In reverse order.
        if is_new:
            cleanup.callback(remove_if_empty, folder)
        cleanup.callback(shutil.rmtree, workspace, ignore_errors=True)
        cleanup.callback(lock.release)
        draft = workspace / "files"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        yield draft


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
