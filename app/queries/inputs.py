"""The public account of what went into an archive: counts and reasons, and no excluded record."""

from collections import Counter
from typing import Any

from sqlalchemy import Column, func, select

from chronotopic.modeling.storage import tables
from chronotopic.modeling.storage.database import Snapshot
from chronotopic.modeling.storage.privacy import public_reason

_left_out = tables.left_out.c


def _reasons(s: Snapshot, column: Column[str]) -> Counter[str]:
    query = select(column, func.count()).where(column.is_not(None)).group_by(column)
    reasons: Counter[str] = Counter()
    for reason, count in sorted(s.connection.execute(query)):
        reasons[public_reason(reason)] += count
    return reasons


def left_out_reasons(s: Snapshot) -> Counter[str]:
    """How many records were left out for each reason."""
    return s.cached("left out", lambda: _reasons(s, _left_out.reason))


def unmodelled_reasons(s: Snapshot) -> Counter[str]:
    """How many articles have no topics for each reason."""
    return _reasons(s, tables.documents.c.unmodelled)


def public_sources(s: Snapshot) -> list[dict[str, Any]]:
    """The input files. Those whose names could tell of an excluded record are not named.

    That is a file of which nothing was kept, and a file of a single article, which may have been
    the text of an excluded row.
    """
    query = select(_left_out.file, func.count()).where(~_left_out.reason.startswith("merged"))
    excluded = dict(s.connection.execute(query.group_by(_left_out.file)).all())

    def is_private(source: dict[str, Any]) -> bool:
        records = source["records"]
        return bool(excluded) and 0 < records <= max(excluded.get(source["name"], 0), 1)

    return [
        {**source, "name": "Unnamed file"} if is_private(source) else source
        for source in s.report("fit")["sources"]
    ]
