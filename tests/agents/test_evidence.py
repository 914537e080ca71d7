"""Generated inputs, their domain, and what counts as the same result."""

from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.evidence.domain import Domain
from agentcoder.agents.evidence.neighbours import neighbours
from agentcoder.agents.evidence.sameness import same_result
from agentcoder.sandbox.protocol import Observation

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=80)
@given(st.lists(VALUES, min_size=1, max_size=3))
def test_neighbours_keep_their_types_and_repeat_exactly(arguments):
    before = repr(arguments)
    near = list(islice(neighbours(arguments), 10))
    assert near == list(islice(neighbours(arguments), 10))
    assert all(list(map(type, one)) == list(map(type, arguments)) for one in near)
    assert repr(arguments) == before


@settings(max_examples=40)
@given(st.lists(st.lists(VALUES, min_size=2, max_size=2), max_size=8))
def test_a_domain_holds_the_inputs_that_it_came_from(known):
    domain = Domain.of(known)
    assert all(arguments in domain for arguments in known)


@pytest.mark.parametrize(
    ("known", "inside", "outside"),
    [
        ([[n] for n in (1, 2, 5, 9)], [40], [-1]),
        ([[list(range(n))] for n in range(1, 7)], [[2, 8]], [[8, 2]]),
        ([[text] for text in ("1", "10", "11", "101", "0", "110")], ["1001"], ["12"]),
        ([[f"{n}/{n + 7}"] for n in range(1, 7)], ["21/4"], ["3//4"]),
        ([["()" * n + "(())"] for n in range(6)], ["((()))"], ["(()("]),
        ([[[0] * n, [1] * n] for n in range(6)], [[0], [1]], [[0], [1, 1]]),
    ],
)
def test_what_holds_for_every_known_input_is_a_rule(known, inside, outside):
    domain = Domain.of(known)
    assert inside in domain
    assert outside not in domain


def test_a_few_inputs_rule_nothing_out():
    assert [-1] in Domain.of([[1], [2]])


def returned(value, **fields):
    return Observation(status="returned", value=value, **fields)


def test_results_are_compared_as_people_would():
    assert same_result(returned([0.1 + 0.2]), returned([0.3]))
    assert not same_result(returned(10**20), returned(10**20 + 1))
    assert not same_result(returned([1, 2]), returned([2, 1]))
    assert same_result(returned([[1, 2], [3]]), returned([[3], [2, 1]]), any_order=True)
    assert same_result(returned(1, arguments=[[1, 2]]), returned(1))
    assert not same_result(returned(None, arguments=[[1, 2]]), returned(None, arguments=[[2, 1]]))
    assert not same_result(returned(None, printed="a"), returned(None, printed="b"))


def test_a_text_without_letters_gets_none():
    near = islice(neighbours(["<<>>"]), 300)
    assert set("".join(text for [text] in near)) == {"<", ">"}


def table(*rows, columns=("day", "sales")):
    return {"table": {"columns": list(columns), "index": list(range(len(rows))), "rows": list(rows)}}


MONDAY, TUESDAY = {"date": "2024-01-01"}, {"date": "2024-01-02"}


@pytest.mark.parametrize(
    ("value", "alike", "different"),
    [
        ([[0.3, 1], [2, 3]], [[0.1 + 0.2, 1.0], [2, 3]], [[0.3, 2], [1, 3]]),
        ([[1], [2]], [[1.0], [2.0]], [1, 2]),
        ([{"float": "nan"}], [{"float": "nan"}], [0.0]),
        (table([MONDAY, 0.3]), table([MONDAY, 0.1 + 0.2]), table([TUESDAY, 0.3])),
        (table([MONDAY, 1]), table([MONDAY, 1.0]), table([MONDAY, 1], columns=("day", "total"))),
        (table([MONDAY, {"missing": "NA"}]), table([MONDAY, {"missing": "NA"}]), table([MONDAY, 0])),
        (table([1, 2], [3, 4]), table([1, 2], [3, 4]), table([3, 4], [1, 2])),
        ({"series": {"index": ["a"], "values": [1]}}, {"series": {"index": ["a"], "values": [1.0]}}, [1]),
    ],
)
def test_arrays_and_tables_are_compared_cell_by_cell(value, alike, different):
    assert same_result(returned(value), returned(alike)) is True
    assert same_result(returned(value), returned(different)) is False


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (table([1, 2]), table([2, 1])),
        ({"map": [[1, 2]]}, {"map": [[2, 1]]}),
        ([{"object": {"at": [1, 2]}}], [{"object": {"at": [1, 3]}}]),
    ],
)
def test_a_free_order_does_not_swap_cells_or_keys_and_values(one, other):
    assert same_result(returned(one), returned(other), any_order=True) is False


def test_what_cannot_be_compared_is_no_agreement():
    lock = {"opaque": "lock"}
    assert same_result(returned([1, lock]), returned([1, lock])) is None
    assert same_result(returned([1, lock]), returned([2, lock])) is False
    assert same_result(returned({"object": {"a": 1}}), returned({"object": {"b": 1}})) is None


def test_written_files_count_and_against_an_original_so_do_changed_arguments():
    assert same_result(returned(1, files={"out": "a"}), returned(1, files={"out": "b"})) is False
    assert same_result(returned(1, arguments=[[1, 2]]), returned(1), strict=True) is False
