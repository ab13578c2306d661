import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvicorn

from chronotopic.app import uploads
from chronotopic.app.main import create_app


@pytest.fixture
def address(sqlite_archive, monkeypatch):
    monkeypatch.setattr(uploads, "IDLE_SECONDS", 0.3)
    monkeypatch.setattr(uploads, "MAX_HELD", 1000)
    server = uvicorn.Server(uvicorn.Config(create_app(sqlite_archive), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        pool.submit(server.run, [listener])
        yield listener.getsockname()
        server.should_exit = True


def status_after_sending(address, size):
    """Send part of a body, and read until the server closes the connection."""
    with socket.create_connection(address, timeout=30) as client:
        head = b"POST /api/infer HTTP/1.1\r\nHost: a\r\nContent-Length: 4000\r\n\r\n"
        client.sendall(head + b"x" * size)
        return int(client.makefile("rb").read().split()[1])


def test_an_upload_that_stalls_is_dropped_and_its_memory_is_given_back(address):
    statuses = [status_after_sending(address, size) for size in (900, 1100, 900)]
    assert statuses == [408, 503, 408]
