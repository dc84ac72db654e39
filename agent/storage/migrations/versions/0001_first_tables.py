"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def _child_of(column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "conversations",
        *_texts("id", "owner", "title"),
        sa.Column("folder", sa.Text),
        sa.Column("updated_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("conversations_by_owner", "conversations", ["owner", "updated_at"])
    op.create_table(
        "runs",
        *_texts("id", "conversation_id", "goal", "mode", "status"),
        sa.Column("own_key", sa.Boolean, nullable=False),
        sa.Column("share_token", sa.Text, unique=True),
        sa.Column("created_at", sa.Double, nullable=False),
        *_texts("draft", "answer"),
        sa.PrimaryKeyConstraint("id"),
        _child_of("conversation_id", "conversations"),
    )
    op.create_index("runs_by_conversation", "runs", ["conversation_id", "created_at"])
    op.create_index("runs_by_status", "runs", ["status"])
    op.create_table(
        "events",
        *_texts("run_id"),
        sa.Column("position", sa.Integer, nullable=False, autoincrement=False),
        *_texts("body"),
        sa.PrimaryKeyConstraint("run_id", "position"),
        _child_of("run_id", "runs"),
    )
    op.create_table(
        "commands",
        sa.Column("id", sa.Integer, primary_key=True),
        *_texts("run_id", "body"),
        _child_of("run_id", "runs"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "files",
        *_texts("conversation_id", "name", "version"),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("conversation_id", "name"),
        _child_of("conversation_id", "conversations"),
    )
    op.create_table(
        "preferences",
        *_texts("owner", "body"),
        sa.Column("updated_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("owner"),
    )
    op.create_table(
        "daily_calls",
        *_texts("day", "owner"),
        sa.Column("calls", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("day", "owner"),
    )
