"""Files that a page offers besides its figures. Each is made only when it is asked for."""

from collections.abc import Callable
from functools import partial

from chronotopic.app import topic_table
from chronotopic.app.citations import Citation
from chronotopic.app.context import Context
from chronotopic.app.queries.mixes import Kind
from chronotopic.app.queries.paper_table import paper_table
from chronotopic.app.queries.reading_list import article_table, batches, references
from chronotopic.app.queries.sets import ArticleSet, described, ranked
from chronotopic.app.text import printable
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.spreadsheet import csv_pieces

Files = dict[str, Callable[[], str | bytes]]


def set_files(s: Snapshot, wanted: ArticleSet) -> Files:
    """The whole set, as a table and for reference managers."""

    # An archive's worth of text would take several times its size as one string, so these encode
    # it in pieces.
    def table() -> bytes:
        return b"".join(
            printable(piece).encode() for piece in csv_pieces(*article_table(s, ranked(s, wanted)))
        )

    def cited(style: Callable[[Citation], str]) -> bytes:
        found = (one for batch in batches(ranked(s, wanted)) for one in references(s, batch))
        return b"".join(style(Citation.of(one)).encode() for one in found)

    return {
        "articles.csv": table,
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
