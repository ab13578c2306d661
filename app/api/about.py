"""The archive, its models and the server's health."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from chronotopic.app.context import RequestContext
from chronotopic.app.queries import (
    archive,
    fit,
    response,
)
from chronotopic.app.queries.schemas import Listing, LongPaging, Schema

router = APIRouter()


class Health(Schema):
    status: Literal["ok"]
    fit: str


@router.get("/api/archive")
def get_archive(context: RequestContext) -> archive.Archive:
    """What the archive is, and its periods."""
    return context.archive


@router.get("/api/response")
def get_response(context: RequestContext) -> response.Supervised:
    """The supervised model, in an archive that was built with a response column."""
    return response.supervised(context.snapshot)


@router.get("/api/fit")
def get_fit(context: RequestContext) -> fit.Fit:
    """How the model was fitted and how well, with a methods paragraph."""
    return fit.fit(context.snapshot)


@router.get("/api/fit/left-out")
def list_left_out(
    context: RequestContext, paging: Annotated[LongPaging, Query()]
) -> Listing[fit.LeftOut]:
    """The reasons why records are not in the archive, each with its count."""
    return fit.left_out(context.snapshot, paging)


@router.get("/health")
def get_health(context: RequestContext, reply: Response) -> Health:
    """Succeeds while the archive can be read."""
    reply.headers["Cache-Control"] = "no-store"
    return Health(status="ok", fit=context.snapshot.archive.fit)
