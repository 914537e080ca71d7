"""The buttons and forms of tasks. A click carries only an id, so each one works after a restart."""

from agentcoder.agents.request import Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.agents.spec import GoalName
from agentcoder.bot.conversation import cards
from agentcoder.bot.conversation.access import Visit
from agentcoder.bot.conversation.desk import Desk, asked_for
from agentcoder.bot.conversation.drafts import follow_up, typed_request
from agentcoder.bot.conversation.refusal import Gone, Refusal
from agentcoder.bot.core.card import Action, Card
from agentcoder.bot.core.draft import Draft
from agentcoder.bot.core.incoming import Click, Response
from agentcoder.bot.delivery.deliverer import withdraw
from agentcoder.bot.delivery.details import details_card
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.library.keeping import challenge, saved_from
from agentcoder.bot.store import tasks, threads
from agentcoder.bot.store.conversation import offered
from agentcoder.bot.store.tasks import TaskRow

_FIX_IT = Request(text="Fix the bug that the tests found.", goal=GoalName.FIX)


class Clicks:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._store = desk.store

    async def run(self, visit: Visit, click: Click) -> Response:
        if click.action is Action.ASK:
            return await self._ask(visit, click)
        if click.action in (Action.START, Action.RERUN):
            return await self._take_offer(visit, click.target)
        task_id, _, option = click.target.partition(":")
        task = await self._desk.task(visit, task_id, to_read=click.action not in (Action.STOP, Action.DELETE))
        match click.action:
            case Action.DETAILS:
                ended(task)
                return details_card(task, await self._store.read(tasks.events, task.id))
            case Action.REVEAL:
                ended(task)
                return result_card(task, self._desk.policy.prices, reveal=True)
            case Action.WRONG:
                return await self._correct(visit, click, task)
        visit.require_steering(task.author)
        match click.action:
            case Action.STOP:
                if not await self._desk.stop(task.place, lambda other: other.id == task.id):
                    raise Refusal("Nothing to stop", "That task has already ended.")
                return None
            case Action.DELETE if option != cards.CONFIRMED:
                return cards.confirm_deletion(task)
            case Action.DELETE:
                await self._desk.stop(task.place, lambda other: other.id == task.id)
                await withdraw(self._store, self._desk.chats[task.platform], task)
                return Card(headline="Deleted")
            case Action.ANSWER:
                return await self._once(visit, _answer(task, option))
            case Action.FIX:
                return await self._once(visit, follow_up(task, f"fix:{task.id}", _FIX_IT))
            case Action.RETRY | Action.REWRITE:
                return await self._once(visit, _again(task))
        raise Gone("button")

    async def _ask(self, visit: Visit, click: Click) -> Response:
        visit.require_open()
        if click.values is None:
            return cards.ASK_FORM
        text, code = click.values.get("text", ""), click.values.get("code", "")
        fenced = code if "```" in code or not code.strip() else f"```\n{code}\n```"
        draft = Draft(
            key=click.id, place=click.place, author=click.author, request=typed_request(f"{text}\n\n{fenced}")
        )
        return await self._desk.start_or_offer(visit, draft) or cards.STARTED

    async def _take_offer(self, visit: Visit, offer_id: str) -> Response:
        draft = await self._store.read(offered, offer_id)
        if draft is None or not visit.sees(draft.place, draft.author.id):
            raise Gone("request")
        visit.require_steering(draft.author.id)
        return await self._once(visit, draft)

    async def _correct(self, visit: Visit, click: Click, task: TaskRow) -> Response:
        """Anybody may know better. A teammate's correction is their own task."""
        visit.require_open()
        result = ended(task)
        if result.code is None:
            raise Refusal("Nothing to correct", "That task gave no code. Ask again in other words.")
        if click.values is None:
            return cards.example_form(Action.WRONG, task.id, result)
        request = typed_request(click.values.get("example", ""))
        if snippet := await self._store.read(saved_from, visit.patron, task.id):
            dispute = await self._store.read(challenge, snippet, request.text)
            request = dispute or request
        draft = follow_up(task, click.id, request).model_copy(update={"author": click.author})
        return await self._desk.start_or_offer(await self._desk.visit_to(visit, draft.place), draft)

    async def _once(self, visit: Visit, draft: Draft) -> Response:
        if await self._store.read(threads.task_with_key, draft.place, draft.key):
            raise Refusal("Already started", "That has been started before. See the thread.")
        await self._desk.start(await self._desk.visit_to(visit, draft.place), asked_for(draft))
        return None


def ended(task: TaskRow) -> Result:
    if task.result is None:
        raise Refusal("Still working", "That task has not ended yet.")
    return task.result


def _answer(task: TaskRow, option: str) -> Draft:
    question = ended(task).question
    answers = {str(index): text for index, text in enumerate(question.options if question else ())}
    if option not in answers:
        raise Gone("answer")
    return follow_up(task, f"answer:{task.id}:{option}", Request(text=answers[option]))


def _again(task: TaskRow) -> Draft:
    """The same request from the same starting point, with other random choices and no saved code."""
    if ended(task).verdict is Verdict.DECLINED:
        raise Refusal("Declined", "A declined request is not tried again.")
    draft = follow_up(task, f"again:{task.id}", task.request)
    return draft.model_copy(
        update={"parent_id": task.parent_id, "seed": task.options.seed + 1, "reuse": False}
    )
