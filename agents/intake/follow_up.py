"""A later message in a thread: an answer, a new example, a change, or a question about the code."""

import re
from dataclasses import replace

from agentcoder.agents.intake import cues, reach
from agentcoder.agents.intake.answers import answer_to, says_nothing_else
from agentcoder.agents.intake.assignment import Answer, Assignment, what_is_wrong, which_parameters
from agentcoder.agents.intake.first import read_first, renamed
from agentcoder.agents.intake.material import Material
from agentcoder.agents.intake.reader import Reader, Reading
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.protocol import Language
from agentcoder.agents.programmer import Program
from agentcoder.agents.prompts import fenced
from agentcoder.agents.requirement import Brief, Case, Example, Interface, Kind, Requirement
from agentcoder.agents.result import Result, Verdict, Work
from agentcoder.agents.task import Inheritance

_RENAME = re.compile(r"\b(?:rename (?:it|the function) (?:to|as)|name it) `?(\w+)\W*$", re.IGNORECASE)


async def read_follow_up(
    material: Material, parent: Result, work: Work, reader: Reader
) -> Assignment | Answer:
    before, code = work.requirement, parent.code or ""
    brief, language = before.brief, LANGUAGES[before.brief.language]
    message = material.prose
    if parent.question and (answer := answer_to(parent.question, message, language, brief.interface)):
        return _with_examples(parent, work, (answer,))
    # Where tests still fail, they show what is wrong. Otherwise the same tests would pass the same code.
    if (
        parent.verdict is not Verdict.UNVERIFIED
        and not material.code
        and cues.only_complains(material.intent)
    ):
        return what_is_wrong(brief.interface)
    if material.code:
        shown = material.source.interface(material.code, message)
        if not _only_uses(material.code, shown, brief.interface):
            return await read_first(_in_place(material, shown, brief, code), None, reader)
        material = replace(material, prose=f"{message}\n{fenced(material.code)}", code="")
        message = material.prose
    elif material.target != language.name and not cues.is_question(message):
        return await _translation(material, before, code, language, reader)

    examples = language.examples(message, brief.interface)
    if examples and says_nothing_else(message, examples):
        return _with_examples(parent, work, examples)
    kind = None if examples or cues.is_question(message) else cues.kind_of_work(message)
    reading: Reading | None = Reading(kind) if kind in (Kind.TEST, Kind.OPTIMISE) else None
    reading = reading or await reader.read(
        material.intent,
        language,
        code=code,
        code_language=language.name,
        earlier=_told(brief) or brief.interface.signature,
    )
    reading = reading or Reading("write")
    if reading.kind == "answer":
        return Answer(reading.answer)
    if reading.kind in ("new", "other-language"):
        return await read_first(material, None, reader)
    if reader.asker.compact and reading.kind == "write":
        reading = await _completed(message, before, language, reader)
    return (
        _changed(material, parent, work, reading, language) if reading else which_parameters(brief.interface)
    )


async def _completed(message: str, before: Requirement, language: Language, reader: Reader) -> Reading | None:
    """What a large model says of a change unasked: the new interface, and the parts that cannot run."""
    old = before.brief.interface
    interface = _interface_in(message, old, language)
    if interface is None and old.shape != "script" and _needs_other_parameters(message, old, language):
        interface = _taken_in(await reader.reshape(message, language, old), old, language)
        if interface is None or (old.shape == "function" and interface.signature == old.signature):
            return None
    parts = (*reach.outside_the_sandbox(message), *reach.beyond_a_change(message, interface or old))
    return Reading("write", interface, not_run=tuple(dict.fromkeys((*before.not_run, *parts))))


def _needs_other_parameters(message: str, old: Interface, language: Language) -> bool:
    """The words say so, or an example passes arguments that the function does not take."""
    takes_anything = old.model_copy(update={"declaration": ""})
    misfits = len(language.examples(message, takes_anything)) > len(language.examples(message, old))
    return misfits or cues.changes_parameters(message)


def _taken_in(new: Interface | None, old: Interface, language: Language) -> Interface | None:
    """The entry point's new form, under its old name and beside the other definitions."""
    if new and new.name not in old.names:
        new = renamed(new, old.name, language)
    if new is None or (new.name, new.shape) != (old.name, old.shape):
        return None
    header = re.compile(rf"^\w[\w ]* {re.escape(old.name)}\b.*", re.M)
    if set(old.names) <= set(new.names) or not (line := header.search(new.declaration)):
        return new
    whole = language.interface(header.sub(lambda _: line[0], old.declaration, count=1), f"{old.name}()")
    return whole if whole and whole.signature == new.signature else new


def _only_uses(code: str, shown: Interface | None, interface: Interface) -> bool:
    """Whether pasted lines show how the code is called, and are no part of it."""
    defines = (shown is not None and shown.shape != "script") or re.search(r"\breturn\b", code)
    return not defines and any(f"{name}(" in code for name in interface.names)


def _in_place(material: Material, shown: Interface | None, brief: Brief, code: str) -> Material:
    """A new version of the code, or a few lines for it, belong to the earlier request."""
    if shown and shown.name == brief.interface.name:
        return replace(material, background=_told(brief))
    if not material.foreign and (shown is None or re.match(r"\s*return\b", material.code)):
        return replace(material, background=_told(brief), code=f"{code}\n{material.code}")
    return material


