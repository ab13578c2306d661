"""Search, an article, two articles side by side, and a pasted text."""

from typing import Annotated
from urllib.parse import parse_qsl

import numpy as np
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import Field, ValidationError

from chronotopic.app.citations import Citation
from chronotopic.app.context import Context, RequestContext
from chronotopic.app.gateway import MAX_ADDRESS
from chronotopic.app.links import address
from chronotopic.app.pages.drawing import Drawing, mix
from chronotopic.app.pages.page import Page, stated
from chronotopic.app.queries import document, search
from chronotopic.app.queries.document import MARKED_TOPICS, Pair, PartChoice
from chronotopic.app.queries.new_text import MAX_TEXT, NewText, place
from chronotopic.app.queries.periods import slice_at
from chronotopic.app.queries.schemas import Text
from chronotopic.app.queries.search import SearchFilter
from chronotopic.app.queries.similar import SimilarFilter, similar
from chronotopic.app.queries.topics import sorted_topics

router = APIRouter()

_VENUES_IN_A_MENU = 300


class ArticleView(SimilarFilter, PartChoice):
    pass


class PastedText(NewText):
    text: str = Field(default="", max_length=MAX_TEXT)


@router.get("/documents")
def search_page(context: RequestContext, wanted: Annotated[SearchFilter, Query()]) -> Response:
    found = search.results(context.snapshot, wanted, context.withhold)
    query = stated(wanted)
    title = f"Search for “{wanted.q}”" if wanted.q else "Articles"
    page = Page(context, title, ("documents",), query, data=found)
    if found.histogram and found.total:
        filters = {key: value for key, value in query.items() if key != "offset"}
        page.figures["hits"] = Drawing(context).hits(found.histogram, filters)
    venues = search.venues(context.snapshot)
    return page.respond(
        "search.html",
        wanted=wanted,
        found=found,
        leads=search.leads(context.snapshot, wanted.q) if wanted.q and not wanted.offset else None,
        topics=sorted_topics(context.snapshot, "name"),
        venues=sorted(venues) if len(venues) <= _VENUES_IN_A_MENU else None,
    )


@router.get("/documents/{id:name}")
def article(context: RequestContext, id: Text, view: Annotated[ArticleView, Query()]) -> Response:
    found = document.document_detail(context.snapshot, id, context.withhold)
    page = Page(context, found.title, ("documents", id), stated(view), data=found)
    page.citations["article"] = Citation(
        found.id, found.title, found.venue, found.year, found.url, found.authors
    )
    if found.topics:
        page.figures["topics"] = mix(context, found.topics)
    if found.counterparts:
        page.figures["eras"] = Drawing(context).counterparts(
            found.counterparts, found.time, "this article"
        )
    filtered = bool(page.query.keys() - {"part"})
    return page.respond(
        "article.html",
        article=found,
        passage=document.passage(context.snapshot, found, view.part),
        marked=found.topics[:MARKED_TOPICS],
        view=view,
        nearest=similar(context.snapshot, id, view).items if filtered else found.similar,
    )


@router.get("/compare")
def compare(context: RequestContext, pair: Annotated[Pair, Query()]) -> Response:
    found = document.compare(context.snapshot, pair, context.withhold)
    page = Page(context, f"“{found.a.title}” and “{found.b.title}”", ("compare",), stated(pair))
    sides = {"a": found.a, "b": found.b}
    page.figures |= {side: mix(context, one.topics) for side, one in sides.items() if one.topics}
    return page.respond(
        "compare.html",
        comparison=found,
        sides=[(side, one, document.passage(context.snapshot, one)) for side, one in sides.items()],
    )


def _placed(context: Context, new: PastedText) -> Response:
    """A text that fits in an address has a lasting one; the form carries a longer one."""
    query = stated(new)
    lasting = len(address((), query)) < MAX_ADDRESS // 4
    twin = ("api", "infer") if lasting and new.text else ()
    page = Page(context, "Place a text", ("place",), query if lasting else {}, twin)
    found = place(context.snapshot, new) if new.text.strip() else None
    marked = found.topics[:MARKED_TOPICS] if found else []
    passage = None
    if found and found.topics:
        slice_id = slice_at(context.snapshot, found.year or 0)
        passage = document.marked(
            context.snapshot, new.text, np.array(found.proportions), slice_id, marked
        )
        page.figures["topics"] = mix(context, found.topics)
    if found and found.counterparts:
        page.figures["eras"] = Drawing(context).counterparts(
            found.counterparts, found.year, "your text"
        )
    if found and found.dating:
        page.figures["dating"] = Drawing(context).dating(found)
    return page.respond(
        "place.html", new=new, found=found, marked=marked, passage=passage, lasting=lasting
    )


@router.get("/place")
def place_from_address(context: RequestContext, new: Annotated[PastedText, Query()]) -> Response:
    return _placed(context, new)


async def _pasted(request: Request) -> PastedText:
    """The form's fields. Starlette's own parser would refuse a long text at a megabyte."""
    fields = parse_qsl((await request.body()).decode(errors="replace"))
    try:
        return PastedText.model_validate(dict(fields))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


@router.post("/place")
def place_from_form(
    context: RequestContext, new: Annotated[PastedText, Depends(_pasted)]
) -> Response:
    return _placed(context, new)
