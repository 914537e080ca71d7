import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.events import Compared, Delayed, Reviewed, Written
from agentcoder.agents.request import Request
from agentcoder.agents.result import Agreement, Failure, Mutants, Question, Result, Sample, SetAside, Verdict
from agentcoder.agents.spec import Example, GoalName
from agentcoder.bot.core.card import Card, Code
from agentcoder.bot.core.prices import Prices
from agentcoder.bot.delivery.details import details_card
from agentcoder.bot.delivery.fitting import fitted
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
    edit,
    lines,
    result,
    round_ended,
    task,
)

OLD, NEW, DIFF = "a\nb\n" + "c\n" * 9, "a\nB\n" + "c\n" * 9, "-b\n+B"
LONG = "".join(f"line {number}\n" for number in range(1, 41))
CAUSE = "It should be `B`."


def shown(result, **changes):
    return lines(result_card(task(result, **changes)))


def test_a_verified_result_reads_verdict_explanation_code_evidence():
    card = result_card(task(result(assumptions=("batches([1], 0) raises ValueError",))))
    assert lines(card) == [
        "Verified · batches",
        "It takes one slice at a time.",
        CODE,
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
            result(Verdict.UNVERIFIED, GoalName.TEST, failures=(FAILURE,) * 2),
            "Bug found · batches · 2 tests fail",
        ),
        (result(goal=GoalName.TEST), "Verified · batches · no bug found"),
        (result(goal=GoalName.FIX, diff=""), "Verified · batches · no bug found"),
        (result(goal=GoalName.FIX, diff=DIFF), "Verified · batches · fixed"),
        (result(goal=GoalName.OPTIMISE, measured={"speedup": 41.6}), "Verified · batches · 42× faster"),
        (result(goal=GoalName.OPTIMISE, measured={"speedup": 1.03}), "Verified · batches · no faster"),
        (result(goal=GoalName.OPTIMISE, measured={"speedup": 0.5}), "Verified · batches · 2.0× slower"),
        (result(goal=GoalName.OPTIMISE), "Verified · batches · speed not measured"),
        (result(goal=GoalName.REVIEW), "Verified · batches · no bug found"),
        (
            result(Verdict.UNVERIFIED, GoalName.REVIEW, failures=(FAILURE,)),
            "Bug found · batches · 1 test fails",
        ),
        (result(Verdict.UNVERIFIED, GoalName.REVIEW, message="Weak tests."), "Not verified · batches"),
        (result(reused="s1"), "Verified · batches · from the library"),
        (Result(verdict=Verdict.ANSWER, message="Yes."), "Answer"),
    ],
)
def test_the_headline_tells_the_outcome(ended, headline):
    assert shown(ended)[0] == headline


@pytest.mark.parametrize("goal", GoalName)
@pytest.mark.parametrize("verdict", [verdict for verdict in Verdict if verdict is not Verdict.VERIFIED])
def test_no_other_verdict_looks_verified_and_only_partial_can_be_saved(verdict, goal):
    card = result_card(task(result(verdict, goal, diff=DIFF)))
    assert card.tone != "good"
    assert not card.headline.startswith("Verified")
    assert ("[Save]" in lines(card)[-1]) == (verdict is Verdict.PARTIAL)


def test_only_what_may_go_better_offers_another_try():
    offered = {verdict for verdict in Verdict if "[Try again]" in shown(Result(verdict=verdict))[-1]}
    assert offered == {Verdict.UNVERIFIED, Verdict.STOPPED, Verdict.ERROR}


def test_failures_stand_above_the_code():
    mistyped = FAILURE.model_copy(update={"kind": "example"})
    card = shown(result(Verdict.UNVERIFIED, failures=(mistyped,), message="The rounds ran out."))
    assert card[1:4] == ["The rounds ran out.", f"Your example fails: {FAILURE.message}", CODE]
    assert any(line.startswith("1 of your examples and 3 other tests pass.") for line in card)


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_fix_shows_the_cause_the_code_its_diff_and_what_ran(mark, end):
    old, new = (mark + text.replace("\n", end) for text in (OLD, NEW))
    card = result_card(
        task(edit(GoalName.FIX, old, new, cause=CAUSE, measured={"reproduced": FAILURE, "agreement": None}))
    )
    ran = f"I ran your code: {FAILURE.message}. With this edit, your example and 3 tests pass."
    assert lines(card)[1:-1] == [CAUSE, NEW, "What changed:", DIFF, ran]
    assert card.files == {"batches.py": new}


