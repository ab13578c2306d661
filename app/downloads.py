"""Files that a page offers besides its figures. Each is made only when it is asked for."""

from collections.abc import Callable
from functools import partial

from chronotopic.app import topic_table
from chronotopic.app.citations import Citation
from chronotopic.app.context import Context
from chronotopic.app.queries.mixes import Kind
from chronotopic.app.queries.paper_table import paper_table
from chronotopic.app.queries.reading_list import article_table, references
from chronotopic.app.queries.sets import ArticleSet, described, ranked
from chronotopic.app.text import printable
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.spreadsheet import csv_text

Files = dict[str, Callable[[], str]]


def set_files(s: Snapshot, wanted: ArticleSet) -> Files:
    """The whole set, as a table and for reference managers."""

    def cited(style: Callable[[Citation], str]) -> str:
        return "".join(style(Citation.of(one)) for one in references(s, ranked(s, wanted)))

    return {
        "articles.csv": lambda: printable(csv_text(*article_table(s, ranked(s, wanted)))),
        "articles.ris": lambda: cited(Citation.ris),
        "articles.bib": lambda: cited(Citation.bibtex),
    }


def table_text(s: Snapshot, wanted: ArticleSet, kind: Kind, style: str) -> str:
    """The table for a paper, of the set's topics or subtopics."""
    caption = topic_table.caption(s.archive, kind, described(s, wanted) if wanted.filters else "")
    return printable(topic_table.STYLES[style](paper_table(s, wanted, kind), caption))


def table_files(context: Context, wanted: ArticleSet) -> Files:
    kinds: tuple[Kind, ...] = "topic", "subtopic"
    return {
        f"{kind}s.{style}": partial(table_text, context.snapshot, wanted, kind, style)
        for kind in kinds
        for style in topic_table.STYLES
    }
