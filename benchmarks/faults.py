"""Requests through the local Slack and Discord servers, while things break at seeded random moments.

    python -m benchmarks.faults [--requests 1000] [--questions 950] [--faults 30] [--workers 2] [--seed 0]

`--questions` of the requests ask for no code, which spares a slow machine the sandbox's work. It takes root,
to give PostgreSQL a small disk of its own. Exits 1 unless every acknowledged request got exactly one final
message, every other was told so, no bystander's ended in an error, and no busy worker was taken for dead.
"""

import argparse
import asyncio
import itertools
import json
import random
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import false, func
from sqlmodel import select

from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.jobs.heartbeat import MISSED_BEATS
from agentcoder.bot.jobs.worker import BEAT_SECONDS
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.tasks import TaskRow
from benchmarks.rig import QUESTION, BurdenedModel, is_final, running, slow_users
from tests.bot.processes import until
from tests.scripted import REQUEST
from tests.servers.chat import ChatServer, Seen
from tests.servers.discord import DiscordServer
from tests.servers.disk import CannotMount, Disk
from tests.servers.model import ModelServer
from tests.servers.postgres import Postgres
from tests.servers.slack import SlackServer

CRASHES = ("kill serve", "kill worker", "restart database", "drop sockets", "429", "500")
BURDENS = ("fill disk", "stall streams", "block loop", "slow users")
BACKLOG = 24  # the next fault waits for this, so that a slow machine is not swamped
DISK_MEGABYTES = 512
NOTICE = "I could not store that"
DISCORD_SECONDS = 15  # for which the bot tries again to store a message from Discord

# Python runs a signal's handler on the main thread, and so on the event loop.
BLOCKER = """
import signal, sys, time

def block(*_):
    time.sleep({seconds})
    sys.stderr.write('{{"message": "unblocked"}}\\n')

signal.signal(signal.SIGUSR1, block)
"""


@dataclass
class Sent:
    chat: ChatServer
    message: Seen
    bystander: bool

    @property
    def posts(self):
        return self.chat.posts(self.message)

    @property
    def notices(self):
        return [post for post in self.posts if NOTICE in post.text]


class Storm:
    def __init__(self, chats, model, processes, postgres, disk, store, seed):
        self.chats, self.model, self.processes, self.store = chats, model, processes, store
        self.postgres, self.disk = postgres, disk
        self.random = random.Random(seed)
        self.sent, self.tried, self.taken_for_dead = [], 0, 0

    async def blow(self, requests, questions, kinds, spread, patience):
        """Each fault falls somewhere among its share of the requests."""
        texts = [QUESTION] * questions + [REQUEST] * (requests - questions)
        self.random.shuffle(kinds)
        self.random.shuffle(texts)
        for index, kind in enumerate(kinds):
            await self.until(lambda: self.undelivered_at_most(BACKLOG), patience)
            print(f"{index + 1} of {len(kinds)}: {kind}", file=sys.stderr)
            async with asyncio.TaskGroup() as senders:
                for number in range(index, requests, len(kinds)):
                    senders.create_task(self._send(texts[number], f"user{number}", self._within(spread)))
                await asyncio.sleep(self._within(spread))
                await self._break(kind)

    async def until(self, condition, patience):
        """Or else let the report show what is amiss."""
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                async for _ in self.store.changes(0.5):
                    with suppress(StoreError):
                        if await condition():
                            return

    async def undelivered_at_most(self, most):
        undelivered = select(func.count()).where(TaskRow.delivered == false())
        return await self.store.read(lambda session: session.scalar(undelivered)) <= most

    async def tasks(self):
        rows = select(TaskRow.message_id, TaskRow.verdict, TaskRow.run, TaskRow.interruptions)
        return {row.message_id: row for row in await self.store.read(lambda s: s.exec(rows).all())}

    async def all_stored(self, or_told=False):
        tasks = await self.tasks()
        return all(one.message.id in tasks or (or_told and one.notices) for one in self.sent)

    def _within(self, spread):
        return self.random.uniform(0, spread)

    async def _send(self, text, user, delay=0, bystander=True):
        chat = self.random.choice(self.chats)
        self.tried += 1
        await asyncio.sleep(delay)
        with suppress(TimeoutError):  # Slack gave up on an acknowledgement
            self.sent.append(Sent(chat, await chat.mention(text, user=user), bystander))

    async def _break(self, kind):
        worker = self.random.choice(self.processes[1:])
        match kind:
            case "kill serve" | "kill worker":
                victim = self.processes[0] if kind == "kill serve" else worker
                await victim.kill()
                await victim.start()
                await victim.logged("worker started")
            case "restart database":
                await asyncio.to_thread(self.postgres.stop)
                await asyncio.sleep(self._within(2))
                await asyncio.to_thread(self.postgres.start)
            case "fill disk":
                with self.disk.full():
                    await asyncio.sleep(3 + self._within(3))
                await self.until(self._revived, 60)
            case "stall streams":
                self.model.fail("stall", times=self.random.randint(2, 5))
            case "block loop":
                await self._block(worker)
            case "slow users":
                for number, texts in enumerate(slow_users().values()):
                    await self._send(self.random.choice(texts), f"slow{number}x{self.tried}", bystander=False)
            case "drop sockets":
                for chat in self.chats:
                    await chat.drop_sockets()
            case _:
                for chat in self.chats:
                    chat.fail(int(kind), times=self.random.randint(1, 3))

    async def _revived(self):
        await asyncio.to_thread(self.postgres.revive)
        return await self.undelivered_at_most(sys.maxsize)

    async def _block(self, worker):
        name, marks = (
            (await worker.logged("worker started"))["worker"],
            [len(p.lines) for p in self.processes],
        )

        def since():
            return [
                line for one, mark in zip(self.processes, marks, strict=True) for line in one.lines[mark:]
            ]

        worker.process.send_signal(signal.SIGUSR1)
        await until(lambda: any(line["message"] == "unblocked" for line in since()))
        self.taken_for_dead += any(
            (line["message"], line.get("worker")) == ("worker lost", name) for line in since()
        )


