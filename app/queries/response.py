"""The supervised model: which topics predict a column of the source."""

from chronotopic.app.queries.schemas import NotFoundError, Schema
from chronotopic.modeling.storage.database import Snapshot


class ResponseTopic(Schema):
    coefficient: float
    """The prediction for an article wholly in this topic."""
    share: float
    words: list[str]


class Supervised(Schema):
    column: str
    topics: list[ResponseTopic]
    """The supervised model's own topics, the highest coefficient first."""
    r2_slda: float
    """Cross-validated predictive R² of supervised LDA."""
    r2_lda: float
    """The same for LDA followed by regression."""


def supervised(s: Snapshot) -> Supervised:
    report = s.report("response")
    if report is None:
        raise NotFoundError("This archive was built without a response column.")
    topics = sorted(report["topics"], key=lambda topic: -topic["coefficient"])
    return Supervised(**(report | {"topics": topics}))
