"""Saying no."""

from agentcoder.bot.core.card import Card, Text


class Refusal(Exception):
    """What a person asked for will not be done. `reason` says why, and what they can do."""

    def __init__(self, headline: str, reason: str) -> None:
        super().__init__(reason)
        self.card = Card(headline=headline, tone="unsure", blocks=(Text(text=reason),))


class NotNow(Refusal):
    """The same request will be welcome later."""


class Gone(Refusal):
    """Also for what exists but is not this person's to see, so that the two cannot be told apart."""

    def __init__(self, what: str) -> None:
        super().__init__("Not found", f"There is no such {what} here. It may have been deleted.")
