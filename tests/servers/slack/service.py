"""Slack's side of the wire: the Web API, files, Socket Mode and signed requests."""

import asyncio
import hashlib
import hmac
import inspect
import itertools
import json
import math
import time
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from tests.servers.chat import PATIENCE, ChatServer
from tests.servers.slack.blockkit import Refusal
from tests.servers.slack.methods import METHODS
from tests.servers.slack.state import APP, APP_TOKEN, BOT, BOT_TOKEN, SIGNING_SECRET, TEAM, State

ACK_SECONDS = 3
POST_BURST = 3  # Slack allows "short bursts" over its one post a second
_WRITES = ("chat.postMessage", "chat.update")


class Service(ChatServer):
    """With `events_url`, events go there as signed requests, and not over a socket."""

    platform = "slack"
    workspace = TEAM

    def __init__(self, *, host="127.0.0.1", events_url=None):
        super().__init__()
        self.state = State()
        self.calls = []  # (method, arguments, "ok" or an error code or an HTTP status)
        self.sockets = []
        self.tickets = set()  # each lets one socket in
        self.expired_tickets = 0  # how many of the next ones are too old by the time they are used
        self.events_url = events_url
        self._host = host
        self._turn = itertools.count()
        self._acks, self._buckets, self._failures, self._echoes = {}, {}, [], set()
        self._speed = None

    async def __aenter__(self):
        app = web.Application(client_max_size=2**24)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_get("/socket", self._socket)
        app.router.add_get("/files/{id}", self._download)
        app.router.add_post("/upload/{id}", self._upload)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, self._host, 0).start()
        self.url = f"http://{self._host}:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        for echo in self._echoes:
            echo.cancel()
        await self._runner.cleanup()

    @property
    def env(self):
        events = (
            {"SLACK_SIGNING_SECRET": SIGNING_SECRET} if self.events_url else {"SLACK_APP_TOKEN": APP_TOKEN}
        )
        return {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_API_URL": f"{self.url}/api/", **events}

    async def connected(self):
        await self.until(lambda: self.sockets or self.events_url, "a connection")

    def enforce_rates(self, speed=1):
        self._speed = speed

    def fail(self, status, times=1, *, methods=_WRITES, after=False):
        """With `after`, the call takes effect and only its reply is lost."""
        self._failures += [(status, methods, after)] * times

    async def drop_sockets(self):
        await asyncio.gather(*(socket.close() for socket in list(self.sockets)))

    async def event(self, event):
        """Send an event until the bot acknowledges it."""
        payload = self.callback(event)
        async with asyncio.timeout(PATIENCE):
            for attempt in itertools.count():
                if await self.send("events_api", payload, attempt=attempt, wait=ACK_SECONDS) is not None:
                    return

    def callback(self, event):
        return {
            "type": "event_callback",
            "team_id": TEAM,
            "api_app_id": APP,
            "event_id": self.state.new_id("Ev"),
            "event_time": int(time.time()),
            "authorizations": [{"team_id": TEAM, "user_id": BOT, "is_bot": True}],
            "event": json.loads(json.dumps({"event_ts": self.state.new_ts(), **event})),
        }

    async def send(self, kind, payload, *, attempt=0, wait=PATIENCE):
        """Send once. Gives the body of the acknowledgement, or None if there is none."""
        if self.events_url:
            return await self.request(kind, payload)
        await self.connected()
        socket = self.sockets[next(self._turn) % len(self.sockets)]
        id_ = self.state.new_id("envelope-")
        ack = asyncio.get_running_loop().create_future()
        self._acks[id_] = (socket, ack)
        try:
            await socket.send_json(
                {"type": kind, "envelope_id": id_, "payload": payload, "retry_attempt": attempt}
            )
            return await asyncio.wait_for(ack, wait)
        except (TimeoutError, ConnectionError):
            await asyncio.sleep(0.01)
            return None
        finally:
            del self._acks[id_]

    async def request(self, kind, payload, *, secret=SIGNING_SECRET, age=0):
        if kind == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = {"payload": json.dumps(payload)} if kind == "interactive" else payload
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        moment = str(int(time.time()) - age)
        signature = hmac.new(secret.encode(), f"v0:{moment}:{body}".encode(), hashlib.sha256).hexdigest()
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": moment,
            "X-Slack-Signature": f"v0={signature}",
        }
        async with aiohttp.request("POST", self.events_url, data=body, headers=headers) as response:
            return json.loads(await response.text() or "{}") if response.status == 200 else None

    def echo(self, channel, message):
        """The bot hears its own posts, and each reply also changes the parent."""
        where = {"channel": channel, "channel_type": self.state.kind(channel)}
        events = [{**message, **where}] if message["user"] == BOT else []
        if parent := self.state.messages[channel].get(message.get("thread_ts")):
            change = {"subtype": "message_changed", "message": parent, "previous_message": parent}
            events.append({"type": "message", "hidden": True, "ts": self.state.new_ts(), **change, **where})
        for event in events if self.sockets else ():
            task = asyncio.create_task(self.send("events_api", self.callback(event)))
            self._echoes.add(task)
            task.add_done_callback(self._echoes.discard)

    async def _socket(self, request):
        if request.query["ticket"] not in self.tickets:
            raise web.HTTPUnauthorized
        self.tickets.remove(request.query["ticket"])
        if self.expired_tickets:
            self.expired_tickets -= 1
            raise web.HTTPUnauthorized
        socket = web.WebSocketResponse(max_msg_size=0)
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append(socket)
        self.changed()
        try:
            async for frame in socket:
                reply = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {}
                _, ack = self._acks.get(reply.get("envelope_id"), (None, None))
                if ack and not ack.done():
                    ack.set_result(reply.get("payload", {}))
        finally:
            self.sockets.remove(socket)
            for sent_on, ack in self._acks.values():
                if sent_on is socket and not ack.done():
                    ack.set_exception(ConnectionResetError())
            self.changed()
        return socket

    async def _api(self, request):
        name = request.match_info["method"]
        body = await request.json() if request.content_type == "application/json" else await request.post()
        arguments = {**request.query, **body}
        token = arguments.pop("token", request.headers.get("Authorization", "").removeprefix("Bearer "))
        failure = next((failure for failure in self._failures if name in failure[1]), None)
        if failure:
            self._failures.remove(failure)
            if failure[2]:
                self._call(name, token, arguments)
            outcome, response = (
                failure[0],
                _slow_down(1) if failure[0] == 429 else web.Response(status=failure[0]),
            )
        elif wait := self._wait(name, arguments):
            outcome, response = 429, _slow_down(wait)
        else:
            reply = self._call(name, token, arguments)
            headers = {"x-oauth-scopes": ",".join(sorted(self.state.scopes))}
            outcome, response = reply.get("error", "ok"), web.json_response(reply, headers=headers)
        self.calls.append((name, arguments, outcome))
        self.changed()
        return response

    def _call(self, name, token, arguments):
        try:
            if name not in METHODS:
                raise Refusal("unknown_method", "an unknown method")
            if token not in (BOT_TOKEN, APP_TOKEN):
                raise Refusal("invalid_auth" if token else "not_authed")
            if name != "auth.test" and (token == APP_TOKEN) != (name == "apps.connections.open"):
                raise Refusal("not_allowed_token_type")
            method = METHODS[name]
            if method.scope and method.scope not in self.state.scopes:
                raise Refusal("missing_scope")
            try:
                inspect.signature(method.run).bind(self, **arguments)
            except TypeError as error:
                raise Refusal("invalid_arguments", str(error)) from None
            return {"ok": True, **(method.run(self, **arguments) or {})}
        except Refusal as refusal:
            if refusal.fault:
                self.refused.append(f"{name}: {refusal.fault}")
            return {"ok": False, "error": refusal.code}

    def _wait(self, name, arguments):
        """Seconds until this call is within its rate."""
        if self._speed is None or name not in METHODS:
            return 0
        per_second = METHODS[name].per_minute / 60 * self._speed
        posting = name == "chat.postMessage"
        key, burst = (
            ((name, arguments.get("channel")), POST_BURST) if posting else (name, METHODS[name].per_minute)
        )
        now = time.monotonic()
        left, then = self._buckets.get(key, (burst, now))
        left = min(burst, left + (now - then) * per_second)
        self._buckets[key] = (left - 1 if left >= 1 else left, now)
        return 0 if left >= 1 else math.ceil((1 - left) / per_second)

    async def _upload(self, request):
        self.state.files[request.match_info["id"]]["data"] = data = await request.read()
        return web.Response(text=f"OK - {len(data)}")

    async def _download(self, request):
        if (
            request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}"
            or "files:read" not in self.state.scopes
        ):
            return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")
        if file := self.state.files.get(request.match_info["id"]):
            return web.Response(body=file["data"], content_type=file["about"]["mimetype"])
        raise web.HTTPNotFound


def _slow_down(seconds):
    return web.json_response(
        {"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": str(seconds)}
    )
