"""Reads what GCC and its linker say."""

import re

from agentcoder.sandbox.runners.compiled.compiler import Error, in_bundle

PLACED = re.compile(r"(?:\S*ld: )?(\S.*?):(\d+):(\d+:)?(?:\(\S+\):)? +(.*)")
SERIOUS = ("error", "fatal error", "undefined reference", "multiple definition")
NEW_SCOPE = re.compile(r"\S.*: (?:In|At) ")
MISSING = re.compile(r"fatal error: (.+): No such file")


def errors_in(output: str) -> list[Error]:
    errors: list[Error] = []
    instantiated_at: list[tuple[str, int]] = []
    current = None
    for line in output.splitlines():
        if found := PLACED.fullmatch(line):
            place, words = (in_bundle(found[1]), int(found[2])), found[4]
            line = f"{place[0]}:{place[1]}:{found[3] or ''} {words}"
            if words.startswith(SERIOUS):
                missing = MISSING.match(words)
                errors.append(current := Error(line, [place, *instantiated_at], missing and missing[1]))
                continue
            if "required from" in words:
                instantiated_at.append(place)
            if not words.startswith("note"):
                current = None
            elif current and words.startswith("note: in expansion of macro"):
                current.places.append(place)
        elif NEW_SCOPE.match(line):
            current, instantiated_at = None, []
        if current and len(current.text) < 1000 and (found or line.startswith(" ")):
            current.text += f"\n{line}"
    said = [line for line in output.splitlines() if "undefined reference" in line or "multiple def" in line]
    return errors or [Error("\n".join(said) or output, [])]
