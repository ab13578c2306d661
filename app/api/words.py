"""Words."""

from typing import Annotated

from fastapi import APIRouter, Query

from chronotopic.app.context import RequestContext
from chronotopic.app.queries.equivalents import EquivalentChoice, Equivalents, list_equivalents
from chronotopic.app.queries.schemas import Text
from chronotopic.app.queries.word import Word, word_detail

router = APIRouter()


@router.get("/api/words/{word:name}/equivalents")
def get_equivalents(
    context: RequestContext, word: Text, choice: Annotated[EquivalentChoice, Query()]
) -> Equivalents:
    """The terms that stood in a word's place in other years; none where there is none."""
    return list_equivalents(context.snapshot, word, choice, context.withhold)


@router.get("/api/words/{word:name}")
def get_word(context: RequestContext, word: Text) -> Word:
    """The topics that use a word, and when; or why the model leaves it out."""
    return word_detail(context.snapshot, word)
