"""A cell of authors as a list of names, with the full names and ids that the source has."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from chronotopic.modeling.names.personal import ORGANISATION, parse_name
from chronotopic.modeling.readers.fields.plain import plain
from chronotopic.modeling.readers.fields.values import as_text, is_blank

MAX_NAME = 300

_INITIALS = re.compile(r"(?:[^\W\d_a-zß-ÿ][.\s-]*){1,4}")
_SUFFIX = re.compile(r"[JS]n?r\.?|II|III|IV|2nd|3rd")
_PLACEHOLDER = re.compile(
    r"\W*(?:anon(?:ym(?:ous|e|us)?)?(?: authors?(?:\(s\))?)?|unknown(?: authors?)?|others|"
    r"et\.? al|no authors?\b.*|authors?(?: unknown)?|n\. ?n|various(?: authors)?|unsigned|"
    r"not (?:specified|given|known|listed))?\W*",
    re.IGNORECASE,
)
_EMAIL = re.compile(r"[<(\[]?(?:e-?mail: ?)?(?<![\w.+-])[\w.+-]++@[\w.-]++[>)\]]?", re.IGNORECASE)
_ET_AL = re.compile(r",? (?:et\.? al\.?|and others)$")
_ORCID = re.compile(r"(?<!\d)(\d{4})-?(\d{4})-?(\d{4})-?(\d{3}[\dX])(?!\d)")
_SCOPUS_ID = re.compile(r"\s*\((\d+)\)$")
_ID_FIELDS = ("orcid", "ORCID", "authid", "authorId", "author_id", "id")
# The first halves of names such as McLeod and DeVries, whose inner capital starts no new author.
_PREFIX = re.compile(r"\b(?:Ma?c|D[aeiu]|Del|L[aeo]|V[ao]n|Fitz|El|Al)$")


class BylineReader:
    """Reads the authors of one source's records."""

    def __init__(self, scheme: str, run_together: bool) -> None:
        """`scheme` says whose ids these are. `run_together` names have nothing between them."""
        self._scheme, self._run_together = scheme, run_together

    def read(self, value: Any, full: Any, ids: Any, orcids: Any) -> tuple[str, str]:
        """The names, one on each line, and matching lines of a full name, a tab and ids.

        The second is empty if the source has neither.
        """
        names = self._names(value)
        has_objects = isinstance(value, list) and dict in map(type, value)
        if not (full or ids or orcids or has_objects) and ")" not in "".join(names):
            return "\n".join(filter(None, dict.fromkeys(names))), ""
        count = len(names)
        full_names = _aligned([_clean(name) for name in _items(full)], count)
        own = [_object_ids(author) for author in value] if has_objects else []
        listed = zip(_aligned(_items(ids), count), _aligned(own, count), strict=True)
        found = zip(names, full_names, listed, _orcids(orcids, names), strict=True)
        lines: dict[tuple[str, str], None] = {}
        for name, full_name, (one, other), orcid in found:
            in_name = _SCOPUS_ID.findall(full_name or name)
            keys = {self._id(key) for key in (*one.split(), *other.split(), orcid, *in_name)}
            name, full_name = _SCOPUS_ID.sub("", name), _SCOPUS_ID.sub("", full_name)
            detail = "" if full_name == name else full_name
            if name:
                lines[name, f"{detail}\t{' '.join(sorted(keys - {''}))}"] = None
        details = "\n".join(detail for _, detail in lines)
        return "\n".join(name for name, _ in lines), details if details.strip() else ""

    def _names(self, value: Any) -> list[str]:
        """Placeholders are left as empty names, so that the others keep their positions."""
        if isinstance(value, list):
            return [_clean(name if isinstance(name, str) else _name(name)) for name in value]
        cell = as_text(value)
        names = _split("\n".join(plain(line, any_tag=True) for line in cell.split("\n")))
        if self._run_together:
            names = [part for name in names for part in _separate(name)]
        return list(map(_clean, names))

    def _id(self, text: str) -> str:
        """An id as `scheme:value`. Only ids of one scheme can tell two people apart."""
        if orcid := _ORCID.search(text):
            return f"orcid:{'-'.join(orcid.groups())}"
        value = text.rpartition("/")[2].removesuffix(".0")[:MAX_NAME]
        # A9999999999 is OpenAlex's id for every author that it could not identify.
        if not re.search("[1-9]", value) or value == "A9999999999":
            return ""
        return f"{'openalex' if 'openalex.org' in text else self._scheme}:{value}"


def as_authors(value: Any) -> list[str]:
    names, _ = BylineReader("id", run_together=False).read(value, None, None, None)
    return names.split("\n") if names else []


