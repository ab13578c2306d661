"""The site as plain files, for any web host or none.

The files are the application's own replies. Each link that a page asks for adds its target to the
work still to do, so no link can be broken; a view that needs a server gets no link, and templates
then leave it out. Rendering holds the interpreter's lock, so each core gets a process.
"""

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from chronotopic.app.files import MANY_PAGES, write_files
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.storage.database import open_archive

_MARKER = ".nojekyll"  # Tells GitHub Pages to serve the files as they are.
_SIGNATURE = "Written by chronotopic export --site.\n"
_ENTRIES = MANY_PAGES | {"api", "fit", "index", "map", "response", "static", "topics", "years"}
_BATCH = 100
_MOST_PROCESSES = 8  # Each holds its own copy of the archive's arrays.


def _start_worker() -> None:
    """Keep to one thread, leave Ctrl+C to the parent, and end with it even if it is killed."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threadpool_limits(1)
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()


def _crawl(write: Callable[[dict[str, str]], dict[str, str]], progress: Progress) -> None:
    found, pending = {"index.html": "/"}, ["index.html"]
    running: set[Future[dict[str, str]]] = set()
    size = min(cpu_count(), _MOST_PROCESSES)
    with ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start_worker) as pool:
        while pending or running:
            while pending and len(running) <= size:
                batch, pending[-_BATCH:] = pending[-_BATCH:], []
                running.add(pool.submit(write, {file: found[file] for file in batch}))
            ended, running = wait(running, return_when=FIRST_COMPLETED)
            for linked in map(Future.result, ended):
                pending += [file for file in linked if file not in found]
                found |= linked
            progress("Writing the site", len(found) - len(pending), len(found))


def _is_ours(folder: Path) -> bool:
    marker = folder / _MARKER
    return marker.is_file() and marker.read_bytes() == _SIGNATURE.encode()


def publish(
    db: str | Path, directory: Path, progress: Progress = silent, *, withhold_text: bool = False
) -> None:
    """Write the site, replacing an earlier export only when all is done."""
    directory = directory.resolve()
    if directory.exists() and not _is_ours(directory) and any(directory.iterdir()):
        raise InputError(f"{directory} holds other files; choose a new or empty folder for --site.")
    directory.parent.mkdir(parents=True, exist_ok=True)
    with open_archive(db) as snapshot:
        edition = snapshot.archive.edition
    with TemporaryDirectory(dir=directory.parent) as scratch:
        fresh = Path(scratch, "site")
        _crawl(partial(write_files, db, edition, withhold_text, fresh), progress)
        (fresh / _MARKER).write_bytes(_SIGNATURE.encode())
        _replace(directory, fresh)


def _replace(directory: Path, fresh: Path) -> None:
    """Swap the export's own entries, and keep what the owner added, such as `.git` or `CNAME`."""
    directory.mkdir(exist_ok=True)
    for old in directory.iterdir():
        if old.name.partition(".")[0] in _ENTRIES:
            old.rename(fresh.parent / f"old-{old.name}")
    for new in fresh.iterdir():
        new.replace(directory / new.name)
