"""Files that a page offers besides its figures. Each is made only when it is asked for."""

from collections.abc import Callable

from chronotopic.app.citations import Citation
from chronotopic.app.queries.reading_list import article_table, references
from chronotopic.app.queries.sets import ArticleSet, ranked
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
