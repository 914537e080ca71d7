"""Requests through the local Slack and Discord servers, while things break at seeded random moments.

    python -m benchmarks.faults [--requests 200] [--faults 24] [--workers 2] [--seed 0] [--questions 0]

`--questions` of the requests ask for no code, which spares a slow machine the sandbox's work.
Exits 1 unless every acknowledged request got exactly one final message, and none is left running.
"""

import argparse
import asyncio
import itertools
import json
import random
import sys
import time
from collections import Counter
from contextlib import suppress

from sqlalchemy import false, func
from sqlmodel import select

from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.tasks import Task
from benchmarks.rig import QUESTION, SteadyModel, is_final, running
from tests.scripted import REQUEST
from tests.servers.discord import DiscordServer
from tests.servers.postgres import Postgres
from tests.servers.slack import SlackServer

KINDS = ("kill serve", "kill worker", "restart database", "drop sockets", "429", "500")
BACKLOG = 16  # the next fault waits for this, so that a slow machine is not swamped


class Storm:
    def __init__(self, chats, processes, postgres, store, seed):
        self.chats, self.processes, self.postgres, self.store = chats, processes, postgres, store
        self.random = random.Random(seed)
        self.sent = []

    async def blow(self, requests, questions, faults, spread, patience):
        """Each fault falls somewhere among its share of the requests."""
        kinds = list(itertools.islice(itertools.cycle(KINDS), faults))
        texts = [QUESTION] * questions + [REQUEST] * (requests - questions)
        self.random.shuffle(kinds)
        self.random.shuffle(texts)
        for index, kind in enumerate(kinds):
            await self.calm(BACKLOG, patience)
            async with asyncio.TaskGroup() as senders:
                for number in range(index, requests, faults):
                    chat, delay = self.random.choice(self.chats), self._within(spread)
                    senders.create_task(self._send(chat, texts[number], f"user{number}", delay))
                await asyncio.sleep(self._within(spread))
                await self._break(kind)
        return Counter(kinds)

    async def calm(self, backlog, patience):
        """Wait until at most `backlog` tasks are undelivered, or else let the report show them."""
        undelivered = select(func.count()).where(Task.delivered == false())
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                async for _ in self.store.changes(0.5):
                    if await self.store.read(lambda session: session.scalar(undelivered)) <= backlog:
                        return

    def _within(self, spread):
        return self.random.uniform(0, spread)

    async def _send(self, chat, text, user, delay):
        await asyncio.sleep(delay)
        with suppress(TimeoutError):  # Slack gave up on an acknowledgement
            self.sent.append((chat, await chat.mention(text, user=user)))

    async def _break(self, kind):
        if kind.startswith("kill"):
            victim = self.processes[0] if kind == "kill serve" else self.random.choice(self.processes[1:])
            await victim.kill()
            await victim.start()
            await victim.logged("worker started")
        elif kind == "restart database":
            await asyncio.to_thread(self.postgres.stop)
            await asyncio.sleep(self._within(2))
            await asyncio.to_thread(self.postgres.start)
        else:
            for chat in self.chats:
                if kind == "drop sockets":
                    await chat.drop_sockets()
                else:
                    chat.fail(int(kind), times=self.random.randint(1, 3))


async def fault_run(
    postgres, *, requests, faults, workers, seed, questions=0, spread=6.0, beat=None, patience=600
):
    url, started = postgres.emptied(), time.monotonic()
    async with (
        SlackServer() as slack,
        DiscordServer(spec=False) as discord,
        open_store(url) as store,
        running(
            SteadyModel(0.5), [slack, discord], workers=workers, beat=beat, database_url=url
        ) as processes,
    ):
        storm = Storm([slack, discord], processes, postgres, store, seed)
        broken = await storm.blow(requests, questions, faults, spread, patience)

        def stored_tasks():
            return store.read(lambda session: session.exec(select(Task)).all())

        with suppress(TimeoutError):  # the bot may still be catching up on Discord
            async with asyncio.timeout(patience / 4):
                async for _ in store.changes(1):
                    if len(await stored_tasks()) >= requests:
                        break
        await storm.calm(0, patience)
        tasks = await stored_tasks()
        stored = {task.message_id for task in tasks}
        # Slack sends an event until it is acknowledged. Discord has only the bot's reaction for that.
        threads = [
            chat.posts(message)
            for chat, message in storm.sent
            if chat is slack or message.id in stored or chat.current(message).reactions
        ]
        finals = [[post for post in posts if is_final(post)] for posts in threads]
        return {
            "requests": requests,
            "acknowledged": len(threads),
            "exactly_one_final": sum(len(posts) == 1 for posts in finals),
            "with_both_files": sum(len(posts[0].files) == 2 for posts in finals if posts),
            "second_progress_message": sum(len(posts) > 2 for posts in threads),
            "left_running": sum("Stop" in post.buttons for posts in threads for post in posts),
            "verdicts": dict(Counter(str(task.verdict) for task in tasks)),
            "resumed": sum(task.run > 1 for task in tasks),
            "faults": dict(broken),
            "seconds": round(time.monotonic() - started),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name, default in (("requests", 200), ("faults", 24), ("workers", 2), ("seed", 0), ("questions", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = vars(parser.parse_args())
    with Postgres(durable=True) as postgres:
        report = asyncio.run(fault_run(postgres, **options))
    print(json.dumps(report, indent=2))
    sys.exit(report["exactly_one_final"] != report["acknowledged"] or report["left_running"] > 0)


if __name__ == "__main__":
    main()
