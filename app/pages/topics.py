"""The overview, a topic or subtopic, the map and a word."""

from collections import Counter
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from chronotopic.app.charts import network
from chronotopic.app.charts.bars import Bar, bars
from chronotopic.app.charts.figure import Figure
from chronotopic.app.context import ChartWindow, Context, RequestContext
from chronotopic.app.downloads import table_files
from chronotopic.app.pages.drawing import Drawing, bounds
from chronotopic.app.pages.page import Page, stated
from chronotopic.app.pages.set_drawing import SetDrawing
from chronotopic.app.queries.equivalents import EquivalentChoice, list_equivalents
from chronotopic.app.queries.graph import EdgeChoice, graph
from chronotopic.app.queries.periods import TIME_DIGITS, Window, bins_in, periods_in
from chronotopic.app.queries.schemas import MAX_QUERY, Schema, Text
from chronotopic.app.queries.search import SearchFilter, results
from chronotopic.app.queries.sets import ArticleSet
from chronotopic.app.queries.sources import Sources, sources
from chronotopic.app.queries.topic import TopicDetail
from chronotopic.app.queries.topics import TopicSummary, shown_topics, sorted_topics
from chronotopic.app.queries.trends import PlottedTopic, TopicView, plotted_topic
from chronotopic.app.queries.word import UnknownWordError, Word, word_detail, word_query
from chronotopic.app.text import shortened
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS, Grain

router = APIRouter()

_RIDGES = 12  # About a screenful.


class CardOrder(Schema):
    sort: Literal["share", "time", "name"] = "share"


@router.get("/")
def overview(
    context: RequestContext, order: Annotated[CardOrder, Query()], window: ChartWindow
) -> Response:
    s, topics = context.snapshot, sorted_topics(context.snapshot, order.sort)
    page = Page(context, context.archive.title, (), stated(order, window), twin=("api", "topics"))
    page.files |= table_files(context, ArticleSet(**dict(window)))
    sparks = {}
    if context.archive.dated and topics:
        shares = partial(Drawing(context, window).overview, topics)
        page.figures["shares"] = shares() if window.bounded else s.cached("overview", shares)
        sparks = s.cached("sparks", lambda: Drawing(context).sparks(topics))
    subtopics = Counter(one.parent for one in shown_topics(s, SUBTOPICS).values())
    return page.respond(
        "overview.html", topics=topics, subtopics=subtopics, sparks=sparks, sort=order.sort
    )


def _drawn_subtopics(found: TopicDetail) -> list[TopicSummary]:
    """Those that gave way or took over, and then the largest; the earliest first."""
    named = {one.id for turn in found.successions for one in (turn.earlier, turn.later)}
    ranked = sorted(found.subtopics, key=lambda one: (one.id not in named, -one.share))
    return sorted(ranked[:_RIDGES], key=lambda one: one.centre or 0)


def _share_figures(
    context: Context, found: TopicDetail, window: Window, venues: Sources | None
) -> dict[str, Figure]:
    draw = SetDrawing(context, window)
    if found.parent is None:
        counts = [share.documents for share in found.shares]
        tally = draw.histogram("Articles by period", counts, "s7", 70, topic=found.id, min_share=0)
    else:
        counts = [share.articles for share in found.shares]
        tally = draw.histogram("Its articles by period", counts, found.ink, 90, subtopic=found.id)
    figures = {"share": draw.with_shift(draw.share(found), venues), "articles": tally}
    if found.subtopics:
        figures["subtopics"] = draw.subtopics(_drawn_subtopics(found))
    return figures | draw.sources(found, venues, found.ink)


def _trend_figures(context: Context, topic: PlottedTopic, window: Window) -> dict[str, Figure]:
    found, alive = topic.trends, [topic.parent is None or at.articles > 0 for at in topic.shares]
    if not (found.items and context.archive.dated):
        return {}
    draw = Drawing(context, window)
    counts = {trend.word: [(p.count, p.documents) for p in trend.points] for trend in found.items}
    return {"trends": draw.trends(found, alive), "counts": draw.raw_counts(counts, fine=False)}