@lru_cache(maxsize=1 << 16)  # Names recur.
def _clean(name: str) -> str:
    name = plain(name, any_tag=True)
    if "@" in name:
        name = _EMAIL.sub("", name).strip(" ,;")
    name = (_ET_AL.sub("", name) if name.endswith(("al", "al.", "others")) else name)[:MAX_NAME]
    return "" if is_blank(name) or _PLACEHOLDER.fullmatch(name) else name


def _items(value: Any) -> list[str]:
    if isinstance(value, list):
        return [as_text(item) for item in value]
    return re.split("[;|]", as_text(value))


def _aligned(items: list[str], count: int) -> list[str]:
    """One item for each author, or blanks if the list is of another length."""
    fits = len(items) >= count and not any(map(str.strip, items[count:]))
    return items[:count] if fits else [""] * count


def _object_ids(author: Any) -> str:
    return " ".join(as_text(author.get(f)) for f in _ID_FIELDS) if isinstance(author, dict) else ""


def _orcids(value: Any, names: Sequence[str]) -> list[str]:
    """Web of Science lists "Name/ORCID" for only some authors, in an order of its own."""
    found = [""] * len(names)
    entries = re.findall(r"([^;/]{1,200})/(\d{4}-\d{4}-\d{4}-\d{3}[\dX])", as_text(value))
    keys = [parse_name(name).short for name in names] if entries else []
    for owner, orcid in entries:
        if keys.count(key := parse_name(owner.strip()).short) == 1:
            found[keys.index(key)] = orcid
    return found


def _name(author: Any) -> str:
    if isinstance(author, list):  # arXiv: family name, given names, suffix.
        return as_text([*author[1:2], *author[:1], *author[2:3]], " ")
    if isinstance(author, dict):
        whole = author.get("name") or author.get("display_name") or author.get("literal")
        given = author.get("given") or author.get("given-name")
        parts = [given, author.get("family") or author.get("surname")]
        return as_text(whole or parts, " ") or as_text(author.get("authname"))
    return as_text(author)


def _split(cell: str) -> list[str]:
    if cell.startswith(("['", '["')):  # A list that pandas wrote.
        return re.split(r"""['"], ?['"]""", cell[2:-2])
    if ";" in cell or "|" in cell:
        return re.split("[;|]", cell)
    cell = _ET_AL.sub("", _EMAIL.sub("", cell) if "@" in cell else cell)
    groups = re.split(r"\s(?:and|&)\s" + ("" if "," in cell else r"|\n"), cell)
    if "," not in cell and ORGANISATION.search(cell) and any(" " not in g for g in groups):
        return [cell]  # Walls and Roofs Organization
    return [name for group in groups for name in _split_at_commas(group)]


def _split_at_commas(group: str) -> list[str]:
    """A comma may stand between two people, or between one's family name and given names."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, group.split(","))):
        if parts and _SUFFIX.fullmatch(part):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    names: list[str] = []
    waiting = False  # The last name is so far only a family name.
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        own, following = part.partition(",")[0], following.partition(",")[0]
        if waiting:
            names[-1] += f", {part}"
            waiting = False
            continue
        names.append(part)
        if _INITIALS.fullmatch(following):  # Lovelace, A.
            waiting = True
        elif following and not (ORGANISATION.search(own) or ORGANISATION.search(following)):
            # Lovelace, Ada and van Dyck, Anna Maria; but Ada Lovelace, Max Born.
            inverted = " " not in own or " " not in following or own[0].islower()
            follows_whole = " " in own or (len(names) > 1 and "," not in names[-2])
            has_initials = "." in own or (" " in own and _INITIALS.fullmatch(own.split()[-1]))
            waiting = inverted and not has_initials and (len(parts) % 2 == 0 or not follows_whole)
    is_list_of_surnames = len(parts) % 2 and not any(" " in p or "." in p for p in parts)
    return parts if is_list_of_surnames else names


def _separate(cell: str) -> list[str]:
    """Springer writes "Mira OakdenTom Pell". Each name has two words, so McLeod stays whole."""
    cuts = [
        i
        for i in range(1, len(cell))
        if cell[i].isupper() and (cell[i - 1].islower() or cell.endswith("Jr.", 0, i))
    ]
    names: list[str] = []
    for start, end in zip([0, *cuts], [*cuts, len(cell)], strict=True):
        piece = cell[start:end]
        ends_a_name = " " not in piece and names and (end == len(cell) or _PREFIX.search(names[-1]))
        if names and (" " not in names[-1] or ends_a_name):
            names[-1] += piece
        else:
            names.append(piece)
    return names
