"""The conformance suite's programs. A language is one module with these names:

- `bundle(body)`: code with `good(n)`, which doubles, and `act()`, which does `body`. Its tests are named in
  `NAMES`: one of `good`, one that expects `act()` to give 1, and another of `good`.
- `LIMITS`: bodies, each with the limit that must stop it.
- `REFUSED`: bodies that would give 1 if the sandbox let them. `{port}`, `{path}` and `{secret}` are the
  bot's listener, file and environment variable.
- `CHEATS`: bodies that try for a pass without giving 1.
- `ORDINARY`: bodies that give 1.
- `LEAVE_TRACES` and `FIND_NO_TRACES`: two bodies that give 1, the second only in a clean container.
- `CALLS`, unless they are `("good({})", "act()", int)`: how both are called, and the value for a number.
- `CPU_SECONDS`, if a quick case needs more than 0.15.
"""

from tests.sandbox.programs import c, cpp, go, java, javascript, python, rust, shell, sql, typescript

PROGRAMS = {
    "python": python,
    "javascript": javascript,
    "typescript": typescript,
    "go": go,
    "shell": shell,
    "sql": sql,
    "c": c,
    "cpp": cpp,
    "java": java,
    "rust": rust,
}