def _with_examples(parent: Result, work: Work, examples: tuple[Example, ...]) -> Assignment:
    """Nothing else changed, so the programs and tests already written still count."""
    before, code = work.requirement, parent.code or ""
    brief = before.brief.model_copy(
        update={
            "examples": _merged(before.brief.examples, examples, before.brief),
            "decisions": (*before.brief.decisions, *map(str, examples)),
        }
    )
    kind = before.kind if before.kind in (Kind.FIX, Kind.TEST) else Kind.WRITE
    delivered = Program(
        code, kind is Kind.WRITE and code in work.witnesses, work.reasoning, parent.explanation
    )
    witnesses = [Program(witness, blind=True) for witness in work.witnesses if witness != code]
    requirement = Requirement(brief=brief, kind=kind, code=code, not_run=before.not_run)
    cases = _still_valid(work.cases, examples, brief)
    if not cases or len(parent.set_aside) > len(cases):
        return Assignment(requirement)  # tests that proved too little then would prove too little now
    return Assignment(requirement, Inheritance((delivered, *witnesses), cases))


def _changed(
    material: Material, parent: Result, work: Work, reading: Reading, language: Language
) -> Assignment:
    before = work.requirement
    old, earlier = before.brief.interface, before.brief.examples
    kind = Kind(reading.kind) if reading.kind in (Kind.TEST, Kind.OPTIMISE) else Kind.WRITE
    interface = old
    if kind is Kind.WRITE:
        interface = reading.interface or _interface_in(material.prose, old, language) or old
    inherited = work.cases
    if interface.name != old.name and old.name not in interface.names:
        if re.search(r"(?i)name|\bcall(?:ed| it)\b", material.prose):
            earlier = tuple(_renamed(example, old.name, interface.name) for example in earlier)
        else:
            earlier, inherited = (), ()  # they describe another function
    elif interface is not old:
        earlier = tuple(example for example in earlier if _still_fits(example, old, interface, language))
        inherited = tuple(
            case
            for case in inherited
            if not case.example or _still_fits(case.example, old, interface, language)
        )
    examples = language.examples(material.prose, interface)
    brief = before.brief.model_copy(
        update={
            "interface": interface,
            "intent": before.brief.intent if interface is old else _told_in_full(before.brief),
            "examples": _merged(earlier, examples, before.brief),
            "decisions": (*before.brief.decisions, material.intent),
        }
    )
    cases = _still_valid(inherited, examples, brief)
    if old.name not in interface.names and old.shape != "script":
        examples_only = (case for case in cases if case.example)
        cases = tuple(
            language.case(_renamed(case.example, old.name, interface.name), case.kind, interface)
            for case in examples_only
            if case.example
        )
    return Assignment(
        Requirement(
            brief=brief,
            kind=kind,
            code=parent.code or "",
            traceback=material.traceback,
            not_run=reading.not_run or before.not_run,
        ),
        Inheritance(cases=cases),
    )


def _still_fits(example: Example, old: Interface, new: Interface, language: Language) -> bool:
    """No program could pass a call that the new signature refuses."""
    return bool(language.examples(str(example), new)) or not language.examples(str(example), old)


def _interface_in(prose: str, old: Interface, language: Language) -> Interface | None:
    if old.shape != "script" and (wish := _RENAME.search(prose)):
        return renamed(old, wish[1], language)
    return language.interface("", prose)


async def _translation(
    material: Material, before: Requirement, code: str, language: Language, reader: Reader
) -> Assignment | Answer:
    """What could not run in one language cannot run in the next."""
    material = replace(material, background=_told(before.brief), code=code, source=language)
    read = await read_first(material, None, reader)
    if isinstance(read, Answer) or read.requirement.not_run:
        return read
    return Assignment(read.requirement.model_copy(update={"not_run": before.not_run}))


def _merged(earlier: tuple[Example, ...], later: tuple[Example, ...], brief: Brief) -> tuple[Example, ...]:
    return (*(example for example in earlier if not _overruled(example, later, brief)), *later)


def _still_valid(cases: tuple[Case, ...], later: tuple[Example, ...], brief: Brief) -> tuple[Case, ...]:
    generated = (case for case in cases if case.kind != "example")
    return tuple(case for case in generated if not (case.example and _overruled(case.example, later, brief)))


def _overruled(example: Example, later: tuple[Example, ...], brief: Brief) -> bool:
    """Whether a later example is about the same input, however each passes its arguments."""

    def input_of(call: str) -> tuple[str, str]:
        arguments = LANGUAGES[brief.language].arguments(call, brief.interface)
        return call.partition("(")[0], call if arguments is None else repr(arguments)

    return input_of(example.call) in [input_of(other.call) for other in later]


def _renamed(example: Example, old: str, new: str) -> Example:
    return example.model_copy(update={"call": re.sub(rf"\b{re.escape(old)}\(", f"{new}(", example.call)})


def _told(brief: Brief) -> str:
    return "\n".join(filter(None, (_told_in_full(brief), *brief.decisions)))


def _told_in_full(brief: Brief) -> str:
    """The request, with the documentation of an interface that is about to be replaced."""
    declaration = brief.interface.declaration.strip()
    documented = declaration.count("\n") > 2 and declaration not in brief.intent
    return f"{brief.intent}\nThe interface at first:\n{declaration}".strip() if documented else brief.intent
