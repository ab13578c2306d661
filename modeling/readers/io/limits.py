"""How large an input may be. Each limit is far above real use."""

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.records import place

MB = 1 << 20

MAX_RECORD = 32 * MB
"""Characters in one record: some five million words."""

MAX_WHOLE_FILE = 512 * MB
"""For formats whose parsers take the whole file: JSON (not JSON Lines), BibTeX, PDF, workbooks."""

FREE_EXPANSION, MAX_RATIO = 64 * MB, 200
"""A compressed file may expand to the first, plus the second times its own size."""

MAX_NESTING = 4


class DecompressionBudget:
    """The bytes that one file on disk may still expand to, given how much of it has been read."""

    def __init__(self, name: str) -> None:
        self.name, self.left, self.read = name, FREE_EXPANSION, 0

    def count_read(self, size: int) -> None:
        self.read += size
        self.left += MAX_RATIO * size

    def count_expanded(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(
                f"{self.name} expands to more than {MAX_RATIO} times its size, which no "
                "real archive does; if you trust it, unpack it yourself and give the result."
            )


def too_long(name: str, row: int | None) -> InputError:
    return InputError(
        f"{place(name, row)}: a record is longer than the limit of {MAX_RECORD // MB} MB; "
        "split it into parts, or check that the file is not damaged."
    )
