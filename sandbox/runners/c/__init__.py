"""Runs C."""

import re

from agentcoder.sandbox.runners.c.gcc import UNCHECKED, Gcc
from agentcoder.sandbox.runners.compiled import CompiledRunner
from agentcoder.sandbox.runners.compiled.compiler import Watched
from agentcoder.sandbox.runners.compiled.source import NAME, Call, outline
from agentcoder.sandbox.runners.harness import HOME
from agentcoder.sandbox.runners.job import Job

# A call that only earns these warnings would blame the code for its own mistake.
REFUSED = ("implicit-function-declaration", "int-conversion", "incompatible-pointer-types")


class CCompiler(Gcc):
    driver = ("gcc",)
    dialect = "c"
    headers = "assert.h ctype.h float.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h"
    prelude = f'#include "{HOME}/values.h"' + "".join(
        f'\n#pragma GCC diagnostic error "-W{it}"' for it in REFUSED
    )
    note = 'RUNNER_NOTE("{key}", {value});'
    nothing = "runner_nothing"

    def watch(self, argument: str, spare_name: str) -> Watched | None:
        if re.fullmatch(r"\(0+\)\s*\{0*\}", outline(argument)):
            return Watched(f"*{spare_name}", f"*{spare_name}", f"__auto_type {spare_name} = &{argument};")
        variable = argument.removeprefix("&")
        # Constants such as NULL have no address.
        return Watched(variable, argument) if NAME.fullmatch(variable) and _varies(variable) else None

    def forms(self, job: Job, number: int, call: Call) -> list[str]:
        def form(before: str, expression: str, after: str) -> str:
            value = f"__auto_type runner_value = RUNNER_VALUE({expression}); runner_done();"
            body = f'{before} runner_ready(); {value} RUNNER_NOTE("value", runner_value); {after}'
            return f"{UNCHECKED} static void runner_call_{number}(void) {{ {body} }}"

        plain = form(call.statements, call.expression, "")
        if NAME.fullmatch(call.expression):  # a copy of an array would be only a pointer
            return [plain.replace('"value", runner_value', f'"value", {call.expression}'), plain]
        return [form(*self.watching(call)), plain]


def _varies(name: str) -> bool:
    return not (name.isupper() and len(name) > 1) and name not in ("true", "false")


RUNNER = CompiledRunner(CCompiler({}))
