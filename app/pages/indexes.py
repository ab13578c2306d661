"""Years and authors."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from chronotopic.app.context import RequestContext
from chronotopic.app.pages.drawing import Drawing, mix
from chronotopic.app.pages.page import Page, stated
from chronotopic.app.queries.authors import AuthorFilter, author_detail, list_authors
from chronotopic.app.queries.schemas import Paging, Text
from chronotopic.app.queries.years import dated_years, year_detail

router = APIRouter()


@router.get("/years")
def years(context: RequestContext) -> Response:
    found = dated_years(context.snapshot)
    page = Page(context, "Years", ("years",))
    counts = [period.documents for period in context.archive.periods]
    page.figures["articles"] = Drawing(context).histogram("Articles by period", counts, height=200)
    return page.respond("years.html", counts={count.year: count.documents for count in found})


@router.get("/years/{year}")
def year(context: RequestContext, year: int, paging: Annotated[Paging, Query()]) -> Response:
    found = year_detail(context.snapshot, year, paging)
    page = Page(context, f"The year {year}", ("years", year), stated(paging), data=found)
    return page.respond("year.html", year=found, paging=paging)


@router.get("/authors")
def authors(context: RequestContext, wanted: Annotated[AuthorFilter, Query()]) -> Response:
    page = Page(context, "Authors", ("authors",), stated(wanted))
    found, matching = list_authors(context.snapshot, wanted), context.snapshot.report("authors")
    return page.respond("authors.html", found=found, wanted=wanted, matching=matching)


@router.get("/authors/{name:name}")
def author(context: RequestContext, name: Text, paging: Annotated[Paging, Query()]) -> Response:
    found = author_detail(context.snapshot, name, paging)
    page = Page(context, found.name, ("authors", found.name), stated(paging), data=found)
    if found.histogram:
        page.figures["articles"] = Drawing(context).hits(found.histogram, {"author": found.name})
    if found.topics:
        page.figures["topics"] = mix(context, found.topics)
    return page.respond("author.html", author=found, paging=paging)
