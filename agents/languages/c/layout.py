"""The test file around the tests: one program, which includes the code as it is."""

import posixpath
import re
from pathlib import PurePosixPath

from tree_sitter import Node

from agentcoder.agents.files import Files
from agentcoder.agents.languages.c.headers import includes
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path, snake_case
from agentcoder.agents.languages.outline import name_of
from agentcoder.agents.languages.syntax import field, parameters, text, walk, words
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_POSIX_WORDS = words("access alarm close dup kill link nice pause pipe read signal sleep sync wait write")
# Under a macro's name, `main` would lose the `return 0` that it may leave unsaid.
_SYMBOLS = """\
// The program's main keeps its name, and only the linker knows it by another.
#define QUOTED(text) #text
#define SYMBOL(prefix, name) __asm__(QUOTED(prefix) name)
{header} SYMBOL(__USER_LABEL_PREFIX__, "program_main");"""
_RUN = """\
// Runs the program on the input in given[0], with the rest as its arguments. A crash ends the test too.
static char *output_of(const char **given, int *status) {
    FILE *input = tmpfile(), *output = tmpfile();
    fputs(given[0], input);
    rewind(input);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        int count = 0;
        for (given[0] = "program"; given[count];) count++;
        dup2(fileno(input), 0);
        dup2(fileno(output), 1);
        exit(start_program(count, given));
    }
    waitpid(child, status, 0);
    if (WIFSIGNALED(*status)) raise(WTERMSIG(*status));
    *status = WEXITSTATUS(*status);
    fseek(output, 0, SEEK_END);
    size_t size = ftell(output);
    char *printed = (char *)calloc(size + 1, 1);
    rewind(output);
    fread(printed, 1, size, output);
    fclose(input);
    fclose(output);
    return printed;
}"""
_RUN_SCRIPT = {
    "c": """\
typedef struct { char *out; int status; } script_result;

static script_result result_of_script(const char **given) {
    script_result ran;
    ran.out = output_of(given, &ran.status);
    return ran;
}

#define run_script(...) result_of_script((const char *[]){__VA_ARGS__, NULL})""",
    "cpp": """\
struct script_result { std::string out; int status; };

template <typename... Texts>
script_result run_script(const std::string &input = "", const Texts &...arguments) {
    script_result ran;
    auto run = [&](const auto &...texts) {
        const char *given[] = {texts.c_str()..., nullptr};
        ran.out = output_of(given, &ran.status);
    };
    run(input, std::string(arguments)...);
    return ran;
}""",
}
_CLOSE = """\
template <typename Got, typename Want>
bool test_close(const Got &got, const Want &want) {
    if constexpr (requires { got.begin(); }) {
        auto close = [](const auto &one, const auto &other) { return test_close(one, other); };
        return std::equal(got.begin(), got.end(), want.begin(), want.end(), close);
    } else if constexpr (requires { got.second; }) {
        return test_close(got.first, want.first) && test_close(got.second, want.second);
    } else if constexpr (requires { got * 0.5; }) {
        return std::fabs(got - want) <= std::min(1e-6 * std::fabs(want) + 1e-12, 1e-3);
    } else {
        return got == want;
    }
}"""
_APART = """\
// The code keeps state, so each test gets a process of its own.
static void test_apart(void (*test)(void)) {
    int status;
    pid_t child = fork();
    if (child == 0) {
        test();
        exit(0);
    }
    waitpid(child, &status, 0);
    if (status) exit(1);
}"""


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    stem = snake_case(PurePosixPath(files.main).stem) or "solution"
    path = free_path(f"test_{stem}" if suite else "calls", language.extensions[0], files.texts)
    is_script, parts = interface.shape == "script", list[str]()
    if is_script:
        parts = [_starter(files.code, language), _RUN, _RUN_SCRIPT[language.name]]
    if suite:
        apart = not is_script and _has_state(files, language)
        parts += [*[_CLOSE] * ("test_close" in suite.free), *suite.helpers, *suite.tests, *[_APART] * apart]
        parts.append(_main(suite, language, is_script=is_script, apart=apart))
    own = [line for _, line in suite.imports if '"' not in line] if suite else []
    # The code comes first, so that it gets no header that it forgot.
    head = [
        _code(files, language, is_script=is_script),
        _headers(files, interface, _used("\n".join(parts)), own, language),
        "\n".join(_namespaces(files, language)),
    ]
    texts = files.texts | {path: "\n\n".join(filter(None, [*head, *parts])) + "\n"}
    return Bundle(files=texts, code_file=files.main if suite else path, test_file=path)


