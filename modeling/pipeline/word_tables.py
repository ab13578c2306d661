"""The tables about the vocabulary: each term's uses, by period and by article."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling.compute.sparse import membership
from chronotopic.modeling.pipeline.fitted import Fitted
from chronotopic.modeling.storage import packing, tables
from chronotopic.modeling.storage.writer import Writer


def write_words(writer: Writer, fit: Fitted) -> None:
    main_topics = (fit.topics.topic_words * fit.topics.mass.sum(axis=0)[:, None]).argmax(axis=0)
    counts, uses = fit.counts, fit.counts.uses
    by_slice = (membership(fit.slices, fit.slice_count).astype(np.int64) @ uses).toarray()
    rows = zip(
        range(len(counts.words)),
        counts.words,
        np.bincount(uses.indices, minlength=len(counts.words)).tolist(),
        by_slice.sum(axis=0, dtype=np.float64).tolist(),
        main_topics.tolist(),
        map(packing.pack_counts, by_slice.T),
        strict=True,
    )
    writer.insert(tables.words, rows)
    writer.insert(tables.postings, enumerate(_packed_columns(counts.X)))
    terms, used = counts.words + counts.other_words, np.unique(counts.other_uses.indices).tolist()
    others = _packed_columns(counts.other_uses[:, used])
    writer.insert(tables.other_uses, zip((terms[i] for i in used), others, strict=True))
    writer.insert(tables.dropped_words, sorted(counts.dropped))
    writer.report("renamings", counts.renamings)
    writer.report("analyzer", counts.analyzer.to_json())


def _packed_columns(matrix: csr_array) -> Iterator[bytes]:
    by_word = matrix.tocsc()
    for start, stop in pairwise(by_word.indptr.tolist()):
        yield packing.pack_entries(by_word.indices[start:stop], by_word.data[start:stop])
