"""What an archive says about its own making."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import numpy as np

from chronotopic.modeling.pipeline.fitted import Fitted
from chronotopic.modeling.pipeline.settings import Settings
from chronotopic.modeling.readers import Corpus
from chronotopic.modeling.storage import reports, tables
from chronotopic.modeling.storage.writer import Writer
from chronotopic.modeling.text.counting import Counts


def name_fit(corpus: Corpus, counts: Counts, settings: Settings) -> str:
    """A digest of all that the model depends on."""
    chosen = settings.topics, settings.slice_width, settings.slice_unit, settings.drift
    described = version("chronotopic"), chosen, settings.subtopics, settings.seed, counts.words
    digest = hashlib.sha256(json.dumps(described).encode())
    times = corpus.documents["time"].fill_null(0).to_numpy()
    for array in (
        times,
        counts.X.indptr,
        counts.X.indices,
        counts.X.data,
        counts.lead.indices,
        counts.lead.data,
    ):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:12]


def write_provenance(
    writer: Writer,
    name: str,
    fit: Fitted,
    settings: Settings,
    paths: Sequence[Path],
    seconds: dict[str, float],
) -> reports.Fit:
    corpus, model = fit.corpus, fit.model
    parents = {f"{path.parent.as_posix()}/" for path in paths if path.parent.name}
    folders = sorted(parents, key=len, reverse=True)

    def public(text: str) -> str:
        """Remove the folders above the given paths, which are private."""
        return next((text.replace(folder, "") for folder in folders if folder in text), text)

    report = reports.Fit(
        sources=[{**source, "name": public(source["name"])} for source in corpus.sources],
        settings=asdict(settings),
        notes=[*map(public, corpus.notes), *fit.counts.notes],
        records=corpus.records,
        left_out=len(corpus.left_out),
        words=len(fit.counts.words),
        slice_span=model.slices_.span if corpus.dated else None,
        drift=float(model.drift_),
        iterations=int(model.n_iter_),
        converged=bool(model.converged_),
        history=[float(score) for score in model.history_],
        seconds={stage: round(spent, 2) for stage, spent in seconds.items()},
    )
    # Notes on reading name files and columns that the archive may not hold, so they stay private.
    notes = {"notes": fit.counts.notes, "reading_notes": [*map(public, corpus.notes)]}
    writer.report("fit", {**report, **notes})
    left_out = (
        (number, public(record.file), record.row, record.id, record.title, public(record.reason))
        for number, record in enumerate(corpus.left_out)
    )
    writer.insert(tables.left_out, left_out)
    unmodelled = ((number, corpus.articles[number]) for number in sorted(fit.counts.unmodelled))
    writer.insert(tables.unmodelled, ((n, public(a.file), a.row) for n, a in unmodelled))
    stem = paths[0].resolve().name.partition(".")[0].replace("-", " ").replace("_", " ")
    archive = {
        "fit": name,
        "edition": tables.new_edition(),
        "title": settings.title or stem.title() or "Archive",
        "description": settings.description,
        "built": datetime.now(UTC).isoformat(timespec="seconds"),
        "version": version("chronotopic"),
        "documents": len(fit.tokens),
        "modelled": int(fit.modelled.sum()),
        "tokens": float(fit.tokens.sum(dtype=np.float64)),
        "dated": corpus.dated,
        "era_years": fit.era_years,
        "text_withheld": settings.withhold_text,
        "shown_columns": settings.named_columns,
    }
    writer.insert(tables.archive, [[archive[column.name] for column in tables.archive.columns]])
    return report
