"""Counts the calls made on the host's model. One statement both checks and counts."""

from datetime import UTC, datetime

from agent.settings.limits import Hosting
from agent.storage.database import Database
from agent.storage.tables import daily_calls
from language.phrase import Phrase

WHOLE_APP = "*"

YOURS_USED = Phrase(
    en="You have used today's {limit} free model calls. "
    "Continue tomorrow, or add your own key in Settings.",
    zh="你今天的 {limit} 次免费模型调用已用完。可以明天继续，或在“设置”里填入自己的密钥。",
)
ALL_USED = Phrase(
    en="This app has used all of today's free model calls. "
    "Continue tomorrow, or add your own key in Settings.",
    zh="本应用今天的免费模型调用已用完。可以明天继续，或在“设置”里填入自己的密钥。",
)


def charge_one_call(database: Database, owner: str, hosting: Hosting) -> Phrase | None:
    """When either cap is reached, counts nothing and gives the reason. Days are UTC's."""
    day = datetime.now(UTC).date().isoformat()
    caps = [
        (owner, hosting.visitor_daily_calls, YOURS_USED),
        (WHOLE_APP, hosting.daily_calls, ALL_USED),
    ]
    with database.transaction() as connection:
        for who, limit, refusal in caps:
            insert = database.upsert(daily_calls).values(day=day, owner=who, calls=1)
            counted = insert.on_conflict_do_update(
                index_elements=["day", "owner"], set_={"calls": daily_calls.c.calls + 1}
            )
            if connection.execute(counted.returning(daily_calls.c.calls)).scalar_one() > limit:
                connection.rollback()
                return refusal.fill(limit=limit)
    return None
