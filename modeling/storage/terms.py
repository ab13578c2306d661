"""How text is folded into the terms of the full-text index, and where a phrase is in a text.

Both databases index the terms made here, and so find the same articles.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_NON_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # Python scans for this faster than for +.
_SEPARATORS = r"\x00-/:-`{-\x7f"  # In folded, lower-case text.
_LETTER = f"[^{_SEPARATORS}]"
_TERM = re.compile(_LETTER + "{1,200}")
_LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "\xad": None})


@lru_cache(maxsize=1 << 16)
def _fold_character(character: str) -> str:
    if unicodedata.category(character)[0] not in "LMN" and character != "\xad":
        return " "
    plain = unicodedata.normalize("NFKD", character).casefold().translate(_LIGATURES)
    # Accents go; the vowel signs of Indic scripts, which are marks too, stay.
    kept = (c for c in plain if not "\u0300" <= c <= "\u036f")
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in kept)


def fold(text: str) -> str:
    """Text without accents, in which only ASCII separates words and only ASCII has capitals."""
    if text.isascii():
        return text
    return _NON_ASCII.sub(lambda run: "".join(map(_fold_character, run[0])), text)


def terms(text: str) -> list[str]:
    """The words and numbers of a text, without case or accents."""
    return _TERM.findall(fold(text).lower())


class Phrase(NamedTuple):
    """Words in a row, each in any of several forms. With `prefix`, the last may go on."""

    words: tuple[tuple[str, ...], ...]
    prefix: bool = False


@lru_cache(maxsize=256)
def _pattern(phrases: tuple[Phrase, ...]) -> re.Pattern[str]:
    patterns = [
        f"[{_SEPARATORS}]+".join(f"(?:{'|'.join(forms)})" for forms in phrase.words)
        + (f"{_LETTER}*" if phrase.prefix else "")
        for phrase in sorted(phrases, key=lambda phrase: -len(phrase.words))
    ]
    # `matches` checks that a hit starts a word: a look-behind here would slow the scan severalfold.
    return re.compile(f"(?:{'|'.join(patterns)})(?!{_LETTER})")


def matches(phrases: tuple[Phrase, ...], text: str, limit: int = 100) -> list[tuple[int, int]]:
    """Where the first `limit` uses of the phrases start and end in the original text."""
    if not phrases:
        return []
    pattern = _pattern(phrases)
    folded = fold(text).lower()
    spans: list[tuple[int, int]] = []
    position = 0
    while len(spans) < limit and (hit := pattern.search(folded, position)):
        inside_word = hit.start() > 0 and _TERM.match(folded, hit.start() - 1)
        position = hit.start() + 1 if inside_word else hit.end()
        if not inside_word:
            spans.append(hit.span())
    places = _unfold(text, [place for start, end in spans for place in (start, end - 1, end)])
    # A hit takes in the accents after its last letter, and the whole of a ligature that it ends in.
    triples = zip(places[::3], places[1::3], places[2::3], strict=True)
    return [(first, max(last + 1, following)) for first, last, following in triples]


def _unfold(text: str, places: list[int]) -> list[int]:
    """For ascending places in `fold(text)`, the characters of `text` that they came from."""
    characters = re.finditer(r"[^\x00-\x7f]", text)
    found, growth = [], 0
    character = next(characters, None)
    for place in places:
        while (
            character and character.start() + growth + len(_fold_character(character[0])) <= place
        ):
            growth += len(_fold_character(character[0])) - 1
            character = next(characters, None)
        found.append(min(place - growth, character.start() if character else len(text)))
    return found
