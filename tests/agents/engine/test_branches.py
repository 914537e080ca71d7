"""Each language's traps compile, and spring only where their branch is taken."""

import pytest

from agentcoder.agents.evidence.branches import never_taken
from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.outline import interface_of
from agentcoder.agents.roles.executor import Bench, Executor
from tests.sandbox.backends import require

BODY = "  if (n == 7) return 0;\n  return n > 100 ? 1 : 2;\n}\n"
PROGRAMS = {
    "python": "def f(n):\n  if n == 7: return 0\n  return 1 if n > 100 else 2\n",
    "javascript": f"export function f(n) {{\n{BODY}",
    "typescript": f"export function f(n: number): number {{\n{BODY}",
    "c": f"int f(int n) {{\n{BODY}",
    "cpp": f"int f(int n) {{\n{BODY}",
    "java": f"public class F {{ public static int f(int n) {{\n{BODY}}}\n",
    "rust": "pub fn f(n: i32) -> i32 {\n  if n == 7 { return 0; }\n  if n > 100 { 1 } else { 2 }\n}\n",
    "go": "package f; func f(n int) int {\n  if n == 7 { return 0 }\n"
    "  if n > 100 { return 1 } else { return 2 }\n}\n",
}


@pytest.mark.parametrize("name", PROGRAMS)
async def test_the_lines_with_an_untaken_branch_are_found(sandbox, name):
    await require(sandbox, name)
    language, code = LANGUAGES[name], PROGRAMS[name]
    path = language.required_name(code) or language.file_name("f")
    async with Bench(sandbox) as bench:
        executor = Executor(bench, language, interface_of(code, language))

        async def untaken(*inputs):
            files, calls = Files(main=path, texts={path: code}), [f"f({n})" for n in inputs]
            return await never_taken(executor, files, path, range(9), calls, is_measured=True)

        assert await untaken(1) == [2, 3]
        assert await untaken(7, 101) == [3]
        assert await untaken(1, 7, 101) == []