def test_a_fix_of_a_long_file_shows_the_lines_to_paste_and_keeps_a_long_diff_for_the_details():
    new = LONG.replace("line 5\n", "five\n").replace("line 20\n", "").replace("line 30\n", "line 30\nmore\n")
    fixed = edit(GoalName.FIX, LONG, new, cause=CAUSE)
    assert shown(fixed)[2:7] == [
        "In batches.py, replace line 5 with:",
        "five\n",
        "In batches.py, delete line 20.",
        "In batches.py, add after line 30:",
        "more\n",
    ]
    assert "-line 20" not in "".join(shown(fixed))
    assert "-line 20" in "".join(lines(details_card(task(fixed), [])))


def test_a_fix_shows_the_file_that_changed_and_not_the_main_one():
    old, new = ({"batches.py": CODE, "pkg/money.py": text} for text in (OLD, NEW))
    assert shown(edit(GoalName.FIX, old, new))[2:4] == ["pkg/money.py:", NEW]


def test_a_few_lines_are_not_repeated_as_a_diff():
    assert "What changed:" not in shown(edit(GoalName.FIX, "a\nb\n", "a\nB\n"))


def test_each_example_in_the_advice_says_whether_it_ran():
    samples = (Sample(code="print(1)", status="ran", output="1\n"), Sample(code="f()", status="parsed"))
    advice = "Call it:\n```python\nprint(1)\n```\n```python\nf()\n```"
    for ran in (samples, samples[1:]):
        face = "\n".join(shown(result(Verdict.VERIFIED, advice=advice, samples=ran)))
        assert "f()\n\nOnly the syntax of this was checked." in face
        assert ("I ran it, and it printed:\n1" in face) == (ran is samples)
    hinted = result_card(task(result(Verdict.VERIFIED, advice=advice, samples=samples), hints=True))
    assert "Call it" not in "\n".join(lines(hinted))


def test_a_fix_that_still_fails_claims_no_pass():
    failed = edit(
        GoalName.FIX, OLD, NEW, Verdict.UNVERIFIED, failures=(FAILURE,), measured={"reproduced": FAILURE}
    )
    assert shown(failed)[1] == f"Fails: {FAILURE.message}"
    assert shown(failed)[-2].endswith("your example and 3 other tests pass.")


@pytest.mark.parametrize("goal", [GoalName.CHANGE, GoalName.REFACTOR, GoalName.OPTIMISE])
def test_an_edit_shows_the_code_and_what_changed(goal):
    assert shown(edit(goal, OLD, NEW))[2:5] == [NEW, "What changed:", DIFF]


def test_a_review_gives_its_grounds_and_then_the_failure():
    grounds = 'The test follows from "no empty batch".'
    card = shown(result(Verdict.UNVERIFIED, GoalName.REVIEW, failures=(FAILURE,), cause=grounds))
    assert card[1:4] == [grounds, f"Fails: {FAILURE.message}", "Your code is unchanged."]


@pytest.mark.parametrize(
    ("output", "first"), [("None\r\n", ["Output:", "None"]), ("", ["It printed nothing."])]
)
def test_a_run_shows_its_output_and_then_the_reason(output, first):
    ran = Result(verdict=Verdict.ANSWER, goal=GoalName.RUN, output=output, message="It sorts in place.")
    assert shown(ran)[:-1] == ["Answer · I ran your code", *first, "It sorts in place."]


