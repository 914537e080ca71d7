"""The reader: one typed reading of the whole conversation says what is wanted, and code checks it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agentcoder.agents import prompts
from agentcoder.agents.files import is_data
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.outline import completed, is_unfinished
from agentcoder.agents.models.protocol import CallKey, Reply, Unusable
from agentcoder.agents.reading import blinding, follow_up
from agentcoder.agents.reading.conversation import Conversation
from agentcoder.agents.reading.follow_up import inherited_tests
from agentcoder.agents.reading.reading import Reading
from agentcoder.agents.reading.specifying import Answer, Specifier, told
from agentcoder.agents.request import Request
from agentcoder.agents.roles.asking import Asker, Declined, decision, schema_of
from agentcoder.agents.spec import Claim, GoalName, Spec

__all__ = ["Answer", "Reader", "inherited_tests", "told"]

UNCLEAR = (
    "I could not tell what to write. Name the function, what it takes and what it gives, with an example "
    "such as `double(2) -> 4`."
)


@dataclass
class Reader:
    asker: Asker
    request: Request
    packages: Callable[[str], Sequence[str]]

    async def read(self) -> Spec | Answer:
        conversation = Conversation.of(self.request)
        conversation, claims = self._answered(conversation)
        found = None if self.request.rules else self._without_reading(conversation, claims)
        if found is None and self.request.goal != "answer":
            key = CallKey(role="reader", purpose="read")
            prompt = prompts.prompt(key, self._values(conversation), json_schema=schema_of(Reading))
            found = await self.asker.ask(prompt, lambda reply: self._checked(reply, conversation, claims))
            found = found or self._as_it_stands(conversation, claims) or Answer(UNCLEAR)
        if isinstance(found, Spec) or (found and found.text):
            return found
        return await self._answer(conversation)

    def _checked(self, reply: Reply, conversation: Conversation, claims: Sequence[Claim]) -> Spec | Answer:
        reading = decision(reply, Reading)
        if reading.goal == "decline":
            raise Declined(reading.answer[:300] or "The model declined this request.")
        reading.goal = self.request.goal or reading.goal
        if reading.goal == "answer":
            return Answer(reading.answer)
        specifier = Specifier(self.request, conversation, reading)
        found = specifier.specify(claims)
        if specifier.complaints:
            raise Unusable("\n".join(specifier.complaints), found)
        return found

    def _answered(self, conversation: Conversation) -> tuple[Conversation, tuple[Claim, ...]]:
        """An answer to the last result's question, or bare examples, need no model to be understood."""
        parent, message = self.request.parent, conversation.messages[-1]
        if parent is None or parent.work is None or conversation.attached:
            return conversation, ()
        brief = parent.work.spec.brief
        language = LANGUAGES[brief.language]
        if parent.question and (option := follow_up.chosen_option(parent.question, message)):
            claim = follow_up.as_claim(parent.question, option, language)
            message = str(claim) if claim else f"{parent.question.input}\nmust give: {option}"
            return replace(conversation, messages=(*conversation.messages[:-1], message)), (
                claim,
            ) if claim else ()
        return conversation, follow_up.only_examples(message, brief.interface, language)

    def _without_reading(self, conversation: Conversation, claims: Sequence[Claim]) -> Spec | Answer | None:
        """Only where the message holds nothing that a reading could add to its code."""
        if claims:
            return self._as_it_stands(conversation, claims)
        *others, message = conversation.messages
        pastes = conversation.pastes[-1]
        if (
            others
            or conversation.attached
            or conversation.before
            or len(pastes) != 1
            or not (language := pastes[0].language)
        ):
            return None
        words = blinding.without(message, {pastes[0]: ""}).strip()
        units = [
            unit
            for unit in language.units(completed(pastes[0].code(language), language))
            if unit.role != "import"
        ]
        plain = units and all(
            unit.role == "function" and language.typed.match(unit.text.removeprefix("export "))
            for unit in units
        )
        bare = not words or (self.request.goal and not re.search(r"[\d\"'(\[\n]", words))
        found = self._as_it_stands(conversation, ()) if plain and bare else None
        return found if isinstance(found, Spec) else None

    def _as_it_stands(self, conversation: Conversation, claims: Sequence[Claim]) -> Spec | Answer | None:
        """A given goal, a stub or a follow-up's examples, taken without a reading."""
        goal, before = self.request.goal, conversation.before
        if before and claims:
            goal = goal or (before.spec.goal if before.spec.goal in ("test", "review") else GoalName.CHANGE)
        units = [
            (unit, paste.language)
            for paste in conversation.pastes[-1]
            if paste.language
            for unit in paste.language.units(completed(paste.code(paste.language), paste.language))
        ]
        has_code = units or before or not all(map(is_data, conversation.attached))
        if not goal and (any(is_unfinished(*pair) for pair in units) or not has_code):
            goal = GoalName.WRITE
        with suppress(Unusable):
            return Specifier(self.request, conversation, Reading(goal=goal)).specify(claims) if goal else None
        return None

    async def _answer(self, conversation: Conversation) -> Answer:
        values = {
            "said": (*conversation.earlier, *conversation.messages),
            "files": conversation.shown,
            "output": None,
        }
        prompt = prompts.prompt(CallKey(role="reader", purpose="answer"), values)
        return Answer(
            await self.asker.ask(prompt, _whole_sentences, attempts=1) or "The model gave no answer."
        )

    def _values(self, conversation: Conversation) -> dict[str, object]:
        request, before = self.request, conversation.before
        pasted = [paste for pastes in conversation.pastes for paste in pastes]
        return {
            "conversation": conversation,
            "files": conversation.shown,
            "has_code": bool(before or pasted or any(not is_data(path) for path in conversation.attached)),
            "parent": request.parent if before else None,
            "goal": request.goal,
            "chosen": request.language,
            "usual": before.spec.brief.language if before else request.default_language,
            "languages": {name: self.packages(name) for name in LANGUAGES},
            "rules": request.rules,
        }


def _whole_sentences(reply: Reply) -> str:
    text = reply.text.strip()
    return text[: text.rfind(".") + 1] if reply.cut_off and "```" not in text else text
