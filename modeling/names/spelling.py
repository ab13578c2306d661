"""Whether two names could be one person's, given how names are shortened and were once spelled.

Before about 1850 one family name had many spellings, and names were declined in Latin. Later a
different letter means a different person, so those allowances are made only for `early` names.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import fuzz, process

from chronotopic.modeling.names.personal import Name

EARLY = 1850

# Long names that differ in a letter or two are variants: Leuwenhoek and Leuvenhook. Short ones,
# such as Hall and Hill, are not.
_LONG_FAMILY, _LONG_GIVEN, _SIMILAR = 8, 6, 82

# English given names, with the Latin forms and contractions that no rule would find.
_FORMS = {
    "william": "wm gulielm guilielm guilhelm guill guil gul wilhelm willem guillaume",
    "john": "jno jo joh johan joan johann joann johanne joanne johannes joannes iohn jean",
    "james": "jas jac jacob jacques jaques",
    "charles": "chas carol carl",
    "thomas": "thos thoma thomae thomam",
    "henry": "hy henric heinrich",
    "peter": "petr pierre pietr",
    "francis": "francisc francois francesc",
    "anthony": "anton anthon antony antoine antoni",
    "edmund": "edmond",
    "edward": "edwd edvard eduard",
    "george": "georg georgi",
    "alexander": "alexr alexandr",
    "andrew": "andrea andreas andreae andream",
    "nicholas": "nicola nicolas",
    "lewis": "ludovic louis",
    "humphrey": "humphry humfrey humfred humphrid",
    "richard": "richd ricard",
    "robert": "robt",
    "samuel": "saml",
    "benjamin": "benjn",
}
_CONTRACTIONS = {"wm", "jno", "jas", "chas", "thos", "edwd", "alexr", "richd", "robt", "saml"}
_ENGLISH = {form: name for name, forms in _FORMS.items() for form in forms.split()}
# "Miss" and "Mrs" are matched only with these, and "Mr" never.
_WOMEN = frozenset(
    """ada agnes alice amelia ann anna anne barbara carolina caroline catherine charlotte clara
    dorothy edith eleanor eliza elizabeth ellen emily emma florence frances hannah harriet helen
    henrietta hertha isabella jane janet julia katherine laura louisa lucy lydia margaret maria
    marie martha mary rachel rebecca rose ruth sarah sophia susan susanna""".split()  # noqa: SIM905
)
_LATIN_ENDING = re.compile(r"(?<=...)(?:[ij]?(?:us|um|o|i)|ij|is|em)$|(?<=....)[es]$")
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("vv", "w"),
        ("ph", "f"),
        ("(?<=.{4})ck", "k"),  # Blake is not Black.
        ("c(?![hk])", "k"),
        ("[jy]", "i"),
        (r"([^aeou])\1+", r"\1"),
        (r"(.)\1(?=.{4})|(?<=.{4})([aeou])\2", r"\1\2"),  # Cook is not Cock.
        ("ei$", "i"),
        ("(?<=....)e$", ""),
    )
]
_FEMININE = re.compile("a|e|ne|na|le|la|ine|ina|ette|ia|ie")


def without_umlauts(family: str) -> str:
    """Mueller as Muller, which is how Müller is folded. Short names such as Yue keep their e."""
    return re.sub("(?<=[aou])e", "", family) if len(family) > 5 and "e" in family else family


def _sound(word: str) -> str:
    for pattern, sound in _SOUNDS:
        word = pattern.sub(sound, word)
    return word


@lru_cache(maxsize=1 << 16)
def _stems(word: str) -> frozenset[str]:
    """As it sounds, with and without a Latin ending: Halleio and Hally both give "hali"."""
    shorter = (
        word[:-1] if word.endswith(("io", "jo", "ii")) else word,
        _LATIN_ENDING.sub("", word),
    )
    return frozenset(map(_sound, (word, *shorter)))


def _similar(a: str, b: str, length: int) -> bool:
    close = min(len(a), len(b)) >= length and abs(len(a) - len(b)) <= 1
    return close and fuzz.ratio(a, b) >= _SIMILAR


@lru_cache(maxsize=1 << 16)
def is_variant(a: str, b: str, early: bool) -> bool:
    """If two different family names may be spellings of one."""
    if without_umlauts(a) == without_umlauts(b):
        return True
    if not early:
        return False
    return not _stems(a).isdisjoint(_stems(b)) or _similar(_sound(a), _sound(b), _LONG_FAMILY)


def early_variants(families: Iterable[str]) -> Iterable[tuple[str, str]]:
    """Pairs of early family names that link all which may be variants of one another."""
    by_stem: dict[str, str] = {}
    long: dict[str, dict[str, str]] = defaultdict(dict)
    for family in sorted(families):
        yield from ((family, by_stem.setdefault(stem, family)) for stem in _stems(family))
        if len(sound := _sound(family)) >= _LONG_FAMILY:
            earlier = long[sound[0]]
            near = process.extract(sound, earlier, scorer=fuzz.ratio, score_cutoff=_SIMILAR)
            yield from ((family, other) for _, _, other in near)
            earlier[family] = sound


@lru_cache(maxsize=1 << 16)
def _readings(given: str, early: bool) -> tuple[str, ...]:
    """A given name as written, and the names that it may stand for."""
    bare = given.rstrip(".")
    if bare in _CONTRACTIONS:
        return given, _ENGLISH[bare]
    if early and bare in ("i", "j"):  # They were one letter.
        return "i.", "j."
    if not early or len(bare) == 1 or bare in _WOMEN:
        return (given,)
    stems = [bare, _LATIN_ENDING.sub("", bare)] if bare == given else [bare]
    english = [_ENGLISH[stem] for stem in stems if stem in _ENGLISH]
    return given, *english, *stems[1:]


def usual_form(given: str, early: bool) -> str:
    """One form for all the spellings of a given name, as far as the table and endings tell."""
    return _readings(given, early)[:2][-1]


def _same_word(a: str, b: str, early: bool) -> bool:
    a, b = sorted((a, b), key=lambda word: len(word.rstrip(".")) - word.endswith(".") / 2)
    if a == b or (a[-1] == "." and b.startswith(a[:-1])):
        return True
    if not early or (a in _WOMEN) != (b in _WOMEN):
        return False
    return is_nickname(a, b) or _sound(a) == _sound(b) or _similar(a, b, _LONG_GIVEN)


def is_nickname(a: str, b: str) -> bool:
    """As Alex of Alexander, but not Paul of Pauline."""
    a, b = sorted((a, b), key=len)
    is_start = len(a) >= 3 and len(b) > len(a) + 1 and b.startswith(a)
    return is_start and not _FEMININE.fullmatch(b[len(a) :])


@lru_cache(maxsize=1 << 16)
def same_given(a: str, b: str, early: bool) -> bool:
    return any(_same_word(x, y, early) for x in _readings(a, early) for y in _readings(b, early))


def _gender(name: Name) -> str:
    return name.gender or ("f" if name.given and name.given[0] in _WOMEN else "")


def compatible(a: Name, b: Name, early: bool, nicknames: bool = False) -> bool:
    """If nothing in their given names, titles and suffixes tells two names apart."""
    if a.suffix and b.suffix and a.suffix != b.suffix:
        return False
    if a.gender or b.gender:
        genders = {_gender(a), _gender(b)}
        unlisted = any(name.spelled_out and not _gender(name) for name in (a, b))
        if "f" in genders and ("m" in genders or unlisted):
            return False
    if not (a.given and b.given):
        return True
    first, second = a.given[0], b.given[0]
    if not (same_given(first, second, early) or (nicknames and is_nickname(first, second))):
        return first == "".join(b.given) or second == "".join(a.given)  # Ming Hsuan, Minghsuan
    fewer, more = sorted((a.given[1:], b.given[1:]), key=len)
    remaining = iter(more)
    return all(any(same_given(name, other, early) for other in remaining) for name in fewer)