async def fault_run(
    postgres,
    disk,
    *,
    requests,
    questions,
    kinds,
    workers,
    seed,
    spread=6.0,
    beat=None,
    patience=600,
    **settings,
):
    """`disk` holds PostgreSQL. Further keywords are the bot's settings."""
    url, started, model = postgres.emptied(), time.monotonic(), ModelServer(BurdenedModel(0.5))
    blocker = BLOCKER.format(seconds=2 * MISSED_BEATS * (beat or BEAT_SECONDS))
    settings = {"database_url": url, "model_stall_seconds": spread} | settings
    async with (
        SlackServer() as slack,
        DiscordServer(spec=False) as discord,
        open_store(url) as store,
        running(
            model, [slack, discord], workers=workers, beat=beat, prelude=blocker, **settings
        ) as processes,
    ):
        storm = Storm([slack, discord], model, processes, postgres, disk, store, seed)
        await storm.blow(requests, questions, list(kinds), spread, patience)
        await storm.until(storm.all_stored, DISCORD_SECONDS)
        await storm.until(lambda: storm.all_stored(or_told=True), patience / 4)  # catching up on Discord
        await storm.until(lambda: storm.undelivered_at_most(0), patience)
        seconds = round(time.monotonic() - started)
        return report_on(storm, await storm.tasks()) | {"faults": dict(Counter(kinds)), "seconds": seconds}


def report_on(storm, tasks):
    def is_acknowledged(one):
        """Slack sends an event until it is. Discord has only the bot's reaction for that."""
        on_slack = one.chat.platform == "slack"
        return on_slack or one.message.id in tasks or one.chat.current(one.message).reactions

    def verdicts(bystanders):
        chosen = (tasks.get(one.message.id) for one in taken if one.bystander is bystanders)
        return dict(Counter(str(task and task.verdict) for task in chosen))

    taken = [one for one in storm.sent if is_acknowledged(one)]
    refused = [one for one in storm.sent if one.notices and not is_acknowledged(one)]
    threads = [[post for post in one.posts if NOTICE not in post.text] for one in taken]
    finals = [[post for post in posts if is_final(post)] for posts in threads]
    return {
        "requests": storm.tried,
        "acknowledged": len(taken),
        "told_to_send_again": len(refused),
        "vanished": storm.tried - len(taken) - len(refused),
        "exactly_one_final": sum(len(posts) == 1 for posts in finals),
        "with_both_files": sum(len(posts[0].files) == 2 for posts in finals if posts),
        "stored_after_a_notice": sum(bool(one.notices) for one in taken),
        "second_progress_message": sum(sum(not is_final(post) for post in posts) > 1 for posts in threads),
        "left_running": sum("Stop" in post.buttons for posts in threads for post in posts),
        "bystanders": verdicts(True),
        "slow_users": verdicts(False),
        "resumed": sum(task.run > 1 for task in tasks.values()),
        "most_interruptions": max(task.interruptions for task in tasks.values()),
        "stalls_noticed": sum(
            line["message"] == "reply stalled" for process in storm.processes for line in process.lines
        ),
        "taken_for_dead": storm.taken_for_dead,
    }


def holds(report):
    amiss = (
        report[name] for name in ("vanished", "left_running", "second_progress_message", "taken_for_dead")
    )
    served = report["bystanders"].keys() <= {"verified", "answer"}
    return report["exactly_one_final"] == report["acknowledged"] and served and not any(amiss)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in {"requests": 1000, "questions": 950, "faults": 30, "workers": 2, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = vars(parser.parse_args())
    kinds = list(itertools.islice(itertools.cycle([*BURDENS, *CRASHES]), options.pop("faults")))
    try:
        with Disk(DISK_MEGABYTES) as disk, Postgres(durable=True, within=disk.folder) as postgres:
            report = asyncio.run(fault_run(postgres, disk, kinds=kinds, **options))
    except CannotMount as reason:
        sys.exit(f"The fault run cannot start: {reason}.")
    print(json.dumps(report, indent=2))
    sys.exit(not holds(report))


if __name__ == "__main__":
    main()
