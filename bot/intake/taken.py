"""What a request's screenshots and links held, and how that joins the request and its result."""

import asyncio
from dataclasses import dataclass, field

from agentcoder.agents.languages.fences import blocks
from agentcoder.agents.reading.pastes import pastes_in
from agentcoder.agents.request import Attachment, Options, Request
from agentcoder.agents.result import Result, Usage, Verdict
from agentcoder.agents.spec import GoalName
from agentcoder.bot.core.masking import MASK
from agentcoder.bot.core.text import listed
from agentcoder.bot.store.intake import with_files

_MASKED = (
    f"A link or screenshot held what looks like a secret, which I read as {MASK}. If it is real, revoke it."
)


@dataclass
class Taken:
    pasted: list[str] = field(default_factory=list)  # joins the message, as if the person had pasted it
    files: list[Attachment] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # for the reading alone
    unread: list[str] = field(default_factory=list)  # for the reading and the person
    transcribed: dict[str, str] = field(default_factory=dict)
    unseen: list[str] = field(default_factory=list)  # the screenshots that the model gave no text for
    usage: Usage = field(default_factory=Usage)

    @property
    def is_empty(self) -> bool:
        return not (self.pasted or self.files or self.unread or self.unseen)

    @property
    def size(self) -> int:
        return sum(len(text.encode()) for text in self._texts)

    async def instead(self, request: Request, options: Options) -> Result | None:
        """Where unread screenshots are all there is to work on, ask first. An overheard one may be a joke."""
        if not self.unseen or self._texts or request.attachments or request.overheard:
            return None
        pastes = await asyncio.to_thread(pastes_in, request.text)
        if pastes or blocks(request.text):
            return None
        message = (
            f"I cannot read {listed(self.unseen)}: my model takes no images, or could not open this one. "
            'Paste the code or error as text, and I will carry on. If your words are enough, say "go on".\n\n'
            "For screenshots, an admin can set `AGENTCODER_VISION_MODEL` to a model that takes images."
        )
        return Result(
            verdict=Verdict.ANSWER, goal=GoalName.ANSWER, strategy=options.strategy, message=message
        )

    def added_to(self, request: Request) -> Request:
        if self.is_empty:
            return request
        told = (f"[From the bot: {remark}]" for remark in (*self.remarks, *self.unread, *self._on_unseen))
        return with_files(request, self.files).model_copy(
            update={
                "text": "\n\n".join(filter(None, (request.text, *self.pasted, *told))),
                "context": tuple(text for text in request.context if text not in self.pasted),
                "screenshots": (),
            }
        )

    def left_of(self, options: Options) -> Options:
        spent = self.usage.prompt_tokens + self.usage.completion_tokens
        return options.model_copy(update={"max_tokens": max(options.max_tokens - spent, 0)})

    def told_in(self, result: Result) -> Result:
        if self.is_empty:
            return result
        usage = Usage(**{name: round(spent + getattr(result.usage, name), 1) for name, spent in self.usage})
        # An answer in the engine's place has no calls of its own, and names the screenshots already.
        unread = (*self.unread, *(self._on_unseen if result.usage.calls else ()))
        unread += (_MASKED,) * any(MASK in text for text in self._texts)
        return result.model_copy(update={"usage": usage, "transcribed": self.transcribed, "unread": unread})

    @property
    def _texts(self) -> list[str]:
        return [*self.pasted, *(file.text for file in self.files)]

    @property
    def _on_unseen(self) -> list[str]:
        return [f"I could not read the image {name}. If it matters, paste its text." for name in self.unseen]
