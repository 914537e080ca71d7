"""Python, tested with pytest."""

from agentcoder.agents.languages.protocol import Language
from agentcoder.agents.languages.python import (
    assertions,
    calling,
    files,
    inspection,
    interfaces,
    messages,
    mutation,
    programs,
    suites,
    syntax,
)


class Python:
    name = "python"
    title = "Python"
    aliases: tuple[str, ...] = syntax.TAGS[1:]
    extensions: tuple[str, ...] = (".py", ".pyw")
    comment = "#"

    resembles = staticmethod(messages.resembles)
    split = staticmethod(messages.split)
    interface = staticmethod(interfaces.interface)
    script = staticmethod(interfaces.script)
    unfinished = staticmethod(interfaces.unfinished)
    examples = staticmethod(calling.examples)

    program = staticmethod(programs.program)
    cases = staticmethod(suites.cases)

    case = staticmethod(assertions.case)
    bundle = staticmethod(files.bundle)
    test_advice = staticmethod(files.test_advice)
    code_advice = staticmethod(files.code_advice)
    code_opening = staticmethod(files.code_opening)
    test_opening = staticmethod(files.test_opening)

    fingerprint = staticmethod(inspection.fingerprint)
    hollow = staticmethod(mutation.hollow)
    mutants = staticmethod(mutation.mutants)
    constants = staticmethod(inspection.constants)
    rename = staticmethod(inspection.rename)
    effects = staticmethod(inspection.effects)
    stand_ins = staticmethod(inspection.stand_ins)

    arguments = staticmethod(calling.arguments)
    call = staticmethod(calling.call)
    calls = staticmethod(calling.calls)


PYTHON: Language = Python()
