"""Replies in words. What they say about the user's code comes from a run, and their own code is run too."""

from dataclasses import dataclass, replace
from typing import Any

from agentcoder.agents import languages, prompts
from agentcoder.agents.answers import hints
from agentcoder.agents.answers.samples import Samples, Tried
from agentcoder.agents.answers.showing import as_printed, show
from agentcoder.agents.files import is_data, sampled
from agentcoder.agents.languages import LANGUAGES, fences
from agentcoder.agents.languages.outline import interface_of
from agentcoder.agents.models.protocol import CallKey, Prompt, Reply, Unusable
from agentcoder.agents.obstacles import Obstacle, Workshop
from agentcoder.agents.reading import Answer, Conversation
from agentcoder.agents.request import Request
from agentcoder.agents.result import THE_CODE, Result, Showing, Verdict
from agentcoder.agents.roles.asking import Asker
from agentcoder.agents.roles.executor import Executor
from agentcoder.agents.spec import GoalName, Spec

NO_ANSWER = "The model gave no answer."
CUT_OFF = "\n\n(The model's reply was cut off here.)"
_KEY = CallKey(role="reader", purpose="answer")


@dataclass
class Answerer:
    asker: Asker
    request: Request
    workshop: Workshop

    def __post_init__(self) -> None:
        self._conversation = Conversation.of(self.request)

    async def answer(self, wish: Answer, obstacle: Obstacle | None = None) -> Result:
        """`obstacle` is what kept the request from being worked on."""
        gives_away = self.request.hints and hints.without_solution(wish.text, self._conversation) != wish.text
        text = "" if gives_away else wish.text
        tried = await self._tried(text or await self._write() or NO_ANSWER, wish)
        if wish.language and not languages.named(wish.language) and fences.blocks(tried.text):
            obstacle = self.workshop.other_language(wish.language)
        return _result(replace(tried, obstacle=obstacle or tried.obstacle))

    async def run(self, spec: Spec) -> Result:
        """The goal `run`: the user's code is run as it is, and the answer is written from what happened."""
        language = LANGUAGES[spec.brief.language]
        executor = Executor(self.workshop.bench, language, spec.brief.interface)
        if spec.show and language.script_runner not in spec.show:
            executor.interface = interface_of(spec.given.code, language) or executor.interface
        shown = await show(executor, spec.given, spec.show or language.script_call)
        if spec.show and shown.seen.status == "not_run":  # the reader's slip, unless the code fails alone too
            return await self.run(spec.model_copy(update={"show": ""}))
        if reason := language.obstacle(f"{shown.seen.raised}: {shown.seen.shown}"):
            return await self.answer(Answer(), Obstacle(reason))
        run = {"output": as_printed(shown.seen), "call": spec.show, "drew": bool(shown.pictures)}
        tried = await self._tried(await self._write(**run), Answer(), **run)
        result = _result(replace(tried, pictures=shown.pictures or tried.pictures))
        found = {
            "goal": spec.goal,
            "language": language.name,
            "output": run["output"],
            "assumptions": language.disclosures(spec.brief.interface),
            "not_run": language.not_run(spec.brief.interface),
        }
        return result.model_copy(update=found)

    async def _tried(self, text: str, wish: Answer, **run: Any) -> Tried:
        """Code that fails goes back once: the failure may be its point, or a mistake."""
        if self.request.hints:
            return Tried(text)
        data = {path: file for path, file in self._conversation.files.items() if is_data(path)}
        samples = Samples(self.workshop, wish, data)
        tried = await samples.of(text)
        if not tried.failed:
            return tried
        prompt = self._prompt(draft=text, failed=tried.failed, **run)
        again = prompt.model_copy(update={"key": _KEY.model_copy(update={"round": 1}), "compact": None})
        reply = await self.asker.ask(again, _whole, attempts=1) or ""
        if fences.blocks(reply):
            return await samples.of(reply)
        return tried.excused() if "LACKS" in reply else tried

    async def _write(self, **run: Any) -> str:
        return await self.asker.ask(self._prompt(**run), self._read) or ""

    def _read(self, reply: Reply) -> str:
        text = _whole(reply)
        if self.request.hints and (hint := hints.without_solution(text, self._conversation)) != text:
            raise Unusable("Give a hint in words: show no code but the asker's own.", hint)
        return text

    def _prompt(self, **values: Any) -> Prompt:
        conversation, parent = self._conversation, self.request.parent
        files, theirs = conversation.shown, conversation.theirs
        if self.request.hints and conversation.before:  # what is not shown cannot be given away
            files = sampled(theirs | conversation.attached)
        usual = {
            "said": (*conversation.earlier, *conversation.messages),
            "files": files,
            "theirs": {path: code for path, code in theirs.items() if code != files.get(path)},
            "cause": parent and parent.cause,
            "hints": self.request.hints,
            "rules": self.request.rules,
            "languages": self.workshop.languages,
            "usual": self.request.language or self.request.default_language,
            "output": None,
            "draft": "",
        }
        return prompts.prompt(_KEY, usual | values)


def _result(tried: Tried) -> Result:
    obstacle = tried.obstacle
    none_ran = all(sample.status in ("parsed", "unchecked") for sample in tried.samples)
    return Result(
        verdict=Verdict.ANSWER,
        goal=GoalName.ANSWER,
        message=tried.text or None,
        samples=tried.samples,
        showing=Showing(pictures=tried.pictures) if tried.pictures else None,
        not_run=(THE_CODE,) if obstacle and none_ran else (),
        obstacle=obstacle.reason if obstacle else None,
        missing=obstacle.missing if obstacle else (),
    )


def _whole(reply: Reply) -> str:
    text = reply.text.strip()
    if not reply.cut_off:
        return text
    if blocks := fences.blocks(text):
        return text + "\n```" * (not blocks[-1].closed) + CUT_OFF
    return text[: text.rfind(".") + 1] or text
