"""Numbers as spreadsheets write them, where a comma or a point can mean two things."""

import re
from collections.abc import Sequence
from unicodedata import normalize

_ANSWERS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# For each mark, the numbers that prove it to be the decimal one.
_PROOFS = {
    mark: re.compile(rf"[{mark}](?:\d\d?|\d{{4,}})$|^-?0[{mark}]|[{other}]\d{{3}}[.,]")
    for mark, other in (".,", ",.")
}


def _bare(text: str) -> str:
    text = normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").lower()
    return re.sub(r"[\s'’%$€£]", "", text)


def decimal_mark(cells: Sequence[str]) -> str | None:
    """A column's decimal mark, or `None` if it has a number like 1,250 and nothing settles it."""
    cells = list(filter(None, map(_bare, cells)))
    shown = [mark for mark, pattern in _PROOFS.items() if any(map(pattern.search, cells))]
    unclear = list(filter(_AMBIGUOUS.fullmatch, cells))
    if len(shown) == 1 or not unclear:
        return min(shown, default=".")
    if shown:
        return None
    # Among counts, a comma groups thousands, and 1.250 is not how a program would write 1.25.
    if sum(map(str.isdecimal, cells)) > len(cells) / 2:
        return None if any("." in cell and cell.endswith("0") for cell in unclear) else "."
    return None if any("," in cell for cell in unclear) else "."


def is_unclear(text: str) -> bool:
    return bool(_AMBIGUOUS.fullmatch(_bare(text)))


def as_number(text: str, mark: str = ".") -> float | None:
    """A number, or a yes or no. The other mark is decimal too where it groups no thousands."""
    text = _bare(text)
    group = "." if mark == "," else ","
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{mark}]\d+)?", text):
        text = text.replace(group, "")
    text = text.replace(",", ".")
    if re.fullmatch(r"[-+]?(?:\d{1,30}(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,2})?", text):
        return float(text)
    return _ANSWERS.get(text)
