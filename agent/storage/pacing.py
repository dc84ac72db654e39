"""Spaces out the requests that all processes on one database make to a service."""

import asyncio
import time

import sqlalchemy as sa

from agent.storage.database import Database
from agent.storage.tables import paces


async def await_turn(database: Database, service: str, interval: float) -> None:
    await asyncio.sleep(await database.patiently(book_turn, database, service, interval))


def book_turn(database: Database, service: str, interval: float) -> float:
    """Return the seconds until the turn. One statement both finds and takes it."""
    now = time.time()
    free_at = sa.case((paces.c.next_at > now, paces.c.next_at), else_=now)
    booking = (
        database.upsert(paces)
        .values(service=service, next_at=now + interval)
        .on_conflict_do_update(index_elements=["service"], set_={"next_at": free_at + interval})
    )
    next_at: float = database.execute(booking.returning(paces.c.next_at))[0].next_at
    return max(0, next_at - interval - now)
