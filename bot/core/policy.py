"""What the admin decided for the whole bot. A channel's own choices are in `channels`."""

from pydantic import BaseModel, Field

from agentcoder.agents.request import Options
from agentcoder.bot.core.place import Person, Place, Visibility
from agentcoder.bot.core.prices import FREE, Prices


class Policy(BaseModel, frozen=True):
    """An empty allow-list allows everything, and a limit of 0 is no limit."""

    workspaces: frozenset[str] = frozenset()  # Slack teams and Discord servers
    channels: frozenset[str] = frozenset()
    users: frozenset[str] = frozenset()
    roles: frozenset[str] = frozenset()
    outsiders: bool = False
    moderators: frozenset[str] = frozenset()  # users or roles, beside those whom the platform gives the right

    user_tasks: int = 0  # unfinished at one time
    workspace_tasks: int = 0
    user_tokens: int = 0  # per day in UTC
    workspace_tokens: int = 0

    save_roles: frozenset[str] = frozenset()
    share_by_dm: frozenset[str] = frozenset({"slack"})  # platforms
    repositories: tuple[str, ...] = ()  # their names

    options: Options = Options()
    language: str = "python"
    model: str = ""  # for `help`: its name, and the host that requests go to (none for the embedded model)
    model_host: str = ""
    prices: Prices = FREE
    retention_days: int = 0
    gather_seconds: float = 0  # how long a request stays open for its author's next message
    secrets: tuple[str, ...] = Field(default=(), repr=False)  # the bot's own, masked wherever they are pasted

    def serves(self, place: Place) -> bool:
        return not self.workspaces or place.workspace in self.workspaces

    def serves_channel(self, place: Place) -> bool:
        return not self.channels or place.channel in self.channels or place.visibility is Visibility.DIRECT

    def repositories_at(self, place: Place) -> tuple[str, ...]:
        """Those that may be bound here. Whoever invites the bot to a Discord server moderates that server."""
        is_ours = place.platform == "slack" or place.workspace in self.workspaces
        return self.repositories if is_ours and place.visibility is not Visibility.DIRECT else ()

    def admits(self, person: Person) -> bool:
        return not (self.users or self.roles) or person.id in self.users or bool(self.roles & person.roles)

    def moderates(self, person: Person) -> bool:
        return person.moderator or bool(self.moderators & {person.id, *person.roles})
