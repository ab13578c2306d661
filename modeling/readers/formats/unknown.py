"""Tell an export in a layout that has no reader from the text of one article."""

import csv
import re
from collections import defaultdict
from itertools import islice, pairwise

# A field's label opens a line, as in "Title:", "TI - " or "%T ", or is an XML element.
_LABEL = re.compile(
    r"^[ \t]*(?:(%[A-Z])|([A-Z][A-Z\d]{1,3})(?= *- |[ \t]+\S)|([A-Za-z][\w ()/-]{1,30}?) ?(?::|$))"
    r"|<(?:\w+:)?([A-Za-z]+)[ >]",
    re.MULTILINE,
)
_ONCE_IN_A_RECORD = re.compile(r"(?:\w+[ -])?title|abstract|titel|titre|ti|t1|ab|%t|%x|pmid")
_OTHER_FIELD = re.compile(
    r"(?:\w+[ -])?(?:author(?:s|\(s\))?|year|date|type|source|journal|keywords|doi|url|issn)|"
    r"creator|record|autor|auteur|jahr|au|a1|py|yr|so|%[adj]"
)
_RECORD = 6_000  # Characters. An export's first record has shown its labels by then.
_TABLE_ROWS = 12


def _labels(text: str) -> list[tuple[str, int]]:
    return [(m[m.lastindex or 0].lower(), m.start()) for m in _LABEL.finditer(text)]


def has_labelled_records(head: str) -> bool:
    """If two bibliographic labels recur from the start of the text to its end.

    An article may have such labels on a cover page or in its references, but not throughout.
    """
    if not any(_ONCE_IN_A_RECORD.fullmatch(name) for name, _ in _labels(head[:_RECORD])):
        return False  # Spares searching the whole of most articles.
    places = defaultdict(list)
    for name, start in _labels(head):
        places[name].append(start)

    def recurs(starts: list[int]) -> bool:
        longest = max((b - a for a, b in pairwise(starts)), default=0)
        return starts[0] < _RECORD and len(head) - starts[-1] < 3 * longest

    labels = [name for name, starts in places.items() if recurs(starts)]
    main = sum(bool(_ONCE_IN_A_RECORD.fullmatch(name)) for name in labels)
    return main > 0 and main + sum(bool(_OTHER_FIELD.fullmatch(name)) for name in labels) > 1


def first_table_row(head: str) -> list[str]:
    """The first row, if the text opens with rows of one width, which prose does not."""
    for separator in "\t;|,":
        rows = list(
            islice(filter(None, csv.reader(head.split("\n"), delimiter=separator)), _TABLE_ROWS)
        )
        widths = {len(row) for row in rows}
        # In prose, a space follows a comma or a semicolon, and tabs only indent.
        if len(rows) >= 3 and len(widths) == 1 and min(widths) >= 3:
            filled = [cell for cell in rows[0] if cell.strip()]
            if len(filled) >= 3 and not any(cell.startswith(" ") for cell in filled):
                return rows[0]
    return []
