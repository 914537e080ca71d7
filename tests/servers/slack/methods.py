"""The Web API. A function's parameters are the arguments that the method takes."""

import json
import time
from dataclasses import dataclass

from tests.servers.slack.blockkit import Refusal, check_message, check_view, pings
from tests.servers.slack.state import APP, BOT, BOT_ID, TEAM

PAGE = 50  # Slack may give fewer items than were asked for
_FROM_BOT = {"user": BOT, "bot_id": BOT_ID, "app_id": APP}
_KIND_SCOPES = {"channel": "channels", "group": "groups", "im": "im"}


@dataclass(frozen=True)
class Method:
    run: object
    scope: str | None
    per_minute: int


METHODS = {}


def method(name, scope=None, *, per_minute):
    def register(function):
        METHODS[name] = Method(function, scope, per_minute)
        return function

    return register


@method("auth.test", per_minute=600)
def auth_test(slack):
    me = {"team": "Acme", "team_id": TEAM, "user": "agentcoder", "user_id": BOT, "bot_id": BOT_ID}
    return me | ({"enterprise_id": slack.state.enterprise} if slack.state.enterprise else {})


@method("apps.connections.open", per_minute=50)
def open_connection(slack):
    slack.tickets.add(ticket := slack.state.new_id("ticket-"))
    return {"url": f"{slack.url.replace('http', 'ws')}/socket?ticket={ticket}"}


@method("chat.postMessage", "chat:write", per_minute=60)  # for each channel
def post_message(
    slack,
    channel,
    text="",
    blocks=(),
    thread_ts=None,
    parse="none",
    mrkdwn=True,
    unfurl_links=True,
    unfurl_media=True,
):
    _writable(slack, channel)
    _content(slack, text[:40_000], blocks, linked=parse == "full")
    if slack.state.messages[channel].get(thread_ts, {}).get("thread_ts", thread_ts) != thread_ts:
        raise Refusal("cannot_reply_to_message", "thread_ts names a reply")
    message = slack.state.add(channel, thread_ts, text=text[:40_000], blocks=blocks, **_FROM_BOT)
    slack.echo(channel, message)
    return {"channel": channel, "ts": message["ts"], "message": message}


@method("chat.postEphemeral", "chat:write", per_minute=100)
def post_ephemeral(slack, channel, user, text="", blocks=(), thread_ts=None, parse="none"):
    _writable(slack, channel)
    _content(slack, text, blocks, linked=parse == "full")
    message = {
        "ts": slack.state.new_ts(),
        "channel": channel,
        "thread_ts": thread_ts,
        "text": text,
        "blocks": blocks,
    }
    slack.state.responses[user].append(message)
    return {"message_ts": message["ts"]}


@method("chat.update", "chat:write", per_minute=50)
def update(slack, channel, ts, text="", blocks=(), parse="client"):
    message = _message(slack, channel, ts)
    if message.get("user") != BOT:
        raise Refusal("cant_update_message", "another's message")
    if len(text.encode()) > 4000:
        raise Refusal("msg_too_long", "text over 4,000")
    _content(slack, text, blocks, linked=parse != "none")
    slack.state.earlier[ts].append(message["blocks"])
    message |= {"text": text, "blocks": blocks}
    return {"channel": channel, "ts": ts}


@method("chat.delete", "chat:write", per_minute=50)
def delete(slack, channel, ts):
    if _message(slack, channel, ts).get("user") != BOT:
        raise Refusal("cant_delete_message", "another's message")
    del slack.state.messages[channel][ts]
    return {"channel": channel, "ts": ts}


@method("conversations.info", per_minute=50)
def channel_info(slack, channel):
    return {
        "channel": {key: value for key, value in _channel(slack, channel, "read").items() if key != "members"}
    }


@method("conversations.members", per_minute=100)
def members(slack, channel, cursor=0, limit=100):
    return _page(
        "members", sorted(_channel(slack, channel, "read").get("members", slack.state.users)), cursor, limit
    )


@method("conversations.open", "im:write", per_minute=50)
def open_direct(slack, users):
    user_info(slack, users)
    return {"channel": {"id": slack.state.direct(users)["id"]}}


@method("conversations.history", per_minute=50)
def history(slack, channel, cursor=0, limit=100, oldest="0", inclusive=False):
    _channel(slack, channel, "history")
    top = [m for m in slack.state.messages[channel].values() if m.get("thread_ts", m["ts"]) == m["ts"]]
    newer = [m for m in top if m["ts"] > oldest or (m["ts"] == oldest and inclusive == "1")]
    return _page("messages", newer[::-1], cursor, limit)


@method("conversations.replies", per_minute=50)
def replies(slack, channel, ts, cursor=0, limit=1000):
    _channel(slack, channel, "history")
    if ts not in slack.state.messages[channel]:
        raise Refusal("thread_not_found")
    thread = [m for m in slack.state.messages[channel].values() if ts in (m["ts"], m.get("thread_ts"))]
    return _page("messages", thread, cursor, limit)


@method("users.info", "users:read", per_minute=100)
def user_info(slack, user):
    if user not in slack.state.users:
        raise Refusal("user_not_found")
    return {"user": slack.state.users[user]}


@method("usergroups.list", "usergroups:read", per_minute=20)
def groups(slack, include_users=False):
    return {"usergroups": [{"id": id_, "users": list(users)} for id_, users in slack.state.groups.items()]}


