"""Which differences count, how they are settled, and which tests are evidence."""

import pytest

from tests.agents.engine.stories import (
    BY_LIBRARY,
    LISTS,
    MEAN_OF_TWO,
    MEDIAN,
    THOROUGH,
    asserts,
    function,
    generator,
    of_type,
    says,
)
from tests.scripted import ScriptedModel, fenced, rulings


async def test_lists_of_different_objects_differ(run, events):
    box = "class Box:\n    def __init__(self, size):\n        self.size = size\n"
    box += "def boxes(count):\n    return {}"
    model = ScriptedModel(
        write=[fenced(box.format(f"[Box({size}) for n in range(count)]")) for size in ("n", "n * n")],
        design=[asserts("[box.size for box in boxes(2)] == [0, 1]")],
        inputs=[generator("return f'boxes({size})'")],
    )
    result = await run("Make that many boxes, each larger than the last.", model, rounds=1)
    assert result.verdict in ("question", "unverified")
    assert of_type(events, "compared")[0].differs_on == "boxes(3)"


async def test_a_free_order_of_the_input_does_not_free_that_of_the_result(run):
    model = ScriptedModel(
        write=[
            function("ranked(scores)", f"return sorted(scores, reverse={down})") for down in (True, False)
        ],
        design=[asserts("ranked([7]) == [7]", "ranked([2, 2]) == [2, 2]", "ranked([]) == []")],
        inputs=[generator("return f'ranked({rng.sample(range(99), size)})'")],
    )
    result = await run("Rank the scores. The input may be in any order.", model, rounds=1)
    assert result.verdict == "question"


async def test_programs_that_read_a_format_are_compared_on_texts_that_somebody_could_mean(run):
    def days(*steps):
        return function(
            "days_between(text)", "import csv, datetime", *steps, "return (max(days) - min(days)).days"
        )

    model = ScriptedModel(
        write=[
            days(
                "days = [datetime.date.fromisoformat(r['Date']) for r in csv.DictReader(text.splitlines())]"
            ),
            days(
                "days = [datetime.datetime.strptime(r.split(',')[0], '%Y-%m-%d') for r in text.split()[1:]]"
            ),
        ],
        design=[
            asserts(
                r"days_between('Date,Sum\n2011-11-11,1\n2011-11-14,3') == 3",
                r"days_between('Date,Sum\n2011-11-11,1') == 0",
            )
        ],
        inputs=[
            generator(
                "rows = [f'2024-0{rng.randint(1, 9)}-{rng.randint(10, 28)},{n}' for n in range(size + 1)]",
                r"return 'days_between(%r)' % '\n'.join(['Date,Sum', *rows])",
            )
        ],
    )
    result = await run("The days between the first and the last date of a CSV text", model)
    assert (result.verdict, result.rounds) == ("verified", 1) and not model.asked("review")
    assert result.evidence.agreement.inputs > 100


GAP = "to_utc(datetime(2024, 3, 10, 2, 30), 'America/New_York')"


def to_utc(fold, stated):
    code = fenced(f"""
from datetime import datetime, timezone
from zoneinfo import ZoneInfo

def to_utc(local: datetime, zone: str) -> str:
    return local.replace(tzinfo=ZoneInfo(zone), fold={fold}).astimezone(timezone.utc).strftime("%H:%M")
""")
    return f"{code}\nASSUMED: A time that the clocks skip is read as {stated} time. | {GAP}"


def in_a_gap(review):
    return ScriptedModel(
        write=[to_utc(0, "winter"), to_utc(1, "summer"), to_utc("int(True)", "summer")],
        design=[asserts("to_utc(datetime(2024, 1, 5, 12), 'America/New_York') == '17:00'")],
        inputs=[
            generator(
                """return f"to_utc(datetime(2024, 6, {size + 1}, {rng.randrange(24)}), 'Asia/Tokyo')" """
            )
        ],
        review=[review],
    )


async def test_opposite_assumptions_of_the_programmers_are_asked_about(run):
    result = await run("Local time to UTC", in_a_gap(rulings(finding="open")))
    assert (result.verdict, result.question.input) == ("question", GAP)
    assert set(result.question.options) == {"'07:30'", "'06:30'"}


async def test_opposite_assumptions_of_the_programmers_are_settled_from_the_request(run):
    result = await run("Local time to UTC. Skipped times are summer time.", in_a_gap(says("'06:30'")))
    assert result.verdict == "verified" and "'06:30'" in result.tests
    assert "summer time" in " ".join(result.assumptions) and "winter" not in " ".join(result.assumptions)


async def test_an_assumption_in_words_is_shown(run):
    note = "A refund makes it negative."
    model = ScriptedModel(
        write=[f"{MEAN_OF_TWO}\nASSUMED: {note}", BY_LIBRARY], design=[THOROUGH], inputs=[LISTS]
    )
    result = await run(MEDIAN, model)
    assert result.verdict == "verified" and note in result.assumptions


