"""The messages of a request that came in several, so that each can be repeated, edited or deleted."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Column, Text, delete
from sqlmodel import Field, Session, SQLModel, col, select

from agentcoder.bot.core.place import Place
from agentcoder.bot.store.columns import now


class GatheredMessage(SQLModel, table=True):
    __tablename__ = "piece"

    platform: str = Field(primary_key=True)
    channel: str = Field(primary_key=True)
    message_id: str = Field(primary_key=True)
    first_id: str = Field(index=True)  # the message by which the task or the offer is known
    number: int
    author: str = Field(index=True)
    text: str = Field(sa_column=Column(Text, nullable=False))
    created_at: datetime = Field(default_factory=now, index=True)


def around(session: Session, place: Place, message_id: str) -> list[GatheredMessage]:
    """All of the request that a message belongs to, in order. Empty for a message that stands alone."""
    piece = session.get(GatheredMessage, (place.platform, place.channel, message_id))
    if piece is None:
        return []
    same = select(GatheredMessage).filter_by(
        platform=place.platform, channel=place.channel, first_id=piece.first_id
    )
    return list(session.exec(same.order_by(col(GatheredMessage.number))))


def keep(session: Session, pieces: Iterable[GatheredMessage]) -> None:
    for piece in pieces:
        session.merge(piece)


def erase_pieces(session: Session, platform: str, author: str) -> None:
    session.exec(delete(GatheredMessage).filter_by(platform=platform, author=author))


def expire(session: Session, before: datetime) -> None:
    session.exec(delete(GatheredMessage).where(col(GatheredMessage.created_at) < before))
