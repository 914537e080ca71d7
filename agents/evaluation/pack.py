"""HumanEvalPack's programs and tests, which need work before they run under each language's own runner."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from agentcoder.agents.evaluation import hidden
from agentcoder.agents.evaluation.problem import HiddenTests
from agentcoder.sandbox.protocol import Bundle


@dataclass(frozen=True)
class Port:
    """The data set in one language."""

    language: str
    definition: str  # a pattern that finds the names of top-level functions
    empty_body: str
    module: Callable[[str, str], str]  # the published source and its entry point -> a whole file
    tests: Callable[[str, str, str], HiddenTests]  # from the entry point, the reference and the test


def _javascript_module(source: str, name: str) -> str:
    return f"{source.strip()}\n\nexport {{ {name} }};\n"


def _javascript_tests(name: str, reference: str, test: str) -> HiddenTests:
    def beside(code: str) -> tuple[Bundle, list[str]]:
        files = {
            "package.json": '{"type": "module"}',
            "solution.js": code,
            "solution.test.js": hidden.harness("assertions.js"),
            "task.json": json.dumps({"name": name, "reference": reference, "source": test}),
        }
        return Bundle(files=files, code_file="solution.js", test_file="solution.test.js"), ["hidden"]

    return beside


_GO_PACKAGES = (
    *("bytes", "crypto/md5", "encoding/hex", "errors", "fmt", "math", "math/rand", "reflect", "regexp"),
    *("sort", "strconv", "strings", "testing", "time", "unicode"),
)
_GO_IMPORTS = re.compile(r"^(?:package \w+|import \(.*?\))\s*", re.MULTILINE | re.DOTALL)
_GO_TEXT = re.compile(r'//.*|"(?:\\.|[^"\\\n])*"')
_GO_FUNCTION = re.compile(r"^func (\w+)\(.*?^}", re.MULTILINE | re.DOTALL)
# The tests use one method of testify, which the sandbox does not hold.
_GO_ASSERT = """
type hiddenAssert struct{ t *testing.T }

func (a hiddenAssert) Equal(want, got any, _ ...any) {
\tif !reflect.DeepEqual(want, got) {
\t\ta.t.Fatalf("got %#v, want %#v", got, want)
\t}
}
"""


def _go_file(source: str, package: str) -> str:
    """Go refuses both missing and unused imports, and the published lists have both."""
    source = _GO_IMPORTS.sub("", source)
    used = set(re.findall(r"\b(\w+)\.[A-Z]", _GO_TEXT.sub("", source)))
    imports = "".join(f'import "{path}"\n' for path in _GO_PACKAGES if path.rpartition("/")[2] in used)
    return f"package {package}\n\n{imports}\n{source.strip()}\n"


def _go_tests(name: str, reference: str, test: str) -> HiddenTests:
    def beside(code: str) -> tuple[Bundle, list[str]]:
        helpers = [
            found[0]
            for found in _GO_FUNCTION.finditer(reference)
            if found[1] != name and f"{found[1]}(" in test and f"func {found[1]}(" not in code
        ]
        source = "\n".join([test.replace("assert.New(t)", "hiddenAssert{t}"), *helpers, _GO_ASSERT])
        package = re.search(r"^package (\w+)", code, re.MULTILINE)
        files = {
            "go.mod": "module solution\n\ngo 1.22\n",
            "solution.go": code,
            "solution_test.go": _go_file(source, package[1] if package else "solution"),
        }
        names = re.findall(r"^func (Test\w*)", test, re.MULTILINE)
        return Bundle(files=files, code_file="solution.go", test_file="solution_test.go"), names

    return beside


# The publisher's own harness adds these to every program.
_CPP_HEADERS = "algorithm climits cmath cstdio cstdlib cstring iostream map set string vector"


def _cpp_file(source: str, name: str) -> str:
    lacking = [header for header in _CPP_HEADERS.split() if f"<{header}>" not in source]
    return "".join(f"#include <{header}>\n" for header in lacking) + source.strip() + "\n"


def _cpp_tests(name: str, reference: str, test: str) -> HiddenTests:
    source = _cpp_file(f"using namespace std;\n{test}", name)
    return _beside("solution.cpp", "test_solution.cpp", f'#include "solution.cpp"\n{source}', ["main"])


def _java_tests(name: str, reference: str, test: str) -> HiddenTests:
    imports = "".join(re.findall(r"^import .*\n", reference, re.MULTILINE))
    method = "@org.junit.jupiter.api.Test void hidden() throws Exception { Main.main(null); }"
    suite = f"class SolutionTest {{ {method} }}"
    source = f"import java.util.*;\n{imports}{test.replace('public class Main', 'class Main')}\n{suite}\n"
    return _beside("Solution.java", "SolutionTest.java", source, ["hidden"])


def _rust_file(source: str, name: str) -> str:
    """Every program is published with an empty `main` and three crates, which few of them use."""
    source = re.sub(r"^(?:fn main\(\) ?\{\}|use (?:rand|regex|md5)\b.*)\n", "", source, flags=re.MULTILINE)
    crates = {"Regex::": "use regex::Regex;\n", "rand::": "use rand::Rng;\n"}
    return "".join(line for use, line in crates.items() if use in source) + source.strip() + "\n"


def _rust_tests(name: str, reference: str, test: str) -> HiddenTests:
    names = re.findall(r"#\[test\]\s*fn (\w+)", test)
    return _beside("solution.rs", "solution_test.rs", f'include!("solution.rs");\n{test}', names)


def _beside(code_file: str, test_file: str, test: str, names: list[str]) -> HiddenTests:
    return lambda code: (
        Bundle(files={code_file: code, test_file: test}, code_file=code_file, test_file=test_file),
        names,
    )


PORTS = {
    "Python": Port("python", r"^def (\w+)", "", lambda source, name: source, hidden.assertions),
    "JavaScript": Port(
        "javascript", r"^(?:const|function) (\w+)", "}", _javascript_module, _javascript_tests
    ),
    "Go": Port("go", r"^func (\w+)", "}", lambda source, name: _go_file(source, "solution"), _go_tests),
    "CPP": Port("cpp", r"^\w[\w<>, *&:]*?(\w+) ?\(.*\)\s*\{", "}", _cpp_file, _cpp_tests),
    "Java": Port("java", r"^ +public .*?(\w+) ?\(", "    }\n}", lambda source, name: source, _java_tests),
    "Rust": Port("rust", r"^(?:pub )?fn (\w+)", "}", _rust_file, _rust_tests),
}
