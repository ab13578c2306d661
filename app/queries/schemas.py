"""What all requests and replies have in common, and the limits on them."""

from collections.abc import Sequence
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

MAX_ITEMS = 200
MAX_QUERY = 1_000

T = TypeVar("T")

# Archives hold U+FFFD where their sources had NUL, which PostgreSQL refuses.
Text = Annotated[
    str, Field(max_length=MAX_QUERY), AfterValidator(lambda text: text.replace("\0", "\ufffd"))
]
Year = Annotated[int, Field(ge=-9999, le=9999)]
Time = Annotated[float, Field(ge=-9999, le=9999, allow_inf_nan=False)]
Limit = Annotated[int, Field(ge=1, le=MAX_ITEMS, description="How many items to return.")]


class NotFoundError(LookupError):
    """The archive has no such thing. The message is for the reader."""


class Schema(BaseModel):
    """Frozen, since replies are shared between requests. A field's docstring describes it."""

    model_config = ConfigDict(
        frozen=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


class Listing(Schema, Generic[T]):
    # pydantic would search every frame for the source of each `Listing[T]`, which slows the start.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[T]
    total: int = Field(description="The length of the whole list, of which `items` is one page.")


class Paging(Schema):
    limit: Limit = 20
    offset: int = Field(default=0, ge=0, le=1_000_000_000)
    """How many items to skip."""

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def of(self, items: Sequence[T]) -> Listing[T]:
        """This page of a whole list."""
        return Listing(items=list(items[self.window]), total=len(items))


class LongPaging(Paging):
    limit: Limit = MAX_ITEMS
