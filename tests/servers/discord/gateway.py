"""The WebSocket: identify, heartbeats, events, and resuming with what was missed."""

import asyncio
import json
from contextlib import suppress

from aiohttp import WSMsgType, web

from tests.servers.discord.world import DM

GUILD_MESSAGES, DIRECT_MESSAGES, MESSAGE_CONTENT = 1 << 9, 1 << 12, 1 << 15


class Session:
    def __init__(self, socket, intents):
        self.socket, self.intents, self.frames = socket, intents, []

    async def send(self, event, data):
        self.frames.append(json.dumps({"op": 0, "t": event, "s": len(self.frames) + 1, "d": data}))
        if self.socket is not None:
            with suppress(ConnectionError):
                await self.socket.send_str(self.frames[-1])


class Gateway:
    def __init__(self, server):
        self.server, self.world = server, server.world
        self.sessions = []
        self._open = {}  # socket -> transport

    @property
    def connected(self):
        return any(session.socket is not None for session in self.sessions)

    async def send(self, event, data):
        for session in self.sessions:
            await session.send(event, data)
        self.server.changed()

    async def send_message(self, event, message):
        channel = self.world.channels[message["channel_id"]]
        where = {}
        if channel["type"] != DM:
            member = self.world.member(channel["guild_id"], message["author"]["id"])
            where = {"guild_id": channel["guild_id"], "member": {"roles": member["roles"], "flags": 0}}
        for session in self.sessions:
            wanted = session.intents & (GUILD_MESSAGES if where else DIRECT_MESSAGES)
            if wanted and self.world.bot_may(channel, "View Channel"):
                await session.send(
                    event, self.world.for_bot(message, session.intents & MESSAGE_CONTENT) | where
                )
        self.server.changed()

    async def drop(self):
        for transport in self._open.values():
            transport.abort()
        for session in self.sessions:
            session.socket = None
        await asyncio.sleep(0)

    async def serve(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._open[socket] = request.transport
        try:
            await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    await self._answer(socket, **frame.json())
        except ConnectionError:
            pass
        finally:
            del self._open[socket]
            for session in self.sessions:
                session.socket = None if session.socket is socket else session.socket
            self.server.changed()
        return socket

    async def _answer(self, socket, op, d):
        if op == 1:
            await socket.send_json({"op": 11})
        elif d["token"] != self.server.token:
            await socket.close(code=4004)
        elif op == 6:
            await self._resume(socket, self.sessions[int(d["session_id"])], d["seq"])
        elif d["intents"] & MESSAGE_CONTENT and not self.server.message_content:
            await socket.close(code=4014)
        else:
            await self._identify(socket, d["intents"])
        self.server.changed()

    async def _identify(self, socket, intents):
        world, session = self.world, Session(None, intents)
        ready = {
            "user": world.bot,
            "guilds": [{"id": guild_id, "unavailable": True} for guild_id in world.guilds],
            "session_id": str(len(self.sessions)),
            "application": {"id": world.bot["id"], "flags": 0},
            "resume_gateway_url": self.server.env["DISCORD_GATEWAY_URL"],
        }
        await session.send("READY", ready)
        for guild_id in world.guilds:
            await session.send("GUILD_CREATE", self.guild(guild_id))
        self.sessions.append(session)
        await self._replay(socket, session, 0)

    async def _resume(self, socket, session, seen):
        session.socket = None
        await session.send("RESUMED", {})
        await self._replay(socket, session, seen)

    async def _replay(self, socket, session, seen):
        while seen < len(session.frames):
            await socket.send_str(session.frames[seen])
            seen += 1
        session.socket = socket

    def guild(self, guild_id):
        here = [c for c in self.world.channels.values() if c.get("guild_id") == guild_id]
        active = [c for c in here if "thread_metadata" in c and not c["thread_metadata"]["archived"]]
        return self.world.guilds[guild_id] | {
            "unavailable": False,
            "members": [self.world.member(guild_id, self.world.bot["id"])],
            "channels": [self.world.over_gateway(c) for c in here if "thread_metadata" not in c],
            "threads": [c for c in active if self.world.bot_may(c, "View Channel")],
        }
