"""What a user may decide about counting."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextOptions:
    """`None` and empty values leave the choice to the size and language of the archive."""

    languages: tuple[str, ...] = ()
    stop_words: tuple[str, ...] = ()
    keep_words: tuple[str, ...] = ()
    min_documents: int | None = None
    max_share: float | None = None
    max_words: int = 30_000
    phrases: bool = True
    fold_inflections: bool = True
