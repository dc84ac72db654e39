"""What a person has told Plainplan about themselves. Never a key."""

import time

import sqlalchemy as sa
from pydantic import BaseModel

from agent.storage.database import Database, as_json
from agent.storage.tables import preferences
from language.phrase import Language

ABOUT_ME_LENGTH = 500


class Preferences(BaseModel, frozen=True):
    about_me: str = ""
    language: Language | None = None  # None follows the browser
    limits: dict[str, str] = {}  # a visitor's, by setting; the owner's are in the settings file


def read_preferences(database: Database, owner: str) -> Preferences:
    rows = database.execute(sa.select(preferences.c.body).filter_by(owner=owner))
    return Preferences.model_validate_json(rows[0].body) if rows else Preferences()


def write_preferences(database: Database, owner: str, chosen: Preferences) -> None:
    if chosen == Preferences():
        database.execute(preferences.delete().filter_by(owner=owner))
    else:
        values = {"body": as_json(chosen), "updated_at": time.time()}
        insert = database.upsert(preferences).values(owner=owner, **values)
        database.execute(insert.on_conflict_do_update(index_elements=["owner"], set_=values))
