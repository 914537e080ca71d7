"""Screenshots and links, turned into text before the engine reads a request."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from yarl import URL

from agentcoder.agents.budget import Budget
from agentcoder.agents.languages.fences import fenced
from agentcoder.agents.models.journal import Journal, Storage
from agentcoder.agents.models.protocol import Model, Prompt, Reply
from agentcoder.agents.reading.attachments import new_path, safe_path
from agentcoder.agents.request import MAX_REQUEST_BYTES, Attachment, Options, Request
from agentcoder.agents.roles.asking import Asker
from agentcoder.agents.roles.transcriber import transcribe
from agentcoder.bot.core.attachments import decoded, is_blank
from agentcoder.bot.core.incoming import MAX_IMAGES
from agentcoder.bot.core.masking import mask
from agentcoder.bot.core.text import clean, normalised
from agentcoder.bot.intake.fetching import TooLarge, Unread, check, fetch
from agentcoder.bot.intake.links import links_in
from agentcoder.bot.intake.sites import LinkedFile, first_file_of, listed_files, source_of
from agentcoder.bot.intake.taken import Taken
from agentcoder.sandbox.protocol import Picture

__all__ = ["Intake", "Taken"]

MAX_LINKS = 5
_MOST_NAMED = 4  # of the links that were not read
_TOO_LARGE = f"it would take the request over its limit of {MAX_REQUEST_BYTES // 1000} kB"


@dataclass(frozen=True)
class Intake:
    hosts: frozenset[str] = frozenset()
    secrets: tuple[str, ...] = field(default=(), repr=False)

    async def take(self, sent: Sequence[Request], options: Options, model: Model, replies: Storage) -> Taken:
        """`sent` is oldest first. Only what people wrote is searched for links, never what was read."""
        taken = Taken()
        own = (text for one in sent[-1:] for text in (one.text, *(file.text for file in one.attachments)))
        room = MAX_REQUEST_BYTES - sum(len(text.encode()) for text in own)
        asker = Asker(Journal(_Masking(model, self.secrets), replies), Budget(options), options.seed)
        if shots := list(dict.fromkeys(shot for request in sent for shot in request.screenshots)):
            await _read_screenshots(taken, shots, asker, room)
        said = (text for request in reversed(sent) for text in (request.text, *reversed(request.context)))
        linked = (link for text in said for link in links_in(text, self.hosts))
        if links := list(await asyncio.to_thread(dict.fromkeys, linked)):  # it may parse a long paste
            await self._read_links(taken, links, sent[-1], room)
        taken.usage = asker.budget.usage
        return taken

    async def _read_links(self, taken: Taken, links: list[str], request: Request, room: int) -> None:
        found = {link: self._source(link) for link in links}
        # Links to several parts of one file share a download.
        sources = list({one.url: one for one in found.values() if isinstance(one, LinkedFile)}.values())
        fetched = await asyncio.gather(*map(self._files_at, sources[:MAX_LINKS]))
        outcomes: dict[URL, str | Unread] = {}
        for source, files in zip(sources, fetched, strict=False):
            outcomes[source.url] = files if isinstance(files, Unread) else _add(taken, files, request, room)
        failed = []
        for link, one in found.items():
            too_many = Unread(f"I open only {MAX_LINKS} links for a request")
            outcome = outcomes.get(one.url, too_many) if isinstance(one, LinkedFile) else one
            if isinstance(outcome, Unread):
                failed.append(f"I did not read {_shown(link)}: {outcome}. If it matters, paste its text.")
            elif isinstance(one, LinkedFile):
                pointed = f" The link points at {one.lines}." if one.lines else ""
                taken.remarks.append(f"{_shown(link)} holds {outcome}.{pointed}")
        more = [f"Nor did I read {len(failed) - _MOST_NAMED} more."] if failed[_MOST_NAMED:] else []
        taken.unread += [*failed[:_MOST_NAMED], *more]

    def _source(self, link: str) -> LinkedFile | Unread:
        if not self.hosts or "none" in self.hosts:
            return Unread("I am set to open no links")
        try:
            page = URL("https://" + link.partition("://")[2])
            if (bare := (page.host or "").removeprefix("www.")) in self.hosts:
                page = page.with_host(bare)
            check(page, self.hosts)
            return source_of(page) or Unread("it is not a link to a file or a paste")
        except ValueError:
            return Unread("it is not a whole address")
        except Unread as reason:
            return reason

    async def _files_at(self, source: LinkedFile) -> list[Attachment] | Unread:
        try:
            data = await fetch(source.url, self.hosts)
        except TooLarge:
            return Unread(_TOO_LARGE)
        except Unread as reason:
            return await self._files_at(first) if (first := first_file_of(source)) else reason
        if source.is_listing:
            files = [Attachment(name=name, text=text) for name, text in listed_files(data) or ()]
        else:
            file = decoded(source.name, data)
            files = [file] if file else []
        return [
            file.model_copy(
                update={"name": mask(file.name, self.secrets), "text": mask(file.text, self.secrets)}
            )
            for file in files
            if not is_blank(file)
        ] or Unread("it holds no text")


@dataclass(frozen=True)
class _Masking:
    """Masks a reply before the journal stores it."""

    model: Model
    secrets: tuple[str, ...]

    async def complete(self, prompt: Prompt) -> Reply:
        reply = await self.model.complete(prompt)
        return reply.model_copy(update={"text": mask(clean(reply.text), self.secrets)})


async def _read_screenshots(taken: Taken, shots: list[Picture], asker: Asker, room: int) -> None:
    taken.unread += [
        f"I did not read {safe_path(shot.name)}: I read only {MAX_IMAGES} images for a request."
        for shot in shots[:-MAX_IMAGES]
    ]
    async with asyncio.TaskGroup() as group:
        calls = [group.create_task(transcribe(asker, shot, n)) for n, shot in enumerate(shots[-MAX_IMAGES:])]
    for shot, call in zip(shots[-MAX_IMAGES:], calls, strict=True):
        name = new_path(safe_path(shot.name), taken.transcribed)  # a clipboard calls them all image.png
        blocks = call.result()
        text = "\n".join(fenced(block.code, f"{block.tag} {block.path}".strip()) for block in blocks)
        if not blocks:
            taken.unseen.append(name)
        elif taken.size + len(text.encode()) > room:
            taken.unread.append(f"I did not use {name}: {_TOO_LARGE}.")
        else:
            taken.transcribed[name] = "\n\n".join(block.code for block in blocks)
            taken.pasted.append(f"The screenshot {name} shows:\n{text}")


def _add(taken: Taken, files: list[Attachment], request: Request, room: int) -> str | Unread:
    """Says what they became. A file that was attached keeps its name, unless it is the same one."""
    if taken.size + sum(len(file.text.encode()) for file in files) > room:
        return Unread(_TOO_LARGE)
    names = []
    for file in files:
        if "." in file.name:
            others = {one.name: one.text for one in (*request.attachments, *taken.files) if one != file}
            names.append(new_path(safe_path(file.name), others))
            taken.files.append(file.model_copy(update={"name": names[-1]}))
        else:
            names.append(f"paste {len(taken.pasted) - len(taken.transcribed) + 1}")
            taken.pasted.append(f"This is {names[-1]}:\n{fenced(normalised(file.text))}")
    return ", ".join(names)


def _shown(link: str) -> str:
    """Without a password or a query, and short."""
    host, slash, path = link.partition("://")[2].partition("?")[0].partition("/")
    address = host.rpartition("@")[2] + slash + path
    return address if len(address) <= 120 else f"{address[:60]}…{address[-59:]}"
