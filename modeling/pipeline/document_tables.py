"""The tables about articles, their authors and their neighbours."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from chronotopic.modeling.pipeline.analyses import Analyses
from chronotopic.modeling.pipeline.authors import write_authors_and_venues
from chronotopic.modeling.pipeline.fitted import Array, Fitted
from chronotopic.modeling.pipeline.settings import Settings
from chronotopic.modeling.progress import Progress
from chronotopic.modeling.similarity import root_proportions
from chronotopic.modeling.similarity.neighbours import all_neighbours
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.overlap import KEYWORDS, tf_idf
from chronotopic.modeling.storage.packing import pack_entries
from chronotopic.modeling.storage.privacy import public_columns
from chronotopic.modeling.storage.writer import Writer

Rows = Iterator[tuple[Any, ...]]

_NEIGHBOURS = 10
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
        topic=pl.when(pl.Series(fit.modelled)).then(pl.Series(fit.proportions.argmax(axis=1))),
        response=pl.Series(analyses.responses, nan_to_null=True),
        prediction=pl.Series(analyses.predictions, nan_to_null=True),
    )
    writer.insert(tables.documents, rows.select(tables.documents.c.keys()).iter_rows())
    large = np.nonzero(fit.proportions >= _LEAST_PROPORTION)
    writer.insert(tables.proportions, _rows(*large, fit.proportions[large]))
    mixtures = (
        (n, fit.proportions[n].astype(float)) for n in np.flatnonzero(fit.modelled).tolist()
    )
    writer.insert(tables.mixtures, ((n, row.round(7)) for n, row in mixtures))
    for name in ("dirichlet", "years", "times", "slices", "tokens"):
        writer.array(name, getattr(fit, name))
    write_authors_and_venues(writer, fit.corpus.articles, fit.proportions)


def _rows(*columns: Array) -> Rows:
    return pl.DataFrame([pl.Series(str(n), column) for n, column in enumerate(columns)]).iter_rows()


def write_texts(writer: Writer, fit: Fitted, settings: Settings, progress: Progress) -> None:
    """With the text withheld, only public columns are stored, as another may be an abstract."""
    shown = settings.named_columns
    X, total = fit.counts.X, len(fit.tokens)
    frequency = np.bincount(X.indices, minlength=X.shape[1])
    norms = np.zeros(total, np.float32)

    def keywords(first: int, count: int) -> Iterator[bytes]:
        batch = X[first : first + count]
        weights = tf_idf(batch.data, frequency[batch.indices], total)
        for i in range(count):
            row = slice(batch.indptr[i], batch.indptr[i + 1])
            norms[first + i] = np.sqrt(weights[row] @ weights[row])
            chosen = np.argsort(weights[row])[-KEYWORDS:]
            yield pack_entries(batch.indices[row][chosen], batch.data[row][chosen])

    def rows() -> Rows:
        for first, texts in fit.corpus.texts():
            progress("Writing the articles", first, total)
            extras = fit.corpus.documents["extra"].slice(first, len(texts))
            batch = zip(texts, extras, keywords(first, len(texts)), strict=True)
            for number, (text, extra, packed) in enumerate(batch, first):
                columns = json.loads(extra or "{}")
                if settings.withhold_text:
                    yield number, None, public_columns(columns, shown, text_withheld=True), packed
                else:
                    yield number, text, columns, packed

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
    writer.array("norms", norms)
    writer.index(articles())


def write_neighbours(writer: Writer, fit: Fitted, progress: Progress) -> None:
    roots = root_proportions(fit.dirichlet)
    writer.array("roots", roots)
    searches = [
        all_neighbours(roots, _NEIGHBOURS, years=fit.years, min_gap=gap, progress=progress)
        for gap in ([0, fit.era_years] if fit.era_years else [0])
    ]
    found, apart = (np.stack(arrays, axis=1) for arrays in zip(*searches, strict=True))
    progress("Writing neighbours", 0, 0)
    cells = np.nonzero(found >= 0)  # Document, other era as 0 or 1, and rank.
    writer.insert(tables.neighbours, _rows(*cells, found[cells], apart[cells]))
