"""What `refactor`, `optimise` and `translate` need: the original says what is right."""

from unittest.mock import AsyncMock

import pytest

from agentcoder.agents.budget import Budget
from agentcoder.agents.goals import equivalence
from tests.agents.engine.stories import asserts, function, generator, of_type, purposes
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading

PRICE = function(
    "price(count, code)",
    "total = count * 3",
    "if code == 'STAFF-7':",
    "    total = total - count",
    "return total",
)
TIDY = function("price(count, code)", "return count * (2 if code == 'STAFF-7' else 3)")
NO_DISCOUNT = function("price(count, code)", "return count * 3")
NO_CODES = generator("return f'price({rng.randint(1, 500)}, \"\")'")
CODES = generator('return f\'price({rng.randint(1, 500)}, {rng.choice(["", "STAFF-7"])!r})\'')


def refactorer(**script):
    return ScriptedModel(**{"read": [reading("refactor")], "design": [asserts("price(2, '') == 6")]} | script)


async def test_a_refactoring_is_verified_by_agreement_with_the_original(run):
    model = refactorer(write=[TIDY], inputs=[CODES])
    result = await run(f"Tidy this:\n{PRICE}", model)

    assert (result.verdict, result.goal, result.rounds) == ("verified", "refactor", 1)
    assert result.evidence.agreement.inputs > 100
    assert purposes(model) == ["design", "inputs", "read", "write"]


async def test_a_branch_that_no_input_reaches_is_named_to_the_writer_of_inputs_and_then_on_the_card(run):
    model = refactorer(write=[NO_DISCOUNT], inputs=[NO_CODES])
    result = await run(f"Tidy this:\n{PRICE}", model)

    assert "price.py:4 never ran: total = total - count" in model.asked("inputs")[1]
    assert (result.verdict, result.not_run) == ("partial", ("line 4 of your code, which no input reached",))


@pytest.mark.parametrize(
    "body",
    [
        ("if code == 'STAFF-7': return count * 2", "return count * 3"),
        ("return count * (2 if code == 'STAFF-7' else 3)",),
        ("return count * (3 if code != 'STAFF-7' else 2)",),
    ],
)
async def test_a_branch_within_a_line_must_be_reached_too(run, body):
    request = f"Tidy this:\n{function('price(count, code)', *body)}"
    lost = await run(request, model := refactorer(write=[NO_DISCOUNT], inputs=[NO_CODES]))
    assert "price.py:2 has a branch that never ran" in model.asked("inputs")[1]
    assert lost.verdict == "partial" and lost.not_run[0].startswith("a part of line 2 of your code")
    kept = await run(request, refactorer(write=[PRICE], inputs=[CODES]))
    assert kept.verdict == "verified"


@pytest.mark.parametrize(("repair", "verdict"), [(TIDY, "verified"), (NO_DISCOUNT, "unverified")])
async def test_better_inputs_find_the_branch_that_a_refactoring_lost(run, repair, verdict):
    model = refactorer(write=[NO_DISCOUNT], repair=[repair], inputs=[NO_CODES, CODES])
    result = await run(f"Tidy this:\n{PRICE}", model, rounds=3)

    assert "STAFF-7" in model.asked("repair")[0].partition("; the original: ")[0].splitlines()[-1]
    assert result.verdict == verdict and result.code.strip() in repair


@pytest.mark.parametrize(("edit", "verdict"), [(TIDY, "verified"), (NO_DISCOUNT, "unverified")])
async def test_the_original_binds_the_papers_strategy_too(run, edit, verdict):
    result = await run(f"Tidy this:\n{PRICE}", refactorer(write=[edit], inputs=[CODES]), strategy="paper")
    assert result.verdict == verdict


@pytest.mark.parametrize(
    "edit",
    [
        ("if not items: raise ValueError('none')", "print('sorting')", "items.sort()", "return items[0]"),
        ("if not items: raise ValueError('none')", "return min(items)"),
        ("if not items: raise KeyError('none')", "print('sorting')", "return min(items)"),
    ],
    ids=["changed argument", "lost output", "another error"],
)
async def test_side_effects_and_errors_are_part_of_what_must_stay(run, edit):
    original = ("if not items: raise ValueError('none')", "print('sorting')", "return sorted(items)[0]")
    model = refactorer(
        write=[function("least(items)", *edit)],
        design=[asserts("least([2, 1]) == 1")],
        inputs=[generator("return f'least({rng.sample(range(50), size)})'")],
    )
    result = await run(f"Tidy this:\n{function('least(items)', *original)}", model, rounds=1)
    assert result.verdict == "unverified" and "differs from your code" in result.message


