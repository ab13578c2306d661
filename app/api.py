"""The JSON API. Each route is one query; its docstring is its documentation."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from chronotopic.app.context import RequestContext
from chronotopic.app.errors import Failure
from chronotopic.app.queries import (
    archive,
    authors,
    document,
    fit,
    graph,
    new_text,
    response,
    search,
    similar,
    topic,
    topics,
    trends,
    years,
)
from chronotopic.app.queries.schemas import Listing, LongPaging, Paging, Schema, Text
from chronotopic.app.queries.word import Word, word_detail

_FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "No such thing (404), or a bad request."},
    "503": {"model": Failure, "description": "The database cannot be read."},
}

router = APIRouter(responses=_FAILURES, generate_unique_id_function=lambda route: route.name)


class Health(Schema):
    status: Literal["ok"]
    fit: str


@router.get("/api/archive")
async def get_archive(v: RequestContext) -> archive.Archive:
    """What the archive is, and its periods."""
    return v.archive


@router.get("/api/topics")
async def list_topics(
    v: RequestContext, order: Annotated[topics.TopicOrder, Query()]
) -> Listing[topics.TopicSummary]:
    """Every topic that is not hidden, with its words and its share over time."""
    return topics.list_topics(v.snapshot, order)


@router.get("/api/topics/{id}")
async def get_topic(
    v: RequestContext, id: int, choice: Annotated[topic.TopicChoice, Query()]
) -> topic.TopicDetail:
    """A topic's words and articles at one time, and its history."""
    return topic.topic_detail(v.snapshot, id, choice)


@router.get("/api/topics/{id}/trends")
async def get_trends(
    v: RequestContext, id: int, choice: Annotated[trends.WordChoice, Query()]
) -> trends.Trends:
    """Words' probabilities in a topic over time, with bands and raw counts."""
    return trends.trends(v.snapshot, id, choice)


@router.get("/api/documents")
async def search_documents(
    v: RequestContext, wanted: Annotated[search.SearchFilter, Query()]
) -> search.Results:
    """Ranked full-text search with filters, and a histogram of all hits."""
    return search.results(v.snapshot, wanted, v.withhold)


@router.get("/api/documents/{id:name}/similar")
async def list_similar(
    v: RequestContext, id: Text, wanted: Annotated[similar.SimilarFilter, Query()]
) -> Listing[similar.Neighbour]:
    """An article's exact nearest neighbours among those that pass the filter."""
    return similar.similar(v.snapshot, id, wanted)


@router.get("/api/documents/{id:name}/marks")
async def get_marks(
    v: RequestContext, id: Text, choice: Annotated[document.PartChoice, Query()]
) -> document.Passage:
    """An article's text with its telling words marked by topic."""
    article = document.document(v.snapshot, id, v.withhold)
    return document.passage(v.snapshot, article, choice.part)


@router.get("/api/documents/{id:name}")
async def get_document(v: RequestContext, id: Text) -> document.DocumentDetail:
    """An article: its text, its topics, its nearest from each era and its other neighbours."""
    return document.document_detail(v.snapshot, id, v.withhold)


@router.get("/api/compare")
async def compare_documents(
    v: RequestContext, pair: Annotated[document.Pair, Query()]
) -> document.Comparison:
    """Two articles, the distance between them and the topics that they share."""
    return document.compare(v.snapshot, pair, v.withhold)


@router.get("/api/words/{word:name}")
async def get_word(v: RequestContext, word: Text) -> Word:
    """The topics that use a word, and when; or why the model leaves it out."""
    return word_detail(v.snapshot, word)


@router.get("/api/years")
async def list_years(
    v: RequestContext, paging: Annotated[LongPaging, Query()]
) -> Listing[years.YearCount]:
    """The years that have articles."""
    return paging.of(years.year_counts(v.snapshot))


@router.get("/api/years/{year}")
async def get_year(
    v: RequestContext, year: int, paging: Annotated[Paging, Query()]
) -> years.YearDetail:
    """A year's topics, in its own words, and its articles."""
    return years.year_detail(v.snapshot, year, paging)


@router.get("/api/authors")
async def list_authors(
    v: RequestContext, wanted: Annotated[authors.AuthorFilter, Query()]
) -> Listing[authors.Author]:
    """Authors, the most prolific first."""
    return authors.list_authors(v.snapshot, wanted)


@router.get("/api/authors/{name:name}")
async def get_author(
    v: RequestContext, name: Text, paging: Annotated[Paging, Query()]
) -> authors.AuthorDetail:
    """An author's topics and articles."""
    return authors.author_detail(v.snapshot, name, paging)


@router.get("/api/graph")
async def get_graph(v: RequestContext, choice: Annotated[graph.EdgeChoice, Query()]) -> graph.Graph:
    """The map of topics that are written about together."""
    return graph.graph(v.snapshot, choice)


@router.post("/api/infer")
async def infer(v: RequestContext, new: new_text.NewText) -> new_text.Placement:
    """A new text's topics, its estimated year if none is given, and its neighbours in each era."""
    return new_text.place(v.snapshot, new)


@router.get("/api/infer")
async def infer_from_address(
    v: RequestContext, new: Annotated[new_text.NewText, Query()]
) -> new_text.Placement:
    """The same as the POST, for a text short enough to go in an address."""
    return new_text.place(v.snapshot, new)


@router.get("/api/response")
async def get_response(v: RequestContext) -> response.Supervised:
    """The supervised model, in an archive that was built with a response column."""
    return response.supervised(v.snapshot)


@router.get("/api/fit")
async def get_fit(v: RequestContext) -> fit.Fit:
    """How the model was fitted and how well, with a methods paragraph."""
    return fit.fit(v.snapshot)


@router.get("/api/fit/left-out")
async def list_left_out(
    v: RequestContext, paging: Annotated[LongPaging, Query()]
) -> Listing[fit.LeftOut]:
    """Each record that is not in the archive, with its file, row and reason."""
    return fit.left_out(v.snapshot, paging)


@router.get("/health")
async def get_health(v: RequestContext, reply: Response) -> Health:
    """Succeeds while the archive can be read."""
    reply.headers["Cache-Control"] = "no-store"
    return Health(status="ok", fit=v.snapshot.archive.fit)
