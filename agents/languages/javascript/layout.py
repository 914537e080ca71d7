"""The test file around the tests: it loads the code in the code's own module system."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from agentcoder.agents.files import Files
from agentcoder.agents.languages.javascript import compiler
from agentcoder.agents.languages.javascript.modules import DEFAULT, is_enum, is_module
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_PACKAGE = '{\n  "type": "module",\n  "scripts": { "test": "node --test" }\n}\n'
_MEMBERS = {
    "child_process": "spawnSync",
    "fs": "cpSync mkdtempSync readFileSync",
    "module": "createRequire registerHooks stripTypeScriptTypes",
    "os": "tmpdir",
    "test": "after afterEach before beforeEach it mock",
    "url": "fileURLToPath",
    "vm": "compileFunction",
}
_PROVIDED = {
    "assert": 'import assert from "node:assert/strict";',
    "test": 'import test from "node:test";',
    **{
        name: f'import {{ {name} }} from "node:{module}";'
        for module in _MEMBERS
        for name in _MEMBERS[module].split()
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
  const script = fileURLToPath(new URL(FILE, import.meta.url));
  const options = { input: stdin, encoding: "utf8" };
  const ran = spawnSync(process.execPath, ["--no-warnings", script, ...args], options);
  process.stderr.write(ran.stderr);
  return { stdout: ran.stdout, stderr: ran.stderr, status: ran.status };
}"""
_OWN_FOLDER = """\
beforeEach(() => {
  process.chdir(mkdtempSync(`${tmpdir()}/script-`));COPIES
});"""
_COPIES = "\n  for (const name of DATA) cpSync(`${import.meta.dirname}/${name}`, name);"
_AS_FUNCTION = """\
// The file does not export these, so its text is run as a function.
const { NAMES } = ((file) => {
  const source = `${SOURCE.replace(/^#!/, "//")}\\nreturn { NAMES };`;
  const run = compileFunction(source, ["require", "module", "exports"], { filename: file.href });
  return run(createRequire(file), { exports: {} }, {});
})(new URL(FILE, import.meta.url));"""
_EXPOSED = """\
// The module does not export these, so they are added to its exports as it loads.
const { NAMES } = await (async (file) => {
  const hooks = registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      const source = `${loaded.source}\\nexport const exposed = { NAMES };`;
      return url.includes("?exposed") ? { ...loaded, source } : loaded;
    },
  });
  return (await import(`${file}?exposed`).finally(() => hooks.deregister())).exposed;
})(FILE);"""


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    texts, sources = dict(files.texts), language.sources(files)
    if all(is_module(language, code) for code in sources.values()):
        texts.setdefault("package.json", _PACKAGE)
    ending = language.extensions[0 if texts.get("package.json") == _PACKAGE else 1]
    stem = PurePosixPath(files.main).stem
    path = free_path(stem, f".test{ending}", texts) if suite else free_path("calls", ending, texts)

    homes = _homes(language, files, interface)
    offered = {name for name, home in homes.items() if name in language.exports(sources[home])}
    enums = {unit.name for unit in language.units(files.code) if is_enum(unit)} & homes.keys()
    free = set(suite.free if suite else offered | enums | {language.script_runner})
    wanted = {name: home for name, home in homes.items() if name in free or name == interface.name}
    head = [
        part
        for home in sorted(set(wanted.values()))
        for part in _loading(language, home, sources[home], sorted(n for n in wanted if wanted[n] == home))
    ]
    head += _helpers(language, files, free - wanted.keys(), for_tests=bool(suite))
    body = (
        [*suite.helpers, *suite.tests] if suite else [f"export {{ {', '.join(sorted({*free, *wanted}))} }};"]
    )
    texts[path] = _file(language, dict(reversed(suite.imports)) if suite else {}, head, body)
    if language.name == "typescript" and compiler.is_needed(language, texts):
        texts[compiler.HOOK] = compiler.source(compiler.HOOK)
        if "package.json" in texts.keys() - files.texts.keys():
            texts["package.json"] = _PACKAGE.replace("node ", f"node --import ./{compiler.HOOK} ")
    return Bundle(files=texts, code_file=files.main if suite else path, test_file=path)


