"""The ledger's transitions."""

import pytest

from agentcoder.agents.evidence.ledger import MOST_DELIVERED, Ledger, Status
from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.spec import Case, Claim
from agentcoder.sandbox.protocol import Outcome


def case(number, kind="basic", name=None, **more):
    name, claim = name or f"test_{number}", Claim(call=f"f({number})", expected="1")
    source = f"def {name}():\n    assert f({number}) == 1"
    return Case(name=name, kind=kind, source=source, shown=claim.call, claim=claim, **more)


def program(result, origin="first", **more):
    return Program(Files(main="f.py", texts={"f.py": f"def f(x):\n    return {result}\n"}), origin, **more)


def ledger_of(*cases, has_original=False):
    ledger = Ledger(LANGUAGES["python"], has_original=has_original)
    ledger.add(cases)
    return ledger


def ran(ledger, one, *, failing=()):
    ledger.enter(one)
    statuses = {case: "failed" if case in failing else "passed" for case in ledger.running}
    ledger.record(one, {case: Outcome(name="", status=status) for case, status in statuses.items()})
    return one


A, B, C, EXAMPLE = case(1), case(2), case(3), case(4, "example")


@pytest.mark.parametrize(
    ("status", "counts", "delivered", "aside"),
    [
        (Status.UNCHALLENGED, True, True, False),
        (Status.APPEALED, True, True, False),
        (Status.CONFIRMED, True, True, False),
        (Status.VOID, False, True, False),
        (Status.BROKEN, False, False, True),
        (Status.MOOT, False, False, True),
        (Status.WITHDRAWN, False, False, True),
    ],
)
def test_a_status_says_whether_a_test_counts_is_delivered_or_is_set_aside(status, counts, delivered, aside):
    ledger = ledger_of(A)
    one = ran(ledger, program(1))
    ledger.mark(A, status, "why")
    assert (ledger.live, ledger.delivered(one)) == ([A] * counts, [A] * delivered)
    assert [entry.reason for entry in ledger.set_aside] == ["why"] * aside


@pytest.mark.parametrize("status", [Status.DOUBTED, Status.CORRECTION])
def test_a_doubted_test_counts_again_once_a_credible_program_passes_it(status):
    ledger = ledger_of(A, EXAMPLE)
    first = ran(ledger, program(1), failing=[A])
    ledger.mark(A, status)
    ran(ledger, program(2), failing=[EXAMPLE])
    assert (ledger.unconfirmed, ledger.failed(first)) == ([A], [])

    ran(ledger, program(3))
    assert (ledger.unconfirmed, ledger.failed(first), ledger.set_aside) == ([], [A], ())


def test_a_witness_vouches_for_no_test_against_the_users_code():
    ledger = ledger_of(A, has_original=True)
    original = ran(ledger, program(1, "original"), failing=[A])
    ran(ledger, program(2, "witness"))
    ledger.mark(A, Status.DOUBTED)
    assert (ledger.credible, ledger.failed(original)) == ([original], [])


def test_a_failure_stands_whatever_came_before_or_comes_after():
    ledger = ledger_of(A, B)
    one = ran(ledger, program(1), failing=[A])
    ran(ledger, one, failing=[B])
    assert ledger.failed(one) == [A, B]


def test_the_same_text_adds_no_program_and_is_a_twin_only_if_written_blind():
    ledger = ledger_of()
    first, repair = program(1), program(2, "repair")
    for one in (first, program(1, "repair"), repair):
        ledger.enter(one)
    assert ledger.programs == [first, repair] and not ledger.written_twice(first)

    ledger.enter(program("1  # the same", "witness"))
    assert ledger.programs == [first, repair] and ledger.written_twice(first)


def test_a_test_is_added_once_and_does_not_come_back_from_being_set_aside():
    ledger = ledger_of(A, B)
    ledger.mark(A, Status.WITHDRAWN)
    ledger.add([case(1, name="test_again"), case(2, name="test_too"), C], first=True)
    assert ledger.live == [C, B]


def test_a_broken_test_can_be_replaced_and_helpers_may_not_clash():
    broken, mended, clashing = (case(n, support=(f"x = {x}",)) for n, x in ((1, 1), (1, 2), (2, 3)))
    ledger = ledger_of(broken)
    ledger.mark(broken, Status.BROKEN)
    ledger.add([mended, clashing])
    assert ledger.live == [mended]


def test_a_dispute_appeals_a_generated_test_until_it_has_been_reviewed_twice():
    ledger = ledger_of(A, B, EXAMPLE)
    for appealed in ([A], [A], []):
        ledger.enter(program(1, "repair", disputes=f"{A.name}, {EXAMPLE.name}"))
        assert ledger.having(Status.APPEALED) == appealed
        ledger.mark(A, Status.CONFIRMED, reviewed=True)


def test_a_dispute_names_whole_tests():
    ledger = ledger_of(A, longer := case(12))
    ledger.enter(program(1, "repair", disputes=longer.name))
    assert ledger.having(Status.APPEALED) == [longer]


def test_an_example_weighs_more_than_a_confirmed_test_and_that_more_than_the_rest():
    ledger = ledger_of(A, B, C, EXAMPLE)
    programs = [ran(ledger, program(n), failing=cases) for n, cases in enumerate(([EXAMPLE], [A], [B, C]))]
    ledger.mark(A, Status.CONFIRMED)
    assert sorted(programs, key=ledger.faults) == programs[::-1]


@pytest.mark.parametrize(("status", "mostly"), [(Status.WITHDRAWN, True), (Status.MOOT, False)])
def test_only_tests_that_cast_doubt_count_towards_too_many_set_aside(status, mostly):
    ledger = ledger_of(A, B, C)
    ledger.mark(A, status)
    assert not ledger.mostly_set_aside
    ledger.mark(B, status)
    assert ledger.mostly_set_aside == mostly


def test_the_bound_on_delivered_tests_drops_no_example_and_none_that_found_a_fault():
    *_, telling, failed = many = [case(n) for n in range(10, 20 + MOST_DELIVERED)]
    ledger = ledger_of(*many, EXAMPLE)
    ran(ledger, program(1), failing=[telling])
    delivered = ledger.delivered(ran(ledger, program(2), failing=[failed]))
    assert (len(delivered), delivered[0], delivered[-2:]) == (MOST_DELIVERED + 1, EXAMPLE, [telling, failed])
