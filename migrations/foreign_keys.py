"""Adding foreign keys to tables that exist, for which SQLite has no statement."""

from alembic import op


def add_foreign_keys(table: str, **targets: str) -> None:
    """Each keyword is a column, and its value a `table.column`."""
    clauses = [
        f"CONSTRAINT {table}_{column}_fkey FOREIGN KEY ({column}) REFERENCES "
        f"{target.replace('.', ' (')})"
        for column, target in targets.items()
    ]
    run = op.get_bind().exec_driver_sql
    if op.get_bind().dialect.name != "sqlite":
        run(f"ALTER TABLE {table} ADD {', ADD '.join(clauses)}")
        return
    # Copy the table, as https://sqlite.org/lang_altertable.html#otheralter lays out.
    query = "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql IS NOT NULL"
    create, *others = run(f"{query} ORDER BY type != 'table'", (table,)).scalars()
    columns, _, options = create.partition("(")[2].rpartition(")")
    run(f"CREATE TABLE new_{table} ({columns.rstrip()}, \n\t{', '.join(clauses)}\n){options}")
    run(f"INSERT INTO new_{table} SELECT * FROM {table}")
    run(f"DROP TABLE {table}")
    run("PRAGMA legacy_alter_table = ON")  # Or a view of the dropped table would stop the rename.
    run(f"ALTER TABLE new_{table} RENAME TO {table}")
    run("PRAGMA legacy_alter_table = OFF")
    for statement in others:
        run(statement)