def _homes(language: Language, files: Files, interface: Interface) -> dict[str, str]:
    """The file of each name that tests may use. Importing a script would run it."""
    homes = dict.fromkeys({interface.name} & {*interface.names}, files.main)
    for path, code in reversed(language.sources(files).items()):
        if path != files.main or interface.shape != "script":
            units = (unit for unit in language.units(code) if unit.role not in ("type", "import"))
            defined = {name for unit in units for name in unit.binds}
            enums = {unit.name for unit in language.units(code) if is_enum(unit)}
            homes |= dict.fromkeys({*language.exports(code), *enums, *defined & {*interface.names}}, path)
    return homes


def _loading(language: Language, path: str, code: str, names: list[str]) -> list[str]:
    """The statements that get these names from a file."""
    exported, file, typed = language.exports(code), _specifier(path), language.name == "typescript"
    module = is_module(language, code) or path.endswith((".mjs", ".mts"))
    if not exported.keys() >= set(names) or (typed and not module):
        source = 'readFileSync(file, "utf8")'
        source = f"stripTypeScriptTypes({source}, {{ sourceUrl: file.href }})" if typed else source
        loader = (_EXPOSED if module else _AS_FUNCTION).replace("SOURCE", source)
        return [loader.replace("NAMES", ", ".join(names)).replace("(FILE", f"({file}")]
    forms = [name for name in names if exported[name] == DEFAULT]
    alias = "{} as {}" if module else "{}: {}"
    if listed := [n if exported[n] == n else alias.format(exported[n], n) for n in names if n not in forms]:
        forms.append(f"{{ {', '.join(listed)} }}")
    return [f"import {form} from {file};" if module else f"const {form} = require({file});" for form in forms]


def _helpers(language: Language, files: Files, free: set[str], *, for_tests: bool) -> Iterator[str]:
    if "assertClose" in free:
        yield _CLOSE if language.name == "typescript" else _CLOSE.replace(": any", "")
    if language.script_runner in free:
        yield _RUN_SCRIPT.replace("FILE", _specifier(files.main))
    if language.script_runner in free and for_tests:
        data = [path for path in files.texts if not path.endswith(language.extensions)]
        yield _OWN_FOLDER.replace("COPIES", _COPIES.replace("DATA", json.dumps(data)) if data else "")


def _file(language: Language, imports: dict[str, str], head: list[str], body: list[str]) -> str:
    """Imports, then what is required, then our own helpers and the tests."""
    parts = [*head, *body]
    loads = [part for part in parts if part.startswith("import ")]
    requires = [part for part in parts if re.fullmatch(r"(?:const|let|var) [^=]+= require\(.*", part)]
    rest = [part for part in parts if part not in {*loads, *requires}]
    units = [unit for part in (*parts, *imports.values()) for unit in language.units(part)]
    lacking = {name for unit in units for name in unit.needs} - {
        name for unit in units for name in unit.binds
    }
    if "require" in lacking:
        requires.insert(0, _REQUIRE)
        lacking.add("createRequire")
    imports = {name: _PROVIDED[name] for name in lacking & _PROVIDED.keys()} | imports
    top = ["\n".join([*_joined(imports.values()), *loads]), "\n".join(requires)]
    return "\n\n".join(filter(None, [*top, *rest])) + "\n"


def _specifier(path: str) -> str:
    return json.dumps("./" + re.sub(r"[%#?]", lambda sign: f"%{ord(sign[0]):02X}", path), ensure_ascii=False)


def _joined(imports: Iterable[str]) -> list[str]:
    """One line for all the named imports of a module."""
    lines: dict[str, list[str]] = {}
    for line in sorted(imports, key=lambda line: (line.rpartition(" from ")[2], line)):
        named = re.fullmatch(r"import \{ (.*) \} (from .*)", line)
        lines.setdefault(named[2] if named else line, []).extend([named[1]] if named else [])
    return [f"import {{ {', '.join(names)} }} {rest}" if names else rest for rest, names in lines.items()]
