"""The test file around the tests: how it reaches the code, which stays as it is."""

import builtins
import sys
from collections.abc import Iterable
from itertools import groupby
from pathlib import PurePosixPath

from tree_sitter import Node

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path, snake_case
from agentcoder.agents.languages.python.modules import importable, usual_imports
from agentcoder.agents.languages.syntax import field, text, walk
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_BINDERS = {
    "assignment": "left", "for_statement": "left", "for_in_clause": "left", "named_expression": "name",
    "function_definition": "name", "class_definition": "name", "default_parameter": "name",
    "typed_default_parameter": "name", "as_pattern": "alias",
}  # fmt: skip
_BY_PATH = '''\
def load(path):
    """Import a file whose name is no module's, or is another module's too."""
    spec = importlib.util.spec_from_file_location("under_test", Path(__file__).parent / path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module'''
# The script runs in the test's own process, so that fakes reach it and coverage sees it.
_RUN_SCRIPT = '''\
SCRIPT = str(Path(__file__).resolve().parent / {path!r})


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
        except Exception as error:
            trace = error.__traceback__
            while trace and trace.tb_frame.f_code.co_filename != SCRIPT:
                trace = trace.tb_next
            traceback.print_exception(type(error), error, trace)
            status = 1
    stdout, stderr = (stream.buffer.getvalue().decode() for stream in (out, err))
    sys.stderr.write(stderr)
    return CompletedProcess(argv[1:], status, stdout, stderr)'''
_SCRIPT_IMPORTS = (
    "import io", "import runpy", "import sys", "import traceback", "from pathlib import Path",
    "from subprocess import CompletedProcess", "from unittest import mock",
)  # fmt: skip
_OWN_FOLDER = """\
@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
{copies}    monkeypatch.chdir(tmp_path)"""


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    stem = snake_case(PurePosixPath(files.main).stem) or "solution"
    path = free_path(f"test_{stem}" if suite else "calls", ".py", files.texts)
    declared = (unit for unit in language.units(interface.declaration) if unit.role == "import")
    known = {name: line for unit in declared for name, line in language.imports(unit.node).items()}
    homes = _homes(language, files, interface)
    free = suite.free if suite else {*homes, *known}
    wanted = {name: home for name, home in homes.items() if name in free or name == interface.name}
    body = [*suite.helpers, *suite.tests] if suite else []
    lacking = set(free) - set(wanted) - bound(language.parse("\n".join(body)))
    supplied = usual_imports(lacking) | {name: known[name] for name in lacking & set(known)}
    imports = {*supplied.values(), *(suite.imports.values() if suite else ())}
    head = []
    if interface.ambient:
        imports |= {"import builtins", *interface.ambient}
        names = ", ".join(f"{name}={name}" for name in (line.split()[-1] for line in interface.ambient))
        head.append(f"vars(builtins).update({names})  # the code expects its platform to import these")
    for home in dict.fromkeys(wanted.values()):
        head += _loading(home, sorted(name for name in wanted if wanted[name] == home), imports)
    if interface.shape == "script" or language.script_runner in free:
        imports |= {*_SCRIPT_IMPORTS}
        head.append(_RUN_SCRIPT.format(path=files.main))
    if interface.shape == "script" and suite:
        head.append(_own_folder(language, files, imports))
    # pytest would take an imported name that starts with "test" for a test.
    head += [f"{name}.__test__ = False" for name in wanted if name.lower().startswith("test")]
    top = "\n\n".join(filter(None, [*_groups(imports), "\n\n\n".join(dict.fromkeys(head))]))
    texts = files.texts | {path: "\n\n\n".join(filter(None, [top, *body])) + "\n"}
    return Bundle(files=texts, code_file=files.main if suite else path, test_file=path)


def bound(root: Node) -> set[str]:
    """Every name that is given a value anywhere below the node."""
    targets = []
    for node in walk(root):
        if node.type in _BINDERS:
            targets.append(field(node, _BINDERS[node.type]))
        elif node.type in ("import_statement", "import_from_statement"):
            targets += [field(name, "alias") or name for name in node.children_by_field_name("name")]
        elif node.type in ("parameters", "lambda_parameters", "typed_parameter"):
            targets += [child for child in node.named_children if child.type == "identifier"]
    parts = (
        part for target in targets if target for part in walk(target, stop_at=("attribute", "subscript"))
    )
    return {text(part) for part in parts if part.type == "identifier"}


def _homes(language: Language, files: Files, interface: Interface) -> dict[str, str]:
    """The file of each name that tests may use."""
    homes = dict.fromkeys(interface.names, files.main)
    for path, code in reversed(language.sources(files).items()):
        if path != files.main or interface.shape != "script":
            for unit in language.units(code):
                public = unit.role in ("function", "class") or (
                    unit.role == "other" and unit.text.split()[0].isupper()
                )
                names = unit.binds if public else ()
                homes |= {
                    name: path for name in names if name in interface.names or not hasattr(builtins, name)
                }
    return homes


def _loading(path: str, names: list[str], imports: set[str]) -> list[str]:
    if importable(module := path.removesuffix(".py").replace("/", ".")):
        return [f"from {module} import {', '.join(names)}"]
    imports |= {"import importlib.util", "import sys", "from pathlib import Path"}
    return [_BY_PATH, "\n".join([f"loaded = load({path!r})", *(f"{name} = loaded.{name}" for name in names)])]


def _own_folder(language: Language, files: Files, imports: set[str]) -> str:
    data = [path for path in files.texts if not path.endswith(language.extensions)]
    copies = f"    for name in {data!r}:\n        shutil.copy(Path(__file__).parent / name, tmp_path)\n"
    imports |= {"import pytest", *["import shutil"] * bool(data)}
    return _OWN_FOLDER.format(copies=copies if data else "")


def _groups(imports: Iterable[str]) -> list[str]:
    """The standard library's, then the rest, with one line for each module."""
    groups: tuple[list[str], list[str]] = ([], [])
    ordered = sorted(imports, key=lambda line: ("__future__" not in line, line.startswith("from"), line))
    for lead, lines in groupby(ordered, key=lambda line: line.partition(" import ")[0]):
        names = ", ".join(line.partition(" import ")[2] for line in lines)
        foreign = lead.split()[1].partition(".")[0] not in sys.stdlib_module_names
        groups[foreign].append(f"{lead} import {names}" if names else lead)
    return ["\n".join(group) for group in groups]
