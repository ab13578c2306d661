"""Topics and subtopics, their words over time, and their map."""

from typing import Annotated

from fastapi import APIRouter, Query

from chronotopic.app.context import RequestContext
from chronotopic.app.queries import (
    graph,
    subtopics,
    topics,
    trends,
)
from chronotopic.app.queries.schemas import Listing
from chronotopic.modeling.storage.grains import SUBTOPICS

router = APIRouter()


@router.get("/api/topics")
def list_topics(
    context: RequestContext, order: Annotated[topics.TopicOrder, Query()]
) -> Listing[topics.TopicSummary]:
    """Every topic that is not hidden, with its words and its share over time."""
    return topics.list_topics(context.snapshot, order)


@router.get("/api/topics/{id}")
def get_topic(
    context: RequestContext, id: int, view: Annotated[trends.TopicView, Query()]
) -> trends.PlottedTopic:
    """A topic's words and articles at one time, its history, and some words' curves."""
    return trends.plotted_topic(context.snapshot, id, view)


@router.get("/api/topics/{id}/trends")
def get_trends(
    context: RequestContext, id: int, choice: Annotated[trends.WordChoice, Query()]
) -> trends.Trends:
    """Words' probabilities in a topic over time, with bands and raw counts."""
    return trends.trends(context.snapshot, id, choice)


@router.get("/api/subtopics")
def list_subtopics(
    context: RequestContext, wanted: Annotated[subtopics.SubtopicFilter, Query()]
) -> Listing[topics.TopicSummary]:
    """The subtopics that are not hidden, of one topic or of all."""
    return subtopics.list_subtopics(context.snapshot, wanted)


@router.get("/api/subtopics/{id}")
def get_subtopic(
    context: RequestContext, id: int, view: Annotated[trends.TopicView, Query()]
) -> trends.PlottedTopic:
    """A subtopic, with all that a topic has."""
    return trends.plotted_topic(context.snapshot, id, view, SUBTOPICS)


@router.get("/api/subtopics/{id}/trends")
def get_subtopic_trends(
    context: RequestContext, id: int, choice: Annotated[trends.WordChoice, Query()]
) -> trends.Trends:
    """Words' probabilities in a subtopic over time, with bands and raw counts."""
    return trends.trends(context.snapshot, id, choice, SUBTOPICS)


@router.get("/api/graph")
def get_graph(context: RequestContext, choice: Annotated[graph.EdgeChoice, Query()]) -> graph.Graph:
    """The map of topics that are written about together."""
    return graph.graph(context.snapshot, choice)