@method("reactions.get", "reactions:read", per_minute=50)
def reactions(slack, channel, timestamp, full=False):
    return {"type": "message", "message": _message(slack, channel, timestamp)}


@method("reactions.add", "reactions:write", per_minute=50)
def add_reaction(slack, channel, timestamp, name):
    present = _message(slack, channel, timestamp).setdefault("reactions", [])
    if (reaction := {"name": name, "users": [BOT], "count": 1}) in present:
        raise Refusal("already_reacted")
    present.append(reaction)


@method("reactions.remove", "reactions:write", per_minute=20)
def remove_reaction(slack, channel, timestamp, name):
    present = _message(slack, channel, timestamp).get("reactions", [])
    if (reaction := {"name": name, "users": [BOT], "count": 1}) not in present:
        raise Refusal("no_reaction")
    present.remove(reaction)


@method("files.getUploadURLExternal", "files:write", per_minute=100)
def upload_url(slack, filename, length):
    if not slack.state.uploads_allowed:
        raise Refusal("file_uploads_disabled")
    if int(length) == 0:
        raise Refusal("missing_argument", "an empty file")
    id_ = slack.state.add_file(filename, None, slack.url, size=int(length))["id"]
    return {"file_id": id_, "upload_url": f"{slack.url}/upload/{id_}"}


@method("files.completeUploadExternal", "files:write", per_minute=100)
def complete_upload(slack, files, channel_id=None, thread_ts=None):
    _writable(slack, channel_id)
    shared = []
    for wanted in json.loads(files):
        file = slack.state.files.get(wanted["id"])
        if not file or len(file["data"] or b"") != file["about"]["size"]:
            raise Refusal("file_not_found", "the bytes differ from the stated length")
        shared.append(file["about"] | {"title": wanted["title"]})
    slack.echo(
        channel_id, slack.state.add(channel_id, thread_ts, text="", files=shared, upload=True, **_FROM_BOT)
    )
    return {"files": [{"id": file["id"], "title": file["title"]} for file in shared]}


@method("files.info", "files:read", per_minute=100)
def file_info(slack, file):
    if file not in slack.state.files:
        raise Refusal("file_not_found")
    return {"file": slack.state.files[file]["about"]}


@method("files.delete", "files:write", per_minute=50)
def delete_file(slack, file):
    file_info(slack, file)
    del slack.state.files[file]


@method("views.open", per_minute=100)
def open_view(slack, trigger_id, view):
    return _show(slack, trigger_id, view, from_modal=False)


@method("views.push", per_minute=100)
def push_view(slack, trigger_id, view):
    return _show(slack, trigger_id, view, from_modal=True)


@method("views.update", per_minute=100)
def update_view(slack, view, view_id=None, external_id=None):
    for id_, (user, depth, external) in slack.state.modals.items():
        if view_id == id_ or (external_id and external_id == external):
            return {"view": display(slack, user, view, depth, id_)}
    raise Refusal("not_found")


@method("views.publish", per_minute=100)
def publish_view(slack, user_id, view):
    check_view(view)
    slack.state.homes[user_id] = view | {"id": slack.state.new_id("V")}


def display(slack, user, view, depth, id_=None):
    check_view(view)
    if depth > 3:
        raise Refusal("push_limit_reached", "a fourth view on a stack")
    view = view | {"id": id_ or slack.state.new_id("V")}
    slack.state.modals[view["id"]] = (user, depth, view.get("external_id"))
    slack.state.responses[user].append(view)
    return view


def _show(slack, trigger_id, view, *, from_modal):
    if trigger_id not in slack.state.triggers:
        raise Refusal("exchanged_trigger_id", "a trigger used twice")
    user, beneath, issued = slack.state.triggers.pop(trigger_id)
    if time.monotonic() - issued > slack.state.trigger_seconds:
        raise Refusal("expired_trigger_id", "a trigger used too late")
    if bool(beneath) != from_modal:
        raise Refusal("invalid_trigger_id", "a modal's trigger pushes a view, and any other opens one")
    return {"view": display(slack, user, view, slack.state.modals[beneath][1] + 1 if beneath else 1)}


def _content(slack, text, blocks, *, linked):
    if not text and not blocks:
        raise Refusal("no_text", "an empty message")
    check_message(list(blocks))
    slack.notified += pings(text, list(blocks), linked=linked)


def _channel(slack, channel, access=None):
    about = slack.state.channels.get(channel)
    if not about or (about.get("is_private") and not about["is_member"]):
        raise Refusal("channel_not_found")
    if access and f"{_KIND_SCOPES[slack.state.kind(channel)]}:{access}" not in slack.state.scopes:
        raise Refusal("missing_scope")
    return about


def _writable(slack, channel):
    about = _channel(slack, channel)
    if about.get("is_archived"):
        raise Refusal("is_archived")
    if not about.get("is_member", True):
        raise Refusal("not_in_channel")


def _message(slack, channel, ts):
    _channel(slack, channel)
    if ts not in slack.state.messages[channel]:
        raise Refusal("message_not_found")
    return slack.state.messages[channel][ts]


def _page(key, items, cursor, limit):
    end = int(cursor) + min(int(limit), PAGE)
    more = end < len(items)
    return {
        key: items[int(cursor) : end],
        "has_more": more,
        "response_metadata": {"next_cursor": str(end) * more},
    }
