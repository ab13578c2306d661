"""The shapes of the JSON in the table `reports`, by name.

`analyzer` is the text analyzer's own JSON. `fit` and `analyzer` are in every archive.
"""

from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:  # The site imports this module, and must not load the readers.
    from chronotopic.modeling.readers.corpus.corpus import Source


class Fit(TypedDict):
    """`fit`: what went in, and how the fit went.

    As stored, `notes` has only the public ones, on counting. The rest are under `reading_notes`.
    """

    sources: "list[Source]"
    settings: dict[str, Any]
    notes: list[str]
    records: int
    left_out: int
    words: int
    slice_span: str | None
    drift: float
    iterations: int
    converged: bool
    history: list[float]
    seconds: dict[str, float]


class ResponseTopic(TypedDict):
    coefficient: float
    share: float
    words: list[str]


class Response(TypedDict):
    """`response`: supervised LDA, whose topics are its own. R² is cross-validated."""

    column: str
    topics: list[ResponseTopic]
    r2_slda: float
    r2_lda: float
