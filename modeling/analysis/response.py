"""What an archive's words say about one of its columns, by supervised LDA."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold

from chronotopic.modeling.compute.threads import thread_pool
from chronotopic.modeling.errors import InputError
from chronotopic.modeling.models.core.base import proportions
from chronotopic.modeling.models.core.sampling import sample_rows
from chronotopic.modeling.models.lda.estimator import LDA
from chronotopic.modeling.models.slda.em import Doubles, regress
from chronotopic.modeling.models.slda.estimator import SLDA
from chronotopic.modeling.progress import Progress, silent

_FOLDS = 5
_TOP_WORDS = 10
_STAGE = "Predicting the response"


class Explanation(NamedTuple):
    """The supervised model's own topics, two cross-validated R², and every row's prediction."""

    coefficients: Doubles
    shares: Doubles
    top_words: NDArray[np.intp]
    r2_slda: float
    r2_lda: float
    predictions: Doubles


def check_response(y: Doubles, name: str) -> None:
    """Refuse a column that cannot be cross-validated. NaN is a blank."""
    known = y[~np.isnan(y)]
    if len(known) < 2 * _FOLDS:
        raise InputError(
            f'The response "{name}" has a value for only {len(known)} of the articles with text; '
            f"it needs at least {2 * _FOLDS}."
        )
    if not (np.abs(known) < 1e100).all():
        raise InputError(f'The response "{name}" has an infinite value; correct it or blank it.')
    if known.min() == known.max():
        raise InputError(f'The response "{name}" is always {known[0]:g}; choose one that varies.')


def explain_response(
    X: csr_array, y: Doubles, name: str, *, topics: int, seed: int = 0, progress: Progress = silent
) -> Explanation:
    """Fit sLDA to the column `name`, and cross-validate it beside LDA followed by regression.

    No prediction has seen its own article's response: an article that was fitted takes the one
    from the fold that held it out. An article without words gets NaN. LDA sees no response, so one
    fit serves all its folds.
    """
    worded = X.sum(axis=1) > 0
    check_response(y[worded], name)
    rows = sample_rows(X, worded & ~np.isnan(y), seed)
    folds = list(KFold(_FOLDS).split(rows))
    predictions, baseline = np.full(len(y), np.nan), np.empty(len(rows))
    with thread_pool() as workers:
        # Whole fits share the cores better than the steps of one do.
        same: dict[str, Any] = {"random_state": seed, "n_jobs": -(-workers.size // (_FOLDS + 2))}
        models = [LDA(topics, **same), *(SLDA(topics, **same) for _ in range(_FOLDS + 1))]
        parts = [rows, rows, *(rows[train] for train, _ in folds)]
        progress(_STAGE, 0, len(models))
        fits = workers.map(lambda m, part: m.fit(X[part], y[part]), zip(models, parts, strict=True))
        for done, _ in enumerate(fits, 1):
            progress(_STAGE, done, len(models))
    lda, model, *tried = models
    theta, zbar = proportions(lda.gamma_), model.set_params(n_jobs=None).transform(X)
    predictions[worded] = zbar[worded] @ model.coef_
    for (train, test), slda in zip(folds, tried, strict=True):
        predictions[rows[test]] = slda.predict(X[rows[test]])
        baseline[test] = theta[test] @ regress(theta[train], y[rows[train]])
    return Explanation(
        coefficients=model.coef_,
        shares=zbar[worded].mean(axis=0),
        top_words=np.argsort(-model.components_, axis=1, kind="stable")[:, :_TOP_WORDS],
        r2_slda=float(r2_score(y[rows], predictions[rows])),
        r2_lda=float(r2_score(y[rows], baseline)),
        predictions=predictions,
    )
