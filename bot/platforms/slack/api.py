"""Slack's Web API, with every failure turned into a `ChatError`."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import aiohttp
from pydantic import SecretStr
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from agentcoder.bot.core.errors import ChatError, StoreError
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.platforms.slack.text import Json

log = logging.getLogger(__name__)

TIMEOUT = 20
MAX_PAGES = 25

# Below this level the SDK logs whole payloads, and so people's requests.
sdk_log = logging.getLogger("agentcoder.bot.platforms.slack.sdk")
sdk_log.setLevel(logging.ERROR)

_PASSING = {"internal_error", "fatal_error", "service_unavailable", "request_timeout", "rate_limited"}
_INVITE = "Invite the bot to the channel with /invite."
_NEW_TOKEN = "Copy the token again from the app's settings, or run `agentcoder setup slack`."
_FIXES = {
    "not_in_channel": _INVITE,
    "channel_not_found": _INVITE,
    "is_archived": "Unarchive the channel.",
    "missing_scope": "Run `agentcoder doctor` to see which scope to add.",
    "restricted_action": "Allow the bot to post in the channel.",
    "messages_tab_disabled": "Turn on the Messages tab under App Home in the app's settings.",
    "not_allowed_token_type": "SLACK_BOT_TOKEN starts with xoxb-, and SLACK_APP_TOKEN with xapp-.",
    **dict.fromkeys(("not_authed", "invalid_auth", "token_revoked", "token_expired"), _NEW_TOKEN),
    "account_inactive": "Install the app in the workspace again.",
}

Method = Callable[..., Awaitable[AsyncSlackResponse]]


class Refused(ChatError):
    """Slack said no, and would say so again."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.fix = _FIXES.get(code, "Run `agentcoder doctor`.")
        super().__init__(f"Slack refused the call ({code}). {self.fix}")


def web_client(settings: Settings) -> AsyncWebClient:
    return AsyncWebClient(
        token=reveal(settings.slack_bot_token),
        base_url=(settings.slack_api_url or AsyncWebClient.BASE_URL).rstrip("/") + "/",
        timeout=TIMEOUT,
        logger=sdk_log,
        retry_handlers=[],  # by default it sends a post again after a dropped connection, and so twice
    )


def reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


async def call(request: Awaitable[AsyncSlackResponse], *harmless: str) -> AsyncSlackResponse:
    """Await an SDK call. The error codes in `harmless` count as success."""
    try:
        return await request
    except SlackApiError as error:
        response = error.response
        if not isinstance(response, AsyncSlackResponse):  # the body was not JSON
            raise ChatError("Slack sent an unreadable reply.", retry_after=2) from error
        code = response.data.get("error") if isinstance(response.data, dict) else None
        if response.status_code == 429:
            wait = response.headers.get("Retry-After", "")
            raise ChatError(
                "Slack asks us to slow down.", retry_after=int(wait) if wait.isdigit() else 5, throttled=True
            ) from error
        if response.status_code >= 500 or code in _PASSING:
            raise ChatError(f"Slack failed ({code or response.status_code}).", retry_after=1) from error
        if code in harmless:
            return response
        raise Refused(code or f"HTTP {response.status_code}") from error
    except (aiohttp.ClientError, SlackRequestError, TimeoutError) as error:
        raise ChatError(
            f"Slack cannot be reached ({type(error).__name__}). Check the network and SLACK_API_URL.",
            retry_after=1,
        ) from error


async def paged(method: Method, key: str, **arguments: Any) -> AsyncIterator[Any]:
    cursor = None
    for _ in range(MAX_PAGES):
        page = await call(method(cursor=cursor, limit=999, **arguments))
        items: list[Any] = page[key]
        for item in items:
            yield item
        metadata: Json = page.get("response_metadata") or {}
        if not (cursor := metadata.get("next_cursor")):
            return


def log_failure(error: BaseException) -> None:
    """Bolt's own handler logs any exception's message, which may quote a request."""
    foreseen = isinstance(error, ChatError | StoreError)
    cause = error if foreseen else type(error).__name__
    log.error("Could not take a Slack event: %s", cause, exc_info=None if foreseen else error)
