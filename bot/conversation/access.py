"""Who may use the bot, where, and on whose tasks. Checked anew for every message, command and click."""

from dataclasses import dataclass

from sqlmodel import Session

from agentcoder.bot.conversation.refusal import Refusal
from agentcoder.bot.core.channels import Channel
from agentcoder.bot.core.place import Person, Place, Visibility
from agentcoder.bot.core.policy import Policy
from agentcoder.bot.library.patron import Patron
from agentcoder.bot.store.conversation import channel_at, is_blocked


class NotAllowed(Refusal):
    """About the person or the place, whatever was asked."""


@dataclass(frozen=True)
class Visit:
    """A person whom the allow-lists let in, and the place that they act from."""

    place: Place
    person: Person
    channel: Channel
    blocked: bool
    repository: str | None = None  # the only one that can be read from here

    @property
    def patron(self) -> Patron:
        return Patron(self.place, self.person, repository=self.repository)

    @property
    def alone(self) -> bool:
        return self.place.visibility is Visibility.DIRECT

    def require_unblocked(self) -> None:
        if self.blocked:
            raise NotAllowed("Blocked", "A moderator has blocked you from using me here.")

    def require_open(self) -> None:
        self.require_unblocked()
        if self.channel.paused:
            raise NotAllowed("Paused", "A moderator has paused me in this channel, until they say `resume`.")

    def require_moderator(self, to: str) -> None:
        if not self.person.moderator:
            raise Refusal("Not allowed", f"Only moderators can {to}.")

    def require_steering(self, asker: str) -> None:
        if self.person.id != asker and not self.person.moderator:
            raise Refusal(
                "Not your task",
                "Only the person who asked and moderators can do that. Mention me for a task of your own.",
            )

    def reads(self, repository: str | None) -> bool:
        return repository in (None, self.repository)

    def require_reading(self, repository: str | None) -> None:
        if not self.reads(repository):
            raise Refusal(
                "Not bound",
                f"That comes from the repository {repository}, which only a channel bound to it can read. "
                "Ask in such a channel, or start a new thread here.",
            )

    def sees(self, place: Place, author: str) -> bool:
        """Whether something that `author` did in `place` can be in front of this person."""
        workspace = (place.platform, place.workspace) == (self.place.platform, self.place.workspace)
        return workspace and (place.channel == self.place.channel or author == self.person.id)


def enter(session: Session, policy: Policy, place: Place, person: Person) -> Visit:
    person = person.model_copy(update={"moderator": policy.moderates(person) and not person.outsider})
    if person.outsider and not policy.outsiders:
        raise NotAllowed("Not allowed", "I work only for members of the workspace that set me up.")
    if not policy.serves(place):
        raise NotAllowed("Not allowed", "I am not set up for this workspace. Ask whoever runs me to add it.")
    if not policy.serves_channel(place):
        raise NotAllowed("Not allowed", "I am not set up for this channel. Ask whoever runs me to add it.")
    if not policy.admits(person):
        raise NotAllowed("Not allowed", "You are not on my list of users. Ask whoever runs me to add you.")
    blocked = not person.moderator and is_blocked(session, place, person.id)
    channel = channel_at(session, place)
    repository = channel.repository if channel.repository in policy.repositories_at(place) else None
    return Visit(place, person, channel, blocked, repository)
