"""`chronotopic migrate`: bring an older archive up to date."""

from chronotopic.cli.options import DEFAULT_DB, Db
from chronotopic.cli.startup import importing


def migrate(db: Db = DEFAULT_DB) -> None:
    """Bring an archive of an older format up to date.

    Every command does this by itself if it may write to the archive. Run this one where the site
    may only read.
    """
    with importing():
        from chronotopic.modeling.storage.database import open_archive

    with open_archive(db) as snapshot:
        print(f"{snapshot.archive.title} is in the current format.")
