"""The test file around the tests: one crate with the code, so that they reach what is not `pub`."""

from pathlib import PurePosixPath

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.literals import quoted
from agentcoder.agents.languages.naming import free_path, snake_case
from agentcoder.agents.languages.syntax import field, walk, words
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_COLLECTIONS = {"HashMap", "HashSet", "BTreeMap", "BTreeSet", "VecDeque", "BinaryHeap"}
_RUN_SCRIPT = """\
struct Ran {
    out: String,
    status: i32,
}

/// What the program prints on this input. A panic or a crash fails the test.
fn run_script(input: &str, arguments: &[&str]) -> Ran {
    use std::{io::Write, process::{Command, Stdio}};
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(arguments)
        .env("RUN_AS_SCRIPT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut pipe, input) = (child.stdin.take().unwrap(), input.to_string());
    std::thread::spawn(move || pipe.write_all(input.as_bytes()));
    let ran = child.wait_with_output().unwrap();
    let errors = String::from_utf8_lossy(&ran.stderr).replace('\\n', " ");
    match ran.status.code() {
        Some(101) | None => panic!("{} ({})", errors.split("note: run").next().unwrap().trim(), ran.status),
        Some(status) => Ran { out: String::from_utf8_lossy(&ran.stdout).into(), status },
    }
}

// Runs before the tests would, and lets their binary stand in for the program.
#[used]
#[cfg_attr(target_os = "linux", link_section = ".init_array")]
#[cfg_attr(target_os = "macos", link_section = "__DATA,__mod_init_func")]
#[cfg_attr(windows, link_section = ".CRT$XCU")]
static AS_SCRIPT: extern "C" fn() = {
    extern "C" fn start() {
        use std::{io::Write, process::{exit, ExitCode, Termination}};
        if std::env::var_os("RUN_AS_SCRIPT").is_some() {
            let ended = std::panic::catch_unwind(|| main().report()).ok();
            let _ = std::io::stdout().flush();
            exit((0..=255).find(|&status| ended == Some(ExitCode::from(status))).unwrap_or(101).into());
        }
    }
    start
};"""


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    main = PurePosixPath(files.main)
    path = free_path(str(main.with_name(snake_case(main.stem) or "solution")), "_test.rs", files.texts)
    runner = _RUN_SCRIPT * (interface.shape == "script")
    if runner and "main" not in words(files.code):
        runner += "\n\nfn main() {}"
    if suite is None:
        texts = files.texts | {files.main: f"{files.code}\n{runner}"}
        return Bundle(files=texts, code_file=files.main, test_file=path)
    taken = {name for unit in language.units(files.code) for name in unit.binds}
    given = dict(reversed(suite.imports))
    imports = {line for name, line in given.items() if name not in taken and line.startswith("use std::")}
    if suite.free & (_COLLECTIONS - taken):
        imports.add("use std::collections::*;")
    parts = [_code(files, language), "\n".join(sorted(imports)), *suite.helpers, *suite.tests, runner]
    source = "\n\n".join(filter(None, parts)) + "\n"
    return Bundle(files=files.texts | {path: source}, code_file=files.main, test_file=path)


def _code(files: Files, language: Language) -> str:
    """`include!` refuses a file with `#![...]` or `//!`, so the tests of such a file go below a copy."""
    nodes = language.parse(files.code).children
    if any(node.type == "inner_attribute_item" or field(node, "inner") for node in nodes):
        return (
            f"{files.code.rstrip()}\n\n// Above is a copy of {quoted(files.main)}, and below are its tests."
        )
    return f"include!({quoted(PurePosixPath(files.main).name)});"


def whole_file(code: str, language: Language) -> str:
    """Loose statements in a `main`, and a puzzle's methods beside their type."""
    units = [unit for unit in language.units(code) if unit.role != "import"]
    statements = [unit for unit in units if unit.node.type in ("let_declaration", "expression_statement")]
    if statements and not any(node.type == "fn" for node in walk(language.parse(code))):
        return "fn main() {\n" + language.indented(code.strip("\n"), "    ") + "\n}\n"
    if any(unit.name == "Solution" for unit in units) and not any("Solution" in unit.binds for unit in units):
        return f"struct Solution;\n\n{code}"
    return code
