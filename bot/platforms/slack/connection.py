"""How events arrive: over Socket Mode, or as signed HTTP requests."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from aiohttp import web
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient

from agentcoder.agents.retrying import retried
from agentcoder.bot.core.errors import ChatError, UsageError, is_passing
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.platforms.slack.api import call, log_failure, reveal, sdk_log, web_client
from agentcoder.bot.platforms.slack.events import Events
from agentcoder.bot.platforms.slack.install import EVENTS_PATH
from agentcoder.bot.platforms.slack.interactions import SlackInteractions
from agentcoder.bot.platforms.slack.text import Json
from agentcoder.bot.platforms.slack.workspace import Workspace

log = logging.getLogger(__name__)

PING_SECONDS = 5  # also how soon a socket that died without a word is replaced
_ANY = re.compile("")

T = TypeVar("T")


def bolt_app(
    settings: Settings, workspace: Workspace, events: Events, interactions: SlackInteractions
) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(
            enterprise_id=None,
            team_id=workspace.id,
            bot_token=reveal(settings.slack_bot_token),
            bot_user_id=workspace.bot,
            bot_id=workspace.bot_id,
        )

    app = AsyncApp(
        name=sdk_log.name,  # Bolt sets the level of the logger with this name
        client=web_client(settings),
        logger=sdk_log,
        authorize=authorize,
        signing_secret=reveal(settings.slack_signing_secret),
        request_verification_enabled=not settings.slack_app_token,
        # Acknowledge an event only once it is stored. If that fails, Slack sends it again.
        process_before_response=True,
        attaching_conversation_kwargs_enabled=False,
    )
    app.error(_on_error)
    app.event("app_home_opened")(interactions.on_home)
    app.event(_ANY)(events.on_event)  # an event that no listener takes is never acknowledged
    app.command(_ANY)(interactions.on_command)
    app.message_shortcut(_ANY)(interactions.on_shortcut)
    app.block_action(_ANY)(interactions.on_button)
    app.view_submission("form")(interactions.on_submit)
    return app


async def _on_error(error: Exception) -> None:
    log_failure(error)


async def listen(settings: Settings, app: AsyncApp, ready: asyncio.Event) -> None:
    """Runs until cancelled. `ready` is set while events can arrive."""
    if settings.slack_app_token:
        await _socket(app, reveal(settings.slack_app_token), ready)
    elif settings.slack_signing_secret:
        await _http(app, settings.slack_listen, ready)
    else:
        raise UsageError("Slack needs SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.")


async def at_start(step: Callable[[], Awaitable[T]], setting: str = "SLACK_BOT_TOKEN") -> T:
    """Wait out an outage, but stop at once for a bad token."""

    async def tell(error: Exception) -> None:
        log.warning("%s Trying again.", error)

    try:
        return await retried(step, is_passing, first=1, before_pause=tell)
    except ChatError as error:
        raise UsageError(f"{setting} does not work. {error}") from error


async def _socket(app: AsyncApp, token: str, ready: asyncio.Event) -> None:
    # Left to itself, the SDK would try a bad token for ever.
    opened = await at_start(
        lambda: call(app.client.apps_connections_open(app_token=token)), "SLACK_APP_TOKEN"
    )
    socket = AsyncSocketModeHandler(app, token, ping_interval=PING_SECONDS).client
    socket.wss_uri = opened["url"]
    socket.message_listeners.append(_warn_of_copies)
    connecting = asyncio.create_task(socket.connect())  # type: ignore[no-untyped-call]
    try:
        await asyncio.wait([connecting], timeout=PING_SECONDS)
        while True:  # the SDK reconnects by itself, and has no hook that tells of it
            if await socket.is_connected():
                ready.set()
            else:
                ready.clear()
                socket.wss_uri = None  # an address soon expires, and the SDK would try it for ever
            await asyncio.sleep(1)
    finally:
        ready.clear()
        connecting.cancel()
        await socket.close()  # type: ignore[no-untyped-call]


async def _warn_of_copies(client: AsyncBaseSocketModeClient, message: Json, raw: str | None) -> None:
    if message.get("type") == "hello" and message.get("num_connections", 1) > 1:
        log.warning(
            "Slack reports %d connections for this app, and sends each event to only one of them. "
            "Stop any other copy of the bot that does not share this database. "
            "After a crash, Slack can go on counting the old connection for a while.",
            message["num_connections"],
        )


async def _http(app: AsyncApp, address: str, ready: asyncio.Event) -> None:
    runner = web.AppRunner(app.web_app(EVENTS_PATH), access_log=None)
    await runner.setup()
    try:
        host, _, port = address.rpartition(":")
        try:
            await web.TCPSite(runner, host.strip("[]") or "127.0.0.1", int(port)).start()
        except (OSError, ValueError, OverflowError) as error:
            raise UsageError(
                f"Cannot listen on {address} ({error}). Set AGENTCODER_SLACK_LISTEN to a free HOST:PORT."
            ) from error
        ready.set()
        await asyncio.Future()
    finally:
        ready.clear()
        await runner.cleanup()
