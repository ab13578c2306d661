"""From counts to both grains of topics, as a build and an evaluation's refits do it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from chronotopic.modeling import DTM
from chronotopic.modeling.compute.sparse import per_entry, with_values
from chronotopic.modeling.models.dtm.subjects import Subjects
from chronotopic.modeling.slices import Times

_LONGEST, _ALWAYS_WHOLE = 2, 500  # In median lengths, and in tokens.
_SHARED_SETTINGS = "slice_width", "slice_unit", "drift"


def with_long_articles_capped(X: csr_array) -> csr_array:
    """A very long article counts as if it were twice the median length.

    Otherwise a few tables, catalogues and treatises would take the topics.
    """
    lengths = X.sum(axis=1)
    most = max(_LONGEST * np.median(lengths[lengths > 0]), _ALWAYS_WHOLE)
    weights = np.minimum(most / np.maximum(lengths, 1), 1).astype(np.float32)
    return with_values(X, X.data.astype(np.float32) * per_entry(X, weights))


def fit_grain(
    X: csr_array,
    times: Times | None,
    subjects: Subjects,
    topics: int,
    settings: Mapping[str, Any],
    **options: Any,
) -> DTM:
    """`settings` are the build's, and `options` the estimator's."""
    model = DTM(topics, **{name: settings[name] for name in _SHARED_SETTINGS}, **options)
    model.fit(with_long_articles_capped(X), years=times, start=subjects)
    results: tuple[Any, ...] = model.posterior_.gamma, model.curves_.rate, model.curves_.spread
    if not all(np.isfinite(array).all() for array in results):
        raise FloatingPointError
    return model
