"""The build, stage by stage: read, count, fit, analyse, publish."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from chronotopic.modeling import DTM
from chronotopic.modeling.analysis.response import check_response
from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.evaluation.choice import choose_topics
from chronotopic.modeling.models.core.base import MAX_TOPICS
from chronotopic.modeling.models.dtm.estimator import choose_slices
from chronotopic.modeling.models.dtm.subjects import Subjects
from chronotopic.modeling.pipeline import document_tables, link_tables, topic_tables, word_tables
from chronotopic.modeling.pipeline.analyses import analyse, write_analyses
from chronotopic.modeling.pipeline.carrying import carry_over, settle_ids
from chronotopic.modeling.pipeline.checkpoint import Checkpoint
from chronotopic.modeling.pipeline.choices import read_chosen, settle_choices
from chronotopic.modeling.pipeline.facets import facet_rows
from chronotopic.modeling.pipeline.fitted import Fitted, article_times
from chronotopic.modeling.pipeline.fitting import fit_grain
from chronotopic.modeling.pipeline.memory import check_memory
from chronotopic.modeling.pipeline.paratext import set_aside
from chronotopic.modeling.pipeline.provenance import name_fit, write_provenance
from chronotopic.modeling.pipeline.settings import Settings
from chronotopic.modeling.progress import Progress, silent
from chronotopic.modeling.readers import Corpus, LeftOut
from chronotopic.modeling.storage import reports, tables
from chronotopic.modeling.storage.labels import Placement
from chronotopic.modeling.storage.location import Location
from chronotopic.modeling.storage.publishing import claim
from chronotopic.modeling.text.counting import Counts, count_words


@dataclass(frozen=True)
class Outcome:
    """What became of every record, and what the owner should know."""

    location: Location
    topics: int
    subtopics: int
    report: reports.Fit
    response: reports.Response | None
    left_out: list[LeftOut]
    unmodelled: list[LeftOut]
    labels: list[Placement]
    choices_kept: list[str]
    """The options that were taken over from the old archive."""
    resumed: bool

    @property
    def labels_kept(self) -> int:
        return sum(label.topic is not None for label in self.labels)

    @property
    def labels_lost(self) -> list[str]:
        """A sentence for each label that waits for its topic."""
        return [label.sentence for label in self.labels if label.topic is None]


class _Stopwatch:
    """Passes progress on, and adds up the seconds of each stage."""

    def __init__(self, progress: Progress) -> None:
        self.seconds: dict[str, float] = {}
        self._progress, self._stage, self._since = progress, "Starting", time.perf_counter()

    def __call__(self, stage: str, done: float, total: float) -> None:
        now = time.perf_counter()
        self.seconds[self._stage] = self.seconds.get(self._stage, 0) + now - self._since
        self._stage, self._since = stage, now
        self._progress(stage, done, total)


def build_archive(
    paths: Sequence[str | Path],
    place: str | Path,
    settings: Settings | None = None,
    *,
    replace_existing: bool = False,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Outcome:
    """Fit the articles in `paths` and publish them in the database `place`, whole or not at all."""
    files, watch = [Path(path) for path in paths], _Stopwatch(progress)
    labels: list[Placement] = []
    with claim(place) as target:
        if target.exists and not replace_existing:
            raise InputError(
                f"{target.location} already holds an archive; add --replace to rebuild it."
            )
        settings, kept = settle_choices(settings or Settings(), target)
        target.refuse_additions()
        with read_chosen(files, settings, kept, watch) as corpus:
            addresses = settle_ids(corpus, target)
            facets = facet_rows(corpus, settings.facets or ())
            y = None
            if settings.response:
                y = corpus.column(settings.response)
                check_response(y, settings.response)
            counts = set_aside(corpus, count_words(corpus, settings.text, watch, renamings=True))
            name = name_fit(corpus, counts, settings)
            checkpoints = [
                Checkpoint(Path(f"{target.checkpoint}{end}"), name) for end in ("", "-2")
            ]
            fit = _fit(corpus, counts, settings, checkpoints, scheduler, watch)
            analyses = analyse(fit, settings, y, watch)
            with target.replacement(
                lambda old, new: labels.extend(carry_over(old, new, fit, name))
            ) as writer:
                topic_tables.write_topics(writer, fit, analyses, watch)
                word_tables.write_words(writer, fit)
                document_tables.write_texts(writer, fit, settings, watch)
                watch("Listing the articles", 0, 0)
                document_tables.write_documents(writer, fit, analyses, bool(settings.withhold_text))
                link_tables.write_links(writer, fit, watch)
                write_analyses(writer, analyses, counts.words)
                writer.insert(tables.facet_values, facets)
                writer.insert(tables.addresses, addresses.rows)
                watch("Publishing", 0, 0)
                report = write_provenance(writer, name, fit, settings, files, watch.seconds)
        for checkpoint in checkpoints:
            checkpoint.discard()
    places = corpus.documents.select("file", "row", "id", "title")
    unmodelled = [
        LeftOut(**places.row(n, named=True), reason=why)
        for n, why in sorted(counts.unmodelled.items())
    ]
    return Outcome(
        location=target.location,
        topics=fit.topics.count,
        subtopics=fit.subtopics.count if fit.subtopics else 0,
        report=report,
        response=analyses.response,
        left_out=corpus.left_out,
        unmodelled=unmodelled,
        labels=labels,
        choices_kept=kept,
        resumed=checkpoints[0].resumed,
    )


def _fit(
    corpus: Corpus,
    counts: Counts,
    settings: Settings,
    checkpoints: list[Checkpoint],
    scheduler: str | None,
    progress: Progress,
) -> Fitted:
    X, width = counts.X, settings.slice_width
    times = corpus.documents["time"].to_numpy() if corpus.dated else None
    if times is None and (width != "auto" or settings.drift is not None):
        raise InputError("No article has a date, so leave out the options for slices and drift.")
    if times is not None:
        choose_slices(times, width, settings.slice_unit)  # Too many are refused before any work.
    topics, choice = settings.topics, None
    if topics == "auto":
        choice = choose_topics(X, times, seed=settings.seed, progress=progress)
        topics = choice["chosen"]
    wanted = None if settings.subtopics == "auto" else settings.subtopics
    if wanted is not None and not 0 <= wanted <= min(
        MAX_TOPICS, modelled := X.shape[0] - len(counts.unmodelled)
    ):
        raise InputError(
            f"Give --subtopics auto, none, or a number up to {min(MAX_TOPICS, modelled)}."
        )
    most = MAX_TOPICS if wanted is None else wanted
    check_memory(
        documents=X.shape[0], counts=X.nnz, words=X.shape[1], topics=topics, subtopics=most
    )

    def fit(start: Subjects, count: int, checkpoint: Checkpoint, progress: Progress) -> DTM:
        options = {"checkpoint": checkpoint, "progress": progress, "scheduler": scheduler}
        try:
            return fit_grain(
                X, times, start, count, vars(settings), random_state=settings.seed, **options
            )
        except FloatingPointError:
            checkpoint.discard()
            raise InputError(
                "The fit overflowed and was not stored; try fewer topics or less drift."
            ) from None

    def as_subtopics(stage: str, done: float, total: float) -> None:
        progress(stage.replace("topics", "subtopics"), done, total)

    progress("Finding keywords", 0, 0)
    with thread_pool() as workers:
        subjects = Subjects.find(X, article_times(corpus), counts.lead, workers)
        start = None if wanted == 0 else subjects.with_signatures(wanted, settings.seed, workers)
    model, submodel = fit(subjects, topics, checkpoints[0], progress), None
    if start and start.signatures is not None:
        submodel = fit(start, start.signatures.shape[0], checkpoints[1], as_subtopics)
    return Fitted(corpus, counts, subjects, model, submodel, choice)
