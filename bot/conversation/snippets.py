"""The library in chat: searching, and the buttons and forms of snippets."""

from agentcoder.agents.request import Origin, Request
from agentcoder.bot.conversation.access import Visit
from agentcoder.bot.conversation.cards import example_form
from agentcoder.bot.conversation.desk import Desk
from agentcoder.bot.conversation.drafts import typed_request
from agentcoder.bot.conversation.notes import digest, post
from agentcoder.bot.conversation.refusal import Gone, Refusal
from agentcoder.bot.core.card import Action, Block, Button, Buttons, Card, Field, Form, Mention, Text
from agentcoder.bot.core.draft import Draft
from agentcoder.bot.core.incoming import Click, Response
from agentcoder.bot.core.masking import mask
from agentcoder.bot.core.place import Place
from agentcoder.bot.core.text import clean
from agentcoder.bot.library import cards, keeping
from agentcoder.bot.library.patron import by_id
from agentcoder.bot.library.search import as_known, named_like, search, with_results
from agentcoder.bot.store.snippets import Snippet, current, versions
from agentcoder.bot.store.tasks import TaskRow

SHOWN = 5
SUGGESTED = 25
ACTIONS = frozenset(
    {Action.SEARCH, Action.SAVE, Action.SHARE, Action.SHOW, Action.VERSIONS}
    | {Action.RENAME, Action.REMOVE, Action.RECHECK, Action.DISPUTE}
)
_SEARCH_FORM = Form(
    title="Search the library",
    action=Action.SEARCH,
    target="all",
    fields=(Field(name="query", label="What should it do?"),),
    submit="Search",
)


