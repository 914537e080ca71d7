import difflib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.events import Compared, Delayed, Reviewed
from agentcoder.agents.requirement import Kind
from agentcoder.agents.result import Agreement, Mutants, Question, Result, SetAside, Verdict
from agentcoder.bot.delivery.card import Code
from agentcoder.bot.delivery.details import details_card
from agentcoder.bot.delivery.progress import progress_card
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.delivery.wording import clip
from agentcoder.bot.store.tasks import Progress, State
from agentcoder.sandbox.protocol import Coverage
from tests.bot.delivery.samples import (
    CODE,
    DESIGNED,
    FAILURE,
    TESTS,
    UNDERSTOOD,
    lines,
    result,
    round_ended,
    task,
)

DIFF = "".join(difflib.unified_diff(["a\n", "b\n", "c\n"], ["a\n", "B\n", "c\n"], "old", "new"))


def shown(result, **changes):
    return lines(result_card(task(result, **changes)))


def test_a_verified_result_reads_verdict_code_evidence():
    card = result_card(task(result(assumptions=("batches([1], 0) raises ValueError",))))
    assert lines(card) == [
        "Verified · batches",
        CODE,
        "It takes one slice at a time.",
        "Example: batches([1], 2) → [[1]]",
        "Your example and 3 tests pass. An independent solution agrees on 200 inputs.",
        "Assumed: batches([1], 0) raises ValueError",
        "[Save] [Share] [How it was checked] [That's wrong] [Delete]",
    ]
    assert (card.tone, card.footer) == ("good", "14 s · 2.1k tokens")
    assert card.files == {"batches.py": CODE, "test_batches.py": TESTS}


@pytest.mark.parametrize(
    ("ended", "headline"),
    [
        (
            result(Verdict.PARTIAL, not_run=("the window",)),
            "Partly verified · batches · never ran: the window",
        ),
        (result(Verdict.UNVERIFIED, failures=(FAILURE,)), "Not verified · batches · 1 test fails"),
        (
            result(Verdict.UNVERIFIED, Kind.TEST, failures=(FAILURE,) * 2),
            "Bug found · batches · 2 tests fail",
        ),
        (result(kind=Kind.TEST), "Verified · batches · no bug found"),
        (result(kind=Kind.FIX, diff=""), "Verified · batches · no bug found"),
        (result(kind=Kind.FIX, diff=DIFF), "Verified · batches · fixed"),
        (result(kind=Kind.OPTIMISE, measured={"speedup": 41.6}), "Verified · batches · 42× faster"),
        (result(kind=Kind.OPTIMISE, measured={"speedup": 1.03}), "Verified · batches · no faster"),
        (result(kind=Kind.OPTIMISE, measured={"speedup": 0.5}), "Verified · batches · 2.0× slower"),
        (result(kind=Kind.OPTIMISE), "Verified · batches · speed not measured"),
        (result(reused="s1"), "Verified · batches · from the library"),
        (Result(verdict=Verdict.ANSWER, message="Yes."), "Answer · nothing was run"),
    ],
)
def test_the_headline_tells_the_outcome(ended, headline):
    assert shown(ended)[0] == headline


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("verdict", [verdict for verdict in Verdict if verdict is not Verdict.VERIFIED])
def test_no_other_verdict_looks_verified_or_can_be_saved(verdict, kind):
    card = result_card(task(result(verdict, kind, diff=DIFF)))
    assert card.tone != "good"
    assert not card.headline.startswith("Verified")
    assert "[Save]" not in lines(card)[-1]


def test_only_what_may_go_better_offers_another_try():
    offered = {verdict for verdict in Verdict if "[Try again]" in shown(Result(verdict=verdict))[-1]}
    assert offered == {Verdict.UNVERIFIED, Verdict.STOPPED, Verdict.ERROR}


