"""One workspace: its people, channels, messages and files."""

import itertools
import time
from collections import defaultdict

from agentcoder.bot.platforms.slack.install import SCOPES

TEAM, APP, BOT, BOT_ID = "T0ACME", "A0AGENT", "U0AGENT", "B0AGENT"
BOT_TOKEN, APP_TOKEN, SIGNING_SECRET = (
    "xoxb-1-local-bot-token",
    "xapp-1-local-app-token",
    "local-signing-secret",
)


class State:
    def __init__(self):
        self.scopes = set(SCOPES)  # as granted by the manifest
        self.uploads_allowed = True
        self.users, self.channels, self.files = {}, {}, {}
        self.groups = {}  # id -> user ids
        self.messages = defaultdict(dict)  # channel -> ts -> message
        self.earlier = defaultdict(list)  # ts -> blocks before each edit
        self.triggers = {}  # id -> (user, the modal that it came from, when)
        self.trigger_seconds = 30  # Slack's is 3, which a busy test machine cannot promise
        self.modals = {}  # id -> (user, how deep it lies in its stack, its external id)
        self.responses = defaultdict(list)  # user -> the views and messages that only they saw
        self.homes = {}  # user -> view
        self._serial = itertools.count(1)
        self._last_ts = 0
        self.enterprise = None  # its id, on Enterprise Grid
        self.user("mod")["is_admin"] = True
        self.user("guest")["team_id"] = "T0OTHER"
        self.channel("general"), self.channel("help")
        self.channel("secret").update(is_private=True, members={self.user(n)["id"] for n in ("ada", "mod")})

    def user(self, name):
        """Anybody who is named exists."""
        id_ = f"U0{name.upper()}"
        profile = {"display_name": name, "real_name": name.title()}
        return self.users.setdefault(id_, {"id": id_, "team_id": TEAM, "name": name, "profile": profile})

    def channel(self, name):
        """Without `members`, everybody is one."""
        id_ = f"C0{name.upper()}"
        return self.channels.setdefault(
            id_, {"id": id_, "name": name, "is_private": False, "is_member": True}
        )

    def direct(self, user):
        id_ = f"D{user[1:]}"
        return self.channels.setdefault(id_, {"id": id_, "is_im": True, "user": user, "members": {user}})

    def kind(self, channel):
        about = self.channels[channel]
        return "im" if about.get("is_im") else "group" if about["is_private"] else "channel"

    def new_id(self, prefix):
        return f"{prefix}{next(self._serial):08d}"

    def new_ts(self):
        self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
        return "{}.{:06d}".format(*divmod(self._last_ts, 10**6))

    def add(self, channel, thread, **fields):
        message = {"type": "message", "ts": self.new_ts(), "team": TEAM, **fields}
        if parent := self.messages[channel].get(thread):
            message |= {"thread_ts": thread, "parent_user_id": parent.get("user")}
            parent |= {"thread_ts": thread, "reply_count": parent.get("reply_count", 0) + 1}
        self.messages[channel][message["ts"]] = message
        return message

    def add_file(self, name, data, base_url, **fields):
        id_ = self.new_id("F")
        url = f"{base_url}/files/{id_}"
        about = {
            "id": id_,
            "name": name,
            "title": name,
            "url_private": url,
            "url_private_download": url,
            **fields,
        }
        self.files[id_] = {"about": {"size": len(data or b""), **about}, "data": data}
        return self.files[id_]["about"]
