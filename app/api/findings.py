"""Any set of articles: its profile, its contrast with another, and its trends."""

from typing import Annotated

from fastapi import APIRouter, Query

from chronotopic.app.context import RequestContext
from chronotopic.app.queries.contrast import Contrast, Sets, contrast
from chronotopic.app.queries.profile import Profile, profile
from chronotopic.app.queries.set_trends import SetTrends, TrendView, set_trends
from chronotopic.app.queries.sets import ArticleSet

router = APIRouter()


@router.get("/api/profile")
def get_profile(context: RequestContext, wanted: Annotated[ArticleSet, Query()]) -> Profile:
    """A set's size over time, and its topics and words against those of its contemporaries."""
    return profile(context.snapshot, wanted)


@router.get("/api/contrast")
def get_contrast(context: RequestContext, sets: Annotated[Sets, Query()]) -> Contrast:
    """Two sets' differences in topics and words, adjusted for year, and their divergence."""
    return contrast(context.snapshot, sets)


@router.get("/api/trends")
def get_set_trends(context: RequestContext, view: Annotated[TrendView, Query()]) -> SetTrends:
    """A set's hot, cold and new subjects, bursting words, diversity and notable articles."""
    return set_trends(context.snapshot, view)