def test_failures_stand_above_the_code():
    mistyped = FAILURE.model_copy(update={"kind": "example"})
    card = shown(result(Verdict.UNVERIFIED, failures=(mistyped,), message="The rounds ran out."))
    assert card[1:4] == ["The rounds ran out.", f"Your example fails: {FAILURE.message}", CODE]
    assert any(line.startswith("1 of your examples and 3 other tests pass.") for line in card)


def test_a_fix_shows_the_failure_the_diff_and_the_pass():
    assert shown(result(kind=Kind.FIX, diff=DIFF, measured={"reproduced": FAILURE}))[1:4] == [
        f"Before: {FAILURE.message}",
        "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n",
        f"After: {FAILURE.test} passes",
    ]


def test_a_fix_that_still_fails_claims_no_pass():
    failed = result(
        Verdict.UNVERIFIED, Kind.FIX, diff=DIFF, failures=(FAILURE,), measured={"reproduced": FAILURE}
    )
    assert not any(line.startswith("After") for line in shown(failed))


def test_a_follow_up_shows_the_code_and_what_changed():
    assert shown(result(diff=DIFF))[1:4] == [CODE, "What changed:", "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"]


def test_two_identical_programs_are_not_called_independent():
    card = shown(result(measured={"agreement": Agreement(inputs=200, independent=False)}))
    assert "Your example and 3 tests pass. A second attempt gave the same code." in card


def test_stand_ins_are_named():
    assert any(
        "stand-ins for requests.get" in line
        for line in shown(result(measured={"stand_ins": ("requests.get",)}))
    )


def test_a_question_comes_first_with_a_button_for_each_answer():
    question = Question(
        text="What should batches([], 3) give?", input="batches([], 3)", options=("[]", "[[]]")
    )
    card = result_card(task(result(Verdict.QUESTION, question=question)))
    warning = "Until you answer, this code is not verified."
    assert lines(card)[:5] == ["One question · batches", question.text, "[[]] [[[]]]", warning, CODE]
    assert "agrees" not in "".join(lines(card))
    assert [button.target for button in card.blocks[1].buttons] == ["t1:0", "t1:1"]


def test_long_answers_are_listed_and_their_buttons_differ():
    options = tuple(f"[{'0, ' * 12}{digit}{', 0' * 12}]" for digit in "12")
    card = result_card(
        task(result(Verdict.QUESTION, question=Question(text="Which?", input="f()", options=options)))
    )
    assert lines(card)[2] == f"1. {options[0]}\n2. {options[1]}"
    assert [button.label[:2] for button in card.blocks[2].buttons] == ["1.", "2."]


def test_code_in_an_answer_is_shown_as_code():
    card = result_card(
        task(Result(verdict=Verdict.ANSWER, message="Use:\n```python\nx[::-1]\n```\nIt copies."))
    )
    assert lines(card)[1:4] == ["Use:", "x[::-1]\n", "It copies."]
    assert card.blocks[1] == Code(code="x[::-1]\n", language="python")


def test_an_answer_loses_its_bold_marks_and_keeps_its_operators():
    code = "a**2 + b**2, x ** y ** z, f(**a, **b) and **kwargs"
    card = result_card(task(Result(verdict=Verdict.ANSWER, message=f"It is **not lazy**: {code}")))
    assert lines(card)[1] == f"It is not lazy: {code}"


def test_hints_keep_the_code_back_until_it_is_asked_for():
    taught = task(result(kind=Kind.FIX, diff=DIFF, measured={"reproduced": FAILURE}), hints=True)
    card = result_card(taught)
    assert lines(card)[1:3] == [
        f"Your code: {FAILURE.message}",
        "Hint: Follow that case through your code, and look closely at line 2.",
    ]
    assert lines(card)[-1].startswith("[Show the code]")
    assert not card.files
    assert not any(isinstance(block, Code) for block in card.blocks)
    assert "at + size" not in "".join(lines(details_card(taught, [round_ended(1)])))
    assert result_card(taught, reveal=True).files == taught.result.files


