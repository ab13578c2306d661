"""The pages. A route asks its queries, draws its figures and hands both to a template."""

from chronotopic.app.pages import about, articles, findings, indexes, topics

ROUTERS = [topics.router, articles.router, findings.router, indexes.router, about.router]
