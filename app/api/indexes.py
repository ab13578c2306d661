"""Years and authors."""

from typing import Annotated

from fastapi import APIRouter, Query

from chronotopic.app.context import RequestContext
from chronotopic.app.queries import (
    authors,
    years,
)
from chronotopic.app.queries.schemas import Listing, LongPaging, Paging, Text

router = APIRouter()


@router.get("/api/years")
def list_years(
    context: RequestContext, paging: Annotated[LongPaging, Query()]
) -> Listing[years.YearCount]:
    """The years that have articles."""
    return paging.of(years.year_counts(context.snapshot))


@router.get("/api/years/{year}")
def get_year(
    context: RequestContext, year: int, paging: Annotated[Paging, Query()]
) -> years.YearDetail:
    """A year's topics, in its own words, and its articles."""
    return years.year_detail(context.snapshot, year, paging)


@router.get("/api/authors")
def list_authors(
    context: RequestContext, wanted: Annotated[authors.AuthorFilter, Query()]
) -> Listing[authors.Author]:
    """Authors, the most prolific first."""
    return authors.list_authors(context.snapshot, wanted)


@router.get("/api/authors/{name:name}")
def get_author(
    context: RequestContext, name: Text, paging: Annotated[Paging, Query()]
) -> authors.AuthorDetail:
    """An author's topics and articles."""
    return authors.author_detail(context.snapshot, name, paging)
