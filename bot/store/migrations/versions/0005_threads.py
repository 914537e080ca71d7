"""Tasks that show nothing, and the messages of a request that came in several."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("task", sa.Column("silent", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("task", sa.Column("number", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("task", sa.Column("holder", sa.String))
    op.add_column("task", sa.Column("interruptions", sa.Integer, nullable=False, server_default="0"))
    op.create_index("ix_task_number", "task", ["number"])
    op.create_index("ix_task_latest", "task", ["author", "workspace", "number", "created_at"])
    op.create_table(
        "piece",
        sa.Column("platform", sa.String, primary_key=True),
        sa.Column("channel", sa.String, primary_key=True),
        sa.Column("message_id", sa.String, primary_key=True),
        sa.Column("first_id", sa.String, nullable=False, index=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("author", sa.String, nullable=False, index=True),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, index=True),
    )
