"""Receiving requests' bodies, within limits on their size, their time and their total memory."""

import anyio
from fastapi import HTTPException, Request

MAX_BODY = 5_000_000
IDLE_SECONDS = 10.0  # A client that sends nothing for so long has stalled.
TOTAL_SECONDS = 120.0  # Enough for the largest body at 350 kbit/s. It ends one that only drips.
MAX_HELD = 10 * MAX_BODY  # For all the bodies that are still arriving.


class Uploads:
    """Used from the event loop alone."""

    def __init__(self) -> None:
        self._held = 0

    async def receive(self, request: Request) -> bytes:
        too_large = HTTPException(413, f"A request may hold at most {MAX_BODY:,} bytes.")
        if int(request.headers.get("content-length", 0)) > MAX_BODY:
            raise too_large
        body, deadline = bytearray(), anyio.current_time() + TOTAL_SECONDS
        try:
            with anyio.move_on_after(IDLE_SECONDS) as wait:
                async for chunk in request.stream():
                    body += chunk
                    self._held += len(chunk)
                    if len(body) > MAX_BODY:
                        raise too_large
                    if chunk and self._held > MAX_HELD:
                        raise _dropped(503, "Too many texts are arriving at once; try again soon.")
                    wait.deadline = min(anyio.current_time() + IDLE_SECONDS, deadline)
                return bytes(body)
            raise _dropped(408, "The request did not arrive in time; send it again.")
        finally:
            self._held -= len(body)
            body.clear()  # An exception's traceback would keep it alive.


def _dropped(status: int, message: str) -> HTTPException:
    return HTTPException(status, message, {"connection": "close"})
