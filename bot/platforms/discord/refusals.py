"""Discord's errors, as sentences with the cause and the fix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import aiohttp
import discord

from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.platforms.discord import permissions

UNKNOWN_CHANNEL = 10003
POST_NOT_READY = 40058
MISSING_ACCESS = 50001
DIRECT_MESSAGES_CLOSED = 50007
MISSING_PERMISSIONS = 50013
THREAD_ARCHIVED = 50083
THREAD_EXISTS = 160004
THREAD_LOCKED = 160005
AUTOMOD = 200000

BAD_TOKEN = (
    "Discord refused DISCORD_TOKEN: in the Developer Portal, open your application, press Bot > Reset Token, "
    "and use the new one."
)
UNREACHABLE = (OSError, aiohttp.ClientError)  # OSError includes timeouts
_SENTENCES = {
    UNKNOWN_CHANNEL: "That Discord channel or thread was deleted.",
    DIRECT_MESSAGES_CLOSED: "That person does not accept direct messages from this server.",
    THREAD_ARCHIVED: permissions.LOCKED,  # an archived thread that is not locked gets reopened
    THREAD_LOCKED: permissions.LOCKED,
    AUTOMOD: "The server's AutoMod blocked my message. An admin can exempt my role from the rule.",
}


@contextmanager
def explained(channel: object = None, needed: Iterable[str] = ()) -> Iterator[None]:
    """Turn any failure into a ChatError. A refusal names those of `needed` that are lacking."""
    try:
        yield
    except discord.RateLimited as error:
        raise ChatError(
            "Discord asks me to slow down.", retry_after=error.retry_after, throttled=True
        ) from error
    except discord.HTTPException as error:
        raise _refusal(error, channel, needed) from error
    except UNREACHABLE as error:
        raise ChatError(f"Discord cannot be reached ({type(error).__name__}).", retry_after=2) from error


def _refusal(error: discord.HTTPException, channel: object, needed: Iterable[str]) -> ChatError:
    if error.status == 429:  # discord.py has waited five times, or the whole address is blocked
        wait = float(error.response.headers.get("Retry-After", 60))
        return ChatError("Discord asks me to slow down.", retry_after=wait, throttled=True)
    if error.status >= 500:
        return ChatError(f"Discord is failing (HTTP {error.status}).", retry_after=2)
    if error.code == POST_NOT_READY:
        return ChatError("The forum post has no first message yet.", retry_after=1)
    if error.status == 401:
        return ChatError(BAD_TOKEN)
    if error.code in (MISSING_ACCESS, MISSING_PERMISSIONS):
        if names := permissions.lacking(channel, needed):
            return ChatError(permissions.explain(channel, names))
        return ChatError("Discord denies me access to that channel. `agentcoder doctor` lists what I lack.")
    return ChatError(_SENTENCES.get(error.code, f"Discord refused the request: {error.text} ({error.code})."))
