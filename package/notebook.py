"""An archive in a notebook: the site's own queries as data frames, and its charts as pictures."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, get_args

import anyio
from fastapi import FastAPI
from pydantic import BaseModel

from chronotopic import frames
from chronotopic.app import topic_table
from chronotopic.app.downloads import table_text
from chronotopic.app.files import request
from chronotopic.app.links import Links, query_string
from chronotopic.app.main import assemble
from chronotopic.app.queries import similar
from chronotopic.app.queries.contrast import contrast_of
from chronotopic.app.queries.key_words import KeyWord
from chronotopic.app.queries.mixes import Kind, grains
from chronotopic.app.queries.paper_table import paper_table
from chronotopic.app.queries.profile import profile
from chronotopic.app.queries.reading_list import article_table
from chronotopic.app.queries.schemas import NotFoundError
from chronotopic.app.queries.set_trends import TrendView, set_trends
from chronotopic.app.queries.sets import ArticleSet, parse_set, ranked
from chronotopic.frames import Frame, Library
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.database import Database, Snapshot

Filters = str | Mapping[str, Any]
Place = str | os.PathLike[str]

_DEFAULT_DB = "chronotopic.db"


@dataclass(frozen=True, repr=False)
class Chart:
    """A figure of the site. Jupyter shows it; `data` has its numbers."""

    title: str
    svg: str
    data: Frame

    def __repr__(self) -> str:
        return f"<Chart: {self.title}>"

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: Place) -> None:
        """As an SVG file."""
        Path(path).write_text(self.svg, "utf-8")


class _NoServer(Links):
    live = False


def _set(s: Snapshot, given: Filters, filters: Mapping[str, Any]) -> ArticleSet:
    return parse_set(s, parse_set(s, given).filters | dict(filters))


class Archive:
    """An open archive. It follows a rebuild or a change of labels at the next call.

    A set of articles is given by keywords, as in `author="Faraday", year_from=1830`, or first of
    all by a dict of those, or by the address of its page.
    """

    def __init__(self, db: Place, frames: Library = "polars") -> None:
        if frames not in get_args(Library):
            raise InputError(f'frames is "polars" or "pandas", and not {frames!r}.')
        self._database, self._library = Database(os.fspath(db)), frames
        with self._database.snapshot():  # A wrong path fails here, and not at the first use.
            pass

    def __repr__(self) -> str:
        with self._database.snapshot() as s:
            return f"<Archive “{s.archive.title}”: {s.archive.documents:,} articles>"

    def _repr_svg_(self) -> str | None:
        """The front page's chart, which an undated archive does not have."""
        try:
            return self.chart("/").svg
        except InputError:
            return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def _part(self, reply: BaseModel, part: str) -> Frame:
        """One of a reply's lists."""
        kinds = {
            name: get_args(field.annotation)[0]
            for name, field in type(reply).model_fields.items()
            if isinstance(getattr(reply, name), list)
        }
        if part not in kinds:
            raise InputError(f"There is no part {part!r}; choose one of {', '.join(kinds)}.")
        return frames.from_replies(self._library, kinds[part], getattr(reply, part))

    def _table(self, kind: Kind, given: Filters, filters: Mapping[str, Any]) -> Frame:
        with self._database.snapshot() as s:
            found = any(mixes.kind == kind for mixes in grains(s))
            rows = paper_table(s, _set(s, given, filters), kind) if found else []
        rows.sort(key=lambda row: row.id)
        return frames.from_rows(self._library, *topic_table.cells(rows))

    def topics(self, articles: Filters = "", /, **filters: Any) -> Frame:
        """Each topic's name, words, share, trend and typical article, in the archive or a set."""
        return self._table("topic", articles, filters)

    def subtopics(self, articles: Filters = "", /, **filters: Any) -> Frame:
        """The same for subtopics, with the `parent` of each."""
        return self._table("subtopic", articles, filters)

    def table(
        self, style: str = "md", articles: Filters = "", /, *, kind: Kind = "topic", **filters: Any
    ) -> str:
        """The table of topics or subtopics for a paper, as "md", "tex" or "csv"."""
        if style not in topic_table.STYLES:
            raise InputError(f"A table's style is one of {', '.join(topic_table.STYLES)}.")
        with self._database.snapshot() as s:
            return table_text(s, _set(s, articles, filters), kind, style)

    def documents(
        self, articles: Filters = "", /, *, limit: int | None = None, **filters: Any
    ) -> Frame:
        """A set's articles, with each topic's proportion. The best matches of `q` come first."""
        with self._database.snapshot() as s:
            numbers = ranked(s, _set(s, articles, filters))[:limit]
            return frames.from_rows(self._library, *article_table(s, numbers))

    def similar(self, id: str | int, **options: Any) -> Frame:
        """An article's neighbours. The options are `limit`, `min_gap`, `year_from` and so on."""
        if unknown := options.keys() - similar.LinkChoice.model_fields.keys():
            raise InputError(f"similar has no option {min(unknown)!r}.")
        with self._database.snapshot() as s:
            found = similar.similar(s, str(id), similar.LinkChoice(**options)).items
        return frames.from_replies(self._library, similar.Neighbour, found)

    def profile(self, articles: Filters = "", /, *, part: str = "topics", **filters: Any) -> Frame:
        """A set against its contemporaries. Other parts are subtopics, words and histogram."""
        with self._database.snapshot() as s:
            return self._part(profile(s, _set(s, articles, filters)), part)

    def contrast(self, a: Filters, b: Filters = "", *, part: str = "topics") -> Frame:
        """Set `a` less set `b`. Other parts are subtopics, words, wording and divergence."""
        with self._database.snapshot() as s:
            found = contrast_of(s, parse_set(s, a), parse_set(s, b))
        if part != "words":
            return self._part(found, part)
        sides = ("a", found.a), ("b", found.b)
        rows = ((side, *dict(word).values()) for side, one in sides for word in one.words)
        return frames.from_rows(self._library, ["side", *KeyWord.model_fields], rows)

    def trends(
        self,
        articles: Filters = "",
        /,
        *,
        part: str = "topics",
        words: str | Sequence[str] = (),
        **filters: Any,
    ) -> Frame:
        """Each topic's slope. Other parts are hot, cold, born, words, lines, diversity and more."""
        typed = [words] if isinstance(words, str) else list(words)
        with self._database.snapshot() as s:
            view = TrendView(**_set(s, articles, filters).filters, words=typed)
            return self._part(set_trends(s, view), part)

    @cached_property
    def _site(self) -> FastAPI:
        app = assemble(self._database.snapshot, _NoServer())
        for kind in (NotFoundError, InputError, Exception):  # They reach the caller, not a page.
            del app.exception_handlers[kind]
        return app

    def chart(self, page: str = "/", name: str | None = None, /, **query: Any) -> Chart:
        """The figure of this name on a page such as `/topics/3`, or else the page's first."""

        def parameter(value: Any) -> Any:
            if isinstance(value, Mapping):
                return query_string({key: parameter(one) for key, one in value.items()})
            return tuple(value) if isinstance(value, list) else value

        more = parameter(query)
        place = f"/{page.lstrip('/')}{'&' if '?' in page else '?'}{more}"
        # A notebook's own thread already runs an event loop.
        with self._database.snapshot() as s, ThreadPoolExecutor(1) as thread:
            self._site.state.snapshots = lambda: nullcontext(s)
            _, state = thread.submit(anyio.run, request, self._site, place).result()
            return self._chart_of(state, page, name)

    def _chart_of(self, state: dict[str, Any], page: str, name: str | None) -> Chart:
        if (found := state.get("page")) is None or found.problem:
            problem = found.problem if found else state.get("problem")
            raise InputError(problem or f"The site has no page {page}.")
        name = name or next(iter(found.figures), "")
        if (figure := found.figures.get(name)) is None:
            known = ", ".join(found.figures) or "none"
            raise InputError(f"{page} has no chart {name!r}; its charts are: {known}.")
        data = frames.from_rows(self._library, figure.columns, (r.cells for r in figure.rows()))
        return Chart(figure.title, found.download(f"{name}.svg").body.decode(), data)


def open(db: Place = _DEFAULT_DB, *, frames: Library = "polars") -> Archive:
    """The archive in a SQLite file or at a PostgreSQL URL. `frames` is what its methods return."""
    return Archive(db, frames)


def build(
    source: Frame | Place | Sequence[Place],
    db: Place = _DEFAULT_DB,
    *,
    topics: int | Literal["auto"] = 20,
    replace: bool = False,
    frames: Library | None = None,
    **options: Any,
) -> Archive:
    """Fit the articles of a pandas or polars frame, or of files, and open the archive.

    `options` are the fields of `Settings`, `ReadOptions` and `TextOptions`, such as `title`,
    `facets`, `columns={"text": "abstract"}`, `where` and `stop_words`. The archive returns frames
    of the source's own kind, unless `frames` says otherwise.
    """
    from chronotopic.building import build_from

    library = build_from(source, os.fspath(db), replace, {"topics": topics, **options})
    return Archive(db, frames or library or "polars")