SLOW = function("distinct(items)", "return [x for i, x in enumerate(items) if x not in items[:i]]")
FAST = function("distinct(items)", "return list(dict.fromkeys(items))")


def optimiser(**script):
    sizes = generator(
        "if size > 11: return f'items = list(range({size}))\\ndistinct(items)'",
        "return f'distinct({[rng.randint(0, 9) for _ in range(size)]})'",
    )
    suite = asserts("distinct([1, 1, 2]) == [1, 2]", "distinct([]) == []", "distinct([3]) == [4]")
    return ScriptedModel(**{"read": [reading("optimise")], "design": [suite], "inputs": [sizes]} | script)


async def test_faster_code_must_match_the_original_and_be_measured_faster(run):
    model = optimiser(write=[function("distinct(items)", "return sorted(set(items))")], repair=[FAST])
    result = await run(f"Make this faster:\n{SLOW}", model)

    assert (result.verdict, result.rounds) == ("verified", 2)
    assert "; the original: " in model.asked("repair")[0]
    assert result.evidence.speedup > 5
    assert [aside.test for aside in result.set_aside] == ["distinct([3]) == [4]"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "return [x for i, x in enumerate(items) if not items[:i].count(x) + items[:i].count(x)]",
            "no faster",
        ),
        ("return list(dict.fromkeys(items[:100]))", "on a large input"),
    ],
    ids=["no faster", "wrong"],
)
async def test_code_that_is_no_faster_or_only_by_being_wrong_is_not_verified(run, body, words):
    model = optimiser(write=[function("distinct(items)", body)])
    result = await run(f"Make this faster:\n{SLOW}", model, rounds=1)
    assert result.verdict == "unverified" and words in result.message


async def test_a_translation_must_agree_where_the_languages_habits_differ(run, sandbox):
    await require(sandbox, "javascript")
    model = ScriptedModel(
        read=[reading("translate", language="javascript", interface="export function wrap(n, size) {}")],
        write=[fenced("export function wrap(n, size) {\n  return n % size;\n}", "javascript")],
        design=[fenced('test("wraps", () => { assert.equal(wrap(7, 5), 2); });', "javascript")],
        inputs=[generator("return f'wrap({rng.randint(-50, 50)}, {size + 1})'")],
    )
    request = f"In JavaScript, please:\n{function('wrap(n, size)', 'return n % size')}"
    result = await run(request, model, rounds=1)
    assert (result.verdict, result.language) == ("unverified", "javascript") and "wrap(-" in result.message


BOTH_LANGUAGES = fenced("""
def case(rng, size):
    return f"weekday(new Date(Date.UTC(2024, 0, {rng.randint(1, 31)})))"

def original(rng, size):
    return f"import datetime\\nweekday(datetime.date(2024, 1, {rng.randint(1, 31)}))"
""")


@pytest.mark.parametrize(
    ("result", "inputs", "verdict"),
    [
        ("(day.getUTCDay() + 6) % 7", BOTH_LANGUAGES, "verified"),
        ("Math.abs(day.getUTCDay() - 1)", BOTH_LANGUAGES, "unverified"),
        ("Math.abs(day.getUTCDay() - 1)", BOTH_LANGUAGES.replace("def original", "def other"), "partial"),
    ],
    ids=["right", "wrong on Sundays", "the original cannot be called"],
)
async def test_an_input_that_is_no_literal_is_drawn_in_both_languages(run, sandbox, result, inputs, verdict):
    await require(sandbox, "javascript")
    model = ScriptedModel(
        read=[reading("translate", language="javascript", interface="export function weekday(day) {}")],
        write=[fenced(f"export function weekday(day) {{\n  return {result};\n}}", "javascript")],
        design=[
            fenced('test("a Friday", () => { assert.equal(weekday(new Date("2024-01-05")), 4); });', "js")
        ],
        inputs=[inputs],
    )
    request = f"In JavaScript, please:\n{function('weekday(day)', 'return day.weekday()')}"
    assert (await run(request, model, rounds=1)).verdict == verdict


UNREACHED = ("line 4 of your code, which no input reached",)


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("    if code", "    code = code.lower()\n    if code"),
        ("    total = count", "    code = ''\n    total = count"),
    ],
    ids=["within", "first"],
)
async def test_a_definition_that_only_gains_a_line_is_edited_too(run, was, now):
    model = refactorer(write=[PRICE.replace(was, now)], inputs=[NO_CODES])
    result = await run(f"Tidy this:\n{PRICE}", model, rounds=1)
    assert (result.verdict, result.not_run) == ("partial", UNREACHED)


