"""What a rebuild takes over from the old archive: addresses, labels, authors and evaluations."""

import re
from functools import cache

import numpy as np

from chronotopic.modeling.pipeline.authors import carry_corrections
from chronotopic.modeling.pipeline.fitted import Fitted
from chronotopic.modeling.pipeline.topic_tables import subtopic_words
from chronotopic.modeling.readers import Corpus
from chronotopic.modeling.storage import addresses
from chronotopic.modeling.storage.database import Snapshot, open_archive
from chronotopic.modeling.storage.labels import Placement, carry_labels
from chronotopic.modeling.storage.publishing import carry_reports
from chronotopic.modeling.storage.target import Target
from chronotopic.modeling.storage.writer import Writer

_MADE_UP = re.compile(r"(?:^|-)[0-9a-f]{12}(?:-\d+)?$")  # How the readers fill in for an id.


def settle_ids(corpus: Corpus, target: Target) -> addresses.Addresses:
    """Give the articles the ids to publish. Call it before anything reads `corpus.documents`."""
    published = addresses.Published({}, set())
    if target.exists:
        with open_archive(target.location) as old:
            published = addresses.Published.read(old)
    articles = corpus.articles
    fingerprints = [
        addresses.fingerprint(a.title, a.when.year if a.when else None, a.url, text)
        for first, texts in corpus.texts()
        for a, text in zip(articles[first : first + len(texts)], texts, strict=True)
    ]
    made_up = [bool(_MADE_UP.search(article.id)) for article in articles]
    settled = addresses.assign(published, [a.id for a in articles], made_up, fingerprints)
    displaced = 0
    for article, id in zip(articles, settled.ids, strict=True):
        displaced += id != article.id and not _MADE_UP.search(article.id)
        article.id = id
    if displaced:
        corpus.notes.append(
            f"{displaced:,} articles do not have their source's id, which is already the address "
            "of another article."
        )
    return settled


def carry_over(old: Snapshot, writer: Writer, fit: Fitted, name: str) -> list[Placement]:
    """Copy the owner's work to the new archive, whose fit is called `name`."""
    known = set(fit.counts.words)

    @cache
    def term_of(word: str) -> str:
        spans = [] if word in known else fit.counts.analyzer.spans(word)
        return next((term for *span, term in spans if span == [0, len(word)]), word)

    # An equal name means equal inputs, but another machine may still reach other topics.
    same_fit = old.archive.fit == name and np.allclose(
        old.array("topic_words"), fit.topics.topic_words
    )
    if same_fit:
        carry_reports(old, writer)
    carry_corrections(old, writer, fit.proportions)
    distributions = {"topic": fit.topics.topic_words}
    if fit.subtopics:
        distributions["subtopic"] = subtopic_words(fit.subtopics)
    return carry_labels(old, writer, fit.counts.words, distributions, term_of, same_fit=same_fit)
