"""A local server that behaves as OpenAlex's list of works does, by its docs and its proxy."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "secret-key-123"
WORKS = [
    {
        "id": f"https://openalex.org/W{i}",
        "doi": f"https://doi.org/10.1126/science.{i}",
        "title": f"Work {i}",
        "publication_year": 1880 + i % 100,
        "publication_date": f"{1880 + i % 100}-07-03",
        "abstract_inverted_index": {"comet": [1], "the": [0, 2], "tail": [3]} if i % 5 else None,
        "authorships": [
            {"author": {"id": "https://openalex.org/A1", "display_name": "Ada Lovelace"}}
        ],
        "primary_location": {"source": {"display_name": "Science"} if i else None},
        "cited_by_count": i,
        "language": "en",
        "type": "article",
    }
    for i in range(250)
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, query = self.server, dict(parse_qsl(urlsplit(self.path).query))
        server.queries.append(query)
        if server.faults and (fault := server.faults.pop(0)):
            return None if fault == "hang up" else self.reply(*fault)
        if "api_key" not in query and query["cursor"] != "*":
            return self.reply(401, {"error": "API key required for cursor paging"})
        if query.get("api_key", KEY) != KEY:
            return self.reply(401, {"error": "Invalid or missing API key"})
        if "from_updated_date" in query["filter"]:
            return self.reply(429, {"error": "Plan upgrade required", "message": "Not this filter"})
        if server.allowance == 0:
            return self.reply(429, {"error": "Rate limit exceeded"}, {"Retry-After": 43200})
        if (
            not query["filter"].startswith("primary_location.source.issn:")
            or int(query["per_page"]) > 100
        ):
            return self.reply(
                400, {"error": "Invalid filter", "message": f"Unknown field in {self.path}"}
            )
        server.allowance -= 1
        works = WORKS if "0036-8075" in query["filter"] else []
        start = 0 if query["cursor"] == "*" else int(query["cursor"].removeprefix("Il+="))
        page = works[start : start + int(query["per_page"])]
        meta = {"count": len(works), "next_cursor": f"Il+={start + len(page)}" if page else None}
        results = [{name: work[name] for name in query["select"].split(",")} for work in page]
        return self.reply(200, {"meta": meta, "results": results})

    def reply(self, status, body, headers=()):
        self.send_response(status)
        limits = {"X-RateLimit-Remaining": self.server.allowance, "X-RateLimit-Reset": 43200}
        for name, value in (limits | dict(headers)).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_openalex():
    """Its `faults` are the next replies, where not `None`; `allowance` is the requests left."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.queries, server.faults, server.allowance = [], [], 10_000
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
