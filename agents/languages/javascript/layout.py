"""The test file around the tests: it loads the code in the code's own module system."""

import json
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_PACKAGE = '{\n  "type": "module",\n  "scripts": { "test": "node --test" }\n}\n'
_PROVIDED = {
    "assert": 'import assert from "node:assert/strict";',
    "test": 'import test from "node:test";',
    **{
        n: f'import {{ {n} }} from "node:test";'
        for n in ("it", "mock", "before", "after", "beforeEach", "afterEach")
    },
}
_REQUIRE = "const require = createRequire(import.meta.url);"
_CLOSE = """\
function assertClose(actual: any, expected: any) {
  const near = (got: any, want: any): any => {
    if (typeof got === "number" && typeof want === "number") {
      return Math.abs(got - want) <= Math.min(1e-6 * Math.abs(want) + 1e-12, 1e-3) ? want : got;
    }
    if (Array.isArray(got)) return got.map((item, index) => near(item, want?.[index]));
    if (got?.constructor !== Object || want === undefined) return got;
    return Object.fromEntries(Object.entries(got).map(([key, item]) => [key, near(item, want?.[key])]));
  };
  assert.deepEqual(near(actual, expected), expected);
}"""
_RUN_SCRIPT = """\
function runScript(args = [], stdin = "") {
  const script = require("node:url").fileURLToPath(new URL(FILE, import.meta.url));
  const options = { input: stdin, encoding: "utf8" };
  const ran = require("node:child_process").spawnSync(process.execPath, ["--no-warnings", script, ...args], options);
  process.stderr.write(ran.stderr);
  return { stdout: ran.stdout, stderr: ran.stderr, status: ran.status };
}"""
_OWN_FOLDER = """\
test.beforeEach(() => {
  const { copyFileSync, mkdtempSync } = require("node:fs");
  process.chdir(mkdtempSync(`${require("node:os").tmpdir()}/script-`));
  for (const name of DATA) copyFileSync(new URL(name, import.meta.url), name);
});"""


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    typed = language.name == "typescript"
    sources = language.sources(files)
    texts = dict(files.texts)
    if all(_is_module(code, language) for code in sources.values()):
        texts.setdefault("package.json", _PACKAGE)
    ending = ("." if texts.get("package.json") == _PACKAGE else ".m") + ("ts" if typed else "js")
    stem = PurePosixPath(files.main).stem
    path = free_path(stem, f".test{ending}", texts) if suite else free_path("calls", ending, texts)

    homes = dict.fromkeys(interface.names, files.main)
    for home, code in reversed(sources.items()):
        defined = {name for unit in language.units(code) if unit.role != "type" for name in unit.binds}
        if home != files.main or interface.shape != "script":
            homes |= dict.fromkeys(
                defined & {*interface.names, *_exported(code, language)} - {"default"}, home
            )
    free = suite.free if suite else {*homes, *[language.script_runner] * (interface.shape == "script")}
    wanted = {name: home for name, home in homes.items() if name in free or name == interface.name}
    head = [
        line
        for home in dict.fromkeys(wanted.values())
        for line in _loading(home, sources[home], sorted(n for n in wanted if wanted[n] == home), language)
    ]
    if "assertClose" in free:
        head.append(_CLOSE if typed else _CLOSE.replace(": any", ""))
    if language.script_runner in free:
        head.append(_RUN_SCRIPT.replace("FILE", _specifier(files.main)))
        data = [f"./{name}" for name in files.texts if name not in sources and "/" not in name]
        head += [_OWN_FOLDER.replace("DATA", json.dumps(data))] * bool(suite)
    body = [*suite.helpers, *suite.tests] if suite else [f"export {{ {', '.join(sorted(free))} }};"]
    needed = {*free, *(words("\n".join(head)) & {"assert", "test"} if suite else ())}
    taken = {name for part in body for unit in language.units(part) for name in unit.binds}
    imports = {name: line for name, line in _PROVIDED.items() if name in needed - taken - set(wanted)}
    imports |= suite.imports if suite else {}
    loads = [line for line in head if line.startswith("import ")]
    head = [part for part in head if part not in loads]
    if "require" not in taken and "require(" in "".join([*head, *body]):
        imports["createRequire"] = 'import { createRequire } from "node:module";'
        head.insert(0, _REQUIRE)
    top = "\n".join([*_joined(imports.values()), *loads])
    texts[path] = "\n\n".join(filter(None, [top, *head, *body])) + "\n"
    return Bundle(files=texts, code_file=files.main if suite else path, test_file=path)


def _is_module(code: str, language: Language) -> bool:
    return any(unit.node.type in ("export_statement", "import_statement") for unit in language.units(code))


def _exported(code: str, language: Language) -> dict[str, bool]:
    """Each name that the file offers, and whether it is the file's one default."""
    found: dict[str, bool] = {}
    for unit in language.units(code):
        if whole := re.match(r"export default |module\.exports ?= ?(?![\s{])", unit.text):
            found[unit.name or unit.text[whole.end() :].strip("; ")] = True
        elif re.match(r"export\b|(?:module\.)?exports\b", unit.text):
            found = dict.fromkeys(unit.binds or words(unit.text), False) | found
    return found


def _loading(path: str, code: str, names: list[str], language: Language) -> list[str]:
    exported, file = _exported(code, language), _specifier(path)
    default = [name for name in names if exported.get(name)]
    listed = ", ".join(name for name in names if name not in default)
    forms = [*default, *[f"{{ {listed} }}"] * bool(listed)]
    if _is_module(code, language):
        return [f"import {', '.join(forms)} from {file};"]
    if exported.keys() >= set(names):
        return [f"const {form} = require({file});" for form in forms]
    source = f'require("node:fs").readFileSync(new URL({file}, import.meta.url), "utf8")'
    if language.name == "typescript":
        source = f'require("node:module").stripTypeScriptTypes({source})'
    every = f"{{ {', '.join(names)} }}"
    return [
        f"// The file does not export these, so its text is run as a function.\n"
        f"const {every} = new Function(\n"
        f'  "require", "module", "exports",\n'
        f'  {source}.replace(/^#!.*/, "") + "\\nreturn {every};",\n'
        f")(require, {{ exports: {{}} }}, {{}});"
    ]


def _specifier(path: str) -> str:
    return json.dumps("./" + re.sub(r"[%#?]", lambda sign: f"%{ord(sign[0]):02X}", path), ensure_ascii=False)


def _joined(imports: Iterable[str]) -> list[str]:
    """One line for all the named imports of a module."""
    lines: dict[str, list[str]] = {}
    for line in sorted(imports, key=lambda line: line.rpartition(" from ")[2]):
        named = re.fullmatch(r"import \{ (.*) \} (from .*)", line)
        lines.setdefault(named[2] if named else line, []).extend([named[1]] if named else [])
    return [f"import {{ {', '.join(names)} }} {rest}" if names else rest for rest, names in lines.items()]
