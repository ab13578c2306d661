"""A new text's keywords and proportions, by the same kernels as the build's.

Those are imported on first use, so that the site starts without numba.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from chronotopic.app.queries.topics import Floats, topic_count
from chronotopic.modeling.similarity import root_proportions
from chronotopic.modeling.similarity.links import Profile, sparse_roots
from chronotopic.modeling.storage.curves import read_curves
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.grains import TOPICS, Grain
from chronotopic.modeling.storage.vectors import read_matrix
from chronotopic.modeling.text.lead import LEAD_TERMS, lead_weights

LEAST_SUBTOPIC = 0.1
"""A smaller part of a text is seldom more than a few words that it shares with the subtopic."""


def dense_posterior(s: Snapshot, topics: Floats, counts: Floats) -> Floats:
    """Dirichlet parameters over all the topics, from the words' rows of their probabilities."""
    from chronotopic.modeling.models.core.inference import infer_document

    return infer_document(topics, counts, s.array("alpha"), s.array("mixes"))


class Bag:
    """A text's distinct words, the commonest first, with their counts and its keywords."""

    def __init__(self, s: Snapshot, terms: Sequence[int]) -> None:
        from chronotopic.modeling.models.core.keywords import WordWeights, keyword_vectors

        counted = Counter(terms).most_common()
        self._s, self.words = s, [word for word, _ in counted]
        self.counts = np.array([count for _, count in counted], np.float32)
        weights, opening = WordWeights(*s.array("word_weights")), terms[:LEAD_TERMS]

        def row(values: Floats, words: Sequence[int]) -> csr_array:
            return csr_array((values, ([0] * len(words), words)), (1, len(weights.idf)))

        lead = row(lead_weights(np.arange(len(opening))), opening)
        self.keywords = keyword_vectors(row(self.counts, self.words), weights, lead)

    def posterior(self, grain: Grain, slice_id: int) -> Floats:
        """Dirichlet parameters by id. As for an article, a subtopic off its shortlist has zero."""
        from chronotopic.modeling.models.dtm.inference import infer_shortlisted

        s, signatures = self._s, f"{grain.prefix}signatures"
        if not topic_count(s, grain):
            return np.zeros(0)
        curves = read_curves(s, grain, self.words, slice_id=slice_id)
        if not s.has_array(f"{signatures}.starts"):
            return dense_posterior(s, curves[0].T, self.counts)
        by_word = s.cached((signatures, "by word"), lambda: read_matrix(s, signatures).T.tocsr())
        gamma = infer_shortlisted(curves, self.counts, self.keywords, by_word)
        return np.where(gamma > 0, gamma, s.array("alpha")) if grain is TOPICS else gamma

    def profile(self, topics: Floats, subtopics: Floats, time: float) -> Profile:
        """From its Dirichlet parameters in both grains."""
        finer = sparse_roots(csr_array(subtopics[None].astype(np.float32)))
        return Profile(self.keywords, finer, root_proportions(topics), time)
