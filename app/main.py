"""The application factory."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from threading import Timer

import numpy as np
from fastapi import FastAPI
from starlette.middleware.gzip import GZipMiddleware
from threadpoolctl import threadpool_limits

from chronotopic.app import api, pages
from chronotopic.app.errors import handle_errors
from chronotopic.app.gateway import Gateway, Snapshots
from chronotopic.app.links import Links
from chronotopic.app.queries import articles, authors, new_text, set_trends, topics, trends, word
from chronotopic.app.templating import environment
from chronotopic.modeling.storage.database import Database
from chronotopic.modeling.storage.grains import GRAINS
from chronotopic.modeling.storage.location import UnavailableError

_WARM_UP_DELAY = 0.3  # Seconds. A request that is already waiting is answered first.


def assemble(snapshots: Snapshots, links: Links) -> FastAPI:
    """The routes without middleware, which the server and the static export share."""
    app = FastAPI(
        title="Chronotopic",
        summary="Topics that change over time, and the articles that carry them.",
        version=version("chronotopic"),
        docs_url=None,  # These load scripts from another host; /docs is one of the site's pages.
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.snapshots = snapshots
    app.state.links = links
    app.include_router(api.router)
    for router in pages.ROUTERS:
        app.include_router(router, include_in_schema=False)
    handle_errors(app)
    return app


def _warm_up(database: Database) -> None:
    """Do what the first readers would otherwise wait for."""
    for name in environment().list_templates(extensions=["html"]):
        environment().get_template(name)
    with suppress(UnavailableError), database.snapshot() as s:
        topics.summaries(s)
        articles.proportions(s)
        articles.front_matter_last(s, np.arange(0))
        authors.directory(s)
        new_text.warm_up(s)
        set_trends.warm_up(s)
        for grain in GRAINS.values():
            for topic in list(topics.summaries(s, grain))[:1]:
                trends.plotted_topic(s, topic, trends.TopicView(), grain)
                word.topic_tokens(s, grain)
    gc.set_threshold(20_000)  # A reply makes thousands of objects, and frees them itself.
    gc.freeze()  # Otherwise every full collection walks all that is loaded, and stalls a request.


def create_app(db: str | Path, *, root_path: str = "", withhold_text: bool = False) -> FastAPI:
    """The site and API of the archive at a path or URL. `root_path` is a proxy's path prefix."""
    database = Database(db, withhold_text=withhold_text)
    prefix = f"/{root_path.strip('/')}".rstrip("/")
    app = assemble(database.snapshot, Links(prefix))
    app.add_middleware(GZipMiddleware, compresslevel=3)
    app.add_middleware(Gateway, snapshots=database.snapshot, variant=f"{prefix} {withhold_text}")

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        warming = Timer(_WARM_UP_DELAY, _warm_up, [database])
        warming.daemon = True
        warming.start()
        with threadpool_limits(1):  # Products are small; a second thread would only spin.
            yield
        warming.cancel()
        database.close()

    app.router.lifespan_context = lifespan
    return app
