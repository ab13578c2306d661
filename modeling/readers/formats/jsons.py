"""JSON: a record a line, a list of records, a page from an API, or one record."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from chronotopic.modeling.errors import InputError
from chronotopic.modeling.readers.fields.columns import find_columns
from chronotopic.modeling.readers.fields.values import as_count, flatten, lookup
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.options import ReadOptions
from chronotopic.modeling.readers.records import DamagedRecordError, Rows

# Numbers stay as they were written, as in any other table: 704.0010 is an identifier.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_SPACE = re.compile(r"[\s,]*")
_SAME_ROLE = {"counts": "text", "year": "date"}
_SAMPLE = 20  # Records of a list that are looked at to learn what it holds.
_MAX_BROKEN_LINES = 3  # More in a row are records spread over lines, and no single fault.
_SEVERAL_OBJECTS = re.compile(r'[\[}]\s*\{|\},\s*"[^"]*":\s*\{|\n\{')
# Each field's paths in versions 2 and 1 of HathiTrust's Extracted Features.
_VOLUME = {
    "htid": "htid id",
    "title": "metadata.title",
    "year": "metadata.pubDate",
    "authors": "metadata.contributor metadata.names",
    "url": "metadata.handleUrl metadata.id",
    "language": "metadata.language",
    "volume": "metadata.enumerationChronology",
}


def _cause(error: Exception) -> str:
    is_syntax = isinstance(error, json.JSONDecodeError)
    return getattr(error, "msg", "").removesuffix(" at").lower() if is_syntax else "too deep"


def _broken(member: Member, row: int, error: Exception) -> InputError:
    return InputError(
        f"{member.name}, row {row}: this is not valid JSON ({_cause(error)}); "
        "mend or remove that line."
    )


def is_json_lines(head: str) -> bool:
    """Two lines open with an object, and one of them ends it. The other may be damaged."""
    first, _, rest = head.lstrip().partition("\n")
    second = rest.partition("\n")[0].rstrip()
    whole = first.rstrip().endswith("}") or (second.startswith("{") and second.endswith("}"))
    return first.startswith("{") and whole and bool(rest.strip())


def _roles(value: Any, options: ReadOptions) -> set[str]:
    """Which of a title, text and date it has. A `description` may be a whole collection's."""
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
    if volumes := [v for v in (value, value.get("data")) if isinstance(v, dict) and _is_volume(v)]:
        return volumes
    if (rows := _transposed(value, options)) is not None:
        return rows
    own = _roles(value, options)
    if len(own) == 3 or "text" in value:
        return [value]
    if len(value) > 1 and all(_roles(part, options) for part in value.values()):
        return [{"id": name} | part for name, part in value.items()]
    # An article's sections and references look like records too. A part is taken for the list of
    # articles only if its items have more of an article's fields than the value itself.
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


def _is_volume(value: dict[str, Any]) -> bool:
    features = value.get("features")
    return isinstance(features, dict) and isinstance(features.get("pages"), list)


def _volume(value: dict[str, Any]) -> dict[str, Any]:
    """A volume of HathiTrust's Extracted Features. Pages' headers and footers are not counted."""
    counts: Counter[str] = Counter()
    for page in value["features"]["pages"]:
        tokens = lookup(page, "body.tokenPosCount")
        for token, by_tag in tokens.items() if isinstance(tokens, dict) else ():
            counts[token] += sum(map(as_count, by_tag.values())) if isinstance(by_tag, dict) else 0
    fields = {
        name: next(filter(None, (lookup(value, path) for path in paths.split())), None)
        for name, paths in _VOLUME.items()
    }
    if not isinstance(fields["authors"], list):
        fields["authors"] = [fields["authors"]]
    return fields | {"word_counts": counts}


def _row(value: Any) -> dict[str, Any] | str:
    if not isinstance(value, dict):
        return "it is not a JSON object with named fields"
    return _volume(value) if _is_volume(value) else flatten(value)


def _may_hide_records(line: str) -> bool:
    """If a broken line ends the file early, or has a second record run into it."""
    opening = re.match(r'\s*(\{\s*"[^"]*")', line)
    return not line.endswith("\n") or bool(opening and line.count(opening[1]) > 1)


def read_json_lines(member: Member, options: ReadOptions) -> Rows:
    broken_in_a_row = 0
    for row, line in enumerate(member.lines(), 1):
        if line.isspace() or not line:
            continue
        try:
            value = _DECODER.decode(line)
            is_page = isinstance(value, dict) and "results" in value
            rows = list(map(_row, _records(value, options))) if is_page else [_row(value)]
            broken_in_a_row = 0
        except (json.JSONDecodeError, RecursionError) as error:
            broken_in_a_row += 1
            is_page = '"results"' in line
            if broken_in_a_row > _MAX_BROKEN_LINES or is_page or _may_hide_records(line):
                raise _broken(member, row, error) from error
            rows = [f"it is not valid JSON ({_cause(error)}); mend that line"]
        for fields in rows:
            yield row, fields


def _values(text: str) -> Iterator[Any]:
    end = 0
    while (gap := _SPACE.match(text, end)) and gap.end() < len(text):
        value, end = _DECODER.raw_decode(text, gap.end())
        yield value


def read_json(member: Member, options: ReadOptions) -> Rows:
    text = member.whole()
    try:
        records = (r for value in _values(text) for r in _records(value, options))
        yield from enumerate(map(_row, records), 1)
    except (json.JSONDecodeError, RecursionError) as error:
        row = getattr(error, "lineno", 1)
        if text.lstrip().startswith("{") and not _SEVERAL_OBJECTS.search(text):
            reason = f"it is not valid JSON at line {row} ({_cause(error)}); mend that line"
            raise DamagedRecordError(member.name, reason) from error
        raise _broken(member, row, error) from error
