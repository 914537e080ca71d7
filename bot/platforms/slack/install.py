"""The Slack app that a team creates for itself."""

import json
from typing import Any
from urllib.parse import quote

EVENTS_PATH = "/slack/events"

SCOPES = {
    "app_mentions:read": "hear mentions",
    "chat:write": "reply",
    "commands": "offer /agentcoder and the message actions",
    "channels:history": "follow threads in public channels",
    "groups:history": "follow threads in private channels",
    "im:history": "hear direct messages",
    "mpim:history": "follow threads in group messages",
    "channels:read": "tell who may post in a public channel",
    "groups:read": "tell who may post in a private channel",
    "im:read": "recognise direct messages",
    "mpim:read": "recognise group messages",
    "im:write": "share a snippet with a person",
    "files:read": "read attachments",
    "files:write": "deliver files",
    "reactions:read": "find its status reaction",
    "reactions:write": "set its status reaction",
    "users:read": "tell admins and outsiders",
    "usergroups:read": "allow by user group",
}
EVENTS = (
    "app_home_opened",
    "app_mention",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
)

STEPS = (
    "Open the link, pick your workspace, and choose Create.",
    "Under Install App, install it. Copy the Bot User OAuth Token (xoxb-).",
    "Under Basic Information, App-Level Tokens, generate a token with connections:write. Copy it (xapp-).",
)


def manifest(url: str | None = None) -> dict[str, Any]:
    """For Socket Mode, or for HTTP if `url` gives the bot's public address."""
    endpoint = url.rstrip("/").removesuffix(EVENTS_PATH) + EVENTS_PATH if url else None
    request_url = {"request_url": endpoint} if endpoint else {}
    return {
        "display_information": {
            "name": "agentcoder",
            "description": "Ask for code. Get it back with its tests and a verdict.",
        },
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "agentcoder", "always_online": True},
            "shortcuts": [
                _message_action("fix", "Fix and verify", "Find the bug in this code, and fix it"),
                _message_action("test", "Write tests", "Test this code without changing it"),
                _message_action("verify", "Verify this", "Check that this code does what its author says"),
            ],
            "slash_commands": [
                {
                    "command": "/agentcoder",
                    "description": "Ask for tested code",
                    "usage_hint": "[what to write or fix | search | usage | config | help]",
                    "should_escape": True,  # so that a person is named by id
                    **({"url": endpoint} if endpoint else {}),
                }
            ],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(EVENTS), **request_url},
            "interactivity": {"is_enabled": True, **request_url},
            "socket_mode_enabled": endpoint is None,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }


def create_link(url: str | None = None) -> str:
    """Opens Slack's page for a new app, with the manifest filled in."""
    compact = json.dumps(manifest(url), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(compact, safe='')}"


def _message_action(command: str, name: str, description: str) -> dict[str, str]:
    return {"type": "message", "callback_id": command, "name": name, "description": description}