@router.get("/topics/{id}")
def topic(
    context: RequestContext, id: int, view: Annotated[TopicView, Query()], window: ChartWindow
) -> Response:
    return _topic_page(context, TOPICS, id, view, window)


@router.get("/subtopics/{id}")
def subtopic(
    context: RequestContext, id: int, view: Annotated[TopicView, Query()], window: ChartWindow
) -> Response:
    return _topic_page(context, SUBTOPICS, id, view, window)


def _topic_page(
    context: Context, grain: Grain, id: int, view: TopicView, window: Window
) -> Response:
    found = plotted_topic(context.snapshot, id, view, grain)
    title = f"{found.name}, {found.period.label}" if found.period else found.name
    page = Page(context, title, found.path, stated(view, window))
    # The year control asks for this page at every step, so what no year changes is drawn once.
    s, plot = context.snapshot, partial(_trend_figures, context, found, window)
    page.figures |= (
        plot() if view.words or window.bounded else s.recent(("trend figures", found.path), plot)
    )
    venues = sources(s, id, window, grain.name)
    if context.archive.dated:
        plot = partial(_share_figures, context, found, window, venues)
        page.figures |= plot() if window.bounded else s.recent(("share figures", found.path), plot)
        page.figures["share"] = Drawing(context, window).at(page.figures["share"], found.period)
    period = found.period
    within = bounds(period.start, period.end) if period else {}
    within |= {"min_share": 0} if period and grain is TOPICS else {}
    return page.respond(
        "topic.html",
        topic=found,
        kind=grain.name,
        parent=None if found.parent is None else shown_topics(s)[found.parent],
        trends=found.trends,
        sources=venues,
        all_articles=context.links("documents", **found.filter, **within),
        options=[
            p
            for p, share in zip(context.archive.periods, found.shares, strict=True)
            if grain is TOPICS or share.articles or p == period
        ],
        scattered=len(bins_in(s, window)) < len(periods_in(s, window)),
        digits=TIME_DIGITS,
    )


@router.get("/map")
def topic_map(context: RequestContext, choice: Annotated[EdgeChoice, Query()]) -> Response:
    found = graph(context.snapshot, choice)
    page = Page(context, "Map of topics", ("map",), stated(choice), twin=("api", "graph"))
    nodes = [
        network.Node(
            n.id,
            n.name,
            tuple(shortened(line, 28) for line in n.name.split(", ")[:3]),
            n.share,
            n.x,
            n.y,
            context.links("topics", n.id),
        )
        for n in found.nodes
    ]
    if nodes:
        edges = [network.Edge(e.source, e.target, e.weight) for e in found.edges]
        page.figures["map"] = network.network("Topics written about together", nodes, edges)
    return page.respond("map.html", graph=found)


@router.get("/words/{word:name}")
def word(context: RequestContext, word: Text, window: ChartWindow) -> Response:
    try:
        found, status = word_detail(context.snapshot, word), 200
    except UnknownWordError as error:
        found, status = Word.outside(error.absent), 404
    page = Page(
        context, f"The word “{found.word}”", ("words", found.word), stated(window), data=found
    )
    if found.periods:
        counts = {found.word: [(p.count, p.documents) for p in found.periods]}
        page.figures["uses"] = Drawing(context, window).raw_counts(counts, fine=True)
        if found.topics:
            page.figures["topics"] = Drawing(context, window).word_topics(found)
    elif found.topics:
        items = [
            Bar(t.name, t.share, f"t{t.id}", context.links("topics", t.id)) for t in found.topics
        ]
        page.figures["topics"] = bars("The topics that use it", items, ["topic", "share"])
    phrase = word_query(found.word)
    wanted = SearchFilter(q=phrase[:MAX_QUERY], limit=5)
    hits = results(context.snapshot, wanted, context.withhold)
    renamed = None
    if status == 200 and context.archive.dated:
        choice = EquivalentChoice(limit=6)
        renamed = list_equivalents(context.snapshot, found.word, choice, context.withhold)
    return page.respond("word.html", status, word=found, hits=hits, phrase=phrase, renamed=renamed)