def test_code_that_could_not_be_run_gets_no_cross_anywhere():
    ended = task(result(Verdict.UNVERIFIED, not_run=("the code",), message="It imports discord."))
    events = (UNDERSTOOD, round_ended(1, FAILURE))
    cards = [result_card(ended), progress_card(Progress(ended, events)), details_card(ended, events)]
    assert lines(cards[0])[:3] == ["Not run · batches", ended.result.explanation, CODE]
    assert lines(cards[0])[-2] == "It imports discord."
    assert "".join(lines(cards[0])).count("imports discord") == 1
    assert "bad" not in [getattr(part, "tone", "") for card in cards for part in (card, *card.blocks)]


def test_recorded_tests_are_never_counted_as_checks():
    ended = result(goal=GoalName.TEST, measured={"passed": {"basic": 1, "recorded": 2}, "agreement": None})
    assert "1 test passes. 2 more tests only record today's behaviour." in shown(ended)
    assert lines(details_card(task(ended), []))[1].endswith("1 basic, 2 recording today's behaviour")
    recorded = DESIGNED.model_copy(
        update={"cases": (DESIGNED.cases[0].model_copy(update={"kind": "recorded"}),)}
    )
    assert "Tests: 1 recording today's behaviour" in lines(progress_card(Progress(task(), (recorded,))))


def test_set_aside_tests_stay_off_the_card():
    assert shown(result(set_aside=(SetAside(test="case 1", reason="It is open."),))) == shown(result())


def test_a_change_that_nobody_asked_for_is_no_assumption():
    card = shown(result(assumptions=("Prices are in cents.", "Also changed: f(0) returns 1")))
    assert card[-3:-1] == ["Assumed: Prices are in cents.", "Also changed: f(0) returns 1"]


def test_progress_quotes_an_example_in_the_user_s_words():
    brief = UNDERSTOOD.brief.model_copy(update={"examples": (Example(quote="acme should be 1200.50"),)})
    card = progress_card(Progress(task(), (UNDERSTOOD.model_copy(update={"brief": brief}),)))
    assert lines(card)[1] == "Example: acme should be 1200.50"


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


def test_hints_keep_the_code_back_until_it_is_asked_for():
    taught = task(edit(GoalName.FIX, OLD, NEW, cause=CAUSE, measured={"reproduced": FAILURE}), hints=True)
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


@pytest.mark.parametrize("goal", [GoalName.FIX, GoalName.CHANGE, GoalName.OPTIMISE, GoalName.REVIEW])
def test_a_hint_and_its_details_give_no_part_of_the_edit_away(goal):
    edited = edit(
        goal, LONG, LONG.replace("line", "secret"), cause="Say secret.", explanation="I said secret."
    )
    taught = task(edited, hints=True)
    assert "secret" not in f"{result_card(taught)} {details_card(taught, [round_ended(1, code=edited.code)])}"
    assert "Say secret." in lines(result_card(taught, reveal=True))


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


@pytest.mark.parametrize(
    ("test", "message", "said"),
    [
        ("test_wins", "test_wins: assert 'you win' in 'guess: '", None),
        ("keeps order", "keeps order: Expected values to be strictly equal", None),
        ("test_zero", "test_zero: Failed: DID NOT RAISE <class 'ValueError'>", None),
        ("test_empty", "test_empty: KeyError: 1", "it raised KeyError: 1"),
        ("test_word", "test_word: word.c:8: segmentation fault", "word.c:8: segmentation fault"),
        ("doubles", "doubles: did not load: main.rs:3: error[E0502]: no", "main.rs:3: error[E0502]: no"),
        ("test_odd", "test_odd: test_odd.cpp:33: no matching function", None),
        ("test_large", "test_large ran out of time", "a test ran out of time"),
        ("test_sum", "test_sum got 1, expected 2", "a test got 1, expected 2"),
        ("…", "run_script(stdin='7').stdout.strip() gave 'no'", "the input '7' gave 'no'"),
        ("…", 'runScript([], "a)").stdout gave "", expected "b"', 'the input "a)" gave "", expected "b"'),
        ("…", "run_query() gave [], expected [(1,)]", None),
        ("…", "run_script().returncode gave 1, expected 0", None),
    ],
)
def test_the_words_of_a_test_stay_behind_the_button(test, message, said):
    failure = Failure(test=test, message=message)
    fixed = edit(GoalName.FIX, OLD, NEW, measured={"reproduced": failure})
    events = (UNDERSTOOD, round_ended(1, failure))
    for ended in (
        task(fixed),
        task(fixed, hints=True),
        task(result(Verdict.UNVERIFIED, failures=(failure,))),
    ):
        for card in (result_card(ended), progress_card(Progress(ended, events))):
            face = "\n".join(lines(card))
            assert message not in face and test not in face
            is_fixed = "With this edit" in face  # then values without their input say nothing
            assert said is None or (said in face) != (is_fixed and said.startswith("a test"))
        assert message in "".join(lines(details_card(ended, events)))