def test_details_hold_every_measurement_set_aside_test_and_round():
    measured = {
        "coverage": Coverage(lines_run=2, lines=2, branches_run=1, branches=2),
        "mutants": Mutants(caught=7, total=8),
    }
    asides = tuple(SetAside(test=f"case {number}", reason="It is open.") for number in range(5))
    events = [round_ended(1, FAILURE, code="first"), round_ended(2)]
    card = lines(details_card(task(result(measured=measured, set_aside=asides)), events))
    assert "Coverage: 2 of 2 lines, 1 of 2 branches" in card
    assert "Mutants: the tests caught 7 of 8 deliberate changes to the code" in card
    assert sum(line.startswith("Set aside") for line in card) == 5
    assert card[-6:] == [
        f"Round 1: 3 of 4 pass · {FAILURE.message}",
        "first",
        "Round 2: 4 of 4 pass",
        CODE,
        "The tests",
        TESTS,
    ]


def test_details_claim_nothing_that_was_not_measured():
    card = details_card(task(result(measured={"agreement": None})), [])
    assert [block.label for block in card.blocks if hasattr(block, "label")] == ["Passed"]


def test_progress_tells_the_story_so_far():
    events = (
        *(UNDERSTOOD, DESIGNED, DESIGNED, round_ended(1, FAILURE)),
        Reviewed(test=FAILURE.test, ruling="confirmed", reason=""),
        *(round_ended(2), Compared(agreed=200, differs_on=None)),
    )
    assert lines(progress_card(Progress(task(), events))) == [
        "batches(items, size)",
        "Example: batches([1], 2) → [[1]]",
        "Tests: 3, written without seeing the code: 2 basic, 1 edge",
        "Review: 1 test worked out again: 1 confirmed",
        f"Round 1: 3 of 4 pass · {FAILURE.message}",
        "Round 2: 4 of 4 pass",
        "Compared: two programs agree on 200 inputs",
        "Now: finishing the checks",
        "[Stop]",
    ]


def test_progress_shows_the_place_in_the_queue():
    card = progress_card(Progress(task(state=State.QUEUED), (), ahead=3))
    assert lines(card) == ["In the queue, behind 3 requests", "[Stop]"]


def test_a_delay_shows_only_while_it_lasts():
    delay = Delayed(message="The model is not answering.")
    assert "Waiting: The model is not answering." in lines(progress_card(Progress(task(), (delay,))))
    assert "Waiting" not in "".join(lines(progress_card(Progress(task(), (delay, UNDERSTOOD)))))


def test_ended_progress_no_longer_looks_busy():
    card = progress_card(
        Progress(task(Result(verdict=Verdict.STOPPED)), (UNDERSTOOD, Delayed(message="Wait.")))
    )
    assert (card.tone, lines(card)) == (
        "neutral",
        ["batches(items, size)", "Example: batches([1], 2) → [[1]]"],
    )


@settings(derandomize=True, deadline=None)
@given(st.text(), st.integers(10, 40))
def test_clipped_text_is_one_short_line(text, limit):
    line = clip(text, limit)
    assert len(line) <= limit
    assert len(line.splitlines()) <= 1


def test_progress_explains_a_round_after_a_pass_and_never_takes_one_text_for_two_programs():
    first = round_ended(1)
    twice = Compared(agreed=200, differs_on=None, independent=False)
    events = (UNDERSTOOD, first, first.model_copy(update={"round": 2}), twice)
    assert lines(progress_card(Progress(task(), events)))[2:5] == [
        "Round 1: 4 of 4 pass",
        "Round 2: 4 of 4 pass · same code, checked further",
        "Compared: a second attempt gave the same code",
    ]


def test_code_that_fails_is_shown_without_an_example_or_an_account_of_how_it_works():
    extras = {"explanation": "It slices.", "example": "f(1) returns 2", "assumptions": ("f(0) returns 0",)}
    for failures, shown in (((), True), ((FAILURE,), False)):
        card = result_card(task(result(Verdict.QUESTION, failures=failures, **extras)))
        text = "\n".join(lines(card))
        assert [words in text for words in ("It slices.", "f(1) returns 2", "f(0) returns 0")] == [shown] * 3
