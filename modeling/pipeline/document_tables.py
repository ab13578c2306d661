"""The tables about articles and their texts."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from chronotopic.modeling.pipeline.analyses import Analyses
from chronotopic.modeling.pipeline.authors import write_authors_and_venues
from chronotopic.modeling.pipeline.fitted import Fitted
from chronotopic.modeling.pipeline.settings import Settings
from chronotopic.modeling.progress import Progress
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.grains import SUBTOPICS, TOPICS
from chronotopic.modeling.storage.privacy import public_columns
from chronotopic.modeling.storage.writer import Writer, rows_of

Rows = Iterator[tuple[Any, ...]]

_LEAST_PROPORTION = 0.05
_NO_PHRASE = " ǂ "  # A letter that nobody searches for, between words that only came as counts.


def write_documents(writer: Writer, fit: Fitted, analyses: Analyses, withhold: bool) -> None:
    frame = fit.corpus.documents.with_row_index("number")
    # The reader gives an untitled article the opening of its text for a title.
    untitled = pl.Series([not article.title for article in fit.corpus.articles])
    frame = frame.with_columns(
        title=pl.when(untitled).then("id").otherwise("title"),
        opening=pl.when(untitled & (not withhold)).then("title"),
    )
    reasons = [fit.counts.unmodelled.get(number) for number in range(len(frame))]
    rows = frame.with_columns(
        slice=fit.slices,
        tokens=fit.tokens.astype(np.int64),
        unmodelled=pl.Series(reasons, dtype=pl.String),
        topic=pl.Series(fit.topics.largest).replace(-1, None),
        subtopic=pl.Series(fit.subtopics.largest).replace(-1, None) if fit.subtopics else None,
        response=pl.Series(analyses.responses, nan_to_null=True),
        prediction=pl.Series(analyses.predictions, nan_to_null=True),
    )
    writer.insert(tables.documents, rows.select(tables.documents.c.keys()).iter_rows())
    for grain, fitted in ((TOPICS, fit.topics), (SUBTOPICS, fit.subtopics)):
        if fitted:
            theta = fitted.proportions.sorted_indices().tocoo()
            large = theta.data >= _LEAST_PROPORTION
            writer.insert(
                grain.proportions, rows_of(theta.row[large], theta.col[large], theta.data[large])
            )
    mixtures = (
        (n, fit.proportions[n].astype(float)) for n in np.flatnonzero(fit.modelled).tolist()
    )
    writer.insert(tables.mixtures, ((n, row.round(7)) for n, row in mixtures))
    for name in ("dirichlet", "years", "times", "slices", "tokens"):
        writer.array(name, getattr(fit, name))
    write_authors_and_venues(writer, fit.corpus.articles, fit.proportions)


def write_texts(writer: Writer, fit: Fitted, settings: Settings, progress: Progress) -> None:
    """With the text withheld, only public columns are stored, as another may be an abstract."""
    shown = settings.named_columns
    X, total = fit.counts.X, len(fit.tokens)

    def rows() -> Rows:
        for first, texts in fit.corpus.texts():
            progress("Writing the articles", first, total)
            extras = fit.corpus.documents["extra"].slice(first, len(texts))
            for number, (text, extra) in enumerate(zip(texts, extras, strict=True), first):
                columns = json.loads(extra or "{}")
                if settings.withhold_text:
                    yield number, None, public_columns(columns, shown, text_withheld=True)
                else:
                    yield number, text, columns

    def articles() -> Iterator[tuple[int, str, str]]:
        for first, texts in fit.corpus.texts():
            progress("Indexing for search", first, total)
            titles = fit.corpus.documents["title"].slice(first, len(texts))
            for number, (title, text) in enumerate(zip(titles, texts, strict=True), first):
                if text is None:
                    used = X.indices[X.indptr[number] : X.indptr[number + 1]]
                    text = _NO_PHRASE.join(fit.counts.words[w] for w in used)
                yield number, title, text

    writer.insert(tables.texts, rows())
    writer.index(articles())
