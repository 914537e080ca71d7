"""The class around the tests, and the one around a pasted method."""

import re
from pathlib import PurePosixPath
from string import Template

from tree_sitter import Node

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.languages.outline import has_main
from agentcoder.agents.languages.syntax import children, edited, field, text, walk, words
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

CLASSES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_PACKAGES = {
    "java.io": "IOException File BufferedReader InputStreamReader PrintStream ByteArrayOutputStream",
    "java.math": "BigInteger BigDecimal RoundingMode",
    "java.nio.file": "Files Path",
    "java.time": "LocalDate LocalDateTime LocalTime Duration Instant",
    "java.util": "List ArrayList LinkedList Map HashMap TreeMap LinkedHashMap Set HashSet TreeSet Arrays "
    "Collections Collection Comparator Deque ArrayDeque Queue PriorityQueue Stack Optional Objects Random "
    "Scanner Iterator NoSuchElementException InputMismatchException EmptyStackException",
    "java.util.function": "Function BiFunction Predicate Supplier Consumer",
    "java.util.stream": "Collectors IntStream Stream",
}
_JUNIT = ["import static org.junit.jupiter.api.Assertions.*;", "import org.junit.jupiter.api.*;"]
_MAIN = "public static void main(String[] args) throws Exception"
_RAN = "record Ran(String out, int status) {}"
_START = """\
/** Loads the program afresh, so that its static fields start anew and see the current input. */
static void startProgram(String... arguments) throws Exception {
    java.net.URL[] classes = {$suite.class.getProtectionDomain().getCodeSource().getLocation()};
    var loader = new java.net.URLClassLoader(classes, ClassLoader.getPlatformClassLoader());
    var main = loader.loadClass("$program").getMethod("main", String[].class);
    main.setAccessible(true);
    try {
        main.invoke(null, (Object) arguments);
    } catch (java.lang.reflect.InvocationTargetException crash) {
        if (crash.getCause() instanceof Error error) throw error;
        throw (Exception) crash.getCause();
    }
}"""
_RUN_HERE = """\
/** What the program prints on this input. An exception that it does not catch fails the test. */
static Ran runScript(String input, String... arguments) {
    var in = System.in;
    var out = System.out;
    var printed = new ByteArrayOutputStream();
    System.setIn(new java.io.ByteArrayInputStream(input.getBytes()));
    System.setOut(new PrintStream(printed, true));
    try {
        startProgram(arguments);
    } catch (Exception error) {
        throw error instanceof RuntimeException crash ? crash : new RuntimeException(error);
    } finally {
        System.setIn(in);
        System.setOut(out);
    }
    return new Ran(printed.toString(), 0);
}"""
_RUN_APART = """\
/** What the program prints on this input. It calls System.exit, so it gets a process of its own. */
static Ran runScript(String input, String... arguments) {
    try {
        var classes = Path.of($suite.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of("-cp", classes.toString(), "$program"));
        command.addAll(List.of(arguments));
        File in = Files.writeString(Files.createTempFile("in", ""), input).toFile();
        Path errors = Files.createTempFile("errors", "");
        var process = new ProcessBuilder(command).redirectInput(in).redirectError(errors.toFile()).start();
        Ran ran = new Ran(new String(process.getInputStream().readAllBytes()), process.waitFor());
        String trace = Files.readString(errors);
        if (trace.contains("Exception in thread")) throw new IllegalStateException(trace);
        return ran;
    } catch (IOException | InterruptedException | java.net.URISyntaxException error) {
        throw new IllegalStateException(error);
    }
}"""


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    main = PurePosixPath(files.main)
    path = free_path(str(main.with_name(re.sub(r"[^\w$]", "_", main.stem))), "Test.java", files.texts)
    name = PurePosixPath(path).stem
    parts = [*suite.helpers, *suite.tests] if suite else []
    if is_script := interface.shape == "script":
        exits = any("System.exit" in code for code in language.sources(files).values())
        names = {"suite": name, "program": qualified(_program(files, language), files.code)}
        start = _START if "main" in words(files.code) else "static void startProgram(String... none) {}"
        parts += [
            Template(one).substitute(names) for one in (_RAN, _RUN_APART if exits else _RUN_HERE, start)
        ]
    body = language.indented("\n\n".join(parts), "    ")
    own = {unit.name for code in language.sources(files).values() for unit in language.units(code)}
    if "Test" in own:  # which hides JUnit's
        body = re.sub(r"@Test\b", "@org.junit.jupiter.api.Test", body)
    given = (line for key, line in suite.imports if key not in ("package", *own)) if suite else ()
    imports = {*_imports(words(body) if suite else None), *filter(_is_usual, given), *_JUNIT * bool(suite)}
    package = package_of(files.code)
    head = [f"package {package};"] * bool(package) + ["\n".join(sorted(imports))]
    source = "\n\n".join([*head, f"class {name} {{\n{body}\n}}"]) + "\n"
    scope = path if is_script and not suite else files.main
    return Bundle(files=files.texts | {path: source}, code_file=scope, test_file=path)


