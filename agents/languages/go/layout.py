"""The test file around the tests. Go refuses both a missing import and an unused one."""

import re
from collections.abc import Mapping, Sequence

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.languages.syntax import children, field, text, walk
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_STANDARD = """
    bufio bytes cmp container/heap container/list context crypto/md5 crypto/sha1 crypto/sha256
    encoding/base64 encoding/binary encoding/csv encoding/hex encoding/json errors flag fmt io log maps
    math math/big math/bits math/rand net/http net/http/httptest net/url os os/exec path/filepath reflect
    regexp runtime slices sort strconv strings sync sync/atomic testing time unicode unicode/utf8
"""
_USUAL = {path.rpartition("/")[2]: f'import "{path}"' for path in _STANDARD.split()}
_MODULE = "module solution\n\ngo 1.22\n"
_MATCHES = """\
// Like reflect.DeepEqual, but floats may be close, and nil is as good as empty.
func matches(got, want any) bool {
	g, w := reflect.ValueOf(got), reflect.ValueOf(want)
	holds := func(v reflect.Value) bool {
		return v.Kind() == reflect.Slice || v.Kind() == reflect.Array || v.Kind() == reflect.Map
	}
	switch {
	case want == nil:
		return got == nil || g.Kind() == reflect.Pointer && g.IsNil() || holds(g) && g.Len() == 0
	case holds(g) && holds(w):
		if g.Len() != w.Len() || (g.Kind() == reflect.Map) != (w.Kind() == reflect.Map) {
			return false
		}
		for i := 0; w.Kind() != reflect.Map && i < w.Len(); i++ {
			if !matches(g.Index(i).Interface(), w.Index(i).Interface()) {
				return false
			}
		}
		if w.Kind() == reflect.Map {
			for _, key := range w.MapKeys() {
				if !key.Type().AssignableTo(g.Type().Key()) || !g.MapIndex(key).IsValid() ||
					!matches(g.MapIndex(key).Interface(), w.MapIndex(key).Interface()) {
					return false
				}
			}
		}
		return true
	case g.CanFloat() && (w.CanFloat() || w.CanInt()):
		number := w.Convert(reflect.TypeOf(0.0)).Float()
		return math.Abs(g.Float()-number) <= math.Min(1e-6*math.Abs(number)+1e-12, 1e-3)
	case (g.CanInt() || g.CanUint()) && (w.CanInt() || w.CanUint()):
		return fmt.Sprintf("%d", got) == fmt.Sprintf("%d", want)
	}
	return reflect.DeepEqual(got, want)
}"""
_RUN_SCRIPT = """\
// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_SCRIPT") == "" {
		os.Exit(m.Run())
	}
	main()
}

// runScript gives what the program prints, and its exit status.
func runScript(stdin string, args ...string) (stdout string, status int) {
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), "RUN_AS_SCRIPT=1")
	command.Stdin, command.Stderr = strings.NewReader(stdin), os.Stderr
	output, _ := command.Output()
	return string(output), command.ProcessState.ExitCode()
}"""


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    path = free_path(files.main.removesuffix(".go"), "_test.go", files.texts)
    texts = {"go.mod": _MODULE} | files.texts
    if suite:
        provided = {"matches": _MATCHES, language.script_runner: _RUN_SCRIPT}
        parts = [*suite.tests, *suite.helpers, *(provided[name] for name in provided if name in suite.free)]
        texts[path] = _file(_package(files.code) or "solution", parts, suite.imports, language)
    return Bundle(files=texts, code_file=files.main, test_file=path)


def whole_file(code: str, language: Language) -> str:
    """A fragment, or emptied code, with the package and the imports that it needs. A whole file stays."""
    units = language.units(code)
    known = {
        name: line
        for unit in units
        if unit.role == "import"
        for name, line in language.imports(unit.node).items()
    }
    if _package(code) and _used(code, known, language) >= known.keys() - {"_", "."}:
        return code
    parts = [unit.documented for unit in units if unit.role != "import"]
    package = _package(code) or ("main" if any(unit.name == "main" for unit in units) else "solution")
    return _file(package, parts, known, language)


def _package(code: str) -> str | None:
    found = re.search(r"(?m)^\ufeff?package (\w+)", code)
    return found[1] if found else None


def _file(package: str, parts: Sequence[str], known: Mapping[str, str], language: Language) -> str:
    body, every = "\n\n".join(parts), _USUAL | dict(known)
    specs = sorted(
        every[name].removeprefix("import ") for name in _used(body, known, language) & every.keys()
    )
    imports = (
        f"import {specs[0]}" if len(specs) == 1 else "import (\n" + "".join(f"\t{s}\n" for s in specs) + ")"
    )
    return "\n\n".join(filter(None, [f"package {package}", imports if specs else "", body])) + "\n"


def _used(code: str, known: Mapping[str, str], language: Language) -> set[str]:
    """The names before a dot that are no variables of their own function."""
    used = set()
    for unit in language.units(code):
        nodes = list(walk(unit.node))
        owners = {
            text(field(n, "operand") or field(n, "package"))
            for n in nodes
            if n.type in ("selector_expression", "qualified_type")
        }
        variables = {
            text(part)
            for n in nodes
            for part in children(field(n, "left"))
            if n.type in ("short_var_declaration", "range_clause")
        }
        variables |= {
            text(part)
            for n in nodes
            if n.type in ("var_spec", "parameter_declaration")
            for part in n.children_by_field_name("name")
        }
        # In `url, err := url.Parse(text)` the name is both a variable and a package.
        used |= {
            name for name in owners if name not in variables or (name in known and f":= {name}." in unit.text)
        }
    return used
