"""The site as plain files, for any web host or none.

The files are the application's own replies. Each link that a page asks for adds its target to the
work still to do, so no link can be broken; a view that needs a server gets no link, and templates
then leave it out. Rendering holds the interpreter's lock, so each core gets a process.
"""

import gc
import multiprocessing
import os
import posixpath
import re
import signal
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from functools import partial
from pathlib import Path
from threading import Thread

from joblib import cpu_count
from sqlalchemy import select
from threadpoolctl import threadpool_limits

from chronotopic.app.files import FileLinks, write_files
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.folders import contents, draft_in, files_in, remove_if_empty

_MARKER = ".nojekyll"  # Tells GitHub Pages to serve the files as they are.
_SIGNATURE = b"Written by chronotopic export --site.\n"
_MANIFEST = ".chronotopic-files"  # The names of the files that are ours to replace.
# How to know the files of the first release, which kept no manifest: their names, pages and links.
_FIRST_RELEASE = re.compile(
    r"(?:api|authors|documents|fit|index|map|response|static|subtopics|topics|trends|words|years)[./]"
)
_GENERATED = re.compile(r'href="(?:\.\./)*topics\.css".*href="(?:\.\./)*fit\.html"', re.DOTALL)
_OWN_LINK = re.compile(r'(?:href|src)="([\w.~-][\w.~/-]*\.(?:json|csv|svg|bib|ris|md|tex|css|js))"')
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


def _crawl(
    write: Callable[[dict[str, str]], dict[str, str]], seeds: dict[str, str], progress: Progress
) -> None:
    """`seeds` and the results of `write` map files to their addresses."""
    found, pending = dict(seeds), list(seeds)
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


def _is_export(folder: Path) -> bool:
    marker = folder / _MARKER
    return (folder / _MANIFEST).is_file() or (
        marker.is_file() and marker.read_bytes() == _SIGNATURE
    )


def publish(
    db: str | Path, directory: Path, progress: Progress = silent, *, withhold_text: bool = False
) -> None:
    """Write the site. When all is done, it replaces an earlier export's files and no others."""
    directory = directory.resolve()
    if contents(directory) and not _is_export(directory):
        raise InputError(f"{directory} holds other files; choose a new or empty folder for --site.")
    with open_archive(db) as snapshot:
        edition, seeds = snapshot.archive.edition, {"index.html": "/"} | _former_addresses(snapshot)
    with draft_in(directory) as draft:
        _crawl(partial(write_files, db, edition, withhold_text, draft), seeds, progress)
        (draft / _MARKER).write_bytes(_SIGNATURE)
        _install(draft, directory)


def _former_addresses(snapshot: Snapshot) -> dict[str, str]:
    """Articles' pages under their earlier ids, which nothing links to."""
    links, addresses, documents = FileLinks(), tables.addresses.c, tables.documents.c
    query = select(addresses.id).where(
        addresses.document == documents.number, addresses.id != documents.id
    )
    for id in snapshot.connection.scalars(query):
        links("documents", id)
    return links.wanted


def _install(draft: Path, directory: Path) -> None:
    """Move the new files in and remove the outdated. At every moment the manifest lists both."""
    new, manifest = files_in(draft), directory / _MANIFEST
    if manifest.is_file():  # Its names are trusted only as far as they lie in the folder.
        listed = manifest.read_text("utf-8").splitlines()
        old = {name for name in listed if not (Path(name).anchor or ".." in Path(name).parts)}
    else:
        old = _unlisted_export(directory, new)
    for name in sorted(new - old):
        if (directory / name).exists():
            raise InputError(f"The site needs the name of your own {directory / name}; rename it.")

    def record(names: set[str]) -> None:
        (draft / _MANIFEST).write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")
        (draft / _MANIFEST).replace(manifest)

    record(old | new)
    for name in old - new:
        (directory / name).unlink(missing_ok=True)
    for folder in sorted(
        {up for name in old - new for up in Path(name).parents[:-1]}, reverse=True
    ):
        remove_if_empty(directory / folder)
    for folder in {Path(name).parent for name in new}:
        (directory / folder).mkdir(parents=True, exist_ok=True)
    for name in new:
        (draft / name).replace(directory / name)
    record(new)


def _unlisted_export(directory: Path, new: set[str]) -> set[str]:
    """The files of an export that kept no manifest: its pages, and what they link to or load."""
    found: set[str] = set()
    for name in filter(_FIRST_RELEASE.match, files_in(directory)):
        if not name.endswith(".html"):
            continue
        page = (directory / name).read_text("utf-8", errors="replace")
        if not _GENERATED.search(page):
            continue
        links = (posixpath.join(posixpath.dirname(name), to) for to in _OWN_LINK.findall(page))
        found |= {name, *filter(_FIRST_RELEASE.match, map(posixpath.normpath, links))}
    return found | {_MARKER} | {name for name in new if name.startswith(("static/", "api/"))}
