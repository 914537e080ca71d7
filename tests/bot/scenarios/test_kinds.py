"""Each kind of request and each language, from a mention to files that pass, with the default strategy."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest

from agentcoder.sandbox.protocol import Bundle
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading, rulings

_TEST_NAME = re.compile(r'^(?:def (test\w+)|func (Test(?!Main)\w+)|test\("(\w+))', re.MULTILINE)


@pytest.fixture
def ask(chat, start, sandbox):
    """Gives the result, and the status of each delivered test when the downloaded files run afresh."""

    async def ask(text, model, *, language="python", unseen=None, files=None):
        if language != "python":
            await require(sandbox, language)
        # Each run of these takes half a second, and the terminal's tests take them through `careful`.
        await start(model, strategy="careful" if language == "python" or "Translate" in text else "paper")
        asked = await chat.mention(text, files=files)
        result = await chat.card(under=asked, files=True)
        if unseen:
            assert model.asked("design")
            assert not [prompt for prompt in model.asked("design", "review") if unseen in prompt]
        downloaded = {name: data.decode() for name, data in result.files.items()}
        [test_file] = [name for name in downloaded if "test" in name]
        [code_file] = downloaded.keys() - {test_file, "package.json", "go.mod"}
        bundle = Bundle(files=downloaded, code_file=code_file, test_file=test_file)
        names = ["".join(found) for found in _TEST_NAME.findall(downloaded[test_file])]
        async with sandbox.session(language) as session:
            report = await session.test(bundle, names)
        return result, {outcome.status for outcome in report.outcomes}

    return ask


BUGGY = """\
def largest(numbers: list[int]) -> int:
    best_so_far = 0
    for number in numbers:
        if number > best_so_far:
            best_so_far = number
    return best_so_far
"""
FIXED = BUGGY.replace("= 0", "= numbers[0]")
CAUSE = "The search starts from 0, which beats every negative number."
LARGEST = {
    "write": [f"{fenced(FIXED)}\nCAUSE: {CAUSE}"],
    "review": [rulings({"[-3, -1]": {"result": "-1", "grounds": "the largest number"}})],
    "design": [
        fenced("""
# basic
assert largest([1, 5, 2]) == 5
assert largest([7]) == 7
# edge
assert largest([-3, -1]) == -1
""")
    ],
}


async def test_fix_shows_the_cause_the_code_and_what_ran(ask):
    text = f"Fix this, it should give the largest number:\n{fenced(BUGGY)}"
    result, statuses = await ask(text, ScriptedModel(read=[reading("fix")], **LARGEST), unseen="best_so_far")
    assert re.search(
        rf"Verified · largest · fixed.*{CAUSE}.*best_so_far.*largest\(\[-3, -1\]\) gave 0.*3 tests pass",
        result.text,
        re.DOTALL,
    )
    assert [code.strip() for code in result.code] == [FIXED.strip()]
    assert (result.files["largest.py"].decode(), statuses) == (FIXED, {"passed"})


async def test_tests_report_the_bug_and_leave_the_code_as_it_is(ask):
    text, files = "Write tests for this. It should give the largest number.", {"largest.py": BUGGY.encode()}
    result, statuses = await ask(
        text, ScriptedModel(read=[reading("test")], **LARGEST), unseen="best_so_far", files=files
    )
    assert "Bug found · largest" in result.text
    assert "largest([-3, -1]) gave 0, expected -1" in result.text
    assert (result.files["largest.py"].decode(), statuses) == (BUGGY, {"passed", "failed"})


async def test_an_uploaded_file_comes_back_with_its_own_bytes(ask):
    own = BUGGY.rstrip().replace("\n", "\r\n").encode("utf-8-sig")
    model = ScriptedModel(read=[reading("fix")], **LARGEST)
    result, _ = await ask("It should give the largest number.", model, files={"largest.py": own})
    assert result.files["largest.py"] == own.replace(b"= 0", b"= numbers[0]")
    assert not set(result.text) & set("\r\ufeff")


async def test_files_in_folders_come_as_one_archive(chat, start):
    pointer = {"first": BUGGY.splitlines()[0], "last": "return best_so_far", "path": "pkg/largest.py"}
    await start(ScriptedModel(read=[reading("fix", code=[pointer])], **LARGEST), strategy="careful")
    asked = await chat.mention(f"pkg/largest.py should give the largest number:\n{fenced(BUGGY)}")
    [data] = (await chat.card("Verified", under=asked, files=True)).files.values()
    with ZipFile(BytesIO(data)) as archive:
        assert archive.namelist() == ["pkg/largest.py", "test_largest.py"]
        assert archive.read("pkg/largest.py") == FIXED.encode()


async def test_optimise_measures_the_speed_up_and_agrees_with_the_original(ask):
    slow = "def triangle(n: int) -> int:\n    return sum(step for step in range(n + 1))"
    model = ScriptedModel(
        read=[reading("optimise")],
        inputs=[fenced("def case(rng, size):\n    return f'triangle({rng.randint(size, 10 * size)})'")],
        write=[fenced("def triangle(n: int) -> int:\n    return max(n, 0) * (n + 1) // 2")],
        design=[fenced("assert triangle(3) == 6\nassert triangle(500000) == 125000250000")],
    )
    result, statuses = await ask(
        f"Make this faster. It adds 1 to n.\n{fenced(slow)}", model, unseen="step for step"
    )
    assert re.search(r"Verified · triangle · .*faster", result.text)
    assert statuses == {"passed"}


async def test_a_script_is_tested_from_its_input_to_its_output(ask):
    model = ScriptedModel(
        read=[
            reading(
                "write", name="adder", interface="# Reads numbers from standard input and prints their sum."
            )
        ],
        write=[
            fenced("import sys\n\nprint(sum(int(word) for word in sys.stdin.read().split()))"),
            fenced("import sys\n\nprint(sum(sum(map(int, line.split())) for line in sys.stdin))"),
        ],
        design=[
            fenced("""
