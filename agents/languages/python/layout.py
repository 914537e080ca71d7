"""The test file around the tests: how it reaches the code, which stays as it is."""

import builtins
import json
import sys
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import PurePosixPath

from tree_sitter import Node

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path, snake_case
from agentcoder.agents.languages.outline import waits_for_input
from agentcoder.agents.languages.python.modules import importable, usual_imports
from agentcoder.agents.languages.syntax import field, text, walk
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_BINDERS = {
    "assignment": "left", "for_statement": "left", "for_in_clause": "left", "named_expression": "name",
    "function_definition": "name", "class_definition": "name", "default_parameter": "name",
    "typed_default_parameter": "name", "as_pattern": "alias",
}  # fmt: skip
_IMPORTS = ("import_statement", "import_from_statement")
_BY_PATH = '''\
def load(path):
    """Import a file whose name is no module's, or is another module's too."""
    spec = importlib.util.spec_from_file_location(f"own_{Path(path).stem}", Path(__file__).parent / path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module'''
# The script runs in the test's own process, so that fakes reach it and coverage sees it.
_RUN_SCRIPT = '''\
def run_script(*arguments, stdin=""):
    """Run the script as the command line would."""
    script = str(Path(__file__).parent / {path})
    argv = [script, *map(str, arguments)]
    source, out, err = (
        io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\\n", write_through=True)
        for data in (stdin.encode(), b"", b"")
    )
    status = 0
    with mock.patch.multiple(sys, argv=argv, stdin=source, stdout=out, stderr=err):
        try:
            runpy.run_path(script, run_name="__main__")
        except SystemExit as stop:
            status = stop.code or 0
            if not isinstance(status, int):
                print(status, file=err)
                status = 1
        except Exception as error:
            trace = error.__traceback__
            while trace and trace.tb_frame.f_code.co_filename != script:
                trace = trace.tb_next
            traceback.print_exception(type(error), error, trace)
            status = 1
    stdout, stderr = (stream.buffer.getvalue().decode() for stream in (out, err))
    sys.stderr.write(stderr)
    return CompletedProcess(argv[1:], status, stdout, stderr)'''
_OWN_FOLDER = """\
@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
{copies}    monkeypatch.chdir(tmp_path)"""
_COPIES = """\
    for name in {names}:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).parent / name, tmp_path / name)
"""
_OWN_IMPORTS = {
    **{
        name: f"import {name}" for name in ("builtins", "io", "pytest", "runpy", "shutil", "sys", "traceback")
    },
    "importlib": "import importlib.util",
    "Path": "from pathlib import Path",
    "CompletedProcess": "from subprocess import CompletedProcess",
    "mock": "from unittest import mock",
}


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    stem = snake_case(PurePosixPath(files.main).stem) or "solution"
    path = free_path(f"test_{stem}" if suite else "calls", ".py", files.texts)
    declared = (unit for unit in language.units(interface.declaration) if unit.role == "import")
    known = {name: line for unit in declared for name, line in language.imports(unit.node).items()}
    homes = _homes(language, files, interface)
    body = [*suite.helpers, *suite.tests] if suite else []
    free = {*homes, *known, language.script_runner}
    if suite:
        free = set(suite.free - (bound(language.parse("\n".join(body))) - set(interface.names)))
    wanted = {name: home for name, home in homes.items() if name in free or name == interface.name}

    preamble, modules, loading = _loading(language, files, interface, wanted)
    if language.script_runner in free or interface.shape == "script":
        loading.append(_RUN_SCRIPT.format(path=_quoted(files.main)))
    if interface.shape == "script" and suite:
        loading.append(_own_folder(language, files))
    own = {name for unit in language.units("\n".join([*preamble, *loading])) for name in unit.needs}
    lacking = free - wanted.keys()
    supplied = usual_imports(lacking) | {name: known[name] for name in lacking & known.keys()}
    imports = {
        *supplied.values(),
        *interface.ambient,
        *(line for _, line in (suite.imports if suite else ())),
    }
    imports |= {_OWN_IMPORTS[name] for name in own & _OWN_IMPORTS.keys()}

    top = "\n\n".join(filter(None, [*_groups(imports), "\n".join(preamble), "\n".join(modules)]))
    texts = files.texts | {path: "\n\n\n".join(filter(None, [top, *loading, *body])) + "\n"}
    return Bundle(files=texts, code_file=files.main if suite else path, test_file=path)