_EUROS = "return float(text.removesuffix(' €').replace('.', '').replace(',', '.'))"
LAX = function("euros(text)", _EUROS)
STRICT = function(
    "euros(text)",
    "import re",
    r"if not re.fullmatch(r'\d{1,3}(\.\d{3})*,\d\d €', text):",
    "    raise ValueError(text)",
    _EUROS,
)


def parsers(programs, review):
    amounts = generator(
        "amount = f'{rng.randint(1, 999)}.{rng.randint(100, 999)},{rng.randint(10, 99)} €'",
        "return f'euros({amount!r})' if size else \"euros('12.50')\"",
    )
    suite = asserts("euros('1.234,56 €') == 1234.56", "euros('7,00 €') == 7")
    return ScriptedModel(write=programs, design=[suite], inputs=[amounts], review=[review])


@pytest.mark.parametrize("programs", [[LAX, STRICT], [STRICT, LAX]], ids=["lax first", "strict first"])
async def test_a_deliberate_error_is_an_answer_and_does_not_lose_to_a_lax_reading(run, programs):
    result = await run("Parse German amounts such as 1.234,56 €", parsers(programs, rulings()), rounds=1)
    assert (result.verdict, result.question.input) == ("question", "euros('12.50')")
    assert set(result.question.options) == {"raises ValueError", "1250.0"}


async def test_on_an_input_outside_the_request_the_program_that_refuses_it_is_delivered(run):
    result = await run(
        "Parse German amounts such as 1.234,56 €", parsers([LAX, STRICT], rulings(finding="invalid"))
    )
    assert result.verdict == "verified" and result.code.strip() in STRICT


SKIP_THE_FIRST = [
    function("total(numbers)", "return sum(numbers[1:])"),
    function("total(numbers)", "result = 0", "for n in numbers[1:]:", "    result += n", "return result"),
]
SUMS = generator("return f'total({[rng.randint(1, 50) for _ in range(size)]})'")


@pytest.mark.parametrize("programs", [SKIP_THE_FIRST, SKIP_THE_FIRST[::-1]], ids=["short", "long"])
@pytest.mark.parametrize("inputs", [SUMS, ""], ids=["generator", "neighbours"])
async def test_a_test_of_the_type_alone_does_not_verify_two_programs_that_share_a_bug(run, programs, inputs):
    model = ScriptedModel(write=programs, design=[asserts("isinstance(total([1]), int)")], inputs=[inputs])
    assert (await run("Add up a list of numbers.", model)).verdict == "unverified"


async def test_weak_tests_bring_more_tests_which_find_the_shared_bug(run):
    model = ScriptedModel(
        write=[*SKIP_THE_FIRST, function("total(numbers)", "return sum(reversed(numbers))")],
        repair=[function("total(numbers)", "return sum(numbers)")],
        design=[asserts("isinstance(total([1]), int)"), asserts("total([3, 4]) == 7")],
        inputs=[SUMS],
        review=[says("7")],
    )
    result = await run("Add up a list of numbers.", model)
    assert result.verdict == "verified" and "[1:]" not in result.code


LIMITER = """
import time

class Limiter:
    def __init__(self, burst: int):
        self._left = burst

    def wait(self) -> None:
        self._left -= 1
        if {}:
            time.sleep(1)
"""
BURST = """
def test_a_burst_is_immediate(monkeypatch):
    monkeypatch.setattr("time.sleep", (naps := []).append)
    limiter = Limiter(2)
    limiter.wait()
    limiter.wait()
    assert naps == []
"""
BEYOND = (
    BURST.replace("a_burst_is_immediate", "the_next_call_waits")
    .replace("(2)", "(1)")
    .replace("== []", "== [1]")
)


@pytest.mark.parametrize(
    ("suite", "verdict"),
    [(BURST + BEYOND, "verified"), (BURST, "unverified")],
    ids=["beside another", "alone"],
)
async def test_a_test_that_empty_code_passes_too_is_delivered_and_is_no_evidence(run, suite, verdict):
    model = ScriptedModel(
        write=[fenced(LIMITER.format(spent)) for spent in ("self._left < 0", "0 > self._left")],
        design=[fenced(suite)],
    )
    result = await run("A rate limiter that lets a burst through at once", model, rounds=2)

    assert (result.verdict, result.set_aside) == (verdict, ())
    assert "def test_a_burst_is_immediate" in result.tests
    assert sum(result.evidence.passed.values()) == suite.count("def test_") - 1


@pytest.mark.parametrize(
    "broken",
    [generator("return 1 / 0"), generator("return f'median({size})'")],
    ids=["raises", "invalid inputs"],
)
async def test_a_generator_that_is_of_no_use_is_asked_for_again(run, broken):
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[THOROUGH], inputs=[broken, LISTS])
    result = await run(MEDIAN, model)
    assert result.verdict == "verified" and result.evidence.agreement.inputs > 100
    assert not model.asked("repair")
