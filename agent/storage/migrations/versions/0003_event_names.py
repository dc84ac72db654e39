"""Events are written with new field names. Old ones are upgraded as they are read.

No table changes. The revision makes an older release refuse the database, and not misread it.
"""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass
