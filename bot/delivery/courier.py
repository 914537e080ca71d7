"""One task's way into its thread: the progress message, its edits, and then the result."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from time import monotonic

from agentcoder.agents.events import Delayed, Reproduced, RoundEnded, Understood
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.card import Card, Text, Tone
from agentcoder.bot.core.chat import Chat
from agentcoder.bot.core.errors import ChatError, StoreError
from agentcoder.bot.core.masking import MASK, MASKED_NOTICE
from agentcoder.bot.core.place import Place
from agentcoder.bot.core.prices import Prices
from agentcoder.bot.delivery.pace import Pace
from agentcoder.bot.delivery.progress import progress_card
from agentcoder.bot.delivery.results import headline, result_card
from agentcoder.bot.delivery.wording import clip, tone_of
from agentcoder.bot.store import deliveries, tasks
from agentcoder.bot.store.columns import UnreadableData, now
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.deliveries import Posting
from agentcoder.bot.store.tasks import Progress, State, TaskRow

log = logging.getLogger(__name__)

QUEUE_REFRESH = 3.0  # a place in the queue changes while the task does not
REMARK_LENGTH = 80  # a line this short may be only thanks,
REMARK_PATIENCE = timedelta(seconds=8)  # so its progress waits this long for the reading
LONGEST_BACKOFF = 30.0
OUTAGE_UNTOLD = 5.0  # a shorter outage of the database is not worth an edit
IN_FLIGHT = timedelta(seconds=3)  # how long the post of a process that died may still be on its way
REFUSAL_RETRY = 300.0  # a refused result waits for an admin to put things right,
REFUSAL_PATIENCE = timedelta(days=1)  # but not for ever


class Courier:
    """Each pass shows the task as it stands, so changes that come between two passes become one edit."""

    def __init__(
        self, store: Store, chat: Chat, prices: Prices, paces: dict[str, Pace], task_id: str
    ) -> None:
        self.changed = asyncio.Event()
        self._store, self._chat, self._paces, self._id = store, chat, paces, task_id
        self._prices = prices
        self._place: Place | None = None
        self._messages: dict[Posting, str | None] = {}
        self._recalled = False  # whether the messages of earlier processes have been looked up
        self._begun: set[Posting] = set()  # by this process
        self._progress_refused = False
        self._shown: Card | None = None
        self._shown_at = float("-inf")
        self._edit_at: float | None = None
        self._reaction: Tone | None = None
        self._progress_retry_at = self._result_retry_at = self._react_at = float("-inf")
        self._failures = 0

    async def run(self) -> None:
        progress, outage_since = None, None
        while True:
            self.changed.clear()
            try:
                progress = await self._store.read(tasks.progress, self._id)
                if progress is None or progress.task.delivered:
                    return
                outage_since = None
                wait = await self._pass(progress)
            except StoreError:
                outage_since = outage_since or monotonic()
                if progress and monotonic() - outage_since >= OUTAGE_UNTOLD:
                    await self._tell_outage(progress)
                wait = self._backoff()
            except Exception as error:
                self._log("Delivery failed and will be tried again", error)
                wait = self._backoff()
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await self.changed.wait()

    async def _pass(self, progress: Progress) -> float | None:
        """Do what is due, and give the seconds until more is. None waits for a change."""
        task = progress.task
        pace = self._paces.setdefault(task.workspace, Pace(self._chat.edits_per_minute))
        result_due = task.result is not None and not self._messages.get(Posting.RESULT)
        if (wait := (self._result_retry_at if result_due else self._progress_retry_at) - monotonic()) > 0:
            return wait
        if not self._recalled:
            self._messages, self._recalled = await self._store.read(deliveries.messages, task.id), True
        try:
            if task.silent:
                return await self._dismiss(task)
            if task.result is None and not self._messages and not _is_understood(progress):
                if task.request.overheard:
                    return None
                if (wait := _patience(task)) > 0:
                    return min(await self._react(task, "working") or wait, wait)
            place = self._place = self._place or await self._open(task)
            if task.result is None:
                return await self._follow(progress, place, pace)
            return await self._finish(progress, task.result, place, pace)
        except ChatError as error:
            self._log("The platform put a message off", error)
            result_due = task.result is not None and not self._messages.get(Posting.RESULT)
            turn = pace.book_retry(monotonic(), task.channel, error.retry_after or 0, result=result_due)
            self._progress_retry_at = max(turn, monotonic() + self._backoff())
            if result_due:
                self._result_retry_at = self._progress_retry_at
            return 0

    async def _tell_outage(self, last: Progress) -> None:
        if self._place and self._messages.get(Posting.PROGRESS) and last.task.result is None:
            delay = Delayed(message="The database cannot be reached. Your request goes on when it is back.")
            card = progress_card(replace(last, events=(*last.events, delay)))
            with suppress(ChatError):
                await self._show(card, self._place, self._paces[last.task.workspace])

    async def _open(self, task: TaskRow) -> Place:
        # A message beside an earlier request shares its thread, which may not have been opened yet.
        beside = task.thread is None and task.message_id is not None and not self._messages
        if task.reply_thread is not None and not beside:
            return task.place.model_copy(update={"thread": task.reply_thread})
        try:
            first = task.reply_thread or task.message_id
            place = await self._chat.open_thread(task.place, first, _title(task), task.id)
        except ChatError as error:
            if error.retry_after is not None:
                raise
            self._log("No thread could be opened", error)
            return task.place
        if place.thread not in (None, task.message_id):  # or it can wait to be stored with the first post
            await self._store.write(tasks.set_reply_thread, task.id, place.thread)
        return place

    async def _follow(self, progress: Progress, place: Place, pace: Pace) -> float | None:
        waits = [await self._show(progress_card(progress), place, pace)]
        if self._shown is not None or self._progress_refused:
            waits.append(await self._react(progress.task, "working"))
        if progress.task.state is State.QUEUED:
            waits.append(QUEUE_REFRESH)
        return min(filter(None, waits), default=None)

    async def _finish(self, progress: Progress, result: Result, place: Place, pace: Pace) -> float:
        task = progress.task
        posted = self._messages.get(Posting.RESULT) or await self._post_result(task, result, place)
        waits = [await self._react(task, tone_of(result) if posted else "bad")]
        if posted and not _had_rounds(progress, result):
            await self._remove_progress(progress, place)
        if Posting.PROGRESS in self._messages:  # a task that ended before anything was shown needs none
            waits.append(await self._show(progress_card(progress), place, pace))
        if not posted and task.ended_at and now() - task.ended_at < REFUSAL_PATIENCE:
            waits.append(REFUSAL_RETRY)
        if any(waits):
            return min(filter(None, waits))
        if posted and result.verdict is Verdict.VERIFIED and not task.hints:
            await self._unless_refused(self._chat.mark_solved(place))
        await self._store.write(tasks.mark_delivered, task.id)
        return 0

    async def _dismiss(self, task: TaskRow) -> float:
        """Leave no more than a reaction, and that only on a message that turned to the bot."""
        noticed = not task.request.overheard or self._reaction is not None
        if Posting.PROGRESS in self._messages:
            await self._remove_progress(Progress(task, ()), self._place or await self._open(task))
        if noticed and (wait := await self._react(task, "neutral")):
            return wait
        await self._store.write(tasks.mark_delivered, task.id)
        return 0

    async def _remove_progress(self, progress: Progress, place: Place) -> None:
        if Posting.PROGRESS not in self._messages or self._progress_refused:
            return
        if self._messages[Posting.PROGRESS] is None:  # it may have got through, and only a repeat finds it
            await self._unless_refused(self._post(Posting.PROGRESS, progress_card(progress), place))
        message_id = self._messages.get(Posting.PROGRESS)
        if message_id and await self._unless_refused(self._chat.delete(place, message_id)):
            await self._store.write(deliveries.forget, self._id, Posting.PROGRESS, message_id)
            del self._messages[Posting.PROGRESS]

    async def _post_result(self, task: TaskRow, result: Result, place: Place) -> bool:
        """Where the platform refuses the card, post it without its files, or else only the verdict."""
        card = result_card(task, self._prices)
        texts = (task.request.text, *(file.text for file in task.request.attachments))
        if task.request.overheard and any(MASK in text for text in texts):  # there was no telling before
            card = card.model_copy(update={"blocks": (Text(text=MASKED_NOTICE), *card.blocks)})
        for lesser in (
            card.model_copy(update={"files": {}, "pictures": ()}),
            Card(headline=headline(result), tone=card.tone),
            None,
        ):
            try:
                await self._post(Posting.RESULT, card, place)
                return True
            except ChatError as error:
                if error.retry_after is not None:
                    raise
                self._log("The platform refused a result", error)
                note = Text(text=f"The whole result could not be posted. {error}")
                card = lesser.model_copy(update={"blocks": (*lesser.blocks, note)}) if lesser else card
        return False

    async def _show(self, card: Card, place: Place, pace: Pace) -> float:
        """Bring the progress message up to date, or give the seconds until that may be done."""
        if card == self._shown or self._progress_refused:
            return 0
        if (wait := pace.quiet_until - monotonic()) > 0:
            self._edit_at = None  # or all the turns that fell in the pause would be taken at once
            return wait
        if message_id := self._messages.get(Posting.PROGRESS):
            if card.tone == "working" and (wait := self._shown_at + pace.task_gap - monotonic()) > 0:
                return wait
            self._edit_at = self._edit_at or pace.book_edit(monotonic())
            if (wait := self._edit_at - monotonic()) > 0:
                return wait
            self._edit_at = None
            if (
                not await self._unless_refused(self._chat.edit(place, message_id, card))
                and card.tone != "working"
            ):
                await self._unless_refused(self._chat.edit(place, message_id, Card(headline="Finished")))
        else:
            retried = Posting.PROGRESS in self._messages
            self._progress_refused = not await self._unless_refused(self._post(Posting.PROGRESS, card, place))
            if retried:  # the message that was found may show an earlier state
                return await self._show(card, place, pace)
        self._shown, self._shown_at, self._failures = card, monotonic(), 0
        return 0

    async def _post(self, part: Posting, card: Card, place: Place) -> None:
        earlier = await self._store.write(deliveries.begin, self._id, part, place.thread)
        message_id = earlier.message_id if earlier else None
        if message_id is None:
            if earlier and part not in self._begun:
                await asyncio.sleep(min(earlier.begun_at + IN_FLIGHT - now(), IN_FLIGHT).total_seconds())
            self._begun.add(part)
            self._messages[part] = None
            try:
                message_id = await self._chat.post(place, card, key=f"{self._id}:{part}", again=bool(earlier))
            except ChatError as error:
                # A result takes several requests, of which the first may have got through.
                if error.throttled and part is Posting.PROGRESS and not earlier:
                    await self._store.write(deliveries.forget, self._id, part)
                    del self._messages[part]
                raise
            await self._store.write(deliveries.finish, self._id, part, message_id)
        self._messages[part], self._failures = message_id, 0

    async def _react(self, task: TaskRow, tone: Tone) -> float:
        """Reactions have a tight limit of their own, so one that is put off holds up nothing else."""
        if task.message_id is None or tone == self._reaction:
            return 0
        if monotonic() >= self._react_at:
            try:
                await self._unless_refused(self._chat.react(task.place, task.message_id, tone))
                self._reaction = tone
                return 0
            except ChatError as error:
                self._react_at = monotonic() + max(error.retry_after or 0, self._backoff())
        return max(self._react_at - monotonic(), 0.01)

    async def _unless_refused(self, call: Awaitable[None]) -> bool:
        """For what a thread can do without. A failure that may pass is still raised."""
        try:
            await call
        except ChatError as error:
            if error.retry_after is not None:
                raise
            self._log("The platform refused a status update", error)
            return False
        return True

    def _backoff(self) -> float:
        self._failures += 1
        return min(LONGEST_BACKOFF, 0.05 * 2.0 ** min(self._failures, 10))

    def _log(self, what: str, error: Exception) -> None:
        foreseen = isinstance(error, ChatError | UnreadableData)
        cause = error if foreseen else type(error).__name__
        log.warning("%s: %s", what, cause, exc_info=not foreseen, extra={"task": self._id})


def _is_understood(progress: Progress) -> bool:
    return any(isinstance(event, Understood) for event in progress.events)


def _had_rounds(progress: Progress, result: Result) -> bool:
    """Without any, the progress message has nothing to add to the result."""
    tested = result.rounds or any(isinstance(event, RoundEnded | Reproduced) for event in progress.events)
    return bool(tested) and not result.was_not_run


def _patience(task: TaskRow) -> float:
    """For how many more seconds a reaction is all that an unread message gets."""
    request = task.request
    is_remark = len(request.text) <= REMARK_LENGTH and not {"?", "\n"} & set(request.text)
    if not is_remark or request.attachments or request.screenshots or request.goal or not task.message_id:
        return 0
    return (REMARK_PATIENCE - abs(now() - task.created_at)).total_seconds()


def _title(task: TaskRow) -> str:
    names = [file.name for file in task.request.attachments]
    lines = [line for line in task.request.text.splitlines() if line.strip() and not line.startswith("```")]
    return clip(next(iter([*lines, *names]), "A request for code"), 90)
