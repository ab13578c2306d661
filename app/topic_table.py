"""The table of topics for a paper, as CSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Row

from chronotopic.app.citations import tex
from chronotopic.app.queries.paper_table import TopicRow
from chronotopic.app.text import percent, points, shortened
from chronotopic.modeling.storage.spreadsheet import csv_text

_WORDS = 8
_HEADINGS = ("No.", "Name", "Words", "Share", "Trend", "Typical article")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")
_COLUMNS = (
    *("id", "name", "words", "share", "slope", "low", "high", "clear", "fixed_slope"),
    *("of_sources", "article_id", "article", "article_year", "parent"),
)


def caption(archive: Row[Any], kind: str, subset: str) -> str:
    text = f"The {kind}s of {archive.title}{f' ({subset})' if subset else ''}. "
    if archive.dated:
        text += (
            "The trend is the change of share in percentage points a year, with a 95% interval. "
            f"* It holds after allowing for the number of {kind}s. "
            "† It mostly vanishes with the mix of journals held fixed. "
        )
    return f"{text}Chronotopic {archive.version}, fit {archive.fit}."


def cells(rows: Sequence[TopicRow]) -> tuple[Sequence[str], list[Sequence[Any]]]:
    """The columns and their values, unrounded. Only subtopics have a parent."""
    width = len(_COLUMNS) - any(row.parent is None for row in rows)

    def values(row: TopicRow) -> tuple[Any, ...]:
        trend = row.slope, row.low, row.high, row.clear, row.fixed_slope, row.of_sources
        article = row.article.id, row.article.title, row.article.year
        return row.id, row.name, ", ".join(row.words), row.share, *trend, *article, row.parent

    return _COLUMNS[:width], [values(row)[:width] for row in rows]


def _printed(rows: Sequence[TopicRow]) -> list[Sequence[str]]:
    """The headings and the cells, as a reader sees them."""

    def printed(row: TopicRow) -> Sequence[str]:
        trend, article = "", row.article
        if row.slope is not None:
            interval = f"{points(row.low or 0)} to {points(row.high or 0)}"
            trend = f"{points(row.slope)}{'*' * row.clear}{'†' * row.of_sources} ({interval})"
        title = shortened(article.title, 90) + (f" ({article.year})" if article.year else "")
        return (
            str(row.id),
            row.name,
            ", ".join(row.words[:_WORDS]),
            percent(row.share),
            trend,
            title,
        )

    return [_HEADINGS, *map(printed, rows)]


def _markdown(rows: Sequence[TopicRow], caption: str) -> str:
    def plain(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

    head, *body = (f"| {' | '.join(map(plain, cells))} |\n" for cells in _printed(rows))
    return f"{head}|--:|---|---|--:|---|---|\n{''.join(body)}\n{plain(caption)}\n"


def _latex(rows: Sequence[TopicRow], caption: str) -> str:
    def plain(text: str) -> str:
        return tex(text).replace("−", "$-$").replace("†", r"\dag{}").replace("·", r"$\cdot$")

    head, *body = (" & ".join(map(plain, cells)) + r" \\" for cells in _printed(rows))
    name, words, trend, title = (
        rf">{{\raggedright\arraybackslash}}p{{{width}\linewidth}}"
        for width in (0.15, 0.22, 0.14, 0.22)
    )
    lines = [
        r"% Needs \usepackage{array,booktabs,longtable}.",
        r"{\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\begin{{longtable}}{{r{name}{words}r{trend}{title}}}",
        rf"\caption{{{plain(caption)}}} \\",
        rf"\toprule {head} \midrule \endfirsthead",
        rf"\toprule {head} \midrule \endhead",
        *body,
        r"\bottomrule",
        r"\end{longtable}}",
    ]
    return "\n".join(lines) + "\n"


STYLES: dict[str, Callable[[Sequence[TopicRow], str], str]] = {
    "csv": lambda rows, _: csv_text(*cells(rows)),
    "md": _markdown,
    "tex": _latex,
}
