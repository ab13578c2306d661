"""What a route is given: the request's snapshot, and the site's settings."""

from typing import Annotated

from fastapi import Depends, Request

from chronotopic.app.links import Links
from chronotopic.app.queries.archive import Archive, archive
from chronotopic.modeling.storage.database import Snapshot


class Context:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.snapshot: Snapshot = request.state.snapshot
        self.links: Links = request.app.state.links
        self.withhold: bool = request.app.state.withhold_text or self.snapshot.archive.text_withheld

    @property
    def archive(self) -> Archive:
        return archive(self.snapshot, self.withhold)


async def _context(request: Request) -> Context:
    return Context(request)


RequestContext = Annotated[Context, Depends(_context)]
