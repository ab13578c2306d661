"""What a word is. Counting and the analyzer both go by this module."""

import unicodedata

import regex

from chronotopic.modeling.text.markup import GLUE

SPACES = " \t\r\n\f\v-"
"""The ASCII characters that may stand between the words of a phrase."""

MAX_LENGTH = 60  # Anything longer is a sequence, a code or text that lost its spaces.

_LETTER = r"[\p{L}\p{M}\p{Nd}\u200c\u200d]"
_ENDING = rf"{GLUE}*+['’]{GLUE}*+(?i:[dst]|[lvrs]{GLUE}*+[let])(?!{GLUE}*+{_LETTER})"
_TOKEN = regex.compile(
    rf"({_LETTER}++(?:{GLUE}++{_LETTER}++)*+(?:{_ENDING})?)"
    rf"|[^\p{{Zs}}\u2010\u2011\u2013{GLUE}{SPACES}]"
)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}]{6}|\p{Thai}{20}")
_SPELLING = str.maketrans({"’": "'", "æ": "ae", "œ": "oe"})
_PRONOUNS = frozenset({"she", "who", "you", "they", "that", "there", "how", "what", "where"})
_DIMENSIONS = frozenset({"2d", "3d", "4d"})


def normalize(word: str) -> str:
    """One spelling for "Field", "ﬁeld" and "field's", and for "observ'd" and "observed"."""
    word = word.replace(GLUE, "")
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).lower().translate(_SPELLING)
    stem, _, ending = word.lower().partition("'")
    if ending == "d" and len(stem) > 1 and stem not in _PRONOUNS and stem not in ("he", "we", "it"):
        return stem[:-1] + "ied" if stem[-1] == "y" and stem[-2] not in "aeiou" else stem + "ed"
    return "not" if ending == "t" and stem.endswith("n") else stem


def is_unspaced(word: str) -> bool:
    """Whether this is a whole clause, in a script that puts no spaces between words."""
    return not word.isascii() and bool(_UNSPACED.search(word))


def _if_usable(word: str) -> str | None:
    usable = 1 < len(word) <= MAX_LENGTH and (word[0].isalpha() or word in _DIMENSIONS)
    return word if usable else None


def _word(token: str | None) -> str | None:
    return _if_usable(normalize(token)) if token else None


def tokens(masked: str) -> tuple[list[tuple[int, int]], list[str | None]]:
    """Spans, and the word in each or `None` for whatever ends a phrase: a comma, a number."""
    matches = list(_TOKEN.finditer(masked))
    found = [match[1] for match in matches]
    words = {token: _word(token) for token in set(found)}
    return [match.span() for match in matches], [words[token] for token in found]


def words_of(masked: str) -> list[str | None]:
    """The words that `tokens` finds, without their spans."""
    bare = masked.removeprefix(".")
    if bare.isascii() and bare.isalnum():  # Most chunks, and they need no regular expression.
        word = _if_usable(bare.lower())
        return [word] if bare == masked else [None, word]
    return [_word(token) for token in _TOKEN.findall(masked)]