def test_the_draft_shows_only_while_the_checks_run_and_never_in_hints():
    draft, rival = (Written(candidate=n, round=0, code=f"draft_{n}", reasoning="") for n in (0, 1))
    events = (UNDERSTOOD, rival, draft, rival)
    assert lines(progress_card(Progress(task(), events)))[1:3] == ["First draft, not checked yet:", "draft_0"]
    failed = progress_card(Progress(task(), (*events, round_ended(1, FAILURE, code="draft_0"))))
    assert lines(failed)[1] == "First draft, which fails a test:"
    for other in (task(hints=True), task(result())):
        assert "draft" not in str(progress_card(Progress(other, events)))


def test_the_draft_of_a_long_file_starts_near_the_edit():
    asked = task().model_copy(update={"request": Request(text=LONG)})
    draft = Written(candidate=0, round=0, code=LONG.replace("line 39", "new"), reasoning="")
    assert lines(progress_card(Progress(asked, (UNDERSTOOD, draft))))[1:3] == [
        "First draft, not checked yet (lines 36 to 40 of 40):",
        "line 36\nline 37\nline 38\nnew\nline 40",
    ]


@pytest.mark.parametrize("verdict", Verdict)
def test_what_could_not_be_read_is_said_on_every_card(verdict):
    assert shown(Result(verdict=verdict, unread=("The link is gone.",)))[1] == "Not read: The link is gone."


@pytest.mark.parametrize(
    ("prices", "money"),
    [
        (Prices(input=3, output=10), "$0.011"),
        (Prices(input=1000, currency="EUR"), "1.50 EUR"),
        (Prices(output=0.1), "under $0.001"),
    ],
)
def test_the_small_print_has_the_price_and_the_command_for_who_asked_for_tests(prices, money):
    card = result_card(task(result(goal=GoalName.TEST, command="pytest")), prices)
    assert card.footer == f"Run the tests with `pytest`\n14 s · 2.1k tokens · {money}"


def test_new_code_is_shown_once_with_its_example_and_gives_way_to_its_file_alone():
    whole = f"{CODE.strip()}\n\n\nprint(batches([1], 2))"
    sample = Sample(code=whole, status="ran", output="[[1]]\n")
    card = result_card(task(result(advice=f"```python\n{whole}\n```\nIt slices.", samples=(sample,))))
    assert [block.code.strip() for block in card.blocks if isinstance(block, Code)] == [whole, "[[1]]"]
    assert lines(card)[-3].startswith("Your example and 3 tests pass.") and lines(card)[-2] == "It slices."

    long = "x = 1\n" * 300
    card = Card(headline="", blocks=(Code(code=f"{long}\nprint(x)"),), files={"a.py": long})
    assert lines(fitted(card, lambda one: len("".join(lines(one))) < 1000))[1:] == [
        "The code (300 lines) is in the attached `a.py`.",
        "At its end:",
        "print(x)",
    ]


def test_parts_that_hold_commas_are_listed_apart():
    parts = ("line 6, which no input reached", "a timing")
    assert shown(result(Verdict.PARTIAL, not_run=parts))[0].endswith(
        "line 6, which no input reached; a timing"
    )
