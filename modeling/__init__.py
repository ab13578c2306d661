"""Everything that happens offline: reading, counting, fitting and storing.

The estimators are imported on first use, so that the site starts without numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chronotopic.modeling.models.ctm.estimator import CTM
    from chronotopic.modeling.models.dtm.estimator import DTM
    from chronotopic.modeling.models.lda.estimator import LDA
    from chronotopic.modeling.models.slda.estimator import SLDA

__all__ = ["CTM", "DTM", "LDA", "SLDA"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.models.{name.lower()}.estimator"), name)
