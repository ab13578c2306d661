"""The JSON API, with a module for each area. A route is one query; its docstring documents it."""

from typing import Any

from fastapi import APIRouter

from chronotopic.app.api import about, articles, findings, indexes, new_text, topics, words
from chronotopic.app.errors import Failure

_FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "No such thing (404), or a bad request."},
    "503": {"model": Failure, "description": "The database cannot be read."},
}

router = APIRouter(responses=_FAILURES, generate_unique_id_function=lambda route: route.name)
for area in (topics, articles, findings, words, indexes, new_text, about):
    router.include_router(area.router)
