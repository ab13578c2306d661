"""Everything that decides what a build produces."""

from dataclasses import dataclass, field
from typing import Literal

from chronotopic.modeling.readers import ReadOptions
from chronotopic.modeling.slices import Unit
from chronotopic.modeling.text.options import TextOptions


@dataclass(frozen=True)
class Settings:
    """These are shown on the page about the fit, so no address or password belongs here.

    A rebuild keeps the old archive's `title`, `description`, `withhold_text`, `show_columns` and
    `facets` where they are None, and its `reading.where` where that is empty. `where=("",)` lifts
    that.
    """

    topics: int | Literal["auto"] = 20
    slice_width: int | Literal["auto"] = "auto"
    slice_unit: Unit = "year"
    drift: float | None = None
    seed: int = 0
    response: str | None = None
    title: str | None = None
    description: str | None = None
    withhold_text: bool | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    text: TextOptions = field(default_factory=TextOptions)
    show_columns: tuple[str, ...] | None = None
    subtopics: int | Literal["auto"] = "auto"
    """As many as the archive supports, or this many; 0 for none."""
    facets: tuple[str, ...] | None = None

    @property
    def named_columns(self) -> tuple[str, ...]:
        """The columns that the owner has made public."""
        return (*(self.show_columns or ()), *(self.facets or ()))
