"""What the public may see of what an archive stores."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Row

# The usual fields of a citation or a catalogue's record, under the names that exports give them.
_BIBLIOGRAPHIC = frozenset(
    """
    volume vol vl issue issuenumber no number is pages page pagerange pagination startpage endpage
    pagestart pageend firstpage lastpage sp ep bp articlenumber artno part supplement edition
    series seriestitle booktitle chapter editor editors translator publisher pu place placepublished
    publicationplace journal journalabbreviation language la lang languageoforiginaldocument type
    doctype documenttype itemtype entrytype publicationtype dt doi di issn eissn isbn sn pmid
    pubmedid pmcid arxivid keywords keyword authorkeywords de license licence
    """.split()  # noqa: SIM905
)
_TEXT_COLUMN = re.compile(r"abstract|text|body|content|summary|description|ocr|^ab$|^n2$")
_WRAPPER = re.compile(r"^(?:biblio|\w*meta(?:data)?|dc)[.:]")  # As in OpenAlex's biblio.volume.
_QUOTED = re.compile(r""" (?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


def column_key(name: str) -> str:
    """A column's name without case, spaces, punctuation or a prefix that only groups it."""
    return re.sub(r"[\W_]+", "", _WRAPPER.sub("", name.casefold()))


def public_columns(
    columns: Mapping[str, Any], shown: Iterable[str], *, text_withheld: bool
) -> dict[str, Any]:
    """Of a source's other columns, the bibliographic ones and those that the owner has named."""
    named = {column_key(name) for name in shown}
    if text_withheld:
        named = {key for key in named if not _TEXT_COLUMN.search(key)}
    return {
        name: value
        for name, value in columns.items()
        if (key := column_key(name)) in _BIBLIOGRAPHIC or key in named
    }


def public_title(archive: Row[Any], title: str, opening: str | None) -> str:
    """An untitled article goes by the opening of its text, or by its id if texts are withheld."""
    return title if archive.text_withheld else opening or title


def public_reason(reason: str) -> str:
    """Why a record was left out, without the cell that it quotes or the file that it names."""
    if reason.startswith("it does not meet --where"):  # The condition is a public setting.
        return reason
    return re.sub(r"^(merged\b.*?) in .*", r"\1", _QUOTED.sub("", reason), flags=re.DOTALL)
