"""Requests of every kind that an archive can answer, a server to send them to, and a client."""

import asyncio
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from sqlalchemy import select

from chronotopic.app.links import address, query_string
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import open_archive


class Traffic:
    """Draws addresses. Words are drawn as often as the archive uses them, the rest evenly."""

    def __init__(self, db, seed=0):
        self.random = random.Random(seed)
        with open_archive(db) as s:
            documents, words = tables.documents.c, tables.words.c
            self.articles = s.connection.execute(select(documents.id, documents.year)).all()
            counted = s.connection.execute(select(words.word, words["count"])).all()
            self.authors = s.connection.scalars(select(tables.authors.c.name)).all()
            self.venues = s.connection.scalars(select(tables.documents.c.venue)).all()
            self.topics = len(s.array("alpha"))
        self.words = self.random.choices(*zip(*counted, strict=True), k=100_000)

    def kinds(self) -> dict[str, tuple[float, Callable[[], str]]]:
        """Each kind of request, its weight in a mix, and a function that draws one."""
        pick = self.random.choice

        def article():
            return pick(self.articles).id

        def year():
            return pick(self.articles).year

        def topic():
            return self.random.randrange(self.topics)

        def words(count, link=" "):
            return link.join(self.random.choices(self.words, k=count))

        def at(*path, **query):
            return address(path, query)

        def some_set():
            return pick(
                (
                    {"q": words(1)},
                    {"topic": topic()},
                    {"venue": pick(self.venues)},
                    {"year_from": year()},
                    {"author": pick(self.authors)},
                    {"q": words(1), "year_to": year()},
                )
            )

        def side():
            """A set that is seldom empty, since a contrast refuses an empty one."""
            return query_string(pick(({"topic": topic()}, {"venue": pick(self.venues)}, {})))

        twinned = {
            "topic": (3, lambda *api: at(*api, "topics", topic(), year=year())),
            "article": (6, lambda *api: at(*api, "documents", article())),
            "search": (3, lambda *api: at(*api, "documents", q=words(pick((1, 1, 2, 3))))),
            "phrase": (1, lambda *api: at(*api, "documents", q=f'"{words(2)}"')),
            "filtered search": (
                1,
                lambda *api: at(*api, "documents", q=words(1), topic=topic(), year_from=year()),
            ),
            "word": (2, lambda *api: at(*api, "words", words(1))),
            "year": (1, lambda *api: at(*api, "years", year())),
            "author": (1, lambda *api: at(*api, "authors", pick(self.authors))),
            "two articles": (0.5, lambda *api: at(*api, "compare", a=article(), b=article())),
            "profile": (0.5, lambda *api: at(*api, "profile", **some_set())),
            "contrast": (0.25, lambda *api: at(*api, "contrast", a=side(), b=side())),
            "set's trends": (0.5, lambda *api: at(*api, "trends", **some_set())),
            "fit": (0.5, lambda *api: at(*api, "fit")),
        }
        return {
            "overview page": (3, at),
            "map page": (1, lambda: at("map", edges=self.random.randrange(2 * self.topics))),
            **{f"{name} page": kind for name, kind in twinned.items()},
            "topics API": (1, lambda: at("api", "topics")),
            "graph API": (0.5, lambda: at("api", "graph")),
            "trends API": (2, lambda: at("api", "topics", topic(), "trends", words=words(3, ","))),
            "filtered neighbours API": (
                3,
                lambda: at("api", "documents", article(), "similar", min_gap=5, year_to=year()),
            ),
            **{
                f"{name} API": (weight / 2, lambda draw=draw: draw("api"))
                for name, (weight, draw) in twinned.items()
            },
        }

    def mix(self, count):
        weights, draws = zip(*self.kinds().values(), strict=True)
        return [draw() for draw in self.random.choices(draws, weights, k=count)]


def uncached(path, number):
    """The same request under an address that the server has not seen."""
    return f"{path}{'&' if '?' in path else '?'}{urlencode({'fresh': number})}"


@contextmanager
def server(db, workers=1) -> Iterator[tuple[int, int]]:
    """`chronotopic serve` on loopback; gives its port and process id."""
    start = "from chronotopic.cli.main import main; main()"
    options = ["--db", db, "--port", "0", "--workers", str(workers)]
    command = [sys.executable, "-c", start, "serve", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.search(r":(\d+)/$", process.stdout.readline())[1]), process.pid
        finally:
            process.terminate()


class Client:
    """One connection. A full HTTP library would take much of the two cores that are measured."""

    def __init__(self, port):
        self._port = port

    async def __aenter__(self):
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        return self

    async def __aexit__(self, *_):
        self._writer.close()

    async def ask(self, path, json=b""):
        """The status, and the size of the body as sent. With `json`, the request is a POST."""
        head = (
            f"{'POST' if json else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\n"
            "Accept-Encoding: gzip\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(json)}\r\n\r\n"
        )
        self._writer.write(head.encode() + json)
        reply = await self._reader.readuntil(b"\r\n\r\n")
        size = int(re.search(rb"content-length: (\d+)", reply)[1])
        await self._reader.readexactly(size)
        return int(reply[9:12]), size
