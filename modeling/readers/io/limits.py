"""How large an input may be. Each limit is far above real use."""

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.records import place

MB = 1 << 20

MAX_RECORD = 32 * MB
"""Characters in one record: some five million words."""

MAX_WHOLE_FILE = 512 * MB
"""For formats whose parsers take the whole file: JSON other than JSON Lines, BibTeX, workbooks."""

FREE_EXPANSION, MAX_RATIO = 64 * MB, 200
"""A compressed file may expand to the first, plus the second times its own size."""

MAX_NESTING = 4


def too_long(name: str, row: int | None) -> InputError:
    return InputError(
        f"{place(name, row)}: a record is longer than the limit of {MAX_RECORD // MB} MB; "
        "split it into parts, or check that the file is not damaged."
    )
