"""Words."""

from fastapi import APIRouter

from chronotopic.app.context import RequestContext
from chronotopic.app.queries.schemas import Text
from chronotopic.app.queries.word import Word, word_detail

router = APIRouter()


@router.get("/api/words/{word:name}")
def get_word(context: RequestContext, word: Text) -> Word:
    """The topics that use a word, and when; or why the model leaves it out."""
    return word_detail(context.snapshot, word)
