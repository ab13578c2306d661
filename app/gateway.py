"""What every request passes through: size limits, security headers, ETags and a cache of replies.

A reply depends only on its address and the archive's edition, which together are its cache key and
its ETag. A rebuild changes the edition, and so needs no restart.
"""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import urlencode

import anyio
from cachetools import LRUCache
from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chronotopic.app.assets import site_version
from chronotopic.app.errors import error_response
from chronotopic.app.links import routable, route_path
from chronotopic.app.uploads import Uploads
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.location import UnavailableError

Snapshots = Callable[[], AbstractContextManager[Snapshot]]

MAX_ADDRESS = 16_000
_POLICY = (
    b"default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    b"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]
_CACHE_BYTES = 96 << 20
_MAX_RUNNING = 3  # More routes at once would only wait for the GIL, each holding a connection.
_MAX_RETRIES = 3
_BLANK = re.compile(rb"[^=]*=?")


class Reply(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes

    @classmethod
    def of(cls, response: Response) -> "Reply":
        return cls(response.status_code, response.raw_headers, bytes(response.body))


async def call(app: ASGIApp, scope: Scope, body: bytes = b"") -> Reply:
    """An application's whole reply to one request."""
    messages: list[Message] = []

    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    async def send(message: Message) -> None:
        messages.append(message)

    await app(scope, receive, send)
    start, *rest = messages
    return Reply(start["status"], start["headers"], b"".join(part["body"] for part in rest))


def _validators(tag: str) -> list[tuple[bytes, bytes]]:
    return [(b"etag", f"W/{tag}".encode()), (b"cache-control", b"public, no-cache")]


class _Editions:
    """Reads the archive's edition, with one query for all the requests that are waiting.

    A request uses only a query that began after it arrived, so it never sees a replaced archive.
    """

    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots = snapshots
        self._lock = anyio.Lock(fast_acquire=True)
        self._asked = self._answered = 0
        self._edition = ""

    def _read(self) -> str:
        with self._snapshots() as snapshot:
            return str(snapshot.archive.edition)

    async def current(self) -> str:
        turn = self._asked = self._asked + 1
        async with self._lock:
            if self._answered < turn:
                waiting = self._asked
                self._edition = await run_in_threadpool(self._read)
                self._answered = waiting
            return self._edition


class Gateway:
    """ASGI middleware. `variant` names the settings that change what replies hold."""

    def __init__(self, app: ASGIApp, snapshots: Snapshots, variant: str) -> None:
        self._app = app
        self._snapshots = snapshots
        self._variant = site_version() + variant
        self._uploads = Uploads()
        self._editions = _Editions(snapshots)
        self._running = anyio.Semaphore(_MAX_RUNNING, fast_acquire=True)
        self._cache: LRUCache[str, Reply] = LRUCache(_CACHE_BYTES, lambda r: len(r.body) + 1000)
        self._cached_edition = ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # A form sends its empty fields too; they mean "not given".
        given = [pair for pair in scope["query_string"].split(b"&") if not _BLANK.fullmatch(pair)]
        inner = {
            **scope,
            "method": "GET" if scope["method"] == "HEAD" else scope["method"],
            "path": routable(scope["raw_path"]),
            "root_path": scope["app"].state.links.prefix,
            "query_string": b"&".join(given),
            "state": {},
        }
        request = Request(inner, receive)
        try:
            reply = await self._answer(request)
        except ClientDisconnect:
            return None
        except (HTTPException, UnavailableError) as error:
            reply = Reply.of(error_response(request, error))
        headers = reply.headers + _HEADERS
        await send({"type": "http.response.start", "status": reply.status, "headers": headers})
        return await send({"type": "http.response.body", "body": reply.body})

    async def _answer(self, request: Request) -> Reply:
        scope = request.scope
        if len(scope["raw_path"]) + len(scope["query_string"]) > MAX_ADDRESS:
            raise HTTPException(414, f"An address may hold at most {MAX_ADDRESS:,} characters.")
        if route_path(request).startswith("/static/"):
            return await call(self._app, scope)
        body = await self._uploads.receive(request)
        if scope["method"] != "GET":
            return await self._run_route(request, body)
        if (edition := await self._editions.current()) != self._cached_edition:
            self._cached_edition = edition
            self._cache.clear()
        tag = self._tag(request, edition)
        if tag in request.headers.get("if-none-match", ""):
            return Reply(304, [*_validators(tag), (b"vary", b"Accept-Encoding")], b"")
        if cached := self._cache.get(tag):
            return cached
        reply = await self._run_route(request, body)
        if reply.status == 422 and hasattr(request.state, "problem"):
            return await self._without_bad_parameters(request) or reply
        if reply.status == 200 and b"cache-control" not in dict(reply.headers):
            # A rebuild may have ended meanwhile, so take the edition that the route read.
            tag = self._tag(request, getattr(request.state, "edition", edition))
            reply = reply._replace(headers=reply.headers + _validators(tag))
            if len(reply.body) < _CACHE_BYTES // 16:
                self._cache[tag] = reply
        return reply

    async def _run_route(self, request: Request, body: bytes) -> Reply:
        async with self._running:
            return await call(self._app, request.scope, body)

    async def _without_bad_parameters(self, request: Request) -> Reply | None:
        """A page that refused its parameters, with its forms, the good parameters and a message."""
        given = [pair for pair in request.query_params.multi_items() if pair[0] != "download"]
        names = list(dict(given))
        refused = getattr(request.state, "refused", None)
        # A query's own refusal does not name its parameter, so the first few are tried in turn.
        suspects = [refused] if refused else [{name} for name in names[:_MAX_RETRIES]]
        for dropped in (*suspects, set(names)):
            query = urlencode([pair for pair in given if pair[0] not in dropped])
            state = {"problem": request.state.problem}
            scope = {**request.scope, "query_string": query.encode(), "state": state}
            reply = await self._run_route(Request(scope), b"")
            if "page" in state:
                return reply
        return None

    def _tag(self, request: Request, edition: str) -> str:
        scope, headers = request.scope, request.headers
        # Pages cite their own full address, so the host is part of what they depend on.
        place = scope["scheme"], headers.get("host"), scope["raw_path"], scope["query_string"]
        zipped = "gzip" in headers.get("accept-encoding", "")
        key = blake2b(repr((self._variant, edition, place, zipped)).encode(), digest_size=12)
        return f'"{key.hexdigest()}"'
