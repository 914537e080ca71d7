"""From a reading to a spec: quotes must be in the message, and names in the files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agentcoder.agents import languages
from agentcoder.agents.languages.outline import outline
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.reading import blinding, examples, follow_up, tracebacks
from agentcoder.agents.reading.conversation import Conversation, bare, messages_in, told
from agentcoder.agents.reading.pastes import Paste, substituted
from agentcoder.agents.reading.reading import Answer, Reading
from agentcoder.agents.reading.subject import Subject, subject_of
from agentcoder.agents.result import Work
from agentcoder.agents.spec import Brief, Claim, Example, Interface, Spec

MOST_ASSUMPTIONS = 5


def specify(
    conversation: Conversation, reading: Reading, default_language: str, claims: Sequence[Claim] = ()
) -> Spec | Answer:
    """Raises `Unusable` for a reading's faults, with the spec that is left. `claims` needed no reading."""
    before = conversation.before
    if before and follow_up.is_unrelated(conversation, before, reading):
        conversation = replace(conversation, before=None)
    subject = subject_of(conversation, reading, before.spec.brief.language if before else default_language)
    if subject is None:
        return Answer.to(reading)
    spec = _Specifier(conversation, reading, subject, claims).spec()
    faults = examples.faults_of(reading.examples, conversation, subject.interface, subject.language)
    if subject.goal != "run" and (faults or subject.faults):
        raise Unusable("\n".join([*subject.faults, *faults]), spec)
    return spec


@dataclass
class _Specifier:
    conversation: Conversation
    reading: Reading
    subject: Subject
    claims: Sequence[Claim]

    def spec(self) -> Spec:
        conversation, subject = self.conversation, self.subject
        error = tracebacks.reported_error("\n".join(conversation.messages)) if subject.goal == "fix" else None
        said = conversation.continued(conversation.earlier, self._words)
        sent = {*conversation.attached, *subject.given.pastes.values()}
        return Spec(
            goal=subject.goal,
            brief=self._brief(),
            said=said,
            given=subject.files,
            error=error,
            show=self.reading.show,
            packages=tuple(self.reading.packages),
            theirs=conversation.theirs
            | {path: code for path, code in subject.given.code.items() if path in sent},
            specified=self._is_specified(),
        )

    def _is_specified(self) -> bool:
        before, prose = self.conversation.before, self._messages_with(dict.fromkeys(self._labels, ""))
        is_said = any(map(str.isalnum, "".join(prose))) and not self.reading.unspecified
        return is_said or bool(before and before.spec.specified)

    def _brief(self) -> Brief:
        reading, subject, interface = self.reading, self.subject, self._blind_interface()
        old = self._continued.spec.brief if self._continued else None
        settled = old if not reading.interface else None  # a new contract replaces what the old one settled
        assumptions = [*map(self._logic.removed_from, reading.assumptions)] or (
            settled and settled.assumptions
        )
        declared = interface.declaration.split()
        return Brief(
            intent=self._intent(),
            language=subject.language.name,
            interface=interface,
            path=subject.language.file_name(interface.name) if subject.goal == "translate" else subject.main,
            files={path: "" if text.split() == declared else text for path, text in self._outlines.items()},
            examples=tuple(dict.fromkeys(self._examples())),
            assumptions=tuple(filter(None, assumptions or ()))[:MOST_ASSUMPTIONS],
            not_run=tuple(reading.not_run or (old.not_run if old else ())),
            any_order=reading.any_order or bool(settled and settled.any_order),
        )

    @property
    def _continued(self) -> Work | None:
        return self.conversation.before if self.subject.goal != "write" else None

    # What the programmer is told

    @cached_property
    def _labels(self) -> dict[Paste, str]:
        """For the pastes that became files."""
        return {paste: f"[the code of {path}]" for paste, path in self.subject.given.pastes.items()}

    @cached_property
    def _words(self) -> list[str]:
        return self._messages_with({one: label for one, label in self._labels.items() if not one.has_output})

    def _messages_with(self, texts: Mapping[Paste, str]) -> list[str]:
        return [
            substituted(message, {paste: text for paste, text in texts.items() if paste.message == number})
            for number, message in enumerate(self.conversation.messages)
        ]

    # What the test designer is told

    @cached_property
    def _outlines(self) -> dict[str, str]:
        return blinding.blind_files(self.subject.given.files)

    @cached_property
    def _hidden(self) -> list[Paste]:
        """The pastes that are no file of the task, and that the designer must not see either."""
        subject, start = self.subject, self.conversation.request_start
        quoted = bare("".join(example.quote for example in self.reading.examples))
        taken = {(paste.message, paste.start) for paste in self._labels}

        def describes(paste: Paste) -> bool:
            return (subject.goal == "write" and paste.message >= start) or bare(paste.text) in quoted

        others = (paste for paste in self.conversation.pastes if (paste.message, paste.start) not in taken)
        return [
            one for one in others if blinding.gives_away(one, subject.interface, describes=describes(one))
        ]

    @cached_property
    def _logic(self) -> blinding.Logic:
        files = [(code, languages.of_path(path)) for path, code in self.subject.given.code.items()]
        pastes = [(paste.code, paste.language) for paste in self._hidden if paste.defined]
        return blinding.Logic([*files, *pastes], self.subject.interface)

    def _intent(self) -> str:
        """Each message is made blind once, by the code that it was about."""
        before, labels = self.conversation.before, dict.fromkeys(self._hidden, "") | self._labels
        blind = self._messages_with({one: blinding.stand_in(one, label) for one, label in labels.items()})
        earlier = messages_in(before.spec.brief.intent) if before else []
        return told(self.conversation.continued(earlier, [*map(self._logic.removed_from, blind)]))

    def _blind_interface(self) -> Interface:
        """The reader has seen the code, and may have copied from it."""
        interface, language = self.subject.interface, self.subject.language
        lines = interface.declaration.split("\n")
        declaration = "\n".join(line for line in lines if not self._logic.holds(line))
        if language.parse(declaration).has_error and declaration != interface.declaration:
            declaration = outline(interface.declaration, language) + "\n"
        return interface.model_copy(update={"declaration": self._logic.unquoted(declaration)})

    # What both are told

    def _examples(self) -> list[Example | Claim]:
        reading, goal = self.reading, self.subject.goal
        interface, language = self.subject.interface, self.subject.language
        read = [example for example in reading.examples if self.conversation.holds(example.quote)]
        # A change may be to what the documentation says. Beside code, "f(1) returns 2" may be the complaint.
        sent = {*self.conversation.attached, *self.subject.given.pastes.values()}
        docs = [self._outlines[path] for path in self.subject.given.code if path in sent and goal != "change"]
        if self.conversation.in_project and (goal != "review" or interface.shape != "function"):
            docs = []  # a project's own test run sees to those
        docs += [paste.code for paste in self.conversation.new_pastes if paste.unfinished]
        documented = examples.plain_examples(["\n".join(docs)], interface, language, stated=True)
        said = examples.plain_examples(
            self._words, interface, language, stated=goal in ("write", "translate")
        )
        overruled = {claim.call for claim in said if goal != "write"}
        plain = [*said, *(claim for claim in documented if claim.call not in overruled)]
        new = [*self.claims, *examples.combined(read, plain, interface, language)]
        before = self._continued
        if before is None or before.spec.brief.language != language.name:
            return new
        return [*follow_up.kept_examples(before, new, reading.outdated, interface, language), *new]
