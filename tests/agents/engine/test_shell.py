"""Shell, from the request to the delivered files."""

import pytest

from agentcoder.agents.request import Attachment, Request
from tests.agents.engine.stories import generator
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading, rulings


@pytest.fixture(autouse=True)
async def shell(sandbox):
    await require(sandbox, "shell")


def bash(code):
    return fenced(code, "bash")


def read(goal, usage, **keys):
    return [reading(goal, language="bash", interface=f"# {usage}", **{"name": "script"} | keys)]


def on_files(command):
    return generator(
        "import shlex",
        "if rng.random() < 0.6: return ''",  # fewer inputs make a quicker test
        "stems = ['a', 'b c', '-n', 'x\\ny', 'p.q']",
        "names = {f\"./{rng.choice(stems)}{n}.{rng.choice(['txt', 'md'])}\" for n in range(size + 1)}",
        f"return f'touch {{shlex.join(sorted(names))}}\\n' + {command!r}",
    )


COUNT = "A bash one-liner that counts the .txt files in this folder. With a.txt and b.md it prints 1."
COUNTS = read(
    "write",
    "Prints how many .txt files the current folder has.",
    name="count_texts",
    examples=[{"quote": "it prints 1", "test": 'touch a.txt b.md\nassert_equal "$(run_script)" 1'}],
)
BY_LINES = "find . -name '*.txt' | wc -l"
BY_BYTES = "find . -name '*.txt' -printf x | wc -c"
BY_GLOB = 'shopt -s nullglob; set -- *.txt; echo "$#"'
COUNT_TESTS = r"""
# basic
test_two_files() {
  touch 'a b.txt' ./-n.txt c.md
  assert_equal "$(run_script)" 2
}
# edge
test_none() {
  assert_equal "$(run_script)" 0
}
test_keeps_the_files() {
  touch a.txt
  run_script
  [[ -f a.txt ]]
}
"""
NEWLINE = r"""
test_newline_in_a_name() {
  touch $'a\nb.txt'
  assert_equal "$(run_script)" 1
}
"""


async def test_a_one_liner_is_repaired_and_stays_one(run):
    model = ScriptedModel(
        read=COUNTS,
        write=[bash(BY_LINES), bash(BY_GLOB)],
        repair=[bash(BY_BYTES)],
        design=[bash(COUNT_TESTS + NEWLINE)],
        inputs=[on_files("run_script")],
    )
    result = await run(COUNT, model, measure=True)
    assert result.verdict == "verified"
    assert result.code in (f"{BY_BYTES}\n", f"{BY_GLOB}\n")
    assert result.files.keys() == {"count_texts.sh", "test_count_texts.sh"}
    assert result.evidence.passed == {"example": 1, "basic": 1, "edge": 2}  # an empty script keeps files too
    assert result.evidence.agreement.inputs >= 30
    assert result.evidence.coverage is None


async def test_generated_names_find_what_the_tests_miss(run):
    model = ScriptedModel(
        read=COUNTS,
        write=[bash(BY_LINES), bash(BY_GLOB), bash(BY_BYTES)],
        design=[bash(COUNT_TESTS)],
        inputs=[on_files("run_script")],
        review=[rulings({"touch './x\ny0.txt'\nrun_script": {"result": "1", "grounds": "counts the"}})],
    )
    result = await run(COUNT, model, rounds=2)
    assert result.verdict == "verified"
    assert result.code in (f"{BY_BYTES}\n", f"{BY_GLOB}\n")
    assert "'./x\ny0.txt'" in result.tests


async def test_tests_that_any_output_passes_verify_nothing(run):
    weak = 'test_prints() {\n  touch a.txt\n  [[ -n "$(run_script)" ]]\n}'
    model = ScriptedModel(
        read=read("write", "Prints how many .txt files there are."),
        write=[bash(BY_LINES), bash(BY_LINES.replace("find .", "find"))],
        design=[bash(weak)],
        inputs=[on_files("run_script")],
    )
    assert (await run("Count the .txt files in bash", model, rounds=1)).verdict == "unverified"


