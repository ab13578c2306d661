"""Archives as released versions wrote them, restored from `tests/fixtures` to either database."""

import lzma
import tempfile
from pathlib import Path

from sqlalchemy import MetaData, select

from chronotopic.modeling.storage.location import SCHEMA, Location
from chronotopic.modeling.storage.migration import run_migrations
from chronotopic.modeling.storage.writer import Writer

FIXTURES = {
    path.name.removesuffix(".db.xz"): path
    for path in sorted(Path(__file__).parents[1].glob("fixtures/*.db.xz"))
}


def restore(db, revision="chronotopic_0001"):
    """Put the fixture of a format into `db`, without migrating it."""
    location = Location.parse(db)
    if location.file:
        location.file.write_bytes(lzma.decompress(FIXTURES[revision].read_bytes()))
        return db
    with (
        tempfile.TemporaryDirectory() as folder,
        Location.parse(restore(Path(folder, "old.db"), revision)).connect() as source,
        location.connect(writable=True) as target,
        target.begin(),
    ):
        target.exec_driver_sql(f"CREATE SCHEMA {SCHEMA}")
        run_migrations(target, revision)
        old = MetaData()
        old.reflect(source, only=lambda name, _: not name.startswith(("search", "alembic")))
        writer = Writer(target)
        for table in old.sorted_tables:
            stored = (column for column in table.columns if column.computed is None)
            writer.insert(table, source.execute(select(*stored)))
        articles = "SELECT number, title, text FROM documents JOIN texts ON number = document"
        writer.index(source.exec_driver_sql(articles))
    return db


def query(db, sql):
    """Run SQL as another program would, which migrates nothing. Gives the rows, if it has any."""
    with Location.parse(db).connect(writable=True) as connection, connection.begin():
        result = connection.exec_driver_sql(sql)
        return [tuple(row) for row in result] if result.returns_rows else None
