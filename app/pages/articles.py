"""Search, an article, two articles side by side, and a pasted text."""

from dataclasses import replace
from typing import Annotated
from urllib.parse import parse_qsl

import numpy as np
from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field, ValidationError

from chronotopic.app.citations import Citation, digest
from chronotopic.app.context import Context, RequestContext
from chronotopic.app.downloads import set_files
from chronotopic.app.errors import parameter_message
from chronotopic.app.gateway import MAX_ADDRESS
from chronotopic.app.links import address
from chronotopic.app.pages.drawing import Drawing, mix
from chronotopic.app.pages.page import Page, stated
from chronotopic.app.pages.set_form import menus
from chronotopic.app.queries import document, search
from chronotopic.app.queries.document import MARKED_TOPICS, Pair, PartChoice
from chronotopic.app.queries.new_text import MAX_TEXT, NewText, place
from chronotopic.app.queries.periods import slice_at
from chronotopic.app.queries.schemas import Limit, Text
from chronotopic.app.queries.search import SearchFilter
from chronotopic.app.queries.similar import LinkChoice, similar
from chronotopic.app.text import shortened
from chronotopic.modeling.errors import InputError

router = APIRouter()


class ArticleView(LinkChoice, PartChoice):
    limit: Limit = document.LISTED


class PastedText(NewText):
    text: str = Field(default="", max_length=MAX_TEXT)


@router.get("/documents")
def search_page(context: RequestContext, wanted: Annotated[SearchFilter, Query()]) -> Response:
    wanted = wanted.settled(context.snapshot)
    found = search.results(context.snapshot, wanted, context.withhold)
    query = stated(wanted)
    title = f"Search for “{wanted.q}”" if wanted.q else "Articles"
    page = Page(context, title, ("documents",), query, data=found)
    page.files |= set_files(context.snapshot, wanted)
    if found.histogram and found.total:
        filters = {key: value for key, value in query.items() if key != "offset"}
        page.figures["hits"] = Drawing(context, wanted, filters).hits(found.histogram)
    return page.respond(
        "search.html",
        wanted=wanted,
        found=found,
        leads=search.leads(context.snapshot, wanted.q) if wanted.q and not wanted.offset else None,
        menus=menus(context.snapshot),
    )


@router.get("/documents/{id:name}")
def article(context: RequestContext, id: Text, view: Annotated[ArticleView, Query()]) -> Response:
    found = document.document_detail(context.snapshot, id, context.withhold, view.by)
    page = Page(context, found.title, ("documents", id), stated(view), data=found)
    page.citations["article"] = Citation.of(found)
    if found.topics:
        page.figures["topics"] = mix(context, found.topics)
    if found.counterparts:
        page.figures["eras"] = Drawing(context).counterparts(
            found.counterparts, found.time, "this article"
        )
    return page.respond(
        "article.html",
        article=found,
        passage=document.passage(context.snapshot, found, view.part),
        marked=found.topics[:MARKED_TOPICS],
        view=view,
        nearest=similar(context.snapshot, id, view),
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
    """A short text goes in the page's address; the form carries a longer one."""
    query = stated(new)
    in_address = len(address((), query)) < MAX_ADDRESS // 4
    twin = ("api", "infer") if in_address and new.text else ()
    opening = shortened(" ".join(new.text.split()), 60)
    title = f"The topics of “{opening}”" if opening else "Place a text"
    page = Page(context, title, ("place",), query if in_address else {}, twin)
    if not in_address:
        page.form, cited = "place", page.citations["view"]
        mark = digest(address((), query))
        note = f"A pasted text of {len(new.text):,} characters, digest {mark}. {cited.note}"
        page.citations["view"] = replace(cited, key=f"{cited.key}-{mark}", url=None, note=note)
    found = None
    if opening and not page.problem:
        try:
            found = place(context.snapshot, new)
        except InputError as error:
            page.problem = str(error)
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
            found.counterparts, found.year if found.dated else None, "your text"
        )
    if found and found.dating:
        page.figures["dating"] = Drawing(context).dating(found)
    return page.respond("place.html", new=new, found=found, marked=marked, passage=passage)


@router.get("/place")
def place_from_address(context: RequestContext, new: Annotated[PastedText, Query()]) -> Response:
    return _placed(context, new)


async def _pasted(request: Request) -> PastedText:
    """The form's fields. Starlette's own parser would refuse a long text at a megabyte."""
    # The buttons that page through links put their choice in the address, which then comes first.
    fields = dict(parse_qsl((await request.body()).decode(errors="replace"))) | dict(
        request.query_params
    )
    try:
        return PastedText.model_validate(fields)
    except ValidationError as error:
        request.state.problem = parameter_message(error.errors()[0])
        return PastedText(text=fields.get("text", "")[:MAX_TEXT])


@router.post("/place")
def place_from_form(
    context: RequestContext, new: Annotated[PastedText, Depends(_pasted)]
) -> Response:
    return _placed(context, new)
