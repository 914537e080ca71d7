"""A first message becomes a requirement."""

import re
from dataclasses import replace

from agentcoder.agents.intake import cues, reach
from agentcoder.agents.intake.assignment import UNCLEAR, Answer, Assignment, unsupported
from agentcoder.agents.intake.material import Material
from agentcoder.agents.intake.reader import Reader, Reading
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.protocol import Language
from agentcoder.agents.prompts import fenced
from agentcoder.agents.requirement import Brief, Interface, Kind, Requirement

_CALLED = re.compile(r"(?<![\w.])([A-Za-z_]\w*)\(")


async def read_first(material: Material, chosen: Kind | None, reader: Reader) -> Assignment | Answer:
    language = LANGUAGES.get(material.target)
    if language is None:
        return await _beyond_reach(material, material.target, reader)
    if material.foreign and not cues.named_language(material.prose):
        return await _beyond_reach(material, material.foreign, reader)
    kind = _kind(material, language, chosen)
    ported = kind is Kind.WRITE and material.source is not language and bool(material.code)
    material = _stub_as_words(material) if ported else material
    code = material.code
    if kind in (Kind.FIX, Kind.TEST) and not code:
        return Answer("I see no code here. Paste it, attach it, or reply to the message that holds it.")

    shown = None if ported or kind is Kind.TRANSLATE else language.interface(code, material.intent)
    reading = Reading(kind or "write", shown)
    if shown is None or shown.shape == "script" or kind is None:
        source = material.foreign or material.source.name
        reading = await reader.read(material.intent, language, code=code, code_language=source) or reading
    if reading.kind == "answer":
        return Answer(reading.answer)
    if reading.kind == "other-language":
        return unsupported()
    if kind is None:
        kind = Kind(reading.kind) if reading.kind in tuple(Kind) else Kind.WRITE
    interface = _interface(kind, shown, reading.interface, material, language)
    if interface is None:
        return UNCLEAR

    brief = Brief(
        intent=material.intent,
        language=language.name,
        interface=interface,
        examples=language.examples(f"{material.intent}\n{'' if kind is Kind.TRANSLATE else code}", interface),
    )
    return Assignment(
        Requirement(
            brief=brief,
            kind=kind,
            code=code,
            code_language=(material.foreign or material.source.name) if code else None,
            traceback=material.traceback,
            not_run=_not_run(material, kind, interface, reading, compact=reader.asker.compact),
        )
    )


async def _beyond_reach(material: Material, title: str, reader: Reader) -> Answer:
    """Nothing in that language can run, but a question about it needs nothing run."""
    if cues.is_question(material.prose) and not material.code:
        reading = await reader.read(material.intent, material.source)
        if reading and reading.kind == "answer":
            return Answer(reading.answer)
    return unsupported(title)


def _kind(material: Material, language: Language, chosen: Kind | None) -> Kind | None:
    """None where there is finished code, and the words do not say what to do with it."""
    if chosen:
        return chosen
    if material.foreign:
        return Kind.TRANSLATE
    if not material.code or material.source.unfinished(material.code):
        return Kind.WRITE
    if material.source is not language:
        return Kind.TRANSLATE
    return cues.kind_of_work(material.prose) or (Kind.FIX if material.traceback else None)


def _stub_as_words(material: Material) -> Material:
    """A stub in another language is no original to compare with. It only describes what is wanted."""
    stub = material.source.interface(material.code, material.prose)
    if stub is None:
        return material
    holds_nothing_else = stub.shape == "function" and len(stub.names) == 1
    return replace(
        material,
        background=f"{material.background}\n{fenced(stub.declaration, material.source.name)}".strip(),
        code="" if holds_nothing_else else material.code,
    )


def _not_run(
    material: Material, kind: Kind, interface: Interface, reading: Reading, *, compact: bool
) -> tuple[str, ...]:
    """What the reader named, or else what the words show. A small model names nothing."""
    code, source = material.code, material.source
    if reading.not_run or kind is not Kind.WRITE or source.unfinished(code):
        return reading.not_run
    words = material.prose if code else material.intent
    # A large model tests a function that needs a service against stand-ins, and its effects are named later.
    parts = reach.outside_the_sandbox(words) if compact or not reach.asks_for_a_part(words) else ()
    if compact and not code:
        parts += reach.beyond_a_function(words, interface)
    if interface.shape != "script" and _only_calls(code, interface.name):
        parts += ("your code that calls it",)
    return parts


def _only_calls(code: str, name: str) -> bool:
    name = re.escape(name)
    defines = re.search(rf"\b(?:def|class|function|func|const|let|var) +{name}\b|\b{name} *=", code)
    return not defines and bool(re.search(rf"(?<![\w.]){name}\(", code))


def _interface(
    kind: Kind, shown: Interface | None, proposed: Interface | None, material: Material, language: Language
) -> Interface | None:
    if shown and kind is not Kind.WRITE:
        # Code that stays as it is keeps its interface. A script shows none, so its description is taken.
        described = proposed and proposed.shape == shown.shape == "script"
        return proposed if described else shown
    if proposed is None or proposed is shown:
        return shown
    name = cues.given_name(material.prose)
    if name and name not in proposed.names and proposed.shape != "script":
        proposed = renamed(proposed, name, language) or proposed
    return _named_as_in_examples(proposed, material.intent, language)


def renamed(interface: Interface, name: str, language: Language) -> Interface | None:
    return language.interface(language.rename(interface.declaration, interface.name, name), f"{name}()")


def _named_as_in_examples(interface: Interface, text: str, language: Language) -> Interface:
    """Under any other name than the one that the examples use, they would go unread."""
    if interface.shape != "function" or language.examples(text, interface):
        return interface
    for name in list(dict.fromkeys(_CALLED.findall(text)))[:5]:
        other = renamed(interface, name, language)
        if other and name not in interface.names and language.examples(text, other):
            return other
    return interface
