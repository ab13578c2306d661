"""Search, an article, its neighbours, and two articles side by side."""

from typing import Annotated

from fastapi import APIRouter, Query

from chronotopic.app.context import RequestContext
from chronotopic.app.queries import (
    document,
    search,
    similar,
)
from chronotopic.app.queries.schemas import Listing, Text

router = APIRouter()


@router.get("/api/documents")
def search_documents(
    context: RequestContext, wanted: Annotated[search.SearchFilter, Query()]
) -> search.Results:
    """Ranked full-text search with filters, and a histogram of all hits."""
    return search.results(context.snapshot, wanted, context.withhold)


@router.get("/api/documents/{id:name}/similar")
def list_similar(
    context: RequestContext, id: Text, wanted: Annotated[similar.LinkChoice, Query()]
) -> Listing[similar.Neighbour]:
    """An article's best links among those that pass the filter, with their strength."""
    return similar.similar(context.snapshot, id, wanted)


@router.get("/api/documents/{id:name}/marks")
def get_marks(
    context: RequestContext, id: Text, choice: Annotated[document.PartChoice, Query()]
) -> document.Passage:
    """An article's text with its characteristic words marked by topic."""
    article = document.document(context.snapshot, id, context.withhold)
    return document.passage(context.snapshot, article, choice.part)


@router.get("/api/documents/{id:name}")
def get_document(
    context: RequestContext, id: Text, choice: Annotated[similar.RankingChoice, Query()]
) -> document.DocumentDetail:
    """An article: its text, its topics, its nearest from each era and its other neighbours."""
    return document.document_detail(context.snapshot, id, context.withhold, choice.by)


@router.get("/api/compare")
def compare_documents(
    context: RequestContext, pair: Annotated[document.Pair, Query()]
) -> document.Comparison:
    """Two articles, how near they are and what they share."""
    return document.compare(context.snapshot, pair, context.withhold)