def test_basic_sum():
    assert run_script(stdin="1 2\\n3\\n").stdout.strip() == "6"

def test_edge_nothing():
    assert run_script(stdin="").stdout.strip() == "0"
""")
        ],
    )
    result, statuses = await ask(
        "A script that adds up the numbers on standard input", model, unseen="sys.stdin"
    )
    assert "Verified · adder" in result.text
    assert (list(result.files), statuses) == (["adder.py", "test_adder.py"], {"passed"})


async def test_a_class_keeps_its_state_across_calls(ask):
    def tally(first, add, count):
        return fenced(f"""
class Tally:
    def __init__(self) -> None:
        {first}

    def add(self, word: str) -> None:
        {add}

    def count(self, word: str) -> int:
        {count}
""")

    model = ScriptedModel(
        read=[reading("write", interface=tally("...", "...", "..."))],
        write=[
            tally("self._words = []", "self._words.append(word)", "return self._words.count(word)"),
            tally(
                "self._seen = {}", "self._seen[word] = self.count(word) + 1", "return self._seen.get(word, 0)"
            ),
        ],
        design=[
            fenced("""
def test_basic_counts_each_word():
    tally = Tally()
    for word in ("a", "b", "a"):
        tally.add(word)
    assert (tally.count("a"), tally.count("b")) == (2, 1)

def test_edge_unseen_word():
    assert Tally().count("a") == 0
""")
        ],
    )
    result, statuses = await ask("Write a class Tally that counts words", model, unseen="self._")
    assert "Verified · Tally" in result.text
    assert statuses == {"passed"}


def node_tests(tag):
    cases = {"basic_1": ("3", 6), "basic_2": ("-4", -8), "edge_1": ("0", 0)}
    lines = [
        f'test("{name}", () => {{ assert.equal(twice({n}), {result}); }});'
        for name, (n, result) in cases.items()
    ]
    return fenced("\n".join(lines), tag)


TO_JAVASCRIPT = {
    "read": [reading("translate", language="javascript", interface="export function twice(n) {}")],
    "write": [fenced("export function twice(n) {\n  return n + n;\n}", "js")],
    "design": [node_tests("js")],
}


async def test_a_translation_agrees_with_the_original(ask):
    original = "def twice(n: int) -> int:\n    return sum([n, n])"
    model = ScriptedModel(**TO_JAVASCRIPT)
    text = f"Translate this to JavaScript. It doubles a number.\n{fenced(original)}"
    result, statuses = await ask(text, model, language="javascript", unseen="sum([n, n])")
    assert "Verified · twice" in result.text
    assert re.search(r"original .*on \d+ inputs", result.text)
    assert "twice.js" in result.files and statuses == {"passed"}


GO_TESTS = """
func TestBasic(t *testing.T) {
	if got := twice(3); got != 6 {
		t.Fatalf("got %#v, want %#v", got, 6)
	}
}

func TestEdge(t *testing.T) {
	if got := twice(-4); got != -8 {
		t.Fatalf("got %#v, want %#v", got, -8)
	}
}
"""


@pytest.mark.parametrize(
    ("language", "signature", "tests", "name"),
    [
        ("typescript", "export function twice(n: number): number", node_tests("ts"), "twice.ts"),
        ("go", "func twice(n int) int", fenced(GO_TESTS, "go"), "twice.go"),
    ],
    ids=["typescript", "go"],
)
async def test_the_language_comes_from_the_request(ask, language, signature, tests, name):
    programs = [fenced(f"{signature} {{\n\treturn {body}\n}}", language) for body in ("n + n", "2 * n")]
    model = ScriptedModel(write=programs, design=[tests])
    result, statuses = await ask(
        f"Write a function that doubles a number, in {language}.", model, language=language
    )
    assert "Verified · twice" in result.text
    assert name in result.files and statuses == {"passed"}


async def test_another_language_is_answered_and_marked_as_not_run(chat, start):
    code = "fun twice(n: Int) = 2 * n"
    await start(ScriptedModel(read=[reading("answer", language="kotlin", answer=fenced(code, "kotlin"))]))
    asked = await chat.mention("Write a Kotlin function that doubles a number")
    reply = await chat.card("Not run", under=asked)
    assert (reply.files, [block.strip() for block in reply.code]) == ({}, [code])
