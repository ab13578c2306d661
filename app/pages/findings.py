"""The pages of a set of articles: its profile, its contrast with another, and its trends."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from chronotopic.app.charts.bars import Bar, bars
from chronotopic.app.charts.figure import Figure
from chronotopic.app.charts.series import sparkline
from chronotopic.app.context import Context, RequestContext
from chronotopic.app.downloads import set_files, table_files
from chronotopic.app.filters import subject_link
from chronotopic.app.links import query_string
from chronotopic.app.pages.page import Page, stated
from chronotopic.app.pages.set_drawing import SetDrawing
from chronotopic.app.pages.set_form import menus
from chronotopic.app.queries.contrast import Sets, TopicDifference, contrast_of
from chronotopic.app.queries.mixes import Kind
from chronotopic.app.queries.periods import Window, periods
from chronotopic.app.queries.profile import Profile, ProfileTopic, profile
from chronotopic.app.queries.set_trends import TrendView, set_trends
from chronotopic.app.queries.sets import ArticleSet, parse_set
from chronotopic.app.queries.years import dated_years
from chronotopic.app.text import percent, points
from chronotopic.modeling.errors import InputError

router = APIRouter()

_BARS, _LEAST_SHARE = 10, 0.01


def _shares(context: Context, found: Sequence[ProfileTopic], kind: Kind) -> Figure:
    def sign(t: ProfileTopic) -> str:
        return ("▲ " if (t.difference or 0) > 0 else "▼ ") * t.clear

    items = [
        Bar(
            t.name,
            t.share,
            t.ink,
            subject_link(t, context.links),
            "" if t.contemporaries is None else f"against {percent(t.contemporaries)}",
            t.contemporaries,
            sign=sign(t),
            extra=(t.contemporaries, t.difference, t.low, t.high, t.clear),
        )
        for t in found[:_BARS]
        if t.share >= _LEAST_SHARE or t is found[0]
    ]
    columns = [kind, "share", "contemporaries", "difference", "low", "high", "clear"]
    return bars(f"Its {kind}s, and its contemporaries’", items, columns)


def profile_figures(
    context: Context, found: Profile, wanted: ArticleSet, window: Window
) -> dict[str, Figure]:
    figures: dict[str, Figure] = {}
    if found.documents and found.histogram:
        draw = SetDrawing(context, window, wanted.filters)
        figures |= {"hits": draw.hits(found.histogram), "presence": draw.presence(found)}
    if found.topics:
        figures["topics"] = _shares(context, found.topics, "topic")
    if found.subtopics:
        figures["subtopics"] = _shares(context, found.subtopics, "subtopic")
    eras = [era for era in found.eras if window.touches(era)]
    if found.topics and sum(era.modelled > 0 for era in eras) > 1:
        figures["changes"] = SetDrawing(context, None, wanted.filters, eras).changes(found)
    return figures


@router.get("/profile")
def profile_page(context: RequestContext, wanted: Annotated[ArticleSet, Query()]) -> Response:
    s, wanted = context.snapshot, wanted.settled(context.snapshot)
    found = profile(s, wanted)
    page = Page(context, f"Profile: {found.name}", ("profile",), stated(wanted), data=found)
    page.figures |= profile_figures(context, found, wanted, wanted)
    page.files |= set_files(s, wanted)
    return page.respond("profile.html", profile=found, chosen=wanted.filters, menus=menus(s))


def _differences(context: Context, found: Sequence[TopicDifference], kind: Kind) -> Figure:
    items = [
        Bar(
            t.name,
            t.difference,
            t.ink,
            subject_link(t, context.links),
            f"{percent(t.a)} against {percent(t.b)}",
            interval=(t.low, t.high),
            faint=not t.clear,
            extra=(t.low, t.high, t.clear, t.a, t.b),
        )
        for t in found
        if max(t.a, t.b) >= _LEAST_SHARE or t.clear or kind == "subtopic"
    ]
    columns = [kind, "difference", "low", "high", "clear", "a", "b"]
    return bars(f"Differences in {kind}s, in percentage points", items, columns, points)


def _from_form(context: Context) -> dict[str, str]:
    """The form names its fields `a.q`, `b.topic` and so on. They become two query strings."""
    given, fields = context.request.query_params, dict[str, dict[str, Any]](a={}, b={})
    for name in given:
        if name[:2] in ("a.", "b."):
            fields[name[0]][name[2:]] = tuple(given.getlist(name))
    return {side: query_string(own) for side, own in fields.items() if own}


@router.get("/contrast")
def contrast_page(context: RequestContext, sets: Annotated[Sets, Query()]) -> Response:
    if typed := _from_form(context):
        return RedirectResponse(context.links("contrast", **typed) or "", 303)
    s, found, problem = context.snapshot, None, None
    a, b = parse_set(s, sets.a), parse_set(s, sets.b)
    if a.filters or b.filters:
        try:
            found = contrast_of(s, a, b)
        except InputError as error:
            problem = str(error)
    title = f"{found.a.name} against {found.b.name}" if found else "Contrast two sets of articles"
    page = Page(context, title, ("contrast",), stated(sets), None if found else (), found)
    page.problem = page.problem or problem
    if found and found.topics:
        page.figures["topics"] = _differences(context, found.topics, "topic")
    if found and found.subtopics:
        page.figures["subtopics"] = _differences(context, found.subtopics, "subtopic")
    if found and sum(d.divergence is not None for d in found.divergence) > 1:
        first, last = found.divergence[0].year, found.divergence[-1].end
        span = [p for p in periods(s) if first <= p.start < last]
        page.figures["divergence"] = SetDrawing(context, bins=span).divergence(found.divergence)
    chosen = {"a": a.filters, "b": b.filters}
    return page.respond("contrast.html", found=found, chosen=chosen, menus=menus(s))


@router.get("/trends")
def trends_page(context: RequestContext, view: Annotated[TrendView, Query()]) -> Response:
    s, view = context.snapshot, view.settled(context.snapshot)
    dated_years(s)
    found = set_trends(s, view)
    title = f"Trends: {found.name}" if view.filters else "Trends"
    page = Page(context, title, ("trends",), stated(view), data=found)
    page.files |= set_files(s, view) | table_files(context, view)
    if found.periods:
        draw = SetDrawing(context, None, view.filters, found.periods)
        if found.words:
            page.figures["bursts"] = draw.bursts(found.words)
        if found.lines:
            page.figures["lines"] = draw.lines(found.lines)
        for name in ("topics", "subtopics"):
            if sum(getattr(period, name) is not None for period in found.diversity) > 1:
                page.figures[f"diversity_of_{name}"] = draw.diversity(found.diversity, name)
        if found.coverage:
            page.figures["coverage"] = draw.coverage(found.coverage)
    return page.respond(
        "trends.html", found=found, chosen=view.filters, menus=menus(s), sparkline=sparkline
    )