RENAME = """#!/bin/bash
# Renames each .txt file to .bak
count=`ls | wc -l`
for f in *.txt; do
  mv $f ${f%.txt}.bak
done
echo done $count
"""
RENAMED = RENAME.replace("mv $f ${f%.txt}.bak", 'mv -- "$f" "${f%.txt}.bak"')
RENAME_TESTS = bash("""
test_plain() {
  touch a.txt
  run_script
  [[ -f a.bak ]]
}
test_space() {
  cat > 'my notes.txt' <<EOF
kept
EOF
  run_script
  assert_equal "$(cat 'my notes.bak')" kept
}
test_dash() {
  touch ./-n.txt
  run_script
  [[ -f ./-n.bak ]]
}
test_with_a_slip() {
  touch -z.txt
  run_script
}
""")
RENAMES = "Renames each .txt file in the current folder to .bak"


async def test_a_fix_changes_one_line_and_shellcheck_helps_with_it(run):
    half = RENAME.replace("mv $f", 'mv -- "$f"')
    model = ScriptedModel(
        read=read("fix", RENAMES),
        write=[bash(half)],
        repair=[bash(RENAMED)],
        design=[RENAME_TESTS],
        inputs=[on_files("run_script")],
        review=[rulings(finding="settled", grounds="names with spaces")],
    )
    result = await run(f"This fails on names with spaces\n{bash(RENAME)}", model)
    assert (result.verdict, result.code) == ("verified", RENAMED)
    assert result.evidence.reproduced
    assert [one.test for one in result.set_aside] == ["test_with_a_slip"]
    [repair] = model.asked("repair")
    assert "script.sh:5: SC2086" in repair
    assert "script.sh:3" not in repair


async def test_a_warning_goes_back_once_and_blocks_nothing(run):
    warned = "unused=1; " + BY_BYTES
    script = {"read": COUNTS, "write": [bash(warned), bash(BY_GLOB)], "design": [bash(COUNT_TESTS)]}
    result = await run(COUNT, ScriptedModel(**script, repair=[bash(BY_BYTES)]))
    assert (result.verdict, result.code, result.assumptions) == ("verified", f"{BY_BYTES}\n", ())
    result = await run(COUNT, ScriptedModel(**script, repair=[bash(warned)]))
    assert (result.verdict, result.rounds) == ("verified", 2)
    assert "SC2034" in result.assumptions[0]


BRANCH = "#!/bin/bash\ngit branch --show-current 2> /dev/null | tr a-z A-Z\n"
SHOUTS = "Prints the git branch in capitals."


@pytest.mark.parametrize("stand_in", ["", "stand_in git 'echo main'"])
async def test_a_missing_command_is_no_bug_and_tests_may_stand_in_for_it(run, stand_in):
    tests = f'test_main() {{\n  {stand_in}\n  assert_equal "$(run_script)" MAIN\n}}'
    model = ScriptedModel(read=read("test", SHOUTS), design=[bash(tests)])
    attached = Attachment(name="branch.sh", text=BRANCH)
    result = await run(Request(text="Write tests", attachments=(attached,)), model)
    assert not result.failures
    if stand_in:
        assert (result.verdict, result.evidence.stand_ins) == ("verified", ("git",))
    else:
        assert result.was_not_run
        assert "git" in result.message


async def test_a_function_is_fixed_where_bash_took_a_variable_for_a_command(run):
    code = 'twice() {\n  result = $(($1 * 2))\n  echo "$result"\n}\n'
    fixed = code.replace(" = ", "=")
    model = ScriptedModel(
        read=[reading("fix", language="shell", interface="# Prints twice its argument.\ntwice() { :; }")],
        write=[bash(fixed)],
        design=[bash('assert_equal "$(twice 2)" 4\nassert_equal "$(twice -3)" -6')],
    )
    result = await run(f"I get result: command not found\n{bash(code)}", model)
    assert (result.verdict, result.code) == ("verified", fixed)


