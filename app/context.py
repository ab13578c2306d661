"""The dependencies of a route: one snapshot of the archive, and the site's settings."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Request

from chronotopic.app.links import Links
from chronotopic.app.queries.archive import Archive, archive
from chronotopic.app.queries.periods import Window
from chronotopic.modeling.storage.database import Snapshot


class Context:
    def __init__(self, request: Request, snapshot: Snapshot) -> None:
        self.request = request
        self.snapshot = snapshot
        self.links: Links = request.app.state.links
        self.withhold: bool = snapshot.archive.text_withheld

    @property
    def archive(self) -> Archive:
        return archive(self.snapshot, self.withhold)


def _context(request: Request) -> Iterator[Context]:
    """A request is answered wholly from one snapshot, so no reply mixes two archives."""
    with request.app.state.snapshots() as snapshot:
        request.state.edition = snapshot.archive.edition  # The gateway caches the reply under it.
        yield Context(request, snapshot)


RequestContext = Annotated[Context, Depends(_context)]
ChartWindow = Annotated[Window, Depends()]
