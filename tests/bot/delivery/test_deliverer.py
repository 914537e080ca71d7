import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

import pytest

from agentcoder.agents.events import Delayed
from agentcoder.agents.request import Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.errors import ChatError, StoreError
from agentcoder.bot.delivery import courier
from agentcoder.bot.delivery.deliverer import Deliverer, withdraw
from agentcoder.bot.store import deliveries, lifecycle, tasks
from agentcoder.bot.store.tasks import TaskRow
from tests.bot.delivery.samples import DESIGNED, FAILURE, UNDERSTOOD, lines, result, round_ended

IGNORED = Result(verdict=Verdict.DECLINED, ignored=True)


class Room:
    """A `Chat` in memory. Each call raises its `faults` first, then what `refuses` gives for the card."""

    platform = "slack"
    edits_per_minute = 6000

    def __init__(self):
        self.cards, self.keys, self.reactions = {}, {}, {}
        self.calls, self.solved = [], []
        self.faults = defaultdict(list)
        self.refuses = lambda card: None
        self.hangs_after = None

    def _call(self, name, card=None):
        if self.faults[name]:
            raise self.faults[name].pop(0)
        if card and (error := self.refuses(card)):
            raise error
        self.calls.append((name, card))

    async def open_thread(self, place, message_id, title, key=""):
        self._call("open_thread")
        return place.model_copy(update={"thread": message_id})

    async def post(self, place, card, *, key, again=False):
        if again and key in self.keys:
            return self.keys[key]
        self._call("post", card)
        self.keys[key] = message_id = f"m{len(self.calls)}"
        self.cards[message_id] = card
        if self.hangs_after == len(self.cards):
            await asyncio.Future()
        return message_id

    async def edit(self, place, message_id, card):
        self._call("edit", card)
        self.cards[message_id] = card

    async def delete(self, place, message_id):
        self._call("delete")
        del self.cards[message_id]

    async def react(self, place, message_id, tone):
        self._call("react")
        self.reactions[message_id] = tone

    async def mark_solved(self, place):
        self.solved.append(place.thread)

    @property
    def headlines(self):
        return [card.headline for card in self.cards.values()]

    def shows(self, text):
        return any(text in line for card in self.cards.values() for line in lines(card))


class Worker:
    def __init__(self, store):
        self.store, self.claims = store, {}

    async def start(self, key="1", text="x?", overheard=False):
        task = TaskRow(
            key=key,
            message_id=key,
            platform="slack",
            workspace="T1",
            channel="C1",
            author="U1",
            request=Request(text=text, overheard=overheard),
        )
        await self.store.write(lifecycle.add, task, None)
        self.claims[task.id], *_ = await self.store.write(lifecycle.start, task.id)
        return task.id

    async def emit(self, task_id, *events):
        for event in events:
            await self.store.write(lifecycle.record, self.claims[task_id], event)

    async def end(self, task_id, ended=None):
        await self.store.write(lifecycle.end, task_id, ended or result())

    async def all_delivered(self):
        async with asyncio.timeout(60):
            async for _ in self.store.changes(0.1):
                if not await self.store.read(tasks.undelivered, "slack"):
                    return


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@asynccontextmanager
async def delivering(store, room):
    """Leaving is a crash: nothing is finished first."""
    running = asyncio.create_task(Deliverer(store, room).run())
    try:
        yield
    finally:
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running


@pytest.fixture
def room():
    return Room()


@pytest.fixture
def worker(sqlite_store):
    return Worker(sqlite_store)


async def test_one_progress_message_is_edited_and_the_result_follows(store, room):
    worker = Worker(store)
    async with delivering(store, room):
        task_id = await worker.start()
        await until(lambda: room.reactions == {"1": "working"})
        await worker.emit(task_id, UNDERSTOOD, DESIGNED, round_ended(1, FAILURE))
        await until(lambda: room.shows(FAILURE.message))
        await worker.end(task_id)
        await worker.all_delivered()
    assert room.headlines == ["batches(items, size)", "Verified · batches"]
    assert not room.shows("[Stop]")
    assert (room.reactions, room.solved) == ({"1": "good"}, ["1"])
    assert (await store.read(deliveries.task_of_message, "slack", "C1", list(room.cards)[-1])).id == task_id

    await withdraw(store, room, (await store.read(tasks.progress, task_id)).task)
    assert not room.cards


