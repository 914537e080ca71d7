"""What `agentcoder doctor` asks Slack."""

from slack_sdk.web.async_client import AsyncWebClient

from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.core.finding import Finding
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.platforms.slack.api import Refused, call, reveal, web_client
from agentcoder.bot.platforms.slack.install import EVENTS_PATH, SCOPES

_TOKEN, _SCOPES, _EVENTS = "Slack bot token", "Slack scopes", "Slack events"
_BOT_TOKEN_FIX = "Set SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-), under Install App."
_APP_TOKEN_FIX = (
    "Under Basic Information, App-Level Tokens, generate a token with connections:write (xapp-), "
    "and set SLACK_APP_TOKEN to it."
)


async def check(settings: Settings) -> list[Finding]:
    web = web_client(settings)
    return [*await _bot_token(web), await _events(web, settings)]


async def _bot_token(web: AsyncWebClient) -> list[Finding]:
    if not web.token:
        return [Finding(part=_TOKEN, status="failed", detail="It is not set.", fix=_BOT_TOKEN_FIX)]
    try:
        me = await call(web.auth_test())
    except ChatError as error:
        return [_failure(_TOKEN, error, _BOT_TOKEN_FIX)]
    if not me.get("bot_id"):
        return [Finding(part=_TOKEN, status="failed", detail="It is not a bot's token.", fix=_BOT_TOKEN_FIX)]
    signed_in = Finding(part=_TOKEN, status="ok", detail=f"@{me['user']} in {me['team']} ({me['team_id']})")
    return [signed_in, _scopes(me.headers.get("x-oauth-scopes"))]


def _scopes(granted: str | None) -> Finding:
    if granted is None:
        fix = "Compare the app's scopes with the manifest that `agentcoder setup slack` prints."
        return Finding(part=_SCOPES, status="warning", detail="Slack did not list them.", fix=fix)
    missing = [scope for scope in SCOPES if scope not in granted.replace(" ", "").split(",")]
    if not missing:
        return Finding(part=_SCOPES, status="ok", detail=f"All {len(SCOPES)} are granted.")
    return Finding(
        part=_SCOPES,
        status="failed",
        detail="Missing: " + ", ".join(f"{scope} (to {SCOPES[scope]})" for scope in missing),
        fix="Add them under OAuth & Permissions, Bot Token Scopes, and reinstall the app.",
    )


async def _events(web: AsyncWebClient, settings: Settings) -> Finding:
    if settings.slack_app_token:
        try:
            # This only asks for an address. Connecting would take events from a running bot.
            await call(web.apps_connections_open(app_token=reveal(settings.slack_app_token)))
        except ChatError as error:
            return _failure(_EVENTS, error, _APP_TOKEN_FIX)
        return Finding(part=_EVENTS, status="ok", detail="Socket Mode: the app token works.")
    if settings.slack_signing_secret:
        detail = (
            f"HTTP on {settings.slack_listen}{EVENTS_PATH}. Only a real event can test the signing secret."
        )
        return Finding(part=_EVENTS, status="ok", detail=detail)
    detail = "Neither SLACK_APP_TOKEN nor SLACK_SIGNING_SECRET is set."
    return Finding(part=_EVENTS, status="failed", detail=detail, fix=_APP_TOKEN_FIX)


def _failure(part: str, error: ChatError, fix: str) -> Finding:
    if isinstance(error, Refused):
        return Finding(part=part, status="failed", detail=f"Slack refused the token ({error.code}).", fix=fix)
    return Finding(part=part, status="failed", detail=str(error), fix="Try again once Slack can be reached.")
