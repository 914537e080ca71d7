"""`agentcoder chat`: a conversation in the terminal."""

import typer

from agentcoder.bot.cli.ask import Rounds, Strategy


def chat(strategy: Strategy = None, rounds: Rounds = None) -> None:
    """Talk in the terminal, with follow-ups, questions and buttons."""
    import asyncio

    from agentcoder.bot.cli.terminal.chatting import converse
    from agentcoder.bot.cli.terminal.signals import unless_signalled
    from agentcoder.bot.core.settings import load_settings

    raise typer.Exit(asyncio.run(unless_signalled(converse(load_settings(strategy=strategy, rounds=rounds)))))
