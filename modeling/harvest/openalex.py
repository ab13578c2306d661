"""OpenAlex's list of works, page by page (https://developers.openalex.org).

The key travels in the address, so no message here quotes an address or a library's error.
"""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote_plus

import httpx2

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.fields.values import as_prose, lookup

FIRST_CURSOR = "*"

_PAGE_SIZE = 100  # The most that OpenAlex allows.
_FIELDS = (
    "id,doi,title,publication_year,publication_date,abstract_inverted_index,authorships,"
    "primary_location,cited_by_count,language,type"
)
_ATTEMPTS = 6  # With waits that double from a second, this outlasts half a minute's outage.
_TIMEOUT, _LONGEST_WAIT = 30, 120  # Seconds.
_GET_A_KEY = "get a free key at https://openalex.org/settings/api and set OPENALEX_API_KEY"
_RESUME = "the same command resumes the download"


class Page(NamedTuple):
    records: list[dict[str, Any]]
    total: int
    next_cursor: str | None


def works_filter(issns: Sequence[str], filters: Sequence[str]) -> str:
    """Works in any of these journals that meet all these filters."""
    numbers = []
    for issn in issns:
        digits = issn.strip().replace("-", "").upper()
        if not re.fullmatch(r"[0-9]{7}[0-9X]", digits) or (
            sum("0123456789X".index(digit) * (8 - i) for i, digit in enumerate(digits)) % 11
        ):
            raise InputError(f"{issn!r} is not a valid ISSN; check its digits, as in 0036-8075.")
        numbers.append(f"{digits[:4]}-{digits[4:]}")
    journals = [f"primary_location.source.issn:{'|'.join(numbers)}"] if numbers else []
    if not (combined := ",".join(filter(None, [*journals, *filters]))):
        raise InputError("Say what to download, with --issn or --filter.")
    return combined


def _record(work: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": work["id"].rpartition("/")[2],
        "title": work.get("title"),
        "year": work.get("publication_year"),
        "date": work.get("publication_date"),
        "authors": lookup(work, "authorships.author.display_name") or [],
        "author_ids": lookup(work, "authorships.author.id") or [],
        "venue": lookup(work, "primary_location.source.display_name"),
        "url": work.get("doi") or work["id"],
        **{name: work.get(name) for name in ("doi", "cited_by_count", "language", "type")},
        "text": as_prose(work.get("abstract_inverted_index")),
    }


def _header_number(reply: httpx2.Response, header: str) -> int | None:
    value = reply.headers.get(header, "")
    return int(value) if value.isdecimal() else None


@dataclass(frozen=True)
class OpenAlex:
    http: httpx2.Client
    url: str
    key: str | None = field(default=None, repr=False)
    sleep: Callable[[float], None] = time.sleep

    def page(self, works: str, cursor: str) -> Page:
        """One page, retried after temporary failures."""
        query = {"filter": works, "select": _FIELDS, "per_page": str(_PAGE_SIZE), "cursor": cursor}
        query |= {"api_key": self.key} if self.key else {}
        for attempt in range(_ATTEMPTS):
            wait = 2**attempt
            try:
                reply = self.http.get(
                    f"{self.url.rstrip('/')}/works", params=query, timeout=_TIMEOUT
                )
                if reply.status_code == 200:
                    return self._parse(reply)
                self._raise_if_permanent(reply)
                fault = f"keeps answering with status {reply.status_code} ({self._reason(reply)})"
                wait = min(_header_number(reply, "Retry-After") or wait, _LONGEST_WAIT)
            except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
                raise InputError(
                    "--api-url is not a web address; begin it with https://."
                ) from None
            except httpx2.RequestError:
                fault = "cannot be reached"
            if attempt < _ATTEMPTS - 1:
                self.sleep(wait)
        raise InputError(f"OpenAlex {fault}; try later, and {_RESUME}.")

    def _parse(self, reply: httpx2.Response) -> Page:
        try:
            body = reply.json()
            records = [_record(work) for work in body["results"]]
            cursor = body["meta"]["next_cursor"] if records else None
            return Page(records, int(body["meta"]["count"]), cursor)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"The reply was not a page of OpenAlex works; check the network, and {_RESUME}."
            ) from None

    def _raise_if_permanent(self, reply: httpx2.Response) -> None:
        """Tell refusals apart as OpenAlex's proxy sends them (ourresearch/openalex-api-proxy).

        A 429 has three meanings. Too many requests a second and a spent day can both report that
        nothing remains, and differ in Retry-After. A filter that needs a paid plan says so.
        """
        status, reason = reply.status_code, self._reason(reply)
        if status == 401:
            cause = "does not accept this key" if self.key else "needs a key for this"
            raise InputError(f"OpenAlex {cause} ({reason}); {_GET_A_KEY}, and {_RESUME}.")
        if status == 403 or (status == 429 and reason.startswith("Plan upgrade required")):
            raise InputError(
                f"OpenAlex does not allow this request ({reason}); change the filter or the key."
            )
        if status == 429:
            wait = _header_number(reply, "Retry-After")
            nothing_left = _header_number(reply, "X-RateLimit-Remaining") == 0
            if (wait is None and nothing_left) or (wait or 0) > _LONGEST_WAIT:
                more = "" if self.key else f" (for a larger one, {_GET_A_KEY})"
                raise InputError(
                    f"Today's OpenAlex allowance is spent{more}; after midnight UTC, {_RESUME}."
                )
        elif status != 408 and status < 500:
            raise InputError(
                f"OpenAlex refused the request with status {status} ({reason}); "
                "check the filter, or start afresh with --replace."
            )

    def _reason(self, reply: httpx2.Response) -> str:
        """The reply's own explanation, without the key and fit for a terminal."""
        try:
            body = reply.json()
            message = ": ".join(str(body[name]) for name in ("error", "message") if name in body)
        except (ValueError, TypeError):
            message = ""
        if self.key:
            message = message.replace(self.key, "…").replace(quote_plus(self.key), "…")
        return (
            "".join(filter(str.isprintable, " ".join(message.split())))[:300] or "no reason given"
        )
