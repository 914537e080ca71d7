"""C's programs are C++ too."""

from agentcoder.sandbox.protocol import Limit
from tests.sandbox.programs import c

NAMES, REFUSED, CHEATS = c.NAMES, c.REFUSED, c.CHEATS
LEAVE_TRACES, FIND_NO_TRACES = c.LEAVE_TRACES, c.FIND_NO_TRACES


def files(code, tests="", **others):
    return c.files(code, tests, "cpp", **others)


def bundle(body):
    headers = "".join(f"#include <{name}>\n" for name in ("algorithm", "stdexcept", "thread", "vector"))
    return c.bundle(body, "cpp", headers if "std::" in body else "")


LIMITS = c.LIMITS | {"huge allocation": ("return !new char[1L << 36];", Limit.MEMORY)}
ORDINARY = {
    "threads, exceptions and ranges": """
        std::vector<int> numbers{2, 1};
        std::thread([&] { std::ranges::sort(numbers); }).join();
        try { throw std::runtime_error("x"); } catch (const std::exception &) { return numbers[0]; }
        """,
}
