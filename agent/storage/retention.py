"""A shared app forgets what its visitors left behind."""

import time
from datetime import UTC, datetime

import sqlalchemy as sa

from agent.storage.database import Database
from agent.storage.history import erase
from agent.storage.tables import conversations, daily_calls, preferences
from tools.files.cache import forget_expired

OWNER = "owner"  # the one person of the command and the launcher; visitors are hashes


def forget_older_than(database: Database, days: float) -> None:
    """The owner's own conversations are never touched, though they may share the database."""
    forget_expired()  # such as the copy of a file that was deleted through another replica
    cutoff = time.time() - days * 86_400
    old = (conversations.c.updated_at < cutoff) & (conversations.c.owner != OWNER)
    for conversation in database.execute(sa.select(conversations.c.id).where(old)):
        erase(database, conversation.id)
    active = sa.exists().where(conversations.c.owner == preferences.c.owner)
    gone = (preferences.c.updated_at < cutoff) & (preferences.c.owner != OWNER) & ~active
    today = datetime.now(UTC).date().isoformat()
    database.execute(preferences.delete().where(gone))
    database.execute(daily_calls.delete().where(daily_calls.c.day < today))
