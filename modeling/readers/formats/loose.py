"""Files that hold one article's text or word counts, and find its other fields elsewhere."""

import re
from collections import Counter
from unicodedata import normalize

from chronotopic.modeling.readers.io import limits
from chronotopic.modeling.readers.io.files import Member
from chronotopic.modeling.readers.records import DamagedRecordError, Record

COUNTS_NAME = re.compile(r"^wordcounts_|[-_.]ngrams?1$", re.IGNORECASE)
MARKDOWN_SUFFIXES = (".md", ".markdown")

_SUFFIX = re.compile(r"\.(?:txt|text|md|markdown|csv|xml|json|pdf)$", re.IGNORECASE)
# Attachments are listed as "a.pdf; b.html" or "Full Text:files/1/a.pdf:application/pdf".
_ATTACHED_PDF = re.compile(r"(?:^|[;:])([^;:]+\.pdf)(?=[;:]|$)", re.IGNORECASE)
_MAX_FOLDERS = 20
_COUNT = re.compile(r"(.*)[\t,](\d{1,18})\s*")
_FIELD = re.compile(r"(?:\*\*)?([A-Za-z][\w ()]{0,30}):(?:\*\*)?[ \t]+(.*)")
_DATE = re.compile(
    r"(?<!\d)(1[4-9]\d\d|20\d\d)(?:[-_./]?(0[1-9]|1[0-2])(?:[-_./]?(0[1-9]|[12]\d|3[01]))?)?"
    r"(?!\d|\.\d{4})"  # 1706.03762 is an arXiv number.
)


def _folded(name: str) -> str:
    """Without case, and with composed accents: macOS stores ü as u and a diaeresis."""
    return normalize("NFC", name).casefold()


def stem(name: str) -> str:
    """What a file and the row that describes it have in common: 10.2307/1 is in 10.2307_1.txt."""
    bare = COUNTS_NAME.sub("", _SUFFIX.sub("", name))
    return _folded(re.sub(r"[/\\]", "_", bare.removeprefix("./")))


def stems(member: Member) -> list[str]:
    """The ways a table may name this file, from its whole path down to its bare name."""
    *folders, name = member.path.parts
    return [_folded("_".join([*folders[i:], stem(name)])) for i in range(len(folders) + 1)]


def _tails(path: str) -> list[str]:
    """The stems of a path and of each shorter path that ends it."""
    parts = path.replace("\\", "/").split("/")[-_MAX_FOLDERS - 1 :]
    return [stem("/".join(parts[i:])) for i in range(len(parts))]


def names_of(record: Record) -> list[list[str]]:
    """For each file that a record names, the stems that it may have, the likeliest first."""
    attached = [_tails(path.strip()) for path in _ATTACHED_PDF.findall(record.text_file)]
    *paths, bare = attached.pop(0) if attached else _tails(record.text_file)
    others = (cell for cell in record.extra.values() if len(cell) < 300 and _SUFFIX.search(cell))
    names = [*paths, stem(record.id), bare] if paths else [bare, stem(record.id)]
    return [[name for name in (*names, *map(stem, others)) if name], *attached]


def date_in_name(member: Member) -> str:
    """From the file's name, or else its folders. One that the user named must be only a date."""
    inside = member.name.removeprefix(member.root) if member.root else ""
    found = max(_DATE.finditer(member.path.stem), key=lambda m: len(m[0]), default=None)
    found = found or _DATE.search(inside) or _DATE.fullmatch(member.path.parent.name)
    return "-".join(filter(None, found.groups())) if found else ""


def read_counts(member: Member) -> dict[str, object]:
    counts: Counter[str] = Counter()
    for row, line in enumerate(member.lines(), 1):
        if entry := _COUNT.fullmatch(line):
            counts[entry[1]] += int(entry[2])
        elif row > 1 and line.strip():
            reason = f"its row {row} is not a word and its count; mend that line"
            raise DamagedRecordError(member.name, reason)
    return {"word_counts": counts}


def read_text(member: Member) -> dict[str, object]:
    """The text, and for Markdown its title and the `name: value` lines above a rule."""
    text = member.whole(limits.MAX_RECORD).strip()
    if member.path.suffix.lower() not in MARKDOWN_SUFFIXES:
        return {"text": text}
    front, rule, body = text.removeprefix("---\n").partition("\n---\n")
    lines = [line for line in front.split("\n") if line.strip() and not line.startswith("# ")]
    entries = [entry for line in lines if (entry := _FIELD.fullmatch(line))]
    fields: dict[str, object] = {}
    if heading := re.match("# (.*)", text):
        fields["title"] = heading[1]
    if rule and len(entries) > len(lines) / 2:
        fields |= {entry[1]: entry[2].strip(" \"'<>") for entry in entries}
        text = body
    return fields | {"text": text}
