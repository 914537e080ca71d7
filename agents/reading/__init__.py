"""The reader: one typed reading of the whole conversation says what is wanted, and code checks it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from agentcoder.agents import prompts
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.models.protocol import CallKey, Unusable
from agentcoder.agents.reading import follow_up, unread
from agentcoder.agents.reading.conversation import Conversation, told
from agentcoder.agents.reading.follow_up import inherited_tests
from agentcoder.agents.reading.reading import Answer, Ignored, Reading
from agentcoder.agents.reading.specifying import specify
from agentcoder.agents.request import Request
from agentcoder.agents.roles.asking import Asker, Declined, decision, schema_of
from agentcoder.agents.spec import Claim, GoalName, Spec

__all__ = ["Answer", "Conversation", "Ignored", "Reader", "inherited_tests", "told"]

UNCLEAR = (
    "I could not tell what to write. Name the function, what it takes and what it gives, with an example "
    "such as `double(2) -> 4`."
)


@dataclass
class Reader:
    asker: Asker
    request: Request
    languages: Mapping[str, Sequence[str]]  # those that run here, with their packages
    amend: Callable[[Reading], Reading] | None = None  # by what is known of the request's project

    async def read(self) -> Spec | Answer:
        conversation, claims = self._with_claims(
            replace(Conversation.of(self.request), in_project=bool(self.amend))
        )
        return self._without_reading(conversation, claims) or await self._reading(conversation)

    def _with_claims(self, conversation: Conversation) -> tuple[Conversation, Sequence[Claim]]:
        """An option of the last result's question, or its number, is spelled out as an example."""
        parent, before, message = self.request.parent, conversation.before, conversation.messages[-1]
        if parent is None or before is None or conversation.attached:
            return conversation, ()
        option = follow_up.chosen_option(parent.question, message) if parent.question else None
        if parent.question is None or option is None:
            return conversation, unread.only_examples(message, before) if self.request.goal else ()
        claim = follow_up.as_claim(parent.question, option, LANGUAGES[before.spec.brief.language])
        message = str(claim) if claim else f"{parent.question.input}\nmust give: {option}"
        spelled = replace(conversation, messages=(*conversation.messages[:-1], message))
        return spelled, [claim] if claim else ()

    def _without_reading(self, conversation: Conversation, claims: Sequence[Claim]) -> Spec | Answer | None:
        goal = self.request.goal
        if goal == "answer" and not self.request.rules:
            return Answer()
        if claims and conversation.before:
            return self._as_it_stands(conversation, goal or unread.goal_after(conversation.before), claims)
        if unread.is_plain(conversation, goal) and not (self.request.rules or self.request.overheard):
            return self._as_it_stands(conversation, goal or unread.evident_goal(conversation))
        return None

    async def _reading(self, conversation: Conversation) -> Spec | Answer:
        key = CallKey(role="reader", purpose="read")
        prompt = prompts.prompt(key, self._values(conversation), json_schema=schema_of(Reading))
        found = await self.asker.ask(
            prompt, lambda reply: self._checked(decision(reply, Reading), conversation)
        )
        if found is None and self.request.overheard:
            raise Ignored
        goal = self.request.goal or unread.evident_goal(conversation)
        return found or self._as_it_stands(conversation, goal) or Answer(UNCLEAR)

    def _as_it_stands(
        self, conversation: Conversation, goal: GoalName | None, claims: Sequence[Claim] = ()
    ) -> Spec | Answer | None:
        try:
            return self._checked(Reading(goal=goal), conversation, claims) if goal else None
        except Unusable as problem:
            return problem.fallback if isinstance(problem.fallback, Spec | Answer) else None

    def _checked(
        self, reading: Reading, conversation: Conversation, claims: Sequence[Claim] = ()
    ) -> Spec | Answer:
        """What the user chose outright outranks the reading, unless that declines."""
        request = self.request
        if not reading.for_bot and not request.goal:
            raise Ignored
        if GoalName.DECLINE in (reading.goal, request.goal):
            raise Declined(reading.answer[:300] or "The model declined this request.")
        chosen = {"goal": request.goal or reading.goal, "language": request.language or reading.language}
        reading = reading.model_copy(update=chosen)
        reading = self.amend(reading) if self.amend else reading
        if reading.goal == "answer":
            return Answer.to(reading)
        return specify(conversation, reading, request.default_language, claims)

    def _values(self, conversation: Conversation) -> dict[str, object]:
        request, before = self.request, conversation.before
        return {
            "conversation": conversation,
            "files": conversation.shown,
            "has_code": conversation.has_code,
            "parent": request.parent if before else None,
            "goal": request.goal,
            "chosen": request.language,
            "usual": before.spec.brief.language if before else request.default_language,
            "languages": self.languages,
            "overheard": request.overheard,
            "hints": request.hints,
            "rules": request.rules,
        }
