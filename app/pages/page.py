"""What all pages share: a permanent address, a citation, a JSON twin, and downloads.

`?download=NAME.svg`, `.csv` or `.html` on a page's own address gives one of its figures, and
`?download=NAME.bib` or `.ris` one of its citations. A page may add other `files`.
So a download always shows the page's state.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from fastapi import Response
from fastapi.responses import HTMLResponse

from chronotopic.app.charts.figure import Figure
from chronotopic.app.citations import Citation, digest
from chronotopic.app.context import Context
from chronotopic.app.downloads import Files
from chronotopic.app.links import address
from chronotopic.app.queries.schemas import NotFoundError, Schema
from chronotopic.app.templating import render
from chronotopic.app.text import printable, shortened
from chronotopic.modeling.storage.spreadsheet import csv_text

_MEDIA = {
    "bib": "application/x-bibtex; charset=utf-8",
    "csv": "text/csv",
    "md": "text/markdown",
    "ris": "application/x-research-info-systems; charset=utf-8",
    "svg": "image/svg+xml",
    "tex": "application/x-tex; charset=utf-8",
}


def stated(*choices: Schema) -> dict[str, Any]:
    """The query parameters that give these choices."""
    fields = {k: v for c in choices for k, v in c.model_dump(exclude_defaults=True).items()}
    return {k: ",".join(v) if isinstance(v, list) else v for k, v in fields.items()}


class Page:
    """One view. Its JSON twin has the same address under /api, unless `twin` says otherwise.

    `data` is that twin's reply, where the page has it at hand. An export then need not ask again.
    """

    def __init__(
        self,
        context: Context,
        title: str,
        path: Sequence[Any],
        query: Mapping[str, Any] | None = None,
        twin: Sequence[Any] | None = None,
        data: Schema | None = None,
    ) -> None:
        self.context, self.title, self.path, self.query = context, title, path, dict(query or {})
        self._twin = ("api", *path) if twin is None else twin
        self.data = data
        self.figures: dict[str, Figure] = {}
        self.files: Files = {}
        self.form: str | None = None
        """The id of a form that holds the state, where that is too long for an address."""
        self.problem: str | None = getattr(context.request.state, "problem", None)
        """Why some of the request's parameters were set aside."""
        self.citations = {"view": self._citation()}

    @cached_property
    def json(self) -> str | None:
        query = self.query | {"part": None}  # The twin has the whole text.
        return self.context.links(*self._twin, **query) if self._twin else None

    def link(self, **changes: Any) -> str | None:
        """This view, with some of its parameters changed."""
        return self.context.links(*self.path, **(self.query | changes))

    def _citation(self) -> Citation:
        archive, links, url = self.context.archive, self.context.links, None
        if links.live:
            scope, headers = self.context.request.scope, self.context.request.headers
            origin = f"{scope['scheme']}://{headers.get('host', '')}"
            url = origin + links.prefix + address(self.path, self.query)
        state = [digest(address(self.path, dict(sorted(self.query.items()))))] if self.query else []
        return Citation(
            key="-".join(
                map(str, ["chronotopic", archive.fit, *(self.path or ["topics"]), *state])
            ),
            title=self.title,
            container=archive.title if self.title != archive.title else None,
            year=int(archive.built[:4]),
            url=url,
            note=f"Chronotopic {archive.version}, fit {archive.fit}",
        )

    def respond(self, template: str, status: int = 200, **values: Any) -> Response:
        """The page, or the download that its address asks for."""
        if name := self.context.request.query_params.get("download"):
            return self.download(name)
        if self.problem or not self.context.links.live:
            self.context.request.state.page = self  # For the gateway, or an export's downloads.
        return self._html(template, 422 if self.problem else status, **values)

    def _html(self, template: str, status: int = 200, **values: Any) -> Response:
        shared = {"archive": self.context.archive, "links": self.context.links, "title": self.title}
        return HTMLResponse(render(template, page=self, **shared, **values), status)

    def _subject(self) -> str:
        """The page's title and filters, for a figure that is seen without its page."""
        filters = [
            f"{key.replace('_', ' ')}: {' or '.join(value) if isinstance(value, tuple) else value}"
            for key, value in self.query.items()
        ]
        return shortened("; ".join([self.title, *filters]), 150)

    def download(self, name: str) -> Response:
        """One of the files, figures or citations, as the kind of file that `name` ends in."""
        stem, _, kind = name.partition(".")
        figure, citation = self.figures.get(stem), self.citations.get(stem)
        if figure and kind == "html":
            return self._html("table.html", name=stem, figure=figure)
        if name in self.files:
            content = self.files[name]()
        elif figure and kind == "svg":
            source = f"{self.context.archive.title}. {self.citations['view'].note}."
            content = figure.standalone(self._subject(), source)
        elif figure and kind == "csv":
            content = printable(csv_text(figure.columns, (row.cells for row in figure.rows())))
        elif citation and kind in ("bib", "ris"):
            content = citation.bibtex() if kind == "bib" else citation.ris()
        else:
            raise NotFoundError("This page has no such download.")
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(content, headers=headers, media_type=_MEDIA[kind])
