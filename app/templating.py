"""The Jinja environment."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from chronotopic.app import filters, text
from chronotopic.app.assets import site_version
from chronotopic.app.links import query_string
from chronotopic.app.queries.lines import with_word


@cache
def environment() -> Environment:
    found = Environment(
        loader=PackageLoader("chronotopic.templates", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    found.filters.update(
        byline=filters.byline,
        counted=text.counted,
        highlighted=filters.highlighted,
        marked=filters.marked,
        number=text.number,
        percent=text.percent,
        points=text.points,
        query_string=query_string,
        with_word=with_word,
        subject_link=filters.subject_link,
        shortened=text.shortened,
        topic_link=filters.topic_link,
        word_links=filters.word_links,
        whole="{:,.0f}".format,
    )
    found.globals["site_version"] = site_version()
    return found


def render(template: str, /, **context: Any) -> str:
    return text.printable(environment().get_template(template).render(context))
