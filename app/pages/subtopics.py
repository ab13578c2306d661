"""All the subtopics on one page, and those of one topic."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Response
from markupsafe import Markup

from chronotopic.app.charts.figure import Figure
from chronotopic.app.charts.treemap import Group, Tile, treemap
from chronotopic.app.context import Context, RequestContext
from chronotopic.app.downloads import table_files
from chronotopic.app.pages.drawing import Drawing
from chronotopic.app.pages.page import Page, stated
from chronotopic.app.queries.schemas import Schema
from chronotopic.app.queries.sets import ArticleSet
from chronotopic.app.queries.subtopics import lives, subtopics_of, typical_articles
from chronotopic.app.queries.topics import TopicSummary, find_topic, sorted_topics, summaries

router = APIRouter()

Family = tuple[TopicSummary, list[TopicSummary]]
"""A topic and its subtopics."""

_SHADES = 4
_TYPICAL = 3


class Zoom(Schema):
    topic: int | None = None
    sort: Literal["time", "share", "name"] = "time"


def _layout(context: Context, families: Sequence[Family]) -> Figure:
    """Within a topic, a later subtopic has a stronger shade."""

    def group(topic: TopicSummary, own: list[TopicSummary]) -> Group:
        ranks = np.argsort(np.argsort([one.centre or 0 for one in own])).tolist()
        shades = [
            int(_SHADES * (n + 0.5) / len(own)) if context.archive.dated else 1 for n in ranks
        ]
        tiles = [
            Tile(one.name, one.share, f"{one.ink} shade{n}", context.links(*one.path), (one.id,))
            for one, n in zip(own, shades, strict=True)
        ]
        return Group(topic.name, context.links("subtopics", topic=topic.id), tiles)

    count = sum(len(own) for _, own in families)
    height = min(int(60 * np.sqrt(count)) + 40, 1500)  # Enough for most tiles to hold a word.
    groups = [group(*family) for family in families]
    return treemap("The subtopics by size", groups, ["name", "share", "subtopic", "topic"], height)


def _life_bars(context: Context) -> list[Markup]:
    """For each subtopic, its years as a bar on a scale of the archive's."""
    first, last = context.archive.periods[0].start, context.archive.periods[-1].end

    def bar(start: float, end: float) -> Markup:
        left, right = (round(100 * (year - first) / (last - first)) for year in (start, end))
        width = max(right - left, 3)
        place = f'x="{min(left, 100 - width)}%" width="{width}%"'
        return Markup(f'<svg aria-hidden="true"><rect {place} height="100%"/></svg>')

    return [bar(*life) for life in lives(context.snapshot)]


@router.get("/subtopics")
def subtopics(context: RequestContext, zoom: Annotated[Zoom, Query()]) -> Response:
    s, dated = context.snapshot, context.archive.dated
    sort = "share" if zoom.sort == "time" and not dated else zoom.sort
    topic = None if zoom.topic is None else summaries(s)[find_topic(s, zoom.topic).id]
    topics = [topic] if topic else sorted_topics(s, "share")
    families = [(t, own) for t in topics if (own := subtopics_of(s, t.id, sort))]
    title = f"Subtopics of “{topic.name}”" if topic else "Subtopics"
    page = Page(context, title, ("subtopics",), stated(zoom))
    values: dict[str, Any] = {"topic": topic, "families": families, "sort": sort}
    if families:
        page.figures["layout"] = s.cached(
            ("layout", zoom.topic), lambda: _layout(context, families)
        )
    if families and topic:
        own = families[0][1]
        values["sparks"] = Drawing(context).sparks(own) if dated else {}
        values["typical"] = typical_articles(s, [one.id for one in own], _TYPICAL)
    elif families:
        page.files |= table_files(context, ArticleSet())
        values["bars"] = s.cached("life bars", lambda: _life_bars(context)) if dated else []
    return page.respond("subtopics.html", **values)
