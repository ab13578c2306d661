"""Scraps of HTML that a page may need a hundred times, which is too often for Jinja's macros."""

from collections.abc import Iterable
from html import escape

from markupsafe import Markup

from chronotopic.app.links import Links
from chronotopic.app.queries.articles import Article
from chronotopic.app.queries.document import Passage
from chronotopic.app.queries.topics import Topic


def _linked(links: Links, kind: str, names: Iterable[tuple[str, str]], between: str) -> str:
    """Each name is a pair of the text to show and the page to open."""
    anchors = (
        f'<a href="{escape(links(kind, to) or "")}">{escape(text)}</a>' for text, to in names
    )
    return between.join(anchors)


def word_links(words: Iterable[str], links: Links) -> Markup:
    return Markup(_linked(links, "words", ((word, word) for word in words), ", "))


def byline(article: Article, links: Links, most: int = 3) -> Markup:
    others = " and others" if article.authors[most:] else ""
    names = zip(article.authors[:most], article.people, strict=False)
    return Markup(_linked(links, "authors", names, "; ") + others)


def topic_link(topic: Topic, links: Links, year: float | None = None) -> Markup:
    """It opens at the topic's words in `year`, if the site has that view."""
    dated = None if year is None else links(*topic.path, year=year)
    href = f"{dated}#words" if dated else links(*topic.path) or ""
    return Markup(f'<a class="topic {topic.ink}" href="{escape(href)}">{escape(topic.name)}</a>')


def subject_link(subject: Topic, links: Links, **window: int | None) -> str | None:
    """The page of a topic or a subtopic."""
    return links(*subject.path, **window)


def _wrapped(content: str, spans: Iterable[tuple[int, int, str]]) -> Markup:
    """Escaped text, with a `mark` of the given attributes around each span."""
    pieces, done = [], 0
    for start, end, attributes in spans:
        if start >= done:
            before, inside = escape(content[done:start]), escape(content[start:end])
            pieces.append(f"{before}<mark{attributes}>{inside}</mark>")
            done = end
    return Markup("".join(pieces)) + content[done:]


def highlighted(content: str, spans: Iterable[tuple[int, int]]) -> Markup:
    return _wrapped(content, ((start, end, "") for start, end in spans))


def marked(passage: Passage, topics: list[int]) -> Markup:
    """A mark's second class is its topic's rank, by which the key switches it on and off."""
    classes = {k: f' class="t{k} m{rank}"' for rank, k in enumerate(topics)}
    return _wrapped(passage.text, ((m.start, m.end, classes[m.topic]) for m in passage.marks))
