"""Pages about the models and the API, and the files that every page loads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import JsonValue

from chronotopic.app.assets import MEDIA_TYPES, assets
from chronotopic.app.charts.bars import Bar, bars
from chronotopic.app.charts.figure import Axis, Figure, marked, round_numbers
from chronotopic.app.charts.palette import stylesheet
from chronotopic.app.charts.series import Point, Series, curves
from chronotopic.app.context import Context, RequestContext
from chronotopic.app.pages.drawing import Drawing
from chronotopic.app.pages.page import Page, stated
from chronotopic.app.queries.articles import fetch, modelled
from chronotopic.app.queries.fit import fit, left_out
from chronotopic.app.queries.response import supervised
from chronotopic.app.queries.schemas import LongPaging, NotFoundError
from chronotopic.app.queries.topics import shown_topics, topic_count
from chronotopic.app.queries.vocabulary import vocabulary
from chronotopic.app.text import number, shortened
from chronotopic.modeling.storage.grains import SUBTOPICS

router = APIRouter()


def _curve(
    title: str, across: str, measure: str, values: Sequence[tuple[int, float]], chosen: int = 0
) -> Figure:
    """One measure against a whole number, counted from 1."""
    low, high = min(values)[0], max(values)[0]
    axis = Axis(low, high, [(x, f"{x:.0f}") for x in round_numbers(low, high, 6, least_step=1)])
    points = [Point(str(x), x, x, y) for x, y in sorted(values)]
    series, columns = [Series(measure, "s0", points)], ["measure", across, "value"]
    figure = curves(title, axis, series, columns, label=number, from_zero=False, height=180)
    return marked(figure, axis, chosen, f"{chosen} chosen")


def _settings(settings: Mapping[str, JsonValue]) -> Iterator[tuple[str, str]]:
    """Names and values for a reader, without those that were left unset."""
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _settings(value)
        elif isinstance(value, bool):
            yield name.replace("_", " "), "yes" if value else "no"
        elif value not in (None, "", []):
            shown = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            yield name.replace("_", " "), shortened(shown, 200)


@router.get("/fit")
def fit_page(context: RequestContext) -> Response:
    found = fit(context.snapshot)
    page = Page(context, "About the fit", ("fit",))
    if len(found.history) > 1:
        steps = list(enumerate(found.history, 1))
        page.figures["convergence"] = _curve("The score of held-out words", "step", "score", steps)
    if len(found.choice) > 1:
        for measure in ("perplexity", "coherence"):
            values = [(tried.topics, getattr(tried, measure)) for tried in found.choice]
            title = f"{measure.capitalize()} by number of topics"
            page.figures[measure] = _curve(
                title, "topics", measure, values, topic_count(context.snapshot)
            )
    if found.forecast:
        page.figures["forecast"] = Drawing(context).forecast(found.forecast)
    return page.respond("fit.html", fit=found, settings=list(_settings(found.settings)))


@router.get("/fit/left-out")
def left_out_page(context: RequestContext, paging: Annotated[LongPaging, Query()]) -> Response:
    page = Page(context, "Records left out", ("fit", "left-out"), stated(paging))
    return page.respond("left_out.html", found=left_out(context.snapshot, paging), paging=paging)


@router.get("/response")
def response_page(context: RequestContext) -> Response:
    found = supervised(context.snapshot)
    page = Page(context, f"Predicting “{found.column}”", ("response",))
    mean = sum(t.share * t.coefficient for t in found.topics) / sum(t.share for t in found.topics)
    topics = [
        Bar(", ".join(t.words[:8]), t.coefficient, "s2" if t.coefficient > mean else "s1")
        for t in found.topics
    ]
    scores = [
        Bar("supervised LDA", found.r2_slda, "s0"),
        Bar("LDA, then regression", found.r2_lda, "s7"),
    ]
    page.figures["coefficients"] = bars(
        "Topics by their coefficients", topics, ["words", "coefficient"], number, zero=mean
    )
    page.figures["r2"] = bars("Predictive R²", scores, ["model", "r2"], "{:.2f}".format, end=1)
    return page.respond("response.html", found=found, mean=mean)


def _examples(context: Context, paths: Iterable[str]) -> dict[str, str | None]:
    """For each path of the API, a request that this archive can answer."""
    (article,) = fetch(context.snapshot, [int(modelled(context.snapshot).argmax())])
    word = next(iter(vocabulary(context.snapshot)))
    names = {
        "topics": next(iter(shown_topics(context.snapshot)), None),
        "subtopics": next(iter(shown_topics(context.snapshot, SUBTOPICS)), None),
        "documents": article["id"],
        "words": word,
        "years": article["year"],
        "authors": next(iter(article["authors"]), None),
    }
    queries = {"compare": {"a": article["id"], "b": article["id"]}, "infer": {"text": word}}
    found = {}
    for path in paths:
        parts = path.split("/")[1:]
        filled = [names[parts[1]] if part.startswith("{") else part for part in parts]
        if None not in filled and (parts[-1] != "response" or context.archive.response):
            found[path] = context.links(*filled, **queries.get(parts[-1], {}))
    return found


@router.get("/docs")
def api_docs(context: RequestContext) -> Response:
    page = Page(context, "JSON API", ("docs",), twin=("openapi.json",))
    spec = context.request.app.openapi()
    return page.respond("docs.html", spec=spec, examples=_examples(context, spec["paths"]))


@router.get("/topics.css")
def topic_colours(context: RequestContext) -> Response:
    return Response(stylesheet(range(topic_count(context.snapshot))), media_type="text/css")


@router.get("/static/{name}")
def static_file(name: str) -> Response:
    if name not in assets():
        raise NotFoundError("There is no such file.")
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(assets()[name], headers=headers, media_type=MEDIA_TYPES[name.split(".")[-1]])
