"""Years and authors."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from chronotopic.app.context import ChartWindow, RequestContext
from chronotopic.app.downloads import set_files
from chronotopic.app.pages.drawing import Drawing
from chronotopic.app.pages.findings import profile_figures
from chronotopic.app.pages.page import Page, stated
from chronotopic.app.queries.authors import AuthorFilter, author_detail, list_authors
from chronotopic.app.queries.profile import authors_profile
from chronotopic.app.queries.schemas import Paging, Text
from chronotopic.app.queries.sets import ArticleSet
from chronotopic.app.queries.years import dated_years, year_detail

router = APIRouter()


@router.get("/years")
def years(context: RequestContext, window: ChartWindow) -> Response:
    found = dated_years(context.snapshot)
    page = Page(context, "Years", ("years",), stated(window))
    counts = [period.documents for period in context.archive.periods]
    page.figures["articles"] = Drawing(context, window).histogram(
        "Articles by period", counts, height=200
    )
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
def author(
    context: RequestContext, name: Text, paging: Annotated[Paging, Query()], window: ChartWindow
) -> Response:
    found = author_detail(context.snapshot, name, paging)
    page = Page(context, found.name, ("authors", found.name), stated(paging, window), data=found)
    wanted, profile = ArticleSet(author=(found.name,)), None
    if not paging.offset:
        profile = authors_profile(context.snapshot, found.name)
        page.figures |= profile_figures(context, profile, wanted, window)
    page.files |= set_files(context.snapshot, wanted)
    return page.respond(
        "author.html", author=found, paging=paging, profile=profile, chosen=wanted.filters
    )
