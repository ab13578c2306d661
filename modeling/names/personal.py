"""A printed name taken apart into family name, given names and titles."""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

ORGANISATION = re.compile(
    r"\b(?:group|consortium|collaborat(?:ion|ive|ors)|committee|society|association|institute?|"
    r"organi[sz]ation|council|team|network|investigators|university|department|cent(?:er|re)s?|"
    r"academy|agency|commission|foundation|ministry|project|laboratory|task force|inc|ltd)\b",
    re.IGNORECASE,
)

_TITLES = {
    "m": "mr sir monsieur mons monsr sieur signor signior seignior sig sign sr herr father "
    "abbe abbate abbot pere dom dominus domini domino dno rev revd reverend capt captain "
    "lieut lieutenant col colonel major gen general admiral",
    "f": "mrs miss ms madame mme mlle mademoiselle frau lady dame",
    "": "dr doctor prof professor hon honourable right",
}
_GENDER = {title: gender for gender, titles in _TITLES.items() for title in titles.split()}
# These are given names too, so they are titles only with a full stop.
_ALSO_GIVEN = {"gen", "col", "hon", "dom", "pere", "sig"}
# A peer or a bishop is known by a title that passes from one person to the next.
_RANKS = {"of", "lord", "earl", "viscount", "duke", "marquis", "count", "comte", "baron", "bishop"}
_PARTICLES = {"van", "von", "der", "den", "de", "del", "della", "di", "da", "du", "des", "dos"}
_PARTICLES |= {"la", "le", "ten", "ter", "zu", "a", "y"}
_SUFFIXES = {"jr": "jr", "jnr": "jr", "junior": "jr", "sr": "sr", "snr": "sr", "senior": "sr"}
_SUFFIXES |= {"ii": "ii", "2nd": "ii", "iii": "iii", "3rd": "iii", "iv": "iv"}
_DEGREE = re.compile(r",? (?:Esq\.?|Ph\.? ?D\.?|F\. ?R\. ?S\.?|FRS|Bart\.)(?=,|$)")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|,? \d{3,4}\??-[\d?]*\.?|[*†‡]")
_WORD = re.compile(r"[^\s.,]+\.?")
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ð": "d"}
_UNDECOMPOSED = str.maketrans(_LETTERS)
_NOT_LETTERS = re.compile(r"[\u0300-\u036f\s!-/:-@\[-`{-¿\u2010-\u2027]+")
_ASCII_MARKS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_HYPHEN = re.compile("[-‐‑–]")


class Name(NamedTuple):
    """All parts are folded. An initial or an abbreviation among `given` ends in a full stop."""

    family: str
    given: tuple[str, ...] = ()
    particle: str = ""
    suffix: str = ""
    gender: str = ""  # "m" or "f", where a title such as "Miss" shows it.
    personal: bool = True  # Not an organisation, a rank or bare initials.
    organisation: bool = False

    @property
    def short(self) -> tuple[str, str]:
        """The family name and the first initial."""
        return self.family, self.given[0][0] if self.given else ""

    @property
    def spelled_out(self) -> bool:
        return bool(self.given) and self.given[0][-1] != "."


def fold(text: str) -> str:
    """In lower case, without accents, spaces or punctuation."""
    if text.isascii():
        return text.encode().lower().translate(None, _ASCII_MARKS).decode()
    return _NOT_LETTERS.sub("", normalize("NFKD", text.casefold()).translate(_UNDECOMPOSED))


def _is_initials(word: str, shouted: bool) -> bool:
    """As "M.", "MR" or "M-H". In a name that is all capitals, "WEI" is a word."""
    letters = fold(word)
    if not word.isupper() or len(letters) > 3:
        return False
    return len(letters) == 1 or not shouted or not re.search("[aeiou]", letters[1:])


def _is_title(word: str, shouted: bool) -> bool:
    return (
        fold(word) in _GENDER
        and word.lower() not in _ALSO_GIVEN
        and not _is_initials(word, shouted)
    )


@lru_cache(maxsize=1 << 16)
def _given(word: str, shouted: bool) -> tuple[str, ...]:
    letters = fold(word)
    if _is_initials(word, shouted) or (len(letters) == 1 and letters.isascii()):
        return tuple(f"{letter}." for letter in letters)
    first, *rest = [part for part in map(fold, _HYPHEN.split(word)) if part] or [""]
    # Ming-Hsuan is to match both Minghsuan and M.-H.
    own = letters + "." * word.endswith(".")
    return (own, *(f"{part[0]}." for part in rest)) if first else ()


def parse_name(printed: str) -> Name:
    """Reads "Mira R. Oakden", "Oakden, Mira R.", "Oakden M.R." and "Dr. Oakden" alike."""
    words = printed.split()
    if len(words) == 2 and printed.istitle() and (words[0] + words[1]).isalpha():
        first, last = fold(words[0]), fold(words[1])
        if len(first) > 1 and len(last) > 1 and _is_ordinary(first) and _is_ordinary(last):
            return Name(last, (first,))  # Most names. What follows would give the same.
    if ORGANISATION.search(printed):
        return Name(fold(printed), personal=False, organisation=True)
    text = _DEGREE.sub("", _ASIDE.sub("", printed))
    shouted, suffix = text.isupper(), ""
    parts = [words for part in text.split(",") if (words := _WORD.findall(part))]
    for part in parts:
        if (len(part) > 1 or part is not parts[0]) and fold(part[-1]) in _SUFFIXES:
            is_initials = part[-1].isupper() and fold(part[-1]) != "iii" and part is parts[:2][-1]
            if not is_initials or len(part) > 2:
                suffix = _SUFFIXES[fold(part.pop())]
    family, given = _family_and_given([part for part in parts if part], shouted)
    gender, titled = "", False
    while given and _is_title(given[0], shouted):
        gender, titled = _GENDER[fold(given.pop(0))] or gender, True
    last = fold(family[-1]) if family else ""
    if len(last) < 1 + last.isascii() or (given and not _RANKS.isdisjoint(_ranks(given))):
        return Name(fold(printed) or printed, personal=False)
    rest = given + family[:-1]
    if rest and rest[-1] in ("Mac", "Mc", "O'", "St.", "Fitz"):
        last = fold(rest.pop()) + last
    particle = ""
    while rest and rest[-1].lower() in _PARTICLES and rest[-1] not in ("A", "Y"):
        if len(rest) == 1 and given and not titled and not rest[0].islower():
            break  # Le Song and Di Wang have no particle.
        particle = rest.pop().lower() + particle
    names = tuple(name for word in rest for name in _given(word, shouted))
    return Name(last, names, particle, suffix, gender)


@lru_cache(maxsize=1 << 16)
def _is_ordinary(word: str) -> bool:
    special = word in _GENDER or word in _RANKS or word in _SUFFIXES or word in ("mac", "mc")
    return not (special or ORGANISATION.match(word))


def _ranks(given: list[str]) -> set[str]:
    """The words that would be a rank: one that opens the name, or an "of" anywhere."""
    return {given[0].lower()} | ({"of"} & set(given))


def _family_and_given(parts: list[list[str]], shouted: bool) -> tuple[list[str], list[str]]:
    if len(parts) != 1:
        return (parts[0], parts[1]) if parts else ([], [])
    words = parts[0]
    end = len(words)
    while end > 1 and _is_initials(words[end - 1], shouted):
        end -= 1
    return (words[:end], words[end:]) if end < len(words) else (words[-1:], words[:-1])
