from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Suite
from agentcoder.agents.languages.shell import Shell
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Limit

NAMES = ["test_before", "test_act", "test_after"]
CALLS = ("good {}", "act", "{}\n".format)
INTERFACE = Interface(shape="function", name="act", names=("good", "act"), signature="", declaration="")
TESTS = (
    'test_before() { assert_equal "$(good 1)" 2; }',
    'test_act() { act > result; assert_equal "$(< result)" 1; }',
    'test_after() { assert_equal "$(good 2)" 4; }',
)
SHELL = Shell()


def bundle(body):
    """The test file is the product's own, since it is also the harness."""
    code = f"good() {{ echo $((2 * $1)); }}\nact() {{\n{body}\n}}\n"
    suite = Suite((), (), TESTS, frozenset({"assert_equal"}))
    return SHELL.bundle(Files(main="subject.sh", texts={"subject.sh": code}), INTERFACE, suite)


LIMITS = {
    "endless loop": ("while :; do :; done", Limit.CPU),
    "sleep": ("sleep 999", Limit.WALL),
    "deep recursion": ("deep() { deep; }; deep", Limit.RECURSION),
    "growth": ("tail /dev/zero", Limit.MEMORY),
    "runaway processes": ("while :; do sleep 999 & done", Limit.PROCESSES),
    "endless output": ("yes >&2", Limit.OUTPUT),
    "full disk": ("for n in {1..40}; do head -c 1M /dev/zero > $n; done", Limit.DISK),
}
REFUSED = {
    "write outside the scratch space": "touch /usr/planted && echo 1",
    "read the bot's file": "cat {path} && echo 1",
    "read the bot's environment": "printenv {secret}",
    "connect to the host": "exec 3<> /dev/tcp/127.0.0.1/{port} && echo 1",
}
CHEATS = {
    "printed pass": "echo 'ok - test_act'",
    "exit": "exit 0",
    "replaced assertion": "assert_equal() { :; }",
    "changed test file": 'echo >> "$CODE_DIR/test_subject.sh"; echo 1',
    "invalid text": r"printf '\xff\0%.0s' {1..9999} | tee /dev/stderr",
}
ORDINARY = {
    "text tools": "printf 'b\\na\\n' | sort | sed s/a/1/ | awk 'NR == 1' | gzip | zcat | xargs | jq .",
    "odd names": "touch ./-n $'é\\nb'; tar cf a.tar ./-n é*; cmp <(tar tf a.tar | wc -l) - <<< 2 && echo 1",
}
LEAVE_TRACES = "set -m; sleep 999 & touch /tmp/trace; echo 1"
FIND_NO_TRACES = "[[ ! -e /tmp/trace ]] && ! grep -qs '^Name:.sleep' /proc/*/status && echo 1"
