"""The one way from a draft to a task, whatever started it, and the one way to stop a task."""

from collections.abc import Callable, Mapping, Sequence

from sqlmodel import Session

from agentcoder.agents.request import Known, Origin, Request
from agentcoder.bot.conversation.access import Visit, enter
from agentcoder.bot.conversation.limits import check_limits
from agentcoder.bot.conversation.notes import digest
from agentcoder.bot.conversation.refusal import Gone, NotNow
from agentcoder.bot.core.card import Action, Button, Buttons, Card, Text
from agentcoder.bot.core.channels import lowest
from agentcoder.bot.core.chat import Chat
from agentcoder.bot.core.draft import Draft
from agentcoder.bot.core.errors import QueueFull
from agentcoder.bot.core.masking import MASKED_NOTICE, mask_request
from agentcoder.bot.core.place import Person, Place, Visibility
from agentcoder.bot.core.policy import Policy
from agentcoder.bot.core.turns import Turns
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.library.patron import Patron
from agentcoder.bot.library.search import likely
from agentcoder.bot.store import lifecycle, pieces, threads
from agentcoder.bot.store.conversation import keep_offer, mark_crowded
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.pieces import GatheredMessage
from agentcoder.bot.store.tasks import State, TaskRow

MASKED = Card(headline="I hid a secret", tone="unsure", blocks=(Text(text=MASKED_NOTICE),))


def asked_for(draft: Draft) -> Draft:
    """Once its author has pressed a button for it, a request is no longer just overheard."""
    return draft.model_copy(update={"request": draft.request.model_copy(update={"overheard": False})})


