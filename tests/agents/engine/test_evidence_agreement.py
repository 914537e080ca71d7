"""Programs are compared on generated inputs, whatever those are made of."""

from dataclasses import dataclass

import pytest

from tests.agents.engine.stories import generator, of_type
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading


@dataclass
class Story:
    """`program` has a gap, which `right` fills in two ways. `wrong` passes the tests too."""

    program: str
    right: tuple[str, str]
    wrong: str | None
    tests: str
    case: str  # an expression
    language: str = "python"
    script: str = ""  # its contract

    def model(self, *gaps):
        contract = self.script or self.program.replace("GAP", self.right[0])
        return ScriptedModel(
            read=[reading("write", language=self.language, interface=contract, name="story")],
            write=[fenced(self.program.replace("GAP", gap), self.language) for gap in gaps],
            design=[fenced(self.tests, self.language)],
            inputs=[
                generator("numbers = [rng.randint(1, 99) for _ in range(size + 1)]", f"return {self.case}")
            ],
        )


STORIES = {
    "dates": Story(
        "from datetime import date, timedelta\ndef next_day(day: date) -> date:\n    return GAP",
        ("day + timedelta(1)", "date.fromordinal(day.toordinal() + 1)"),
        "day + timedelta(1) if day.day < 28 else day",
        "assert next_day(date(2024, 1, 2)) == date(2024, 1, 3)",
        r"f'from datetime import date\nnext_day(date(2024, {size + 1}, {rng.randint(1, 29)}))'",
    ),
    "decimals": Story(
        "from decimal import ROUND_HALF_UP, Decimal\ndef cents(amount: Decimal) -> Decimal:\n    return GAP",
        ("amount.quantize(Decimal('.01'), ROUND_HALF_UP)", "(amount * 100 + Decimal('.5')) // 1 / 100"),
        "round(amount, 2)",
        "assert cents(Decimal('1.234')) == Decimal('1.23')\n"
        "assert cents(Decimal('1.236')) == Decimal('1.24')",
        r"""f'from decimal import Decimal\ncents(Decimal("{size}.{numbers[0]}5"))'""",
    ),
    "records": Story(
        "from dataclasses import dataclass\n@dataclass\nclass Item:\n    name: str\n    price: int\n"
        "def cheapest(items: list[Item]) -> Item:\n    return GAP",
        ("min(items, key=lambda item: item.price)", "sorted(items, key=lambda item: item.price)[0]"),
        "min(items, key=lambda item: str(item.price))",
        "assert cheapest([Item('a', 3), Item('b', 2), Item('c', 4)]) == Item('b', 2)",
        "f'cheapest([Item(str(n), n) for n in {numbers}])'",
    ),
    "files": Story(
        "from pathlib import Path\ndef sort_lines(source: str, target: str) -> None:\n"
        "    lines = Path(source).read_text().split()\n    Path(target).write_text(' '.join(GAP))",
        ("sorted(lines, key=int)", "map(str, sorted(map(int, lines)))"),
        "sorted(lines)",
        "def test_sorts(tmp_path):\n    (tmp_path / 'a').write_text('2 1')\n"
        "    sort_lines(tmp_path / 'a', tmp_path / 'b')\n    assert (tmp_path / 'b').read_text() == '1 2'",
        r"""f'with open("a", "w") as file: print(*{numbers}, file=file)\nsort_lines("a", "b")'""",
    ),
    "stdin": Story(
        "if __name__ == '__main__':\n    words = input().split()\n    print(GAP)",
        ("max(words, key=int)", "max(map(int, words))"),
        "max(words)",
        "def test_largest():\n    assert run_script(stdin='1 3 2').stdout == '3\\n'",
        """f'run_script(stdin={" ".join(map(str, numbers))!r}).stdout'""",
        script="# Reads a line of numbers, and prints the largest.",
    ),
    "async": Story(
        "import asyncio\nasync def total(numbers: list[int]) -> int:\n    await asyncio.sleep(0)\n"
        "    return GAP",
        ("sum(numbers)", "sum(reversed(numbers))"),
        "sum(set(numbers))",
        "def test_adds():\n    assert asyncio.run(total([1, 2])) == 3",
        "f'await total({numbers})'",
    ),
    "class": Story(
        "class Peak:\n    def __init__(self):\n        self._seen = []\n"
        "    def add(self, n: int) -> int:\n        self._seen.append(n)\n        return GAP",
        ("max(self._seen)", "sorted(self._seen).pop()"),
        "max(self._seen[-3:])",
        "def test_keeps_the_peak():\n    peak = Peak()\n"
        "    assert [peak.add(n) for n in (1, 3, 2)] == [1, 3, 3]",
        r"f'peak = Peak()\n[peak.add(n) for n in {numbers}]'",
    ),
    "javascript": Story(
        "export function latest(dates) {\n  return GAP;\n}",
        ("new Date(Math.max(...dates))", "[...dates].sort((a, b) => a - b).pop()"),
        None,
        'test("latest", () => { assert.deepEqual(latest([new Date(5000), new Date(0)]), new Date(5000)); });',
        r"f'const dates = {numbers}.map((n) => new Date(n * 864e5));\nlatest(dates)'",
        "javascript",
    ),
    "go": Story(
        'package clock\n\nimport "time"\n\nfunc Minutes(d time.Duration) int {\n\treturn GAP\n}',
        ("int(d / time.Minute)", "int(d.Minutes())"),
        None,
        "func TestMinutes(t *testing.T) {\n\tif Minutes(150*time.Second) != 2 {\n\t\tt.Fail()\n\t}\n}",
        r"f'd := {numbers[0]} * time.Minute\nMinutes(d)'",
        "go",
    ),
}


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
async def test_right_programs_agree_on_inputs_that_are_no_literals(run, sandbox, story):
    await require(sandbox, story.language)
    result = await run("Please write it.", story.model(*story.right), rounds=1)
    assert result.verdict == "verified"
    assert result.evidence.agreement.independent and result.evidence.agreement.inputs >= 50


@pytest.mark.parametrize("name", [name for name, story in STORIES.items() if story.wrong])
async def test_a_fault_that_the_tests_miss_shows_on_those_inputs(run, events, name):
    story = STORIES[name]
    result = await run("Please write it.", story.model(story.wrong, story.right[0]), rounds=1)
    assert result.verdict in ("question", "unverified") and not result.failures
    assert of_type(events, "compared")[0].differs_on
