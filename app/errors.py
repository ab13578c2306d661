"""One shape for every failure: JSON under /api, and a page elsewhere."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from chronotopic.app.links import route_path
from chronotopic.app.queries.schemas import NotFoundError, Schema
from chronotopic.app.templating import render
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.storage.location import UnavailableError

log = logging.getLogger("uvicorn.error")

_TITLES = {404: "Not found", 500: "Something went wrong", 503: "Try again soon"}


class Problem(Schema):
    status: int
    message: str
    """One sentence for a person to read."""


class Failure(Schema):
    error: Problem


def _parameter(error: Mapping[str, Any]) -> str:
    return next(part for part in reversed(error["loc"]) if isinstance(part, str))


def parameter_message(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a sentence for a reader."""
    name = f"“{_parameter(error).replace('_', ' ')}”"
    if error["type"] == "missing":
        return f"This page needs a value for {name}."
    _, should, rule = error["msg"].partition(", unable")[0].partition(" should ")
    rule = rule.replace("valid integer", "whole number").replace(" after validation", "")
    return f"The value of {name} {f'should {rule}' if should else 'is not valid'}."


def error_response(request: Request, error: Exception) -> Response:
    """It needs no archive, since the archive may be what failed."""
    status, message = _explained(error)
    headers = getattr(error, "headers", None)
    if route_path(request).startswith(("/api/", "/health")):
        failure = Failure(error=Problem(status=status, message=message))
        return Response(failure.model_dump_json(), status, headers, "application/json")
    if isinstance(error, RequestValidationError):
        message = parameter_message(error.errors()[0])
        request.state.refused = {_parameter(one) for one in error.errors()}
    if status == 422:
        request.state.problem = message  # The gateway shows it on the page that was asked for.
    title = _TITLES.get(status, "This page cannot be shown")
    page = render("error.html", links=request.app.state.links, title=title, message=message)
    return Response(page, status, headers, "text/html")


def _explained(error: Exception) -> tuple[int, str]:
    match error:
        case UnavailableError():
            log.error("%s", error)  # It may name a path, so only the owner sees it.
            return 503, "The archive cannot be read just now."
        case NotFoundError():
            return 404, str(error)
        case HTTPException(status_code=404):
            return 404, "There is nothing at this address."
        case HTTPException():
            return error.status_code, f"{error.detail.rstrip('.')}."
        case RequestValidationError():
            first = error.errors()[0]
            return 422, f"{_parameter(first)}: {first['msg']}."
        case InputError():
            return 422, str(error)
    return 500, "The server failed; its log has the cause."


def handle_errors(app: FastAPI) -> None:
    for kind in (NotFoundError, HTTPException, RequestValidationError, InputError, Exception):
        app.add_exception_handler(kind, error_response)