def bound(root: Node) -> set[str]:
    """Every name that is given a value anywhere below the node."""
    targets = []
    for node in walk(root):
        if node.type in _BINDERS:
            targets.append(field(node, _BINDERS[node.type]))
        elif node.type in _IMPORTS:
            targets += [field(name, "alias") or name for name in node.children_by_field_name("name")]
        elif node.type in ("parameters", "lambda_parameters", "typed_parameter"):
            targets += [child for child in node.named_children if child.type == "identifier"]
    parts = (
        part for target in targets if target for part in walk(target, stop_at=("attribute", "subscript"))
    )
    return {text(part) for part in parts if part.type == "identifier"}


def _homes(language: Language, files: Files, interface: Interface) -> dict[str, str]:
    """The file of each name that tests may use. Importing a script would run it."""
    homes = dict.fromkeys({interface.name} & {*interface.names}, files.main)
    for path, code in reversed(language.sources(files).items()):
        if path != files.main or interface.shape != "script":
            units = (unit for unit in language.units(code) if unit.role != "import")
            names = {name for unit in units for name in unit.binds}
            if path != files.main and waits_for_input(code, language):
                names &= set(interface.names)
            homes |= {name: path for name in names if name in interface.names or not hasattr(builtins, name)}
    return homes


def _loading(
    language: Language, files: Files, interface: Interface, homes: Mapping[str, str]
) -> tuple[list[str], list[str], list[str]]:
    """What must come before the code is imported, the imports, and what loads the files that have none."""
    root = _import_root(language, files)
    preamble = [f"sys.path.insert(0, str(Path(__file__).parent / {_quoted(root)}))"] if root else []
    if interface.ambient:
        given = ", ".join(f"{name}={name}" for name in (line.split()[-1] for line in interface.ambient))
        preamble.append(f"vars(builtins).update({given})  # the code expects its platform to import these")
    if interface.absent:
        preamble.append("# These tests are of a part that needs none of these packages.")
        preamble.append(
            f"sys.modules.update(dict.fromkeys({_quoted(list(interface.absent))}, mock.MagicMock()))"
        )
    modules, by_path = [], []
    for path in sorted(set(homes.values())):
        names = sorted(name for name in homes if homes[name] == path)
        module = path.removeprefix(f"{root}/").removesuffix(".py").removesuffix("/__init__")
        if "." not in module and importable(module := module.replace("/", ".")):
            modules.append(f"from {module} import {', '.join(names)}")
        else:
            by_path += [f"loaded = load({_quoted(path)})", *(f"{name} = loaded.{name}" for name in names)]
    # pytest would take an imported name that starts with "test" for a test.
    marks = [
        f"{name}.__test__ = False"
        for name in sorted(homes)
        if name in interface.names and name.lower().startswith("test")
    ]
    return preamble, modules, [*[_BY_PATH] * bool(by_path), *filter(None, ["\n".join([*by_path, *marks])])]


def _import_root(language: Language, files: Files) -> str:
    """The folder from which the files import each other, such as `src`, where that is not the top one."""
    nodes = (node for code in language.sources(files).values() for node in walk(language.parse(code)))
    lines = (line for node in nodes if node.type in _IMPORTS for line in language.imports(node).values())
    imported = {line.split()[1].partition(".")[0] for line in lines if " " in line}

    def modules_in(folder: PurePosixPath) -> set[str]:
        inside = (PurePosixPath(path) for path in files.texts if path.endswith(".py"))
        return {
            path.relative_to(folder).parts[0].removesuffix(".py") for path in inside if folder in path.parents
        }

    *folders, top = PurePosixPath(files.main).parents
    unfound = {name for name in imported - modules_in(top) if importable(name)}
    return next((str(folder) for folder in folders if unfound & modules_in(folder)), "")


def _own_folder(language: Language, files: Files) -> str:
    data = [path for path in files.texts if not path.endswith(language.extensions)]
    return _OWN_FOLDER.format(copies=_COPIES.format(names=_quoted(data)) if data else "")


def _quoted(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


def _groups(imports: Iterable[str]) -> list[str]:
    """The standard library's, then the rest, with one line for each module."""
    groups: tuple[list[str], list[str]] = ([], [])
    ordered = sorted(imports, key=lambda line: ("__future__" not in line, line.startswith("from"), line))
    for lead, lines in groupby(ordered, key=lambda line: line.partition(" import ")[0]):
        names = ", ".join(line.partition(" import ")[2] for line in lines)
        foreign = lead.split()[1].partition(".")[0] not in sys.stdlib_module_names
        groups[foreign].append(f"{lead} import {names}" if names else lead)
    return ["\n".join(group) for group in groups]
