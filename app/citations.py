"""References to an article, or to a view of the archive, as text, BibTeX and RIS."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from chronotopic.app.queries.document import Document
from chronotopic.app.queries.reading_list import Reference
from chronotopic.app.text import printable
from chronotopic.modeling.storage.privacy import column_key

_TEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    | {
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "\\": r"\textbackslash{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)
_URL = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C", " ": "%20"})
# Each detail of a citation, and the names that exports give its column.
_COLUMNS = {
    "volume": ("volume", "vol", "vl"),
    "issue": ("issue", "issuenumber", "is", "number", "no"),
    "pages": ("pages", "pagerange", "pagination", "page"),
    "first_page": ("startpage", "pagestart", "firstpage", "sp", "bp"),
    "last_page": ("endpage", "pageend", "lastpage", "ep"),
    "doi": ("doi", "di"),
}
_DOI = re.compile(r"(?:https?://(?:dx\.)?doi\.org/|doi: ?)?(10\.\d+/\S+)", re.IGNORECASE)
_INSTITUTION = re.compile(
    r"\b(?:and|academy|association|collaboration|committee|consortium|council|group|institute"
    r"|organi[sz]ation|society|team|university)\b",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"(.+?)(?:,? (Jr\.?|Sr\.?|II|III|IV))?")


def _line(value: object) -> str:
    return " ".join(printable(str(value or "")).split())


def tex(value: object) -> str:
    """One line of text that TeX prints as it is."""
    return _line(value).translate(_TEX)


def digest(text: str) -> str:
    """Eight characters that tell one text from another."""
    return blake2b(text.encode(), digest_size=4).hexdigest()


def _family_first(name: str) -> str:
    """`van Leeuwenhoek, Antoni`. RIS readers take a name without a comma for an institution."""
    parts = _SUFFIX.fullmatch(name)
    if not parts or _INSTITUTION.search(name) or "," in parts[1] or " " not in parts[1]:
        return name
    words = parts[1].split()
    if re.fullmatch(r"(?:[A-Z]\.?-?){1,3}", words[-1]) and not words[-2].isupper():
        family, given = words[:-1], words[-1:]  # As in Medline's "Faraday M".
    else:
        start = next((n for n, word in enumerate(words) if n and word.islower()), -1)
        family, given = words[start:], words[:start]
    return ", ".join(filter(None, (" ".join(family), " ".join(given), parts[2])))


def _details(article: Document | Reference) -> dict[str, str]:
    """Its volume, issue, first and last page and DOI, each empty if unknown."""
    given = {column_key(name): _line(value) for name, value in article.extra.items()}
    found = {
        detail: next((given[name] for name in names if given.get(name)), "")
        for detail, names in _COLUMNS.items()
    }
    first, *last = re.split(r" ?[-–—]+ ?", found.pop("pages") or found["first_page"], maxsplit=1)
    doi = _DOI.fullmatch(found["doi"]) or _DOI.fullmatch(article.url or "")
    return found | {
        "first_page": first,
        "last_page": last[0] if last else found["last_page"],
        "doi": doi[1] if doi else "",
    }


@dataclass(frozen=True)
class Citation:
    """An article in a journal or, with a `note` that names the fit, a view of this site."""

    key: str
    title: str
    container: str | None
    year: int | None
    url: str | None
    authors: Sequence[str] = ()
    note: str | None = None
    details: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, a: Document | Reference) -> "Citation":
        return cls(a.id, a.title or a.id, a.venue, a.year, a.url, a.authors, details=_details(a))

    def __str__(self) -> str:
        parts = ["; ".join(self.authors), self.title, self.container, self.note, self.year]
        return " ".join(f"{_line(part).rstrip('.')}." for part in parts if part)

    def bibtex(self) -> str:
        def author(name: str) -> str:
            """Braces keep BibTeX from splitting what is not one person's name."""
            whole = _INSTITUTION.search(name) or name.count(",") > 2 or name.endswith(",")
            return f"{{{tex(name)}}}" if whole else tex(name)

        detail = self.details.get
        key = re.sub(r"[^\w:.-]+", "-", self.key, flags=re.ASCII)
        if key != self.key:
            key += f"-{digest(self.key)}"  # Different ids must not share a key.
        fields = {
            "author": " and ".join(map(author, self.authors)),
            "title": f"{{{tex(self.title)}}}",  # The inner braces keep its capitals.
            "howpublished" if self.note else "journal": tex(self.container),
            "year": tex(self.year),
            "volume": tex(detail("volume")),
            "number": tex(detail("issue")),
            "pages": "--".join(map(tex, filter(None, (detail("first_page"), detail("last_page"))))),
            "doi": _line(detail("doi")).translate(_URL),
            "url": _line(self.url).translate(_URL),
            "note": tex(self.note),
            "key": "" if self.authors else tex(self.container or self.title),  # To sort it by.
        }
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{'misc' if self.note else 'article'}{{{key},\n{body}}}\n"

    def ris(self) -> str:
        detail = self.details.get
        fields = [
            ("TY", "ELEC" if self.note else "JOUR"),
            *(("AU", _family_first(_line(name))) for name in self.authors),
            ("TI", self.title),
            ("T2", self.container),
            ("PY", self.year),
            ("VL", detail("volume")),
            ("IS", detail("issue")),
            ("SP", detail("first_page")),
            ("EP", detail("last_page")),
            ("DO", detail("doi")),
            ("UR", self.url),
            ("N1", self.note),
        ]
        lines = "".join(f"{tag}  - {_line(value)}\r\n" for tag, value in fields if value)
        return f"{lines}ER  - \r\n"
