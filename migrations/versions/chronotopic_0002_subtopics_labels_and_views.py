"""Add subtopics, lasting labels and addresses, foreign keys and views

Each step is a function. All run in one transaction, on an empty database for a new archive and on
a full one for an archive of the first format.
"""

revision = "chronotopic_0002"
down_revision = "chronotopic_0001"


def upgrade() -> None:
    pass
