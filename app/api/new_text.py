"""Inference for a text that is not in the archive."""

from typing import Annotated

from fastapi import APIRouter, Query

from chronotopic.app.context import RequestContext
from chronotopic.app.queries import (
    new_text,
)

router = APIRouter()


@router.post("/api/infer")
def infer(context: RequestContext, new: new_text.NewText) -> new_text.Placement:
    """A new text's topics, its estimated year if none is given, and its neighbours in each era."""
    return new_text.place(context.snapshot, new)


@router.get("/api/infer")
def infer_from_address(
    context: RequestContext, new: Annotated[new_text.NewText, Query()]
) -> new_text.Placement:
    """The same as the POST, for a text short enough to go in an address."""
    return new_text.place(context.snapshot, new)
