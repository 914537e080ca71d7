"""Bringing a database's tables up to this release."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from agentcoder.bot.core.errors import UsageError

MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = 0x6167_656E_7401


def migrate(engine: Engine) -> None:
    latest = _revisions()[-1]
    with engine.connect() as connection:
        if revision(connection) == latest:
            return
    with engine.execution_options(writes=True).begin() as connection:
        upgrade(connection, latest)


def upgrade(connection: Connection, wanted: str) -> None:
    """Within the connection's transaction. Later tables stay as they are."""
    # Alembic is slow to import, and most starts do not need it.
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "postgresql":
        connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
    if (revision(connection) or "") < wanted:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, wanted)


def revision(connection: Connection) -> str | None:
    """None for a database without our tables."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found is not None and found not in _revisions():
        raise UsageError("The database belongs to a later release of agentcoder: upgrade this one.")
    return found


def _revisions() -> list[str]:
    return sorted(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
