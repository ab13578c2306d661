"""Conditions on any column, such as `language=en`, `year>=1900` or `title!~erratum`."""

import operator
import re
from dataclasses import dataclass
from typing import Self

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.fields.numbers import as_number

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_DATE = re.compile(r"\d{4}(?:-\d\d){0,2}")
_SYNTAX = re.compile(r"([^=!<>~]+)(!=|!~|<=|>=|==?|<|>|~)(.*)", re.DOTALL)


@dataclass(frozen=True)
class Condition:
    text: str
    column: str
    test: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (parts := _SYNTAX.fullmatch(text)):
            raise InputError(
                f"--where {text!r} is not a condition; write a column, one of = != ~ !~ < <= > >=, "
                "and a value, as in language=en."
            )
        return cls(text, parts[1].strip(), parts[2], parts[3].strip().casefold())

    def holds(self, cell: str) -> bool:
        """`a|b` is either value, and a cell `x; y` equals each of its items. Case is ignored."""
        cell = cell.casefold()
        if (
            _DATE.fullmatch(self.value)
            and _DATE.match(cell)
            and cell[4:5] == "-"
            and "~" not in self.test
        ):
            cell = cell[: len(self.value)]  # A date is compared as finely as the condition asks.
        if self.test in _ORDER:
            a, b = as_number(cell), as_number(self.value)
            if b is not None:
                return a is not None and bool(_ORDER[self.test](a, b))
            return bool(cell and _ORDER[self.test](cell, self.value))
        values = [value.strip() for value in self.value.split("|")]
        if self.test.endswith("~"):
            found = any(value in cell for value in values)
        else:
            items = {cell, cell.removesuffix(".0"), *map(str.strip, cell.split(";"))}
            found = not items.isdisjoint(values)
        return found != self.test.startswith("!")
