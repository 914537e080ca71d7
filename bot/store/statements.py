"""Running the statements that every request needs.

They are built once, at import, and run past the ORM: each of the two costs more than the database's own work.
"""

from typing import Any

from sqlalchemy import CursorResult, Executable
from sqlmodel import Session


def run_sql(session: Session, statement: Executable, **values: object) -> CursorResult[*tuple[Any, ...]]:
    """Gives plain rows. It does not see objects that were changed in this session and not yet flushed."""
    return session.connection().execute(statement, values)
