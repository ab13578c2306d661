"""The pages. A route asks its queries, draws its figures and hands both to a template."""

from chronotopic.app.pages import about, articles, findings, indexes, subtopics, topics

ROUTERS = [area.router for area in (topics, subtopics, articles, findings, indexes, about)]
