"""Replies as files: their names, the links between them, and a process that writes some."""

import re
from contextlib import nullcontext
from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import anyio
from fastapi import FastAPI

from chronotopic.app.gateway import Reply, call
from chronotopic.app.links import Links, address, routable
from chronotopic.app.main import assemble
from chronotopic.app.queries.periods import Years
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.database import Database

MANY_PAGES = {"authors", "documents", "words"}
_NEED_A_SERVER = {"compare", "contrast", "docs", "place", "profile"}
_PORTABLE = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d|index)$)[a-z0-9][a-z0-9_-]{0,79}")


@lru_cache(maxsize=4096, typed=True)
def _file_name(segment: Any) -> str:
    """One that every file system keeps apart from all others, whatever its rules on case."""
    text = str(segment)
    if _PORTABLE.fullmatch(text):
        return text
    slug = "-".join(re.findall("[a-z0-9]+", text.lower()))[:60] or "x"
    return f"{slug}~{blake2b(text.encode(), digest_size=6).hexdigest()}"


@lru_cache(maxsize=1 << 14, typed=True)
def _file(*path: Any, **query: Any) -> str | None:
    """The file for a view, or None if it needs a server."""
    first = path[0] if path else ""
    if first in ("static", "topics.css"):
        return "/".join(path)
    view = {key: value for key, value in query.items() if value not in (None, "")}
    download = view.pop("download", None)
    kept = {"offset", "part"} if path and path != ("api", "topics") else {"sort"}
    if path in (("documents",), ("api", "documents")) and view.keys() & Years.model_fields.keys():
        kept |= {"topic", *Years.model_fields}  # The lists that charts open.
    if path in (("documents",), ("api", "documents")) and view.keys() <= {"subtopic", "offset"}:
        kept.add("subtopic")
    if path in (("subtopics",), ("api", "subtopics")):
        kept.add("topic")
    if first in _NEED_A_SERVER or view.keys() - kept:
        return None
    # The figures of every article, word and author would be several times all other files.
    if download and (view or (first in MANY_PAGES and not download.startswith("article."))):
        return None
    stem = "/".join(map(_file_name, path)) or "index"
    stem += "".join(f".{key}-{value}" for key, value in sorted(view.items()))
    return f"{stem}.{download or ('json' if first == 'api' else 'html')}"


class FileLinks(Links):
    """Relative links from one page, which note the files that they lead to.

    `wanted` maps each file to its address, and `downloads` each of the page's own to its name.
    """

    live = False

    def __init__(self) -> None:
        super().__init__()
        self.wanted: dict[str, str] = {}
        self.downloads: dict[str, str] = {}

    def begin(self, file: str) -> None:
        self.prefix, self.downloads = "../" * file.count("/"), {}

    def __call__(self, *path: Any, **query: Any) -> str | None:
        file = _file(*path, **query)
        if file is None:
            return None
        if "download" in query:
            self.downloads[file] = query["download"]
        elif file not in self.wanted:
            self.wanted[file] = address(path, query)
        return self.prefix + file


async def request(app: FastAPI, place: str) -> tuple[Reply, dict[str, Any]]:
    """The reply to an address, and the request's state, which holds a page's `Page`."""
    path, _, query = place.partition("?")
    state: dict[str, Any] = {}
    scope = {
        "type": "http",
        "method": "GET",
        "path": routable(path.encode()),
        "query_string": query.encode(),
        "headers": [],
        "state": state,
    }
    return await call(app, scope), state


async def _contents(app: FastAPI, file: str, place: str) -> dict[str, bytes | memoryview]:
    """A file, and those that can be made from the same queries: its downloads and its twin."""
    links: FileLinks = app.state.links
    links.begin(file)
    reply, state = await request(app, place)
    if reply.status != 200:
        raise InputError(f"Cannot write the site: {place} gave the status {reply.status}.")
    contents: dict[str, bytes | memoryview] = {file: reply.body}
    if page := state.get("page"):
        contents |= {to: page.download(name).body for to, name in list(links.downloads.items())}
        if page.data and page.json:
            twin = page.json.removeprefix(links.prefix)
            del links.wanted[twin]
            if "part" not in page.query:  # Later parts share the first one's.
                contents[twin] = page.data.model_dump_json().encode()
    return contents


async def _write(app: FastAPI, folder: Path, files: dict[str, str]) -> None:
    for file, place in files.items():
        for name, content in (await _contents(app, file, place)).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


@cache
def _site(db: str | Path, withhold_text: bool) -> tuple[Database, FastAPI]:
    database = Database(db, withhold_text=withhold_text)
    return database, assemble(database.snapshot, FileLinks())


def write_files(
    db: str | Path, edition: str, withhold_text: bool, folder: Path, files: dict[str, str]
) -> dict[str, str]:
    """Write these files from their addresses, and give in the same form those that they link to."""
    database, app = _site(db, withhold_text)
    wanted: dict[str, str] = {}
    app.state.links.wanted = wanted
    with database.snapshot() as snapshot:
        if snapshot.archive.edition != edition:
            raise InputError("The archive changed while its site was being written; export again.")
        app.state.snapshots = lambda: nullcontext(snapshot)
        anyio.run(_write, app, folder, files)
    return wanted
