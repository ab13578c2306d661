"""The columns that readers may filter by, as rows of `facet_values`."""

import re
from collections import Counter
from collections.abc import Sequence

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers import Corpus
from chronotopic.modeling.readers.fields.values import is_blank
from chronotopic.modeling.storage.privacy import column_key
from chronotopic.modeling.storage.writer import storable

_SEPARATOR = re.compile(r"[;|\n]")  # Not the comma, which is in "Korea, Republic of".
_BUILT_IN = {"venue", "author", "authors"}
_PROSE = 200  # Characters. Values this long on average are texts, which may be withheld.


def facet_rows(corpus: Corpus, columns: Sequence[str]) -> list[tuple[str, str, int]]:
    """(facet, value, article's number). Values that differ only in case take the commonest form."""
    roles = {column_key(name): role for name, role in corpus.names.items()}
    rows: set[tuple[str, str, int]] = set()
    for key, column in {column_key(column): column for column in columns}.items():
        if key in _BUILT_IN:
            continue
        found = [
            (" ".join((storable(value) or "").split()), number)
            for number, cell in enumerate(corpus.cells(column, corpus.articles))
            for value in _SEPARATOR.split(cell)
            if not is_blank(value)
        ]
        spellings = Counter(value for value, _ in found)
        if roles.get(key, key) == "text" or sum(map(len, spellings)) > _PROSE * len(spellings):
            raise InputError(
                f"The column {column!r} holds texts; give --facet a column of short values, "
                "such as a country or a type."
            )
        usual = {value.casefold(): value for value, _ in reversed(spellings.most_common())}
        rows.update((column, usual[value.casefold()], number) for value, number in found)
    return sorted(rows)
