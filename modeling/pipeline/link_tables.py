"""What links are ranked by, and each article's best links."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling.compute.sparse import with_values
from chronotopic.modeling.pipeline.fitted import Fitted
from chronotopic.modeling.progress import Progress
from chronotopic.modeling.similarity import root_proportions
from chronotopic.modeling.similarity.links import (
    SubjectRanking,
    sparse_roots,
    strength,
    within_years,
)
from chronotopic.modeling.similarity.neighbours import all_neighbours
from chronotopic.modeling.similarity.stems import stem_weights
from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.vectors import matrix_arrays
from chronotopic.modeling.storage.writer import Writer, rows_of


def write_links(writer: Writer, fit: Fitted, progress: Progress) -> None:
    roots, keywords = root_proportions(fit.dirichlet), fit.subjects.keywords
    # Rounded as they are stored, so that the site's ranking is this one.
    keywords = with_values(keywords, keywords.data.astype(np.float16).astype(np.float32))
    subtopics = csr_array((len(roots), 0), dtype=np.float32)
    if fit.subtopics:
        subtopics = sparse_roots(fit.subtopics.dirichlet)
    stems = stem_weights(fit.counts.words, keywords)
    ranking = SubjectRanking(keywords, stems, subtopics, roots, fit.times.astype(np.float32))
    ranking = replace(ranking, slope=ranking.measured_slope())
    writer.arrays(matrix_arrays("keywords", keywords, "<f2") | matrix_arrays("stems", stems))
    weights, slope = np.array(fit.subjects.weights), np.array([ranking.slope])
    writer.arrays({"roots": roots, "word_weights": weights, "link_slope": slope})

    own_eras = within_years(fit.times, fit.times, fit.era_years or np.inf)
    found, scores = all_neighbours(ranking, tables.NEIGHBOURS, own_eras, progress)
    progress("Writing links", 0, 0)
    for first in range(0, len(found), 20_000):
        article, other_era, rank = np.nonzero(found[first : first + 20_000] >= 0)
        cells = article + first, other_era, rank
        affinity = np.einsum("ik,ik->i", roots[cells[0]], roots[found[cells]])
        values = np.maximum(2 - 2 * affinity, 0), strength(scores[cells])
        millionths = np.rint(np.array(values, np.float64) * 1e6).astype(np.int32)
        writer.insert(tables.neighbours, rows_of(*cells, found[cells], *millionths))
