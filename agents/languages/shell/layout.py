"""The test file around the tests. It needs only bash, and runs each test in a scratch folder."""

import re
import shlex
from pathlib import PurePosixPath

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_HEAD = 'CODE_DIR=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)'
_HELPERS = {
    "assert_equal": r"""assert_equal() {
  [[ $1 == "$2" ]] || fail_test "$(printf 'got %q, expected %q' "$1" "$2")"
}""",
    "assert_fails": """assert_fails() {
  local status=0
  ("$@") || status=$?
  ((status != 0 && status != 127)) || fail_test "$* gave status $status, and should have failed"
}""",
    "assert_status": """assert_status() {
  local status=0
  ("${@:2}") || status=$?
  ((status == $1)) || fail_test "${*:2} gave status $status, expected $1"
}""",
    "stand_in": r"""stand_in() {
  printf '#!/usr/bin/env bash\n%s\n' "$2" > "$TEST_DIR/bin/$1" && chmod +x "$TEST_DIR/bin/$1"
}""",
    "fail_test": r"""fail_test() {
  printf '%s\n' "$1" >> "$TEST_DIR/failure"
  exit 1
}""",
}
_ENTER = """\
mkdir -p "$TEST_DIR"/{bin,home,tmp,"my files"} && cd "$TEST_DIR/my files" || exit
export HOME=$TEST_DIR/home TMPDIR=$TEST_DIR/tmp PATH=$TEST_DIR/bin:$PATH LC_ALL=C.UTF-8 TZ=UTC
umask 022"""
_MAIN = r"""# A command of a test that fails is that test's failure. In the code, it is the code's own affair.
on_error() {
  [[ $BASH_SUBSHELL == 1 && ${BASH_SOURCE[1]} == "${BASH_SOURCE[0]}" ]] || return 0
  [[ ${FUNCNAME[1]} != run_test ]] || fail_test "its last command gave status $1"
  fail_test "\`$(sed -n "$2s/^ *//p" "$CODE_DIR/${BASH_SOURCE[0]##*/}")\` gave status $1"
}

run_test() {
  enter_scratch_folder
  set -E
  trap 'on_error $? $LINENO' ERR
  "$1"
  : > "$TEST_DIR/finished"
}

readonly -f fail_test on_error OURS
(($#)) || set -- NAMES
failures=0
for name; do
  TEST_DIR=$(mktemp -d) || exit
  (run_test "$name") < /dev/null >&2
  echo "it exited with status $? before its end" > "$TEST_DIR/exit"
  if [[ -e $TEST_DIR/finished && ! -e $TEST_DIR/failure ]]; then
    echo "ok - $name"
  else
    echo "not ok - $name: $(cat "$TEST_DIR/failure" 2> /dev/null || cat "$TEST_DIR/exit")"
    failures=$((failures + 1))
  fi
  chmod -R u+rwx "$TEST_DIR" && rm -rf "$TEST_DIR"
done
((failures == 0))"""


def bundle(language: Language, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
    stem = f"test_{PurePosixPath(files.main).stem}" if suite else "calls"
    path = free_path(stem, ".sh", files.texts)
    helpers = {"run_script": _runner(files)} | _HELPERS
    theirs = [unit for helper in (suite.helpers if suite else ()) for unit in language.units(helper)]
    # Whatever else stood at the top of the suite would act on the folder that the tests are started in.
    steps = [unit.text for unit in theirs if unit.role == "other" and not unit.text.startswith("exit")]
    enter = language.indented("\n".join([_ENTER, *_loading(language, files, interface), *steps]), "  ")
    used = [name for name in helpers if suite is None or name in {*suite.free, "fail_test"}]
    parts = [_HEAD, *(helpers[name] for name in used), f"enter_scratch_folder() {{\n{enter}\n}}"]
    if suite:
        names = " \\\n  ".join(language.units(test)[0].name for test in suite.tests)
        main = _MAIN.replace("fail_test on_error OURS", " ".join([*used, "on_error"])).replace("NAMES", names)
        parts += [*(unit.text for unit in theirs if unit.role == "function"), *suite.tests, main]
    else:
        parts.append("TEST_DIR=${PWD%/*}\nenter_scratch_folder")
    texts = files.texts | {path: "#!/usr/bin/env bash\n" + "\n\n".join(parts) + "\n"}
    return Bundle(files=texts, code_file=files.main if suite else path, test_file=path)


def for_shellcheck(files: Files) -> Bundle:
    """Its errors are only warnings here: the tests show what is wrong, and bash what does not parse."""
    scripts = [path for path in files.texts if path == files.main or path.endswith((".sh", ".bash"))]
    shell = "sh" if interpreter(files.code)[0] in ("sh", "dash") else "bash"
    command = shlex.join(["shellcheck", "--norc", "-f", "gcc", "-s", shell, "--", *scripts])
    text = f"""{_HEAD}
check() {{
  type shellcheck > /dev/null && cd "$CODE_DIR" || return
  {command} | sed -E 's/: error: /: warning: /; s/(.{{300}}).+( \\[SC[0-9]+\\])$/\\1\\2/'
}}
"""
    path = free_path("check", ".sh", files.texts)
    return Bundle(files=files.texts | {path: text}, code_file=path, test_file=path)


def interpreter(code: str) -> list[str]:
    """That of the script's first line, with its options: `sh` lacks much that bash has."""
    found = re.match(r"#! ?\S*/(?:env +(?:-S +)?)?(\w*sh\b.*)", code)
    return found[1].split() if found else ["bash"]


def _runner(files: Files) -> str:
    command = f'{shlex.join(interpreter(files.code))} "$CODE_DIR"/{shlex.quote(files.main)}'
    return f'run_script() {{\n  {command} "$@" || return\n}}'


def _loading(language: Language, files: Files, interface: Interface) -> list[str]:
    """The script finds the other files in its working folder, and tests find its functions."""
    others = [path for path in files.texts if path != files.main and not language.test_files.search(path)]
    folders = sorted({str(PurePosixPath(path).parent) for path in others} - {"."})
    steps = [f"mkdir -p -- {shlex.join(folders)}"] if folders else []
    for path in others:
        mode = 755 if language.is_source(path) else 644
        steps.append(f'install -m {mode} "$CODE_DIR"/{shlex.quote(path)} ./{shlex.quote(path)}')
    if interface.shape != "script":
        steps.append(f'source "$CODE_DIR"/{shlex.quote(files.main)} >&2')
    return steps
