"""The language of a search: words, "phrases", prefix*, AND, OR, NOT, brackets and fields.

NOT binds tightest and OR loosest, as in Web of Science, and operators may be in any case. Nothing
is a syntax error: an open bracket or quote ends with the query, and a stray operator is ignored.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

from chronotopic.modeling.storage.terms import terms

MAX_CLAUSES = 32  # Each costs a look-up in the index.

Field = Literal["any", "title", "author", "word"]

_MAX_DEPTH = 16  # Deeper brackets are ignored, which bounds the recursion.
_MIN_PREFIX = 3  # A shorter prefix would read much of the index.
_OPERATORS = ("and", "or", "not")
_TOKEN = re.compile(
    r"(?P<minus>-?)(?:(?P<field>title|author|word):)?"
    r'(?:(?P<bracket>[()])|["“”](?P<quoted>[^"“”]*)["“”]?|(?P<bare>[^\s"“”()]+))',
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Clause:
    """Terms that must follow one another."""

    typed: str
    terms: tuple[str, ...]
    field: Field = "any"
    quoted: bool = False
    """If so, other inflections do not match."""
    prefix: bool = False
    """If so, the last term need only begin a word."""
    span: tuple[int, int] = (0, 0)
    """Where it stands in the query, with its quotes."""


class Operation(NamedTuple):
    operator: Literal["and", "or", "not"]
    operands: tuple["Query", ...]


Query = Clause | Operation


def parse(query: str, field: Field = "any") -> Query | None:
    """None if the query has no word. `field` is for clauses that name none."""
    parser = _Parser(query)
    found = []
    while parser.tokens:  # Going on after a stray closing bracket.
        found.append(parser.alternatives(field, 0))
    if joined := _join("and", found):
        return joined
    words = terms(query)  # Only operators: the reader is after those words.
    return Clause(query, tuple(words), field, span=(0, len(query))) if words else None


def sought(query: Query | None, negated: bool = False) -> Iterator[Clause]:
    """The clauses that speak for an article, rather than against it."""
    if isinstance(query, Clause):
        if not negated:
            yield query
    elif query is not None:
        for operand in query.operands:
            yield from sought(operand, negated != (query.operator == "not"))


def _join(operator: Literal["and", "or"], operands: list[Query | None]) -> Query | None:
    present = tuple(operand for operand in operands if operand is not None)
    return Operation(operator, present) if len(present) > 1 else next(iter(present), None)


class _Parser:
    """Recursive descent over a stack of tokens."""

    def __init__(self, query: str) -> None:
        self.tokens = list(_TOKEN.finditer(query))[::-1]
        self._clauses = 0

    def alternatives(self, field: Field, depth: int) -> Query | None:
        """Everything up to the next closing bracket."""
        groups: list[list[Query | None]] = [[]]
        negated = False
        while self.tokens and (token := self.tokens.pop())["bracket"] != ")":
            word = token[0].lower()
            if word == "or":
                groups.append([])
            if word in _OPERATORS:
                negated = word == "not" and not negated
                continue
            operand = self._operand(token, field, depth)
            if operand is not None and negated != bool(token["minus"]):
                operand = Operation("not", (operand,))
            groups[-1].append(operand)
            negated = False
        return _join("or", [_join("and", group) for group in groups])

    def _operand(self, token: re.Match[str], field: Field, depth: int) -> Query | None:
        field = cast(Field, (token["field"] or field).lower())
        if token["bracket"]:
            return self.alternatives(field, depth + 1) if depth < _MAX_DEPTH else None
        typed = token["quoted"] or token["bare"] or ""
        if not (words := terms(typed)) or self._clauses == MAX_CLAUSES:
            return None
        self._clauses += 1
        prefix = typed.endswith("*") and len(words[-1]) >= _MIN_PREFIX
        start = token.start("quoted") - 1 if token["quoted"] else token.start("bare")
        return Clause(typed, tuple(words), field, not token["bare"], prefix, (start, token.end()))
