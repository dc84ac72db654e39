"""The tables as they are now. A change to one needs an entry in `schema.MIGRATIONS`."""

import sqlalchemy as sa

metadata = sa.MetaData()


def _belongs_to(name: str, parent: str, primary_key: bool = False) -> sa.Column[str]:
    key = sa.ForeignKey(f"{parent}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Text, key, nullable=False, primary_key=primary_key)


# Under the name that every release looks for.
format_version = sa.Table(
    "alembic_version", metadata, sa.Column("version_num", sa.String(32), primary_key=True)
)

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("folder", sa.Text),
    sa.Column("updated_at", sa.Double, nullable=False),
    sa.Column("no_web", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index("conversations_by_owner", "owner", "updated_at"),
)

# Status and answer repeat what the events say, so that lists and searches need not fold them.
runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _belongs_to("conversation_id", "conversations"),
    sa.Column("goal", sa.Text, nullable=False),
    sa.Column("mode", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("draft", sa.Text, nullable=False),
    sa.Column("own_key", sa.Boolean, nullable=False),
    sa.Column("share_token", sa.Text, unique=True),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Index("runs_by_conversation", "conversation_id", "created_at"),
    sa.Index("runs_by_status", "status"),
)

events = sa.Table(
    "events",
    metadata,
    _belongs_to("run_id", "runs", primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("body", sa.Text, nullable=False),
)

commands = sa.Table(
    "commands",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _belongs_to("run_id", "runs"),
    sa.Column("body", sa.Text, nullable=False),
    sqlite_autoincrement=True,  # a driver tells new commands from obeyed ones by their ids
)

files = sa.Table(
    "files",
    metadata,
    _belongs_to("conversation_id", "conversations", primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

preferences = sa.Table(
    "preferences",
    metadata,
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
    sa.Column("updated_at", sa.Double, nullable=False),
)

daily_calls = sa.Table(
    "daily_calls",
    metadata,
    sa.Column("day", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("calls", sa.Integer, nullable=False),
)

paces = sa.Table(
    "paces",
    metadata,
    sa.Column("service", sa.Text, primary_key=True),
    sa.Column("next_at", sa.Double, nullable=False),
)
