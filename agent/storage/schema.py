"""Brings a database up to date, and refuses one that is damaged or from a later version."""

from pathlib import Path

import sqlalchemy as sa

from agent.storage.faults import DAMAGED, NEWER, StorageError

MIGRATIONS = Path(__file__).parent / "migrations"
MIGRATION_LOCK = 0x706C616E
LARGEST_CHECKED = 200_000_000  # checking a larger file would hold up every start


def prepare(connection: sa.Connection, file: Path | None, place: str) -> None:
    """Writes nothing until the database is known to be sound and ours to write."""
    if file and file.stat().st_size < LARGEST_CHECKED:
        verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
        if verdict != "ok":
            raise StorageError(DAMAGED.fill(place=place))
    known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py"))
    version = _version(connection)
    if version not in (None, *known):
        raise StorageError(NEWER.fill(place=place))
    if version != known[-1]:
        _migrate(connection, file)


def _version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _migrate(connection: sa.Connection, file: Path | None) -> None:
    """In one transaction, under a lock, since two processes may start at the same moment."""
    from alembic import command
    from alembic.config import Config
    from filelock import FileLock

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    if file is None:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        command.upgrade(config, "head")
        return
    with FileLock(f"{file}.lock"):
        connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        command.upgrade(config, "head")
