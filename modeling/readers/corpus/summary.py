"""What was recognised in some files, and what a build would make of them."""

from dataclasses import asdict
from typing import Any

from chronotopic.modeling.readers.corpus.corpus import Corpus
from chronotopic.modeling.readers.corpus.merging import DUPLICATE
from chronotopic.modeling.readers.records import NO_RECORD


def summarise(corpus: Corpus) -> dict[str, Any]:
    """`records` counts an article once, however many files describe it."""
    duplicates = sum(entry.reason.startswith(DUPLICATE) for entry in corpus.left_out)
    footers = sum(entry.reason == NO_RECORD for entry in corpus.left_out)
    dated = () if corpus.numbered_slices else corpus.articles
    years = [article.when.year for article in dated if article.when]
    return {
        "records": corpus.records - duplicates - footers,
        "duplicates": duplicates,
        "documents": len(corpus.articles),
        "with_text": sum(record.has_text for record in corpus.found),
        "with_year": len(years),
        "min_year": min(years, default=None),
        "max_year": max(years, default=None),
        "first_title": next((record.title or None for record in corpus.found), None),
        "sources": corpus.sources,
        "other_columns": [name for name, role in corpus.names.items() if not role],
        "left_out": [asdict(entry) for entry in corpus.left_out],
        "notes": corpus.notes + ([corpus.obstacle] if corpus.obstacle else []),
    }
