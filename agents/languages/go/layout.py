"""The test file around the tests. Go refuses both a missing import and an unused one."""

import re
from collections.abc import Container, Mapping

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
// testMatches is like reflect.DeepEqual, but floats may be close, and nil is as good as empty.
func testMatches(got, want any) bool {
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
			if !testMatches(g.Index(i).Interface(), w.Index(i).Interface()) {
				return false
			}
		}
		if w.Kind() == reflect.Map {
			for _, key := range w.MapKeys() {
				if !key.Type().AssignableTo(g.Type().Key()) || !g.MapIndex(key).IsValid() ||
					!testMatches(g.MapIndex(key).Interface(), w.MapIndex(key).Interface()) {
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
        provided = {"testMatches": _MATCHES, language.script_runner: _RUN_SCRIPT}
        parts = [*suite.tests, *suite.helpers, *(provided[name] for name in provided if name in suite.free)]
        body, known = "\n\n".join(parts), dict(reversed(suite.imports))
        imports = _imports(_USUAL | known, _packages_in(body, known, language))
        texts[path] = _file(package_of(files.code) or "solution", imports, body)
    return Bundle(files=texts, code_file=files.main, test_file=path)


def whole_file(code: str, language: Language) -> str:
    """A fragment below the package clause and the imports that it lacks. A whole file stays as it is."""
    if package_of(code):
        return code
    units, body = language.units(code), code.strip("\n")
    if units and all(unit.role == "other" for unit in units) and not all(unit.binds for unit in units):
        body = "func main() {\n" + language.indented(body, "\t") + "\n}"
    units = language.units(body)
    lacking = _packages_in(body, (), language) - {name for unit in units for name in unit.binds}
    package = "main" if any(unit.name == "main" for unit in units) else "solution"
    return _file(package, _imports(_USUAL, lacking), body)


def package_of(code: str) -> str | None:
    found = re.search(r"(?m)^\ufeff?package (\w+)", code)
    return found[1] if found else None


def _file(package: str, imports: str, body: str) -> str:
    return "\n\n".join(filter(None, [f"package {package}", imports, body])) + "\n"


def _imports(lines: Mapping[str, str], names: set[str]) -> str:
    specs = sorted(lines[name].removeprefix("import ") for name in names & lines.keys())
    if len(specs) > 1:
        return "import (\n" + "".join(f"\t{spec}\n" for spec in specs) + ")"
    return f"import {specs[0]}" if specs else ""


def _packages_in(code: str, imported: Container[str], language: Language) -> set[str]:
    """The names before a dot that are no variables of their own function."""
    found = set()
    for unit in language.units(code):
        owners, variables = set(), set[str]()
        for node in walk(unit.node):
            if node.type in ("selector_expression", "qualified_type"):
                owners.add(text(field(node, "operand") or field(node, "package")))
            elif node.type in ("short_var_declaration", "range_clause"):
                variables.update(map(text, children(field(node, "left"))))
            elif node.type in ("var_spec", "parameter_declaration"):
                variables.update(map(text, node.children_by_field_name("name")))
        # In `url, err := url.Parse(text)` the name is both a variable and a package.
        both = {name for name in owners & variables if name in imported and f":= {name}." in unit.text}
        found |= (owners - variables) | both
    return found
