"""The standard headers that code needs, by the names that it uses."""

from collections.abc import Iterable

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import DEFINITIONS, words

ERRORS = (
    "invalid_argument", "out_of_range", "runtime_error", "logic_error", "domain_error", "length_error",
    "overflow_error", "underflow_error", "range_error", "exception",
)  # fmt: skip
_C = {
    "assert.h": "assert",
    "ctype.h": "isalpha isdigit isalnum isspace isupper islower ispunct toupper tolower",
    "limits.h": "INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN LLONG_MAX LLONG_MIN",
    "math.h": "fabs fabsf sqrt pow floor ceil round log exp sin cos isnan INFINITY",
    "signal.h": "raise",
    "stdbool.h": "bool true false",
    "stddef.h": "size_t NULL",
    "stdint.h": "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t SIZE_MAX",
    "stdio.h": "printf fprintf sprintf snprintf scanf sscanf puts putchar getchar fgets FILE",
    "stdlib.h": "malloc calloc realloc free exit abs qsort atoi strtol rand",
    "string.h": "strlen strcmp strncmp strcpy strncpy strcat strchr strstr strdup memcpy memset memcmp",
    "sys/wait.h": "waitpid",
    "unistd.h": "fork",
}
_CPP = {
    "algorithm": "sort stable_sort reverse min max find count swap all_of any_of is_sorted max_element",
    "array": "array",
    "cmath": "fabs",
    "deque": "deque",
    "functional": "function greater",
    "iostream": "cout cin cerr endl",
    "map": "map",
    "memory": "unique_ptr shared_ptr make_unique make_shared",
    "numeric": "accumulate iota",
    "optional": "optional nullopt",
    "queue": "queue priority_queue",
    "set": "set multiset",
    "sstream": "stringstream istringstream ostringstream",
    "stack": "stack",
    "stdexcept": " ".join(ERRORS),
    "string": "string to_string stoi getline",
    "tuple": "tuple",
    "unordered_map": "unordered_map",
    "unordered_set": "unordered_set",
    "utility": "pair make_pair",
    "vector": "vector",
}
_IN_STD = words(" ".join(_CPP.values()))


def includes(names: Iterable[str], language: Language) -> list[str]:
    table, wanted = _C | _CPP | {"stdbool.h": ""} if language.name == "cpp" else _C, set(names)
    return [f"#include <{header}>" for header, gives in table.items() if wanted & {*gives.split()}]


def whole_file(code: str, language: Language) -> str:
    """A fragment below the headers that it lacks. Where there is any, a missing one may be the question."""
    units, body = language.units(code), code.strip("\n")
    if "#include" in code or (language.parse(code).has_error and "main" in words(code)):
        return code
    if units and all(unit.role == "other" for unit in units) and not all(unit.binds for unit in units):
        body = "int main(void) {\n" + language.indented(body, "    ") + "\n    return 0;\n}"
    elif any(unit.name == "main" for unit in units) or not any(unit.role in DEFINITIONS for unit in units):
        return code
    free = {name for unit in units for name in unit.needs} - {name for unit in units for name in unit.binds}
    lines = includes(free | words(code) & {"size_t", "bool", "NULL", *_C["stdint.h"].split()}, language)
    if language.name == "cpp" and free & _IN_STD and "std" not in words(code):
        lines.append("using namespace std;")
    return "\n".join([*lines, *[""] * bool(lines), body]) + "\n"
