"""Brings a database up to date, and refuses one that is damaged or from a later version."""

from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from agent.storage.faults import DAMAGED, NEWER, StorageError
from agent.storage.tables import format_version, metadata

# What each stored format changed in the tables of the one before. New tables need no entry.
MIGRATIONS = {
    "0001": [],
    "0002": ["ALTER TABLE conversations ADD COLUMN no_web BOOLEAN NOT NULL DEFAULT FALSE"],
    "0003": [],  # events have new names, which an older release must refuse and not misread
}
LATEST = max(MIGRATIONS)
MIGRATION_LOCK = 0x706C616E
LARGEST_CHECKED = 200_000_000  # checking a larger file would hold up every start


def prepare(connection: sa.Connection, file: Path | None, place: str) -> None:
    """Writes nothing until the database is known to be sound and ours to write."""
    if file and file.stat().st_size < LARGEST_CHECKED:
        verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
        if verdict != "ok":
            raise StorageError(DAMAGED.fill(place=place))
    if _version(connection, place) == LATEST:
        return
    # In one transaction, under a lock, since two processes may start at the same moment.
    if file:
        with FileLock(f"{file}.lock"):
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    found = _version(connection, place)
    for version, statements in MIGRATIONS.items():
        for statement in statements if found and version > found else ():
            connection.exec_driver_sql(statement)
    metadata.create_all(connection)
    connection.execute(format_version.delete())
    connection.execute(format_version.insert().values(version_num=LATEST))


def _version(connection: sa.Connection, place: str) -> str | None:
    """Return None for a new database."""
    if not sa.inspect(connection).has_table(format_version.name):
        return None
    version: str | None = connection.scalar(format_version.select())
    if version not in (None, *MIGRATIONS):
        raise StorageError(NEWER.fill(place=place))
    return version
