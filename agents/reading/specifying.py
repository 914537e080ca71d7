"""From a reading to a spec: quotes must be in the message, and names in the files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentcoder.agents import languages
from agentcoder.agents.feedback import shortened
from agentcoder.agents.files import Files
from agentcoder.agents.goals import GOALS
from agentcoder.agents.languages import suites
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.languages.outline import completed, implements, script_interface
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.reading import blinding, contract, follow_up
from agentcoder.agents.reading.conversation import Conversation
from agentcoder.agents.reading.given import Given, gather
from agentcoder.agents.reading.pastes import reported_error
from agentcoder.agents.reading.reading import Reading
from agentcoder.agents.request import Request
from agentcoder.agents.spec import Brief, Claim, Example, GoalName, Interface, Spec

MOST_ASSUMPTIONS = 5
_MOST_SAID = 12_000  # characters of earlier messages, beside the first
NO_CODE = "I see no code here. Paste it, attach it, or reply to the message that holds it."


@dataclass(frozen=True)
class Answer:
    """A reply in words, for which nothing runs. With no text, it is yet to be written."""

    text: str = ""


@dataclass
class Specifier:
    request: Request
    conversation: Conversation
    reading: Reading
    complaints: list[str] = field(default_factory=list)  # what is wrong with the reading, and was left out

    def specify(self, claims: Sequence[Claim] = ()) -> Spec | Answer:
        """`claims` are examples that needed no reading."""
        request, conversation, reading = self.request, self.conversation, self.reading
        before = conversation.before
        stated = request.language or reading.language
        language = languages.named(
            stated or (before.spec.brief.language if before else request.default_language)
        )
        wish = language and contract.proposed(reading, conversation, language)
        if reading.goal == "write" and before and wish and wish.name == before.spec.brief.interface.name:
            same = stated in ("", before.spec.brief.language)
            reading = self.reading = reading.model_copy(
                update={"goal": GoalName.CHANGE if same else GoalName.TRANSLATE}
            )
        given = gather(conversation, reading, set(wish.names if wish else ()))
        goal = self._goal(given)
        if goal not in ("write", "translate") or not stated:
            language = given.language if given.code and goal != "translate" else language
        if not given.code and goal != "write":
            return Answer(NO_CODE)
        if language is None:
            return Answer(reading.answer)
        files, interface = self._subject(goal, given, language)
        return self._spec(goal, given, files, interface, language, claims)

    def _goal(self, given: Given) -> GoalName:
        goal, source = self.reading.goal, given.language
        units = (
            [unit for code in given.code.values() for unit in source.units(completed(code, source))]
            if source
            else []
        )
        is_stub = (
            source
            and any(source.outermost(u.node) for u in units)
            and not implements(units, source)
            and all(u.role != "other" for u in units)
        )
        if (goal == "change" and not given.code) or (is_stub and goal in ("fix", "change", "translate")):
            return GoalName.WRITE
        same = source and source is languages.named(
            self.request.language or self.reading.language or source.name
        )
        return GoalName.REFACTOR if goal == "translate" and same else goal

    def _subject(self, goal: GoalName, given: Given, language: Language) -> tuple[Files, Interface]:
        conversation, prose = self.conversation, self.conversation.messages[-1]
        wish = contract.proposed(self.reading, conversation, language)
        if (
            wish is None
            and conversation.before
            and goal not in ("write", "translate")
            and not (given.pastes or conversation.attached)
        ):
            wish = conversation.before.spec.brief.interface
        sources = given.code if given.language is language else {}
        main, own = contract.of_code(sources, wish, prose, language) if sources else ("", None)
        if goal == "run":
            return Files(main=main, texts=given.files), script_interface(main, "", language)
        if goal in ("write", "translate"):
            stub = (
                own
                if own and own.shape != "script" and (wish is None or wish.name in own.names or given.pastes)
                else None
            )
            interface = wish or stub or contract.in_prose(prose, language)
            if interface is None:
                raise Unusable(
                    "Give the `interface`: the signatures, or the comments that describe a script."
                )
            if goal == "translate":
                original = (
                    contract.of_code(given.code, None, prose, given.language)[0]
                    if given.language
                    else next(iter(given.code))
                )
                return Files(main=original, texts=given.files), interface
            name = language.file_name(interface.name).removesuffix(language.extensions[0])
            texts = {
                path: text
                for path, text in given.files.items()
                if sources or path not in given.pastes.values()
            }
            return Files(
                main=main if stub else free_path(name, language.extensions[0], texts), texts=texts
            ), interface
        assert own
        interface = wish if wish and own.shape != "script" and wish.shape != "script" else own
        if goal != "change" and (lacking := contract.undefined(interface, sources, language)):
            self.complaints.append(
                f"The files define no top-level `{lacking[0]}`: keep their names in `interface`."
            )
            interface = own
        ambient = () if reported_error(prose) == "NameError" else language.pasted(sources[main])[1]
        return Files(main=main, texts=given.files), interface.model_copy(update={"ambient": ambient})

    def _spec(
        self,
        goal: GoalName,
        given: Given,
        files: Files,
        interface: Interface,
        language: Language,
        claims: Sequence[Claim],
    ) -> Spec:
        conversation, reading = self.conversation, self.reading
        # A signature within a sentence stays there.
        cut = {
            place: path
            for place, path in given.pastes.items()
            if path in files.texts and (goal != "write" or "\n" in place[1].text)
        }
        now = [
            blinding.without(
                message, {paste: f"[the code of {path}]" for (n, paste), path in cut.items() if n == number}
            )
            for number, message in enumerate(conversation.messages)
        ]
        said = _bounded(
            [
                *conversation.earlier,
                *(message for message in now[:-1] if message not in conversation.earlier),
                now[-1],
            ]
        )
        notes = [path for path in conversation.notes.values() if path in files.texts]
        seen = blinding.blind_files(files.texts, given.language) | dict.fromkeys(notes, "")
        docs = [
            seen[path]
            for path in given.code
            if path in seen and (path in conversation.attached or path in cut.values())
        ]
        examples = [*claims, *self._examples(goal, now, docs, interface, language)]
        inherits = conversation.before if goal != "write" else None
        if inherits and inherits.spec.brief.language == language.name:
            examples[:0] = follow_up.kept_examples(inherits, examples, reading.outdated, interface, language)
        old = inherits.spec.brief if inherits else None
        logic = blinding.logic_of(given.code.values(), seen.values())
        if interface.shape != "script":
            declaration = blinding.unquoted(interface.declaration, logic)
            interface = (
                interface
                if language.parse(declaration).has_error
                else interface.model_copy(update={"declaration": declaration})
            )
        brief = Brief(
            intent=blinding.unquoted(told([blinding.blind_message(message) for message in said]), logic),
            language=language.name,
            interface=interface,
            path=language.file_name(interface.name) if goal == "translate" else files.main,
            files={
                path: "" if text.split() == interface.declaration.split() else text
                for path, text in seen.items()
            },
            examples=tuple(dict.fromkeys(examples)),
            assumptions=tuple(
                reading.assumptions or (old.assumptions if old and not reading.interface else ())
            )[:MOST_ASSUMPTIONS],
            not_run=tuple(reading.not_run or (old.not_run if old else ())),
            any_order=reading.any_order or bool(old and old.any_order and not reading.interface),
        )
        error = reported_error("\n".join(conversation.messages)) if goal == "fix" else None
        return Spec(goal=goal, brief=brief, said=said, given=files, error=error)

    def _examples(
        self, goal: GoalName, messages: list[str], docs: list[str], interface: Interface, language: Language
    ) -> list[Example | Claim]:
        read = [example for example in self.reading.examples if self.conversation.holds(example.quote)]
        for example in self.reading.examples:
            if example not in read:
                self.complaints.append(
                    f"This quote is not in what the user sent, letter for letter: {shortened(example.quote)}"
                )
            elif example.test and not suites.example_case(example, interface, language):
                self.complaints.append(
                    f"This test does not parse, or does not call the interface: {shortened(example.test)}"
                )
        covered = "".join("".join(f"{example.quote}{example.test}".split()) for example in read).replace(
            "'", '"'
        )
        new_code = goal == "write" or not GOALS.get(goal, GOALS[GoalName.FIX]).runs_original
        plain = [
            *examples_in("\n".join(messages), interface, language, stated=new_code),
            *examples_in("\n".join(docs if goal != "change" else ()), interface, language, stated=True),
        ]
        tested = {
            case.claim.call
            for one in read
            if (case := suites.example_case(one, interface, language)) and case.claim
        }
        missed = [
            claim
            for claim in plain
            if claim.call not in tested and "".join(claim.call.split()).replace("'", '"') not in covered
        ]
        return [*read, *missed]


def told(messages: Sequence[str]) -> str:
    """A conversation as one text."""
    *earlier, last = [message for message in messages if message.strip()] or [""]
    if not earlier:
        return last
    return "\n\n".join(["Said earlier:", *earlier, "The last message, which outranks those:", last])


def _bounded(messages: list[str]) -> tuple[str, ...]:
    """The first message, which set the subject, and as many of the latest as fit."""
    kept, room = messages[-1:], _MOST_SAID
    for message in reversed(messages[1:-1]):
        if (room := room - len(message)) < 0 and len(kept) > 1:
            break
        kept.insert(0, message)
    return (*messages[:-1][:1], *kept)
