"""Requests and replies that several of the engine's tests share."""

import re
import statistics
from ast import literal_eval

from tests.scripted import fenced, rulings


def function(signature, *body):
    return fenced("\n    ".join((f"def {signature}:", *body)))


def asserts(*lines):
    return fenced("\n".join(f"assert {line}" for line in lines))


def works_out(result_of, grounds=""):
    """A designer that rules on each input with `result_of(call)`, and cannot judge a whole test."""

    def reply(prompt):
        calls = re.findall(r"(?s)What must this input give\?\n```\w*\n(.*?)\n```", prompt)
        calls.sort(key=len, reverse=True)  # one may be a part of another
        return rulings({call: {"result": result_of(call), "grounds": grounds} for call in calls})(prompt)

    return reply


def _median_of(call):
    return str(statistics.median(literal_eval(call[call.index("[") : -1]) or [0]))


works_it_out = works_out(_median_of, "The middle of a list")


def says(result, **keys):
    """A designer that gives this result for whatever it is asked."""
    return rulings(finding="settled", result=result, **keys)


def generator(*body):
    return function("case(rng, size)", *body)


def purposes(model):
    return sorted(prompt.key.purpose for prompt in model.prompts)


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
LISTS = generator("return f'median({[rng.randint(0, 50) for _ in range(size + 1)]})'")


def documented(program):
    """As a user's own file, whose documentation says what is right."""
    return program.replace(":\n", ":\n    '''The middle of a list that is not empty.'''\n", 1)