class Snippets:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._store = desk.store

    async def search(self, visit: Visit, query: str) -> Card:
        found = await self._store.read(search, visit.patron, query, SHOWN)
        return cards.found_card(
            mask(query, self._desk.policy.secrets), await self._store.read(with_results, found)
        )

    async def suggest(self, visit: Visit, text: str) -> list[str]:
        found = await self._store.read(named_like, visit.patron, text, SUGGESTED)
        found += await self._store.read(search, visit.patron, text, SUGGESTED)
        return list(dict.fromkeys(snippet.name for snippet in found))[:SUGGESTED]

    async def home_blocks(self, visit: Visit) -> list[Block]:
        latest = await self._store.read(named_like, visit.patron, "", SHOWN)
        button = Button(label="Search the library", action=Action.SEARCH, target="all")
        heading = "Latest snippets" if latest else "The library is empty. Save a verified result to start it."
        return [
            Text(text=heading),
            *cards.listing(await self._store.read(with_results, latest)),
            Buttons(buttons=(button,)),
        ]

    async def run(self, visit: Visit, click: Click) -> Response:
        if click.action is Action.SEARCH:
            return await self.search(visit, _value(click, "query")) if click.values else _SEARCH_FORM
        if not click.target.startswith(cards.PREFIX):
            return await self._on_result(visit, click, await self._desk.task(visit, click.target))
        snippet_id, _, detail = click.target.removeprefix(cards.PREFIX).partition(":")
        snippet = await self._store.read(by_id, visit.patron, snippet_id)
        match click.action:
            case Action.SHOW:
                return await self._card(snippet)
            case Action.VERSIONS:
                return cards.versions_card(snippet, await self._store.read(versions, snippet))
        visit.require_open()
        match click.action:
            case Action.SHARE if click.values is None:
                return self._share_form(visit, click, snippet.repository, private=snippet.private)
            case Action.SHARE:
                places = await self._destinations(visit, click, snippet.repository)
                return await self._share(visit, click, snippet, places)
            case Action.RECHECK:
                known = await self._store.read(as_known, snippet)
                keeping.standing_alone(known.result)
                request = Request(text=f"Recheck {snippet.name}", known=(known,), recheck=True)
                return await self._start(visit, click, snippet, request)
            case Action.DISPUTE if detail == cards.DISMISS:
                return await self._card(
                    await self._store.write(keeping.dismiss_dispute, visit.patron, snippet.id)
                )
            case Action.DISPUTE:
                return await self._dispute(visit, click, snippet)
            case Action.RENAME | Action.REMOVE:
                return await self._manage(visit, click, snippet)
        raise Gone("button")

    async def _on_result(self, visit: Visit, click: Click, task: TaskRow) -> Response:
        visit.require_open()
        result = keeping.keepable(task)
        if click.action is Action.SAVE:
            return await self._save(visit, click, task)
        if click.action is not Action.SHARE:
            raise Gone("button")
        if click.values is None:
            return self._share_form(visit, click, task.request.repository, private=keeping.is_private(task))
        places = await self._destinations(visit, click, task.request.repository)
        snippet = await self._store.read(keeping.holding, visit.patron, task)
        if snippet is None:  # what is shared can be found again
            self._require_saving(visit)
            name = await self._store.read(keeping.free_name, visit.patron, result.name or "snippet")
            snippet, _ = await self._store.write(keeping.save, visit.patron, task, name)
        return await self._share(visit, click, snippet, places)

    async def _save(self, visit: Visit, click: Click, task: TaskRow) -> Response:
        self._require_saving(visit)
        if click.values is not None:
            snippet, changed = await self._store.write(keeping.save, visit.patron, task, self._name(click))
            return cards.saved_card(snippet, await self._store.read(versions, snippet), changed=changed)
        name, revised = await self._store.read(keeping.proposed_name, visit.patron, task)
        seen = ", for everybody" if revised and not revised.private else ""
        hint = f"Keep the name to make this its next version{seen}." if revised else ""
        field = Field(name="name", label="Name", initial=name, hint=hint)
        return Form(
            title="Save a snippet", action=Action.SAVE, target=task.id, fields=(field,), submit="Save"
        )

    def _require_saving(self, visit: Visit) -> None:
        roles, person = self._desk.policy.save_roles, visit.person
        if roles and visit.place.platform == "discord" and not (person.moderator or roles & person.roles):
            raise Refusal("Not allowed", "Saving a snippet takes a role that you lack. Ask a moderator.")

    def _share_form(self, visit: Visit, click: Click, repository: str | None, *, private: bool) -> Form:
        by_dm = visit.place.platform in self._desk.policy.share_by_dm and not repository
        hint = "Once it is shared, everybody in the workspace can find it." if private else ""
        if repository:
            hint = f"One that is bound to {repository}. Everybody in such a channel can then find it."
        fields = [Field(name="channel", label="To a channel", kind="channel", hint=hint, required=not by_dm)]
        if by_dm:
            fields.append(Field(name="person", label="To a person", kind="person", required=False))
        return Form(
            title="Share a snippet",
            action=Action.SHARE,
            target=click.target,
            fields=tuple(fields),
            submit="Share",
        )

    async def _destinations(self, visit: Visit, click: Click, repository: str | None) -> list[Place]:
        channel, user = _value(click, "channel"), _value(click, "person")
        if not channel and not user:
            raise Refusal("Not shared", "Choose where it should go.")
        if user and visit.place.platform not in self._desk.policy.share_by_dm:
            raise Refusal("Not shared", "Sharing by direct message is turned off here. Choose a channel.")
        chat, places = self._desk.chats[visit.place.platform], []
        for kind, chosen in (("channel", channel), ("user", user)):
            if not chosen:
                continue
            place = await chat.reach(visit.place, visit.person, **{kind: chosen})
            if place is None:
                raise Refusal(
                    "Not shared", "You and I must both be able to post there. Choose another place."
                )
            there = await self._desk.visit_to(visit, place)
            there.require_open()
            if not there.reads(repository):
                raise Refusal("Not shared", f"Choose a channel that is bound to the repository {repository}.")
            places.append(place)
        return places

    async def _share(self, visit: Visit, click: Click, snippet: Snippet, places: list[Place]) -> Card:
        name = await self._store.read(keeping.public_name, visit.patron, snippet)
        shared = Snippet.model_validate(snippet, update={"name": name, "audience": snippet.widest_audience})
        card = await self._card(shared)
        sharer = Mention(text="Shared by", kind="person", id=visit.person.id)
        card = card.model_copy(update={"blocks": (sharer, *card.blocks)})
        for place in places:
            await post(self._desk.chats[place.platform], place, card, digest(place, click.id))
            # Only now, so that a private snippet stays so where its card could not be posted.
            await self._store.write(keeping.publish, visit.patron, snippet.id)
        return Card(headline=f"Shared · {name}", tone="good")

    async def _dispute(self, visit: Visit, click: Click, snippet: Snippet) -> Response:
        result = keeping.standing_alone((await self._store.read(current, snippet)).result)
        if click.values is None:
            return example_form(Action.DISPUTE, click.target, result)
        typed = typed_request(_value(click, "example"))
        request = await self._store.read(keeping.challenge, snippet, typed.text)
        if request is None:
            raise Refusal("No example", f"Give a call and its right result, as in {result.name}(...) -> 42.")
        return await self._start(visit, click, snippet, request)

    async def _start(self, visit: Visit, click: Click, snippet: Snippet, request: Request) -> Card:
        place: Place | None = click.place
        if snippet.private and not visit.alone:  # the result would show its code to others
            place = await self._desk.chats[visit.place.platform].reach(
                visit.place, visit.person, user=snippet.author
            )
        if place is None:
            raise Refusal("This snippet is private", "Do that from a direct message to me.")
        if snippet.repository:
            request = request.model_copy(
                update={"origin": Origin(kind="repository", name=snippet.repository)}
            )
        draft = Draft(key=click.id, place=place, author=click.author, request=request)
        where = "here" if place == click.place else "as a direct message"
        started = Card(
            headline="On it", tone="working", blocks=(Text(text=f"The result will come {where}."),)
        )
        return await self._desk.start_or_offer(await self._desk.visit_to(visit, place), draft) or started

    async def _manage(self, visit: Visit, click: Click, snippet: Snippet) -> Response:
        await self._store.read(keeping.managed, visit.patron, snippet.id)
        renaming = click.action is Action.RENAME
        if click.values is None:
            verb, hint = ("Rename", "") if renaming else ("Delete", "All its versions go, for everybody.")
            field = Field(name="name", label="Name", initial=snippet.name, hint=hint)
            return Form(
                title=f"{verb} a snippet",
                action=click.action,
                target=click.target,
                fields=(field,),
                submit=verb,
            )
        if renaming:
            snippet = await self._store.write(keeping.rename, visit.patron, snippet.id, self._name(click))
            return Card(headline=f"Renamed · {snippet.name}", tone="good")
        if self._name(click) != snippet.name:
            raise Refusal("Not deleted", "That is not this snippet's name.")
        await self._store.write(keeping.remove, visit.patron, snippet.id)
        return Card(headline=f"Deleted · {snippet.name}")

    async def _card(self, snippet: Snippet) -> Card:
        return cards.snippet_card(snippet, await self._store.read(current, snippet))

    def _name(self, click: Click) -> str:
        return mask(_value(click, "name"), self._desk.policy.secrets)


def _value(click: Click, name: str) -> str:
    return clean((click.values or {}).get(name, ""))
