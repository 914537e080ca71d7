"""The slash command and the message actions, as Discord lists them."""

import discord
from discord import app_commands

from agentcoder.bot.platforms.discord.interactions import DiscordInteractions
from agentcoder.bot.platforms.discord.markup import size

_WITHOUT_OPTIONS = {
    "help": "What I can do, which model I use, and where your code goes",
    "usage": "What you have used today",
    "stop": "Stop your running task",
    "pause": "Moderators: stop taking requests in this channel",
    "resume": "Moderators: take requests in this channel again",
}
_ON_A_PERSON = {
    "block": "Moderators: refuse a person's requests",
    "unblock": "Moderators: take a person's requests again",
}
_ON_A_MESSAGE = {"fix": "Fix and verify", "test": "Write tests", "verify": "Verify this"}


def command_tree(client: discord.Client, interactions: DiscordInteractions) -> app_commands.CommandTree:
    tree = app_commands.CommandTree(
        client,
        allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
        allowed_installs=app_commands.AppInstallationType(guild=True),
    )
    group = app_commands.Group(
        name="agentcoder", description="Code with its tests and a verdict you can trust"
    )

    @group.command(description="Ask for code. Leave the request out to get a form for longer text")
    @app_commands.describe(
        request="What the code should do, with an example",
        file="Code, an error message, or a zip of a project",
    )
    async def ask(
        interaction: discord.Interaction, request: str = "", file: discord.Attachment | None = None
    ) -> None:
        await interactions.command(interaction, "ask", request, file=file)

    @group.command(description="Find a verified snippet that somebody saved")
    @app_commands.describe(query="A name, or what the code does")
    async def search(interaction: discord.Interaction, query: str) -> None:
        await interactions.command(interaction, "search", query)

    @search.autocomplete("query")
    async def suggest(interaction: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
        names = [name for name in await interactions.suggest(interaction, typed) if 0 < size(name) <= 100]
        return [app_commands.Choice(name=name, value=name) for name in names[:25]]

    @group.command(description="Show this channel's settings. Moderators can change them")
    @app_commands.describe(change="A setting and its new value, such as: pickup offer, or repository NAME")
    async def config(interaction: discord.Interaction, change: str = "") -> None:
        await interactions.command(interaction, "config", change)

    def add_plain(name: str, description: str) -> None:
        @group.command(name=name, description=description)
        async def run(interaction: discord.Interaction) -> None:
            await interactions.command(interaction, name)

    def add_on_a_person(name: str, description: str) -> None:
        @group.command(name=name, description=description)
        @app_commands.describe(person="Who")
        async def run(interaction: discord.Interaction, person: discord.User) -> None:
            await interactions.command(interaction, name, str(person.id))

    def add_on_a_message(name: str, label: str) -> None:
        @tree.context_menu(name=label)
        async def run(interaction: discord.Interaction, message: discord.Message) -> None:
            await interactions.command(interaction, name, about=message)

    for name, description in _WITHOUT_OPTIONS.items():
        add_plain(name, description)
    for name, description in _ON_A_PERSON.items():
        add_on_a_person(name, description)
    for name, label in _ON_A_MESSAGE.items():
        add_on_a_message(name, label)
    tree.add_command(group)
    return tree