class Desk:
    def __init__(self, store: Store, jobs: Jobs, chats: Mapping[str, Chat], policy: Policy) -> None:
        self.store = store
        self.chats = chats
        self.policy = policy
        self._jobs = jobs
        self._turns = Turns()

    async def enter(self, place: Place, person: Person) -> Visit:
        return await self.store.read(enter, self.policy, place, person)

    async def visit_to(self, visit: Visit, place: Place) -> Visit:
        """A button elsewhere, such as on the Home tab, cannot get round the settings of `place`."""
        return visit if place.channel == visit.place.channel else await self.enter(place, visit.person)

    async def task(self, visit: Visit, task_id: str, *, to_read: bool = True) -> TaskRow:
        task = await self.store.read(threads.task, task_id)
        if task is None or not visit.sees(task.place, task.author):
            raise Gone("task")
        if to_read:
            visit.require_reading(task.request.repository)
        return task

    async def start(self, visit: Visit, draft: Draft, thread: str | None = None) -> TaskRow:
        """Store the task under the channel's settings of this moment, or raise a `Refusal`.

        A request that stands outside any thread is answered in `thread`, or else in a new one.
        """
        visit.require_open()
        # Two requests must not both take the last place under a limit.
        sharer = "" if self.policy.workspace_tasks else draft.author.id
        async with self._turns.of(draft.place.workspace, sharer):
            if earlier := await self.store.read(threads.task_with_key, draft.place, draft.key):
                return earlier
            await self.store.read(check_limits, self.policy, visit, draft)
            task = await self._submit(visit, draft, thread)
        if draft.replaces:
            await self.stop(draft.place, lambda other: other.id == draft.replaces)
        return task

    async def start_or_offer(self, visit: Visit, draft: Draft, thread: str | None = None) -> Card | None:
        """Gives what the person must be told, if anything. A request over a limit waits behind a button."""
        try:
            await self.start(visit, draft, thread)
        except NotNow as refusal:
            if not draft.request.overheard:
                return await self.offer(draft, refusal.card, "Start")
            if draft.place.thread:  # so that the next task looks for it
                await self.store.write(mark_crowded, draft.place)
        if draft.request.overheard:  # it may be talk, which nothing must interrupt
            return None
        return MASKED if self.masked(draft.request) != draft.request else None

    async def amend(
        self, visit: Visit, task: TaskRow, draft: Draft, parts: Sequence[GatheredMessage]
    ) -> bool:
        """Start an unfinished task again on the draft, in the same messages. False where it has ended."""
        request = await self._prepared(visit, draft)

        def change(session: Session) -> bool:
            if amended := lifecycle.amend(session, task.id, request):
                pieces.keep(session, parts)
            return amended

        return await self.store.write(change)

    async def hold(self, draft: Draft) -> str:
        """Keep a draft for later, and give its id. A draft with the same key takes its place."""
        offer_id, request = digest(draft.place, draft.key), self.masked(draft.request)
        await self.store.write(keep_offer, offer_id, draft.model_copy(update={"request": request}))
        return offer_id

    async def offer(self, draft: Draft, card: Card, label: str, action: Action = Action.START) -> Card:
        """The card, with a button that starts the draft."""
        notice = MASKED.blocks if self.masked(draft.request) != draft.request else ()
        button = Button(label=label, action=action, target=await self.hold(draft), style="primary")
        return card.model_copy(update={"blocks": (*card.blocks, *notice, Buttons(buttons=(button,)))})

    async def stop(self, place: Place, chosen: Callable[[TaskRow], bool]) -> int:
        """Stop the chosen tasks of a workspace, with the follow-ups that their authors left waiting."""
        doomed: dict[str, str] = {}
        for task in reversed(await self.store.read(threads.unfinished, place)):
            waits = task.state is State.WAITING and doomed.get(task.parent_id or "") == task.author
            if waits or chosen(task):
                doomed[task.id] = task.author
        # Newest first, or a follow-up would start as its parent ends.
        return sum([await self._jobs.stop(task_id) for task_id in reversed(doomed)])

    def masked(self, request: Request) -> Request:
        return mask_request(request, self.policy.secrets)

    async def _known(self, draft: Draft, request: Request) -> tuple[Known, ...]:
        # Reuse can deliver code with no model call that sees a channel's rules.
        if not draft.reuse or _follows_up(draft) or request.parent or request.goal or request.rules:
            return ()
        in_company = draft.place.visibility is not Visibility.DIRECT
        patron = Patron(draft.place, draft.author, in_company, request.repository)
        return await self.store.read(likely, patron, request.text)

    async def _prepared(self, visit: Visit, draft: Draft) -> Request:
        channel = visit.channel
        parent = await self.store.read(threads.task, draft.parent_id or "") if _follows_up(draft) else None
        origin = _origin(visit, draft.request, parent)
        request = self.masked(draft.request).model_copy(update={"rules": channel.rules, "origin": origin})
        return request.model_copy(
            update={
                "default_language": channel.language or self.policy.language,
                "hints": channel.hints or bool(parent and parent.hints),
                "known": request.known if request.recheck else await self._known(draft, request),
            }
        )

    async def _submit(self, visit: Visit, draft: Draft, thread: str | None) -> TaskRow:
        request, options = await self._prepared(visit, draft), self.policy.options
        rounds = lowest(visit.channel.rounds, options.rounds)
        try:
            return await self._jobs.submit(
                key=draft.key,
                place=draft.place,
                author=draft.author,
                request=request,
                options=options.model_copy(update={"rounds": rounds, "seed": draft.seed}),
                message_id=draft.message_id,
                parent_id=draft.parent_id,
                reply_thread=thread,
                hints=request.hints,
            )
        except QueueFull as error:
            raise NotNow("The queue is full", str(error)) from None


def _origin(visit: Visit, request: Request, parent: TaskRow | None) -> Origin | None:
    """The project that was sent, or else the thread's, or else the channel's. No task gets one elsewhere."""
    origin = request.origin or (parent.request.origin if parent else None)
    if origin and origin.kind != "repository":
        return request.origin or Origin(kind=origin.kind, name=origin.name)
    if origin:
        visit.require_reading(origin.name)
    elif request.recheck or request.parent:  # about a snippet that owes nothing to a repository
        return None
    return Origin(kind="repository", name=visit.repository) if visit.repository else None


def _follows_up(draft: Draft) -> bool:
    """A message outside any thread has the last task as its parent only in case it is about that."""
    return draft.parent_id is not None and (draft.place.thread is not None or draft.message_id is None)
