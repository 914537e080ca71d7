"""`agentcoder sandbox build`."""

from typing import Annotated

import typer

sandbox = typer.Typer(
    help="The sandbox that generated code runs in.", no_args_is_help=True, rich_markup_mode=None
)


@sandbox.command()
def build(
    languages: Annotated[list[str] | None, typer.Argument(help="By default, the default language.")] = None,
) -> None:
    """Build the sandbox images now, so that no request waits."""
    import asyncio

    from agentcoder.bot.cli.terminal.status import StatusLine
    from agentcoder.bot.core.settings import language_named, load_settings
    from agentcoder.sandbox.factory import build_images

    settings = load_settings()
    names = list(dict.fromkeys(map(language_named, languages or [settings.language])))
    images = asyncio.run(build_images(settings.sandbox_config, StatusLine().notify, names))
    for name, image in zip(names, images, strict=True):
        print(f"{name}: {image} is ready.")