GRADE = """#!/bin/bash
if [ "$1" -gt 50 ]; then
  echo big
elif [ "$1" -lt 0 ]; then
  echo negative
else
  echo small
fi
"""
TIDY = GRADE.replace('[ "$1" -gt 50 ]', "(($1 > 50))").replace('[ "$1" -lt 0 ]', "(($1 < 0))")


@pytest.mark.parametrize(
    ("new", "least", "verdict"),
    [(TIDY, -9, "verified"), (TIDY.replace(">", ">="), -9, "unverified"), (TIDY, 0, "partial")],
)
async def test_a_refactoring_agrees_on_inputs_that_reach_its_lines(run, new, least, verdict):
    model = ScriptedModel(
        read=read("refactor", "Takes a number, and prints a word for it."),
        write=[bash(new)],
        inputs=[generator(f"return f'run_script {{rng.choice([50, rng.randint({least}, 60)])}}'")],
    )
    result = await run(f"Tidy this\n{bash(GRADE)}", model, rounds=1)
    assert result.verdict == verdict
    assert result.not_run == (("line 5 of your code, which no input reached",) if least == 0 else ())


async def test_a_speed_up_is_measured(run):
    slow = '#!/bin/bash\nwhile read -r n; do\n  expr "$n" + 1\ndone\n'
    model = ScriptedModel(
        read=read("optimise", "Prints each number of its input, plus one."),
        write=[bash(slow.replace('expr "$n" + 1', "echo $((n + 1))"))],
        inputs=[generator("return f'seq {rng.randint(1, 2)} {size} > numbers\\nrun_script < numbers'")],
    )
    result = await run(f"Make it faster\n{bash(slow)}", model)
    assert result.evidence.speedup
    assert result.verdict == "verified"


async def test_a_run_shows_what_sh_really_does(run):
    model = ScriptedModel(read=read("run", "Prints."), answer=["It has a typo."])
    code = "#!/bin/sh\necho $((6 * 7))\nehco x"
    result = await run(f"What does it print?\n{bash(code)}", model)
    assert result.output.startswith("42\nscript.sh: ")
    assert result.output.endswith("not found\n[It ended with status 127.]\n")


@pytest.mark.parametrize("spread", [False, True])
async def test_a_change_to_a_one_liner_is_a_one_liner(run, spread):
    both = BY_BYTES.replace("-name '*.txt'", r"\( -name '*.txt' -o -name '*.md' \)")
    model = ScriptedModel(
        read=read("change", "Prints how many .txt and .md files there are."),
        write=[bash(f"#!/bin/bash\n{both}")] * spread + [bash(both)],
        design=[bash('test_both() {\n  touch a.txt "b c.md" d.py\n  assert_equal "$(run_script)" 2\n}')],
    )
    result = await run(f"Count .md files too\n{bash(BY_BYTES)}", model)
    assert (result.verdict, result.code) == ("verified", f"{both}\n")


async def test_a_review_finds_a_fault_that_the_users_words_bear_out(run):
    model = ScriptedModel(
        read=read("review", "Prints how many .txt files there are."),
        write=[bash(BY_GLOB)],
        design=[bash(COUNT_TESTS + NEWLINE)],
        review=[rulings(finding="settled", grounds="count .txt files")],
    )
    result = await run(f"Does this count .txt files?\n{bash(BY_LINES)}", model)
    assert result.verdict == "unverified"
    assert [failure.message for failure in result.failures] == ["test_newline_in_a_name: got 2, expected 1"]


async def test_a_translation_is_compared_with_the_script(run):
    python = "import sys\nn = int(sys.argv[1])\nprint('big' if n > 50 else 'negative' if n < 0 else 'small')"
    inputs = """
def case(rng, size):
    return f'run_script("{rng.randint(-9, 60)}").stdout'
def original(rng, size):
    return f'run_script {rng.randint(-9, 60)}'"""
    model = ScriptedModel(
        read=[reading("translate", language="python", interface="# Takes a number.", name="grade")],
        write=[fenced(python)],
        inputs=[fenced(inputs)],
    )
    result = await run(f"To Python\n{bash(GRADE)}", model)
    assert result.verdict == "verified"
    assert result.evidence.agreement.inputs > 30
