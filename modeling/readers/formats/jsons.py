"""JSON: a record a line, a list of records, a page from an API, or one record."""

import json
import re
from collections.abc import Iterator
from typing import Any

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.fields.columns import find_columns
from chronotopic.modeling.readers.fields.values import flatten
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import Rows

# Numbers stay as they were written, as in any other table: 704.0010 is an identifier.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_SPACE = re.compile(r"[\s,]*")
_SAME_ROLE = {"counts": "text", "year": "date"}
_SAMPLE = 20


def _broken(member: Member, row: int, error: Exception) -> InputError:
    cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "too deep"
    return InputError(
        f"{member.name}, row {row}: this is not valid JSON ({cause.lower()}); "
        "mend or remove that line."
    )


def is_json_lines(head: str) -> bool:
    """The first line is a whole object, and more follows."""
    first, _, rest = head.lstrip().partition("\n")
    return first.startswith("{") and first.rstrip().endswith("}") and bool(rest.strip())


def _roles(value: Any, options: ReadOptions) -> set[str]:
    """What a value has of a record. A description may as well be that of a whole collection."""
    names = [name for name in value if name != "description"] if isinstance(value, dict) else []
    found = {_SAME_ROLE.get(role, role) for role in find_columns(names, options)}
    return found & {"title", "text", "date"}


def _transposed(value: dict[str, Any], options: ReadOptions) -> list[Any] | None:
    """The rows of a table that is written by columns, in any of the ways that pandas has."""
    names, rows = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        return [
            dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row
            for row in rows
        ]
    parts = list(value.values())
    if len(parts) < 2 or not _roles(value, options):
        return None
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return [{name: part[i] for name, part in value.items()} for i in parts[0]]
    return None


def _records(value: Any, options: ReadOptions) -> list[Any]:
    """The records in a value: itself, or what it wraps."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if (rows := _transposed(value, options)) is not None:
        return rows
    own = _roles(value, options)
    if len(own) == 3 or "text" in value:
        return [value]
    if len(value) > 1 and all(_roles(part, options) for part in value.values()):
        return [{"id": name} | part for name, part in value.items()]
    # An article's sections and references look like records too, but no more so than the article.
    groups = {}
    for name, part in value.items():
        found = _records(part, options) if isinstance(part, list | dict) else []
        roles = set().union(*(_roles(record, options) for record in found[:_SAMPLE]))
        if len(roles) > len(own) or ("text" not in own and {"text", "date"} <= roles):
            groups[name] = found, "text" in roles
    with_text = {name: found for name, (found, has_text) in groups.items() if has_text}
    if len(with_text) > 1:
        return [
            {"group": name} | record if isinstance(record, dict) else record
            for name, found in with_text.items()
            for record in found
        ]
    if groups:
        return max(groups.values(), key=lambda group: (group[1], len(group[0])))[0]
    return [] if value.get("results") == [] else [value]


def _row(value: Any) -> dict[str, Any] | str:
    return (
        flatten(value) if isinstance(value, dict) else "it is not a JSON object with named fields"
    )


def read_json_lines(member: Member, options: ReadOptions) -> Rows:
    for row, line in enumerate(member.lines(), 1):
        if line.isspace() or not line:
            continue
        try:
            value = _DECODER.decode(line)
            is_page = isinstance(value, dict) and "results" in value
            for record in _records(value, options) if is_page else [value]:
                yield row, _row(record)
        except (json.JSONDecodeError, RecursionError) as error:
            raise _broken(member, row, error) from error


def _values(text: str) -> Iterator[Any]:
    end = 0
    while (gap := _SPACE.match(text, end)) and gap.end() < len(text):
        value, end = _DECODER.raw_decode(text, gap.end())
        yield value


def read_json(member: Member, options: ReadOptions) -> Rows:
    try:
        records = (r for value in _values(member.whole()) for r in _records(value, options))
        yield from enumerate(map(_row, records), 1)
    except (json.JSONDecodeError, RecursionError) as error:
        raise _broken(member, getattr(error, "lineno", 1), error) from error
