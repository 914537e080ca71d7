"""The two files that are run and delivered, and what the agents are told about them."""

import ast
import re
import sys
from collections.abc import Sequence

from agentcoder.agents.languages.dependencies import merged_support
from agentcoder.agents.languages.python.cleaning import RUN_SCRIPT, subjects
from agentcoder.agents.languages.python.inspection import rename
from agentcoder.agents.languages.python.interfaces import declared
from agentcoder.agents.languages.python.modules import module_name
from agentcoder.agents.languages.python.syntax import Import, Statement, module_text, statements
from agentcoder.agents.languages.suites import titled
from agentcoder.agents.requirement import Case, Interface
from agentcoder.sandbox.protocol import Bundle

# The script runs in the test's own process, so that fakes reach it and coverage sees it.
_SCRIPT_HELPER = '''
import io
import runpy
import sys
import traceback
from pathlib import Path
from subprocess import CompletedProcess
from unittest import mock
import pytest

SCRIPT = str(Path(__file__).resolve().with_name("{file}"))

@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

def run_script(*arguments, stdin=""):
    """Run the script as the command line would."""
    argv = [SCRIPT, *map(str, arguments)]
    source, out, err = (
        io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\\n", write_through=True)
        for data in (stdin.encode(), b"", b"")
    )
    status = 0
    with mock.patch.multiple(sys, argv=argv, stdin=source, stdout=out, stderr=err):
        try:
            runpy.run_path(SCRIPT, run_name="__main__")
        except SystemExit as stop:
            status = stop.code or 0
            if not isinstance(status, int):
                print(status, file=err)
                status = 1
        except Exception:
            traceback.print_exc()
            status = 1
    stdout, stderr = (stream.buffer.getvalue().decode() for stream in (out, err))
    sys.stderr.write(stderr)
    return CompletedProcess(argv, status, stdout, stderr)
'''


def bundle(interface: Interface, code: str, cases: Sequence[Case]) -> tuple[Bundle, list[str]]:
    module, public = module_name(interface.name), subjects(interface)
    code_file, test_file = f"{module}.py", f"test_{module}.py"
    is_script = interface.shape == "script"
    texts, sources = merged_support(cases, _claims, rename)
    if is_script:
        texts.insert(0, _SCRIPT_HELPER.format(file=code_file))
    support = {statement.text: statement for text in texts for statement in statements(text)}
    taken = public.union(*(statement.binds for statement in support.values()))
    names, tests = titled(cases, sources, retitled, taken)

    helpers = [statement for statement in support.values() if not isinstance(statement.node, Import)]
    words = set(re.findall(r"\w+", "\n".join([*tests, *(helper.text for helper in helpers)])))
    used = [] if is_script else sorted(public & words | {interface.name})
    imports = [s for s in support.values() if isinstance(s.node, Import) and s.binds & (words | {"*"})]
    own = f"from {module} import {', '.join(used)}" if used else ""
    # pytest would take an imported name that starts with "test" for a test.
    not_tests = "\n".join(f"{name}.__test__ = False" for name in used if name.lower().startswith("test"))
    head = "\n\n".join(filter(None, [*_import_groups(imports), own, not_tests]))
    text = "\n\n\n".join(filter(None, [head, module_text(helpers).strip(), *tests])) + "\n"
    return Bundle(files={code_file: code, test_file: text}, code_file=code_file, test_file=test_file), names


def retitled(source: str, old: str, new: str) -> str:
    return source.replace(f"def {old}(", f"def {new}(", 1)


def _claims(source: str) -> set[str]:
    """The names that no other statement may bind. `import os.path` gets along with `import os`."""
    dotted_import = re.fullmatch(r"import \w+\.[\w.]+", source)
    return set() if dotted_import else {name for s in statements(source) for name in s.binds} - {"*"}


def _import_groups(imports: Sequence[Statement]) -> list[str]:
    groups: tuple[list[str], list[str]] = ([], [])
    for statement in sorted(imports, key=lambda s: (isinstance(s.node, ast.ImportFrom), s.text)):
        groups[statement.text.split()[1].partition(".")[0] not in sys.stdlib_module_names].append(
            statement.text
        )
    return ["\n".join(group) for group in groups]


def test_advice(interface: Interface, *, compact: bool) -> str:
    if interface.shape == "script":
        if compact:
            return f'Write one assert per line, on {RUN_SCRIPT}(*arguments, stdin="").stdout.'
        return (
            f'Write pytest functions. `{RUN_SCRIPT}(*arguments, stdin="")` is already defined: it runs the '
            "script and returns an object with `stdout`, `stderr` and `returncode`. Each test starts in an "
            "empty folder, where it may create files. Prompts of `input()` appear in `stdout`, so check for "
            "the facts that the request asks for, not for wording that it leaves open."
        )
    if compact:
        return (
            "Write one assert per line." if interface.shape == "function" else "Write short pytest functions."
        )
    reach = {
        "function": "Give each test one assertion, with literal arguments and result where you can.",
        "class": "Each test makes its own object, and uses only what the interface shows.",
    }[interface.shape]
    awaits = " Run coroutines with `asyncio.run`." if "async def" in interface.declaration else ""
    return (
        f"Write plain pytest functions, named test_basic_..., test_edge_... and test_large_.... "
        f"{reach}{awaits} "
        f"`{interface.name}` is already imported from the module `{module_name(interface.name)}`: do not "
        "define or import it. Use `pytest.raises` for errors, `pytest.approx` for floats, `tmp_path` for "
        "files, and `unittest.mock.patch` in place of the network."
    )


def code_advice(interface: Interface) -> str:
    if interface.shape == "script":
        return 'Write one whole Python script, which does its work under `if __name__ == "__main__":`.'
    names = ", ".join(f"`{name}`" for name in interface.names or (interface.name,))
    return f"Write one Python module that defines {names}, with its imports, and no tests or example calls."


def code_opening(interface: Interface) -> str:
    function = declared(interface, interface.name)
    if (
        interface.shape == "function"
        and len(interface.names) == 1
        and function
        and ast.get_docstring(function)
    ):
        return interface.declaration.rstrip().removesuffix("...").rstrip()
    return ""


def test_opening(interface: Interface) -> str:
    if interface.shape == "class":
        return "def test_"
    if isinstance(declared(interface, interface.name), ast.AsyncFunctionDef):
        return f"assert await {interface.name}("
    return f"assert {RUN_SCRIPT if interface.shape == 'script' else interface.name}("
