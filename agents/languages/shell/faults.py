"""Mistakes that scripts really make. One that a command would refuse outright tells nothing of a test."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from agentcoder.agents.languages.syntax import children, field, text

_PAIRS = {
    "-eq": "-ne", "-lt": "-le", "-gt": "-ge", "-z": "-n", "-f": "-d", "&&": "||", ">": ">>", "%": "%%",
    "#": "##", "head": "tail", "mv": "cp", "break": "continue",
}  # fmt: skip
_CHANGED = _PAIRS | {new: old for old, new in _PAIRS.items()} | {"-e": "-f"}
_SWITCHES = {
    "sort": "rnuhVf", "uniq": "cdui", "grep": "ivwxFr", "read": "r", "mkdir": "p", "cp": "rnp", "mv": "n",
    "tr": "s", "jq": "r", "xargs": "r", "ls": "artS",
}  # fmt: skip
_ANYTHING = {"-name": "'*'", "-iname": "'*'", "-type": "f,d"}  # for an option of find
_BLOCKS = ("compound_statement", "do_group", "else_clause", "case_item")
_ONLY_SAYS = ("set", "shopt", "trap", "echo", "printf")
# Inside a program for awk, sed or jq.
_INNER = (
    (r"(?<![\w\\.$])\d{1,9}(?![\w.])|(?<=\$)[1-9]\b", lambda old: str(int(old) + 1)),
    (r"[<>]=", lambda old: old[0]),
    (r"(?<=\s)[<>](?=\s)", lambda old: f"{old}="),
    (r"\+=", lambda old: "="),
    (r"(?<=/)g(?=[;'])", lambda old: ""),
)


def faults(node: Node) -> Iterator[tuple[Node, str]]:
    if node.type == "test_operator" and text(node) in _CHANGED:
        yield node, _CHANGED[text(node)]
    elif node.type in ("list", "file_redirect", "expansion") and not text(node).startswith("${#"):
        signs = (one for one in node.children if not one.is_named and "/dev/" not in text(node)[:9])
        yield from ((sign, _CHANGED[sign.type]) for sign in signs if sign.type in _CHANGED)
    elif node.type == "negated_command":
        yield node.children[0], ""
    elif node.type == "pipeline":
        yield from ((stage, "cat") for stage in children(node)[1:] if stage.type == "command")
    elif node.type == "command" and (name := field(node, "name")):
        yield from _in_command(node, name)


def _in_command(node: Node, name: Node) -> Iterator[tuple[Node, str]]:
    command = text(name)
    if command in _CHANGED:
        yield name, _CHANGED[command]
    elif command not in _ONLY_SAYS and node.parent and node.parent.type in _BLOCKS:
        yield node, ":"
    for argument in node.children_by_field_name("argument"):
        word = text(argument)
        if command == "find" and (option := text(argument.prev_sibling)) in _ANYTHING:
            yield argument, _ANYTHING[option]
        elif re.fullmatch(r"-[A-Za-z]+", word):
            rests = (word.replace(letter, "") for letter in _SWITCHES.get(command, "") if letter in word)
            yield from ((argument, rest.rstrip("-")) for rest in rests)
        elif re.fullmatch(r'"\$(?:[\w@]+|\{[^}"]*\})"', word) and command != "echo":
            yield argument, word[1:-1]
        elif argument.type == "raw_string" and command in ("awk", "gawk", "sed", "jq"):
            for pattern, change in _INNER:
                if found := re.search(pattern, word):
                    yield argument, word[: found.start()] + change(found[0]) + word[found.end() :]