async def test_a_task_that_ended_unseen_gets_only_its_result(worker, room):
    await worker.end(await worker.start(), Result(verdict=Verdict.ERROR, message="No quota."))
    async with delivering(worker.store, room):
        await worker.all_delivered()
    assert (room.headlines, room.reactions, room.solved) == (["Error"], {"1": "bad"}, [])


@pytest.mark.parametrize("posts_before_the_crash", [1, 2])
@pytest.mark.parametrize(("rounds", "kept"), [([round_ended(1)], ["batches(items, size)"]), ([], [])])
async def test_a_crash_just_after_a_post_doubles_nothing(
    worker, room, monkeypatch, posts_before_the_crash, rounds, kept
):
    monkeypatch.setattr(courier, "IN_FLIGHT", timedelta())
    room.hangs_after = posts_before_the_crash
    async with delivering(worker.store, room):
        task_id = await worker.start()
        await until(lambda: room.cards)
        await worker.emit(task_id, UNDERSTOOD, *rounds)
        await worker.end(task_id)
        await until(lambda: len(room.cards) == posts_before_the_crash)
    async with delivering(worker.store, room):
        await worker.all_delivered()
    assert room.headlines == [*kept, "Verified · batches"]
    assert not room.shows("[Stop]")


async def test_a_progress_message_that_cannot_be_deleted_loses_its_button(worker, room):
    room.faults["delete"] = [ChatError("Not allowed.")]
    async with delivering(worker.store, room):
        task_id = await worker.start()
        await until(lambda: room.cards)
        await worker.end(task_id)
        await worker.all_delivered()
    assert len(room.cards) == 2 and not room.shows("[Stop]")


async def test_an_overheard_task_shows_nothing_until_it_is_understood(worker, room):
    async with delivering(worker.store, room):
        talk, asked = [await worker.start(key, overheard=True) for key in "12"]
        await worker.emit(talk, Delayed(message="The model is not answering."))
        await worker.emit(asked, UNDERSTOOD)
        await until(lambda: room.reactions)
        await worker.end(talk, IGNORED)
        await worker.end(asked)
        await worker.all_delivered()
    assert [name for name, _ in room.calls].count("open_thread") == 1
    assert (room.headlines, room.reactions) == (["Verified · batches"], {"2": "good"})


@pytest.mark.parametrize(("text", "posts"), [("thanks", 0), ("thanks\nfor all that", 1)])
async def test_thanks_to_the_bot_leaves_only_a_reaction(worker, room, monkeypatch, text, posts):
    monkeypatch.setattr(courier, "REMARK_PATIENCE", timedelta(hours=1))
    async with delivering(worker.store, room):
        task_id = await worker.start(text=text)
        await until(lambda: room.reactions)
        await worker.end(task_id, IGNORED)
        await worker.all_delivered()
    assert (len(room.keys), room.cards, room.reactions) == (posts, {}, {"1": "neutral"})


async def test_a_short_request_gets_its_progress_where_the_reading_is_slow(worker, room, monkeypatch):
    monkeypatch.setattr(courier, "REMARK_PATIENCE", timedelta(seconds=0.2))
    async with delivering(worker.store, room):
        await worker.start(text="write slug")
        await until(lambda: room.cards)
    assert room.shows("[Stop]")


async def test_every_call_outlasts_an_outage(worker, room):
    for name in ("open_thread", "post", "edit", "react", "delete"):
        room.faults[name] = [ChatError("Slack is down.", retry_after=0.01)]
    async with delivering(worker.store, room):
        task_id = await worker.start()
        await until(lambda: room.cards)
        await worker.emit(task_id, UNDERSTOOD)
        await until(lambda: room.shows("batches(items, size)"))
        room.faults["post"] = [ChatError("Slow down.", retry_after=0.01)]
        await worker.end(task_id)
        await worker.all_delivered()
    assert room.headlines == ["Verified · batches"]
    assert room.reactions == {"1": "good"}
    assert not any(room.faults.values())


