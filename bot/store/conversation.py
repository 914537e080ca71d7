"""What the conversation remembers beside its tasks: settings, blocks, offers and what it has said."""

from datetime import datetime, timedelta

from sqlalchemy import Column, bindparam, delete
from sqlmodel import Field, Session, SQLModel, col, select

from agentcoder.bot.core.channels import Channel
from agentcoder.bot.core.draft import Draft
from agentcoder.bot.core.place import Place
from agentcoder.bot.store.columns import Stored, now
from agentcoder.bot.store.statements import run_sql


class ChannelSettings(SQLModel, table=True):
    __tablename__ = "channel"

    platform: str = Field(primary_key=True)
    workspace: str = Field(primary_key=True)
    channel: str = Field(primary_key=True)
    settings: Channel = Field(sa_column=Column(Stored(Channel, "Channel"), nullable=False))


class BlockedUser(SQLModel, table=True):
    __tablename__ = "blocked_user"

    platform: str = Field(primary_key=True)
    workspace: str = Field(primary_key=True)
    user_id: str = Field(primary_key=True)


class Offer(SQLModel, table=True):
    """A request that waits behind a button."""

    id: str = Field(primary_key=True)
    platform: str
    channel: str
    message_id: str | None = Field(index=True)
    author: str = Field(index=True)
    draft: Draft = Field(sa_column=Column(Stored(Draft, "Draft"), nullable=False))
    created_at: datetime = Field(default_factory=now, index=True)


class SentNote(SQLModel, table=True):
    """A reply that belongs to no task. It is remembered so that a repeated event gets no second one."""

    __tablename__ = "sent_note"

    key: str = Field(primary_key=True)
    created_at: datetime = Field(default_factory=now, index=True)


class CrowdedThread(SQLModel, table=True):
    """A thread with talk that no task holds, such as that of other people."""

    __tablename__ = "crowded_thread"

    platform: str = Field(primary_key=True)
    channel: str = Field(primary_key=True)
    thread: str = Field(primary_key=True)


_SETTINGS = select(col(ChannelSettings.settings)).filter_by(
    platform=bindparam("platform"), workspace=bindparam("workspace"), channel=bindparam("channel")
)
_BLOCKED = select(BlockedUser.user_id).filter_by(
    platform=bindparam("platform"), workspace=bindparam("workspace"), user_id=bindparam("user")
)


def channel_at(session: Session, place: Place) -> Channel:
    return run_sql(session, _SETTINGS, **place.model_dump()).scalar() or Channel()


def set_channel(session: Session, place: Place, settings: Channel) -> None:
    where = place.model_dump(include={"platform", "workspace", "channel"})
    session.merge(ChannelSettings(**where, settings=settings))


def is_blocked(session: Session, place: Place, user_id: str) -> bool:
    return run_sql(session, _BLOCKED, **place.model_dump(), user=user_id).first() is not None


def set_blocked(session: Session, place: Place, user_id: str, blocked: bool) -> None:
    row = session.merge(BlockedUser(platform=place.platform, workspace=place.workspace, user_id=user_id))
    if not blocked:
        session.flush()
        session.delete(row)


def keep_offer(session: Session, offer_id: str, draft: Draft) -> None:
    session.merge(
        Offer(
            id=offer_id,
            platform=draft.place.platform,
            channel=draft.place.channel,
            message_id=draft.message_id,
            author=draft.author.id,
            draft=draft,
        )
    )


def offered(session: Session, offer_id: str) -> Draft | None:
    offer = session.get(Offer, offer_id)
    return offer.draft if offer else None


def latest_offers(session: Session, place: Place, author: str) -> list[Offer]:
    """A person's last few in this channel, newest first."""
    theirs = select(Offer).filter_by(platform=place.platform, channel=place.channel, author=author)
    return list(session.exec(theirs.order_by(col(Offer.created_at).desc()).limit(5)))


def has_offered(session: Session, place: Place, span: timedelta) -> bool:
    here = select(Offer.id).filter_by(platform=place.platform, channel=place.channel)
    return (
        session.exec(here.where(col(Offer.created_at).between(now() - span, now() + span))).first()
        is not None
    )


def drop_offers(session: Session, place: Place, message_id: str) -> None:
    here = (col(Offer.platform) == place.platform, col(Offer.channel) == place.channel)
    session.exec(delete(Offer).where(col(Offer.message_id) == message_id, *here))


def was_sent(session: Session, key: str) -> bool:
    return session.get(SentNote, key) is not None


def mark_sent(session: Session, key: str) -> bool:
    """False where it was marked before."""
    new = not was_sent(session, key)
    session.merge(SentNote(key=key))
    return new


def mark_crowded(session: Session, place: Place) -> None:
    session.merge(CrowdedThread(platform=place.platform, channel=place.channel, thread=place.thread or ""))


def erase_offers(session: Session, platform: str, author: str) -> None:
    session.exec(delete(Offer).where(col(Offer.platform) == platform, col(Offer.author) == author))


def expire(session: Session, before: datetime) -> None:
    session.exec(delete(Offer).where(col(Offer.created_at) < before))
    session.exec(delete(SentNote).where(col(SentNote.created_at) < before))
