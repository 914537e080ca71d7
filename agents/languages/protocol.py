"""What the method needs to know about a programming language. Nothing here runs any code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from agentcoder.agents.requirement import Case, CaseKind, Example, Interface
from agentcoder.sandbox.protocol import Bundle


@dataclass(frozen=True)
class Parts:
    """A person's message, taken apart."""

    prose: str  # holds no implementation; examples stay
    code: str  # fenced or not, with typographic quotes and spaces undone; it may not parse
    traceback: str


class Language(Protocol):
    name: str  # "python": the key in settings, results and the sandbox, and the tag of its fences
    title: str  # "Python"
    aliases: tuple[str, ...]  # other fence tags and names, such as "py"
    extensions: tuple[str, ...]  # such as ".py"
    comment: str  # what starts a line comment

    # Requests

    def resembles(self, text: str) -> bool:
        """Whether the text holds code that is plainly in this language."""

    def split(self, message: str) -> Parts: ...

    def interface(self, code: str, prose: str = "") -> Interface | None:
        """The interface that the code shows, even with a syntax error, or else a signature in the prose.

        The entry point is the unfinished definition, else the one that the prose names, else the last
        one that no other uses. Code that only runs at its top level is a script.
        """

    def script(self, name: str, usage: str) -> Interface:
        """The interface of a script that is yet to be written."""

    def unfinished(self, code: str) -> bool:
        """Whether some definition in the code still lacks its body."""

    def examples(self, text: str, interface: Interface) -> tuple[Example, ...]:
        """The examples in prose and documentation, however they were typed. In doubt, none."""

    # Replies

    def program(self, reply: str, interface: Interface, given: str = "") -> str | None:
        """The module in a reply, without its demonstrations and tests; None unless it has the entry point.

        Imports and helpers that it uses but leaves out are taken from `given`, the user's code.
        """

    def cases(self, reply: str, interface: Interface) -> tuple[Case, ...]:
        """The distinct whole tests in a reply, even a cut-off one, without any solution written into it."""

    # Files

    def case(self, example: Example, kind: CaseKind, interface: Interface) -> Case: ...

    def bundle(self, interface: Interface, code: str, cases: Sequence[Case]) -> tuple[Bundle, list[str]]:
        """The files to run and to deliver, and each case's name in them, made unique."""

    def test_advice(self, interface: Interface, *, compact: bool) -> str:
        """For the test designer's prompt: the framework, and how tests reach this shape of code."""

    def code_advice(self, interface: Interface) -> str:
        """For the programmer's prompt: what the file must look like."""

    def code_opening(self, interface: Interface) -> str:
        """The first lines of a program, where a compact model would only copy them from the request."""

    def test_opening(self, interface: Interface) -> str:
        """The first characters of a suite, which a compact model continues."""

    # Programs

    def fingerprint(self, code: str) -> str:
        """Equal for programs that differ only in comments, documentation and layout."""

    def hollow(self, code: str) -> list[str]:
        """The code with every body emptied, in a few ways. A test that passes on all of them is void."""

    def mutants(self, code: str) -> list[str]:
        """The code with one small change each, in a stable order."""

    def constants(self, code: str) -> list[object]:
        """The literal values in the code, without its documentation."""

    def rename(self, code: str, old: str, new: str) -> str: ...

    def effects(self, code: str) -> tuple[str, ...]:
        """What a reader should know before running it, such as "uses the network" or "opens a window"."""

    def stand_ins(self, cases: Sequence[Case]) -> tuple[str, ...]:
        """The names that the tests replace with fakes."""

    # Calls

    def calls(self, case: Case, interface: Interface) -> list[str]:
        """The calls of the entry point in a test that have only literal arguments."""

    def arguments(self, call: str, interface: Interface) -> list[object] | None:
        """A call's arguments in order, as plain Python values; None unless all are literals."""

    def call(self, interface: Interface, arguments: Sequence[object]) -> str | None:
        """The inverse of `arguments`; None where the values do not fit the declared types."""
