"""Runs C++."""

from importlib.resources import files

from agentcoder.sandbox.runners.c.gcc import UNCHECKED, Gcc, functions
from agentcoder.sandbox.runners.compiled import CompiledRunner
from agentcoder.sandbox.runners.compiled.compiler import Watched
from agentcoder.sandbox.runners.compiled.source import NAME, Call, masked
from agentcoder.sandbox.runners.harness import HOME
from agentcoder.sandbox.runners.job import Job


class CppCompiler(Gcc):
    driver = ("g++", "-std=gnu++20", "-D_GLIBCXX_ASSERTIONS")
    dialect = "c++"
    headers = """algorithm array cassert climits cmath cstdint cstdio cstring deque fstream iostream limits
    list map memory numeric optional queue set sstream stack string tuple unordered_map unordered_set
    vector"""
    prelude = f'#include "{HOME}/values.hpp"\nusing namespace std;'
    note = 'runner_::note("{key}", {value});'
    nothing = "nullptr"

    def watch(self, argument: str, spare_name: str) -> Watched | None:
        variable = argument.removeprefix("&")
        return Watched(variable, argument) if NAME.fullmatch(variable) else None

    def forms(self, job: Job, number: int, call: Call) -> list[str]:
        # Or `gcd(4, 6)` could mean the standard one, which the code never asked for.
        called = functions(job) & set(NAME.findall(masked(call.statements + call.expression)))
        own = "".join(f"using ::{name}; " for name in sorted(called - {"main"}))

        def form(before: str, expression: str, after: str) -> str:
            body = f"{own}{{ {before} runner_ready(); (({expression}), runner_::Result()).end(); {after} }}"
            return f"{UNCHECKED} static void runner_call_{number}() {{ {body} }}"

        return [form(*self.watching(call)), form(call.statements, call.expression, "")]


RUNNER = CompiledRunner(CppCompiler({"values.hpp": (files(__name__) / "values.hpp").read_bytes()}))