async def test_a_method_that_is_left_alone_need_not_be_reached(run):
    code = "class Till:\n    def fee(self, n):\n        return n + n\n"
    code += "    def tax(self, n):\n        return n // 5"
    model = refactorer(
        write=[fenced(code.replace("n + n", "2 * n"))],
        design=[asserts("Till().fee(2) == 4")],
        inputs=[generator("return f'Till().fee({rng.randint(1, 500)})'")],
    )
    assert (await run(f"Tidy this:\n{fenced(code)}", model, rounds=1)).verdict == "verified"


async def test_a_translation_is_partial_for_a_branch_that_no_input_reached(run, sandbox):
    await require(sandbox, "javascript")
    model = refactorer(
        read=[reading("translate", language="javascript", interface="export function price(count, code) {}")],
        write=[fenced("export function price(count, code) {\n  return count * 3;\n}", "javascript")],
        design=[fenced('test("two", () => { assert.equal(price(2, ""), 6); });', "javascript")],
        inputs=[NO_CODES],
    )
    result = await run(f"In JavaScript, please:\n{PRICE}", model, rounds=1)
    assert (result.verdict, result.not_run) == ("partial", UNREACHED)


async def test_a_speed_up_is_partial_for_an_unreached_branch_and_where_nothing_can_be_timed(run):
    model = refactorer(read=[reading("optimise")], write=[NO_DISCOUNT], inputs=[NO_CODES])
    result = await run(f"Make this faster:\n{PRICE}", model, rounds=1)
    assert (result.verdict, result.not_run) == ("partial", (*UNREACHED, "a speed measurement"))


@pytest.mark.parametrize(("measured", "verdict"), [(1.1, "unverified"), (1.2, "verified")])
async def test_a_speed_up_within_the_noise_is_none(run, monkeypatch, measured, verdict):
    monkeypatch.setattr(equivalence, "busy_input", AsyncMock(return_value="distinct([1])"))
    monkeypatch.setattr(equivalence, "speedup", AsyncMock(return_value=measured))
    assert (await run(f"Make this faster:\n{SLOW}", optimiser(write=[FAST]), rounds=1)).verdict == verdict


@pytest.mark.parametrize(("inputs", "verdict"), [(19, "unverified"), (20, "verified")])
async def test_agreement_stands_in_for_tests_only_on_many_inputs(run, inputs, verdict):
    model = refactorer(
        write=[function("same(n)", "return n")],
        design=["No tests today."],
        inputs=[generator(f"return f'same({{rng.randrange({inputs})}})'")],
    )
    result = await run(f"Tidy this:\n{function('same(n)', 'm = n', 'return m')}", model, rounds=1)
    assert (result.evidence.agreement.inputs, result.verdict) == (inputs, verdict)


async def test_time_that_runs_out_as_a_round_ends_does_not_close_its_gap(run, events, monkeypatch):
    monkeypatch.setattr(Budget, "spent", property(lambda _: "Late." if of_type(events, "round") else None))
    result = await run(f"Tidy this:\n{PRICE}", refactorer(write=[NO_DISCOUNT], inputs=[NO_CODES]))
    assert (result.verdict, result.not_run) == ("partial", UNREACHED)


async def test_a_condition_that_always_went_one_way_brings_better_inputs(run):
    model = refactorer(write=[NO_DISCOUNT], inputs=[NO_CODES, CODES])
    original = PRICE.replace("* 3", "* 2").replace("==", "!=").replace("- count", "+ count")
    result = await run(f"Tidy this:\n{original}", model, rounds=2)
    assert result.verdict == "unverified" and "differs from your code" in result.message


@pytest.mark.parametrize("strategy", ["programmer", "with-tests"])
async def test_a_strategy_that_runs_nothing_verifies_no_refactoring(run, strategy):
    result = await run(f"Tidy this:\n{PRICE}", refactorer(write=[TIDY], inputs=[CODES]), strategy=strategy)
    assert result.verdict == "unverified" and "runs no tests" in result.message


async def test_inputs_on_which_the_original_only_crashes_are_asked_for_again(run):
    model = refactorer(
        write=[NO_DISCOUNT],
        design=[asserts("price(int('2'), '') == 6")],  # no literal call, so no neighbours to compare
        inputs=[generator("return 'price(None, 1)'"), CODES],
    )
    result = await run(f"Tidy this:\n{PRICE}", model, rounds=2)
    assert result.verdict == "unverified" and "differs from your code" in result.message
