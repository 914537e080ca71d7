"""Requests and replies that several of the engine's tests share."""

import re
import statistics
from ast import literal_eval

from tests.scripted import fenced


def function(signature, *body):
    return fenced("\n    ".join((f"def {signature}:", *body)))


def asserts(*lines):
    return fenced("\n".join(f"assert {line}" for line in lines))


def works_it_out(prompt):
    call, numbers = re.findall(r"(median\((\[.*\])\))", prompt)[-1]
    return f"ANSWER: {call} -> {statistics.median(literal_eval(numbers))}"


def of_type(events, kind):
    return [event for event in events if event.type == kind]


MEDIAN = "def median(numbers: list[int]) -> float:\n    '''The middle of a list that is not empty.'''"
_ORDERED = ("ordered = sorted(numbers)", "half = len(ordered) // 2")
MEAN_OF_TWO = function("median(numbers)", *_ORDERED, "return (ordered[half] + ordered[~half]) / 2")
BY_LIBRARY = function("median(numbers)", "import statistics", "return statistics.median(numbers)")
UPPER = function("median(numbers)", *_ORDERED, "return ordered[half]")
UPPER_BY_LIBRARY = function("median(numbers)", "import statistics", "return statistics.median_high(numbers)")
ODD_LISTS = ("median([1, 2, 3]) == 2", "median([9, 4, 7]) == 7", "median([5]) == 5")
THIN = asserts(*ODD_LISTS)
THOROUGH = asserts(*ODD_LISTS, "median([1, 2, 3, 6]) == 2.5")