def _headers(files: Files, interface: Interface, used: set[str], own: list[str], language: Language) -> str:
    """Those that the tests need, safe from a `#define size 9` or a `void pause()` in the code."""
    units = [unit for code in language.sources(files).values() for unit in language.units(code)]
    offered = {name for unit in language.units(interface.declaration) for name in unit.binds}
    macros = {unit.name for unit in units if unit.node.type.endswith("_def")} - offered
    ended = {name for name in macros if interface.shape == "script" or not name.isupper()} | {"NDEBUG"}
    defined = {name for unit in units for name in unit.binds} - ended
    lines = sorted({"#include <assert.h>", *includes(used - defined, language), *own})
    posix = [line for line in lines if re.search("unistd|wait|signal", line)]
    taken = sorted(defined & _POSIX_WORDS) if posix else []
    return "\n".join(
        [
            *(f"#undef {name}" for name in sorted(ended)),
            *(line for line in lines if line not in posix),
            *(f"#define {name} posix_{name}" for name in taken),
            *posix,
            *(f"#undef {name}" for name in taken),
        ]
    )


def _used(source: str) -> set[str]:
    """The words outside comments and strings."""
    return words(re.sub(r'//.*|"(?:\\.|[^"\\\n])*"', "", source))


def _code(files: Files, language: Language, *, is_script: bool) -> str:
    """Every source that no other includes, with each `main` out of the way."""
    sources, lines = language.sources(files), []
    included = {
        posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        for path, code in sources.items()
        for name in re.findall(r'(?m)^\s*# *include *"(.+?)"', code)
    }
    for number, (path, code) in enumerate(sources.items()):
        line = f'#include "{path}"'
        if path in included or (
            number and (path.endswith(language.headers) or _is_rival(code, files, language))
        ):
            continue
        if is_script and not number:
            lines += [_SYMBOLS.format(header=_main_header(code, language)), line]
        elif "main" in words(code):
            lines += [f"#define main program_main{'_' * number}", line, "#undef main"]
        else:
            lines.append(line)
    return "\n".join(lines or [f'#include "{files.main}"'])


def _is_rival(code: str, files: Files, language: Language) -> bool:
    """Whether it is another program, or another version, which defines some of the same functions."""
    one, other = (
        {name for unit in language.units(own) if field(unit.node, "body") for name in unit.binds}
        for own in (code, files.code)
    )
    return bool(one & other)


def _main_header(code: str, language: Language) -> str:
    """Read from the text, since the file may not parse."""
    found = re.search(r"(?m)^\s*(?:(int|void|signed|int32_t)\s+)?main\s*\(([\w\s,*\[\]]*)\)", code)
    kind = "void" if found and found[1] == "void" and language.name == "c" else "int"
    return f"{kind} main({' '.join(found[2].split()) if found else ''})"


def _starter(code: str, language: Language) -> str:
    header = _main_header(code, language)
    call = "main(count, (void *)given)" if "," in header else "main()"
    call = call.replace("void *", "const char **" if "const" in header else "char **")
    steps = f"return {call};" if header.startswith("int") else f"{call};\n    return 0;"
    steps = steps if "main" in _used(code) else "return 0;"
    return f"static int start_program(int count, const char **given) {{\n    {steps}\n}}"


def _main(suite: Suite, language: Language, *, is_script: bool, apart: bool) -> str:
    names = [unit.name for test in suite.tests for unit in language.units(test)]
    calls = "".join(f"    test_apart({name});\n" if apart else f"    {name}();\n" for name in names)
    header = "int main(void)"
    if is_script:
        header = 'int run_tests(void) SYMBOL(__USER_LABEL_PREFIX__, "main");\nint run_tests(void)'
    ending = '    fprintf(stdout, "All tests passed.\\n");\n    return 0;\n'
    return f"// Runs every test.\n{header} {{\n{calls}{ending}}}"


def _has_state(files: Files, language: Language) -> bool:
    nodes = (node for code in language.sources(files).values() for node in walk(language.parse(code)))
    variables = (node for node in nodes if node.type == "declaration" and not parameters(node))
    return any(
        "const" not in words(text(node)) and (text(node).startswith("static") or _is_global(node))
        for node in variables
    )


def _is_global(node: Node) -> bool:
    return node.parent is None or node.parent.type not in ("compound_statement", "for_statement")


def _namespaces(files: Files, language: Language) -> list[str]:
    """The code's own, so that a call may leave them out."""
    nodes = (node for code in language.sources(files).values() for node in language.parse(code).children)
    names = (name_of(node) for node in nodes if node.type == "namespace_definition" and field(node, "name"))
    return [f"using namespace {name};" for name in dict.fromkeys(names)]