def whole_file(code: str, language: Language) -> str:
    """A fragment in a class, below the imports that it lacks. A whole file stays as it is."""
    units = language.units(code)
    own = [unit for unit in units if unit.role != "import"]
    if not own or re.search(r"(?m)^[\w \t]*\b(?:class|interface|enum|record)\s+\w", code):
        is_puzzle = own == list(units) and any(unit.name == "Solution" for unit in units)
        return "\n".join([*_imports(words(code)), "", code]).lstrip("\n") if is_puzzle else code
    imports = [unit for unit in units if unit.role == "import"]
    # No test could call a private method.
    marks = (node for unit in own if unit.role == "function" for node in walk(unit.node, stop_at=("block",)))
    hidden = [(node, "/* private */") for node in marks if node.type == "private"]
    body = edited(code, [*hidden, *((unit.node, "") for unit in imports)]).strip("\n")
    if not language.outermost(language.parse(code)) or all(unit.role == "other" for unit in own):
        body = f"{_MAIN} {{\n{language.indented(body, '    ')}\n}}"
    name = "Main" if "main" in words(body) else "Solution"
    head = "\n".join(dict.fromkeys([*(unit.text for unit in imports), *_imports(words(body))]))
    return f"{head}\n\npublic class {name} {{\n{language.indented(body, '    ')}\n}}\n".lstrip("\n")


def modifiers(declaration: Node) -> set[str]:
    """With the names of its annotations."""
    marks = (mark for part in children(declaration) if part.type == "modifiers" for mark in part.children)
    return {text(field(mark, "name") or mark).rpartition(".")[2] for mark in marks}


def package_of(code: str) -> str | None:
    found = re.search(r"(?m)^\ufeff?package +([\w.]+) *;", code)
    return found[1] if found else None


def qualified(name: str, code: str) -> str:
    return ".".join(filter(None, (package_of(code), name)))


def _program(files: Files, language: Language) -> str:
    """The class with `main`."""
    classes = (unit for unit in language.units(files.code) if unit.role == "class")
    return next(
        (unit.name for unit in classes if has_main(unit.text, language)), PurePosixPath(files.main).stem
    )


def _imports(names: set[str] | None) -> list[str]:
    """Those that these names need, or all. A whole package gives way to the code's own classes."""
    needed = (package for package, gives in _PACKAGES.items() if names is None or names & {*gives.split()})
    return [f"import {package}.*;" for package in needed]


def _is_usual(line: str) -> bool:
    """A class that is in no package cannot be imported, and JUnit 4 would hide JUnit 5."""
    return bool(re.match(r"import (?:static )?(?:javax?\.|org\.junit\.jupiter\.api\.[a-z])", line))
