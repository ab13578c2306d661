"""The other ways in which an archive may write a word: its inflections and its spellings."""

import re
from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import select

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.query import Clause
from chronotopic.modeling.storage.terms import terms

# British, American and early modern English. Each pattern needs a stem before it, so that "four"
# does not become "for".
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w{3})our", "or"),
        (r"(?<=\w{3})or(?=s?$|ed$|ing$|able$|less$)", "our"),
        (r"(?<=\w{3}[iy])s(?=e[drs]?$|ing$|ation)", "z"),
        (r"(?<=\w{3}[iy])z(?=e[drs]?$|ing$|ation)", "s"),
        (r"(?<=\w{2}[tb])re(?=s?$)", "er"),
        (r"(?<=\w{2}[tb])er(?=s?$)", "re"),
        (r"(?<=\w{3}i)c(?=s?$)", "ck"),
        (r"(?<=\w{3}i)ck(?=s?$)", "c"),
        (r"(?<=\w{3}[ae])ll(?=ed$|ing$|$)", "l"),
        (r"(?<=\w{3}[ae])l(?=ed$|ing$|$)", "ll"),
        (r"[ao]e(?=\w{3})", "e"),
        (r"^e(?=\w{4})", "ae"),
        ("^sulph", "sulf"),
        ("^sulf", "sulph"),
        ("^chem", "chym"),
        ("^chym", "chem"),
        ("^show", "shew"),
        ("^shew", "show"),
    )
]


def respellings(word: str) -> list[str]:
    """What regular differences of spelling make of a word. Most will be in no text."""
    found = (pattern.sub(replacement, word, count=1) for pattern, replacement in _RESPELLINGS)
    return [other for other in dict.fromkeys(found) if other != word]


def inflections(snapshot: Snapshot, word: str) -> tuple[str, ...]:
    """The forms that the archive counts as one word with this one, the commonest first."""
    return snapshot.cached("inflections", lambda: _families(snapshot)).get(word, (word,))


def _families(snapshot: Snapshot) -> dict[str, tuple[str, ...]]:
    """The analyzer's forms, spelled as the search index has them."""
    analyzer = snapshot.report("analyzer")

    def plain(word: str) -> str:
        return word if word.isascii() else "".join(terms(word))

    forms: dict[str, list[str]] = defaultdict(list)
    for form, word in analyzer.get("forms", {}).items():
        forms[plain(word)].append(plain(form))
    families: dict[str, tuple[str, ...]] = {}
    for word, others in forms.items():
        family = tuple(dict.fromkeys([word, *others]))
        families |= dict.fromkeys(family, family)
    for form, word in analyzer.get("unused_forms", {}).items():
        families.setdefault(plain(form), families.get(plain(word), (plain(word),)))
    return families


def term_of(snapshot: Snapshot, clause: Clause) -> str:
    """The model's term for a clause, whatever its accents and inflections, or the clause itself."""

    def key(words: Iterable[str]) -> tuple[str, ...]:
        return tuple(inflections(snapshot, word)[0] for word in words)

    def by_key() -> dict[tuple[str, ...], str]:
        # Of two terms that differ only in accents, the commoner comes last and stays.
        query = select(tables.words.c.word).order_by(tables.words.c.documents, tables.words.c.id)
        run = snapshot.connection.scalars
        names = [*run(select(tables.other_uses.c.word).order_by("word")), *run(query)]
        return {key(terms(term)): term for term in names}

    sought = key(clause.terms)
    if clause.field == "word" and not clause.typed.isascii():
        return clause.typed.lower()
    return snapshot.cached("terms by key", by_key).get(sought, " ".join(sought))