async def test_a_result_passes_its_own_progress_message_where_that_was_throttled(worker, room):
    room.faults["post"] = [ChatError("Slow down.", retry_after=600, throttled=True)]
    async with delivering(worker.store, room):
        task_id = await worker.start()
        await until(lambda: not room.faults["post"])
        await worker.end(task_id)
        await until(lambda: room.cards)
    assert room.headlines == ["Verified · batches"]
    assert list(await worker.store.read(deliveries.messages, task_id)) == ["result"]


async def test_a_reaction_that_is_put_off_holds_up_nothing(worker, room):
    room.faults["react"] = [ChatError("Slow down.", retry_after=600)]
    async with delivering(worker.store, room):
        task_id = await worker.start()
        await until(lambda: not room.faults["react"])
        await worker.end(task_id)
        await until(lambda: room.shows("Verified") and not room.shows("[Stop]"))
    assert not room.reactions


async def test_results_of_30_tasks_pass_the_edits_that_wait(worker, room):
    room.edits_per_minute = 2  # one edit now, and the next in a minute
    async with delivering(worker.store, room):
        ids = [await worker.start(str(number)) for number in range(30)]
        await until(lambda: len(room.cards) == 30)
        for task_id in ids:
            await worker.emit(task_id, UNDERSTOOD, round_ended(1))
            await worker.end(task_id)
        await until(lambda: room.headlines.count("Verified · batches") == 30)
    assert sum(name == "edit" for name, _ in room.calls) <= 2


async def test_changes_between_two_edits_are_merged(worker, room):
    room.edits_per_minute = 1
    async with delivering(worker.store, room):
        task_id = await worker.start()
        await until(lambda: room.cards)
        await worker.emit(task_id, UNDERSTOOD, DESIGNED, round_ended(1, FAILURE), round_ended(2))
        await worker.end(task_id)
        await worker.all_delivered()
    assert [name for name, card in room.calls if card] == ["post", "post", "edit"]
    assert room.shows("Round 1")
    assert room.shows("Round 2")


@pytest.mark.parametrize(
    ("refused", "code_shown"),
    [(lambda card: card.files, True), (lambda card: "def " in "".join(lines(card)), False)],
)
async def test_a_refused_result_arrives_as_far_as_it_may(worker, room, refused, code_shown):
    room.refuses = lambda card: ChatError("A filter blocked it.") if refused(card) else None
    await worker.end(await worker.start())
    async with delivering(worker.store, room):
        await worker.all_delivered()
    assert room.headlines == ["Verified · batches"]
    assert room.shows("could not be posted. A filter blocked it.")
    assert room.shows("def batches") == code_shown


async def test_a_result_waits_for_a_missing_permission(worker, room, monkeypatch):
    monkeypatch.setattr(courier, "REFUSAL_RETRY", 0.01)
    room.faults["post"] = [ChatError("The bot is not in the channel.")] * 6
    await worker.end(await worker.start())
    async with delivering(worker.store, room):
        await worker.all_delivered()
    assert room.headlines == ["Verified · batches"]
    assert room.shows("def batches")


async def test_a_deleted_progress_message_costs_no_result(worker, room):
    room.faults["edit"] = [ChatError("The message is gone.")] * 9
    async with delivering(worker.store, room):
        task_id = await worker.start()
        await until(lambda: room.cards)
        await worker.emit(task_id, UNDERSTOOD, round_ended(1))
        await worker.end(task_id)
        await worker.all_delivered()
    assert room.headlines[-1] == "Verified · batches"


async def test_an_outage_of_the_database_is_told_and_outlasted(worker, room, monkeypatch):
    async def down(*arguments):
        raise StoreError("The database failed.")

    monkeypatch.setattr(courier, "OUTAGE_UNTOLD", 0)
    async with delivering(worker.store, room):
        task_id = await worker.start()
        await until(lambda: room.reactions)
        with monkeypatch.context() as outage:
            outage.setattr(worker.store, "read", down)
            await until(lambda: room.shows("The database cannot be reached"))
        await until(lambda: not room.shows("The database cannot be reached"))
        await worker.end(task_id)
        await worker.all_delivered()
    assert room.headlines[-1] == "Verified · batches"
