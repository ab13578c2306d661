"""What an archive's documents are about, before any topic is fitted: the start of both grains."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from chronotopic.modeling.compute.sparse import nearest
from chronotopic.modeling.compute.threads import SERIAL, Workers
from chronotopic.modeling.models.core import communities
from chronotopic.modeling.models.core.keywords import WordWeights, keyword_vectors
from chronotopic.modeling.models.dtm.shortlists import signatures
from chronotopic.modeling.slices import Times

_SAMPLE = 36_000  # The graph is exact, so its cost grows as the square of this.


@dataclass(frozen=True)
class Subjects:
    """Every document's keywords, and the graph that joins a `sample` of them, which has `times`.

    A model that starts from `signatures` has a topic for each, and its documents have shortlists.
    """

    weights: WordWeights
    keywords: csr_array
    sample: NDArray[np.intp]
    times: Times
    graph: csr_array
    signatures: csr_array | None = None

    @classmethod
    def find(
        cls,
        X: csr_array,
        times: Times,
        leads: csr_array | None = None,
        workers: Workers = SERIAL,
    ) -> Self:
        """The rows are in order of time. `leads` counts the words of titles and openings."""
        weights = WordWeights.of(X, leads)
        keywords = keyword_vectors(X, weights, leads, workers)
        return cls.of(weights, keywords, X @ np.ones(X.shape[1]), times, workers)

    @classmethod
    def of(
        cls,
        weights: WordWeights,
        keywords: csr_array,
        lengths: NDArray[Any],
        times: Times,
        workers: Workers,
    ) -> Self:
        """From keywords that are already known."""
        sample = communities.even_sample(lengths, np.floor(times), _SAMPLE)
        graph = communities.neighbour_graph(keywords[sample], times[sample], workers)
        return cls(weights, keywords, sample, times[sample], graph)

    def of_rows(self, rows: NDArray[Any]) -> Self:
        """For the same documents in another order."""
        return replace(self, keywords=self.keywords[rows], sample=np.argsort(rows)[self.sample])

    def communities(self, count: int | None, seed: int) -> communities.Labels:
        """Of each document in the sample; with None, as many as the archive supports."""
        keywords = self.keywords[self.sample]
        return communities.find_communities(keywords, self.graph, self.times, count, seed)

    def with_signatures(self, count: int | None, seed: int, workers: Workers = SERIAL) -> Self:
        """Those of the communities, once each document has moved to the nearest."""
        labels, keywords = self.communities(count, seed), self.keywords[self.sample]
        count = count or max(int(labels.max()) + 1, 1)
        first = signatures(keywords, labels, count)
        labels = nearest(keywords, first.T.tocsr(), 1, workers).columns[:, 0].astype(np.intp)
        return replace(self, signatures=signatures(keywords, labels, count))
