"""Requests that bring code, follow a result up, or are more than one function."""

from agentcoder.agents.request import Known, Request
from tests.agents.engine.stories import (
    BY_LIBRARY,
    MEAN_OF_TWO,
    MEDIAN,
    ODD_LISTS,
    THIN,
    THOROUGH,
    UPPER,
    UPPER_BY_LIBRARY,
    asserts,
    function,
    of_type,
)
from tests.scripted import ScriptedModel, fenced

CONFIRMS = ["ANSWER: median([1, 2, 3, 6]) -> 2.5"]


def is_blind(model):
    return not any("ordered" in prompt for prompt in model.asked("design", "review"))


async def test_a_fix_shows_the_failing_test_and_changes_the_users_own_code(run, events):
    model = ScriptedModel(write=[BY_LIBRARY], repair=[MEAN_OF_TWO], design=[THOROUGH], review=CONFIRMS)
    result = await run(f"Fix my median:\n{UPPER}", model)

    assert result.verdict == "verified"
    assert result.evidence.reproduced.message == "median([1, 2, 3, 6]) gave 3, expected 2.5"
    assert [line[0] for line in result.diff.splitlines()[3:] if line[0] in "+-"] == ["-", "+"]
    assert len(of_type(events, "reproduced")[0].failures) == 1
    assert is_blind(model)
    assert "ordered" not in model.asked("write")[0]


async def test_where_nothing_fails_nothing_is_changed(run):
    model = ScriptedModel(write=[BY_LIBRARY], design=[THOROUGH])
    result = await run(f"Fix my median:\n{MEAN_OF_TWO}", model)
    assert (result.verdict, result.diff, result.evidence.reproduced) == ("verified", "", None)


async def test_an_error_that_no_test_reproduces_is_not_verified(run):
    traceback = 'Traceback (most recent call last):\n  File "a.py", line 4, in median\nIndexError: index'
    result = await run(f"{MEAN_OF_TWO}\n{traceback}", ScriptedModel(write=[BY_LIBRARY], design=[THOROUGH]))
    assert (result.verdict, result.diff) == ("unverified", "")
    assert "No test reproduces" in result.message


async def test_tests_for_buggy_code_report_the_bug_and_leave_the_code(run):
    model = ScriptedModel(write=[BY_LIBRARY], design=[THOROUGH], review=CONFIRMS)
    result = await run(f"Write tests for this:\n{UPPER}", model)

    assert (result.verdict, result.diff, len(result.failures)) == ("unverified", "", 1)
    assert not model.asked("repair")
    assert is_blind(model)


async def test_faster_code_must_match_the_original_and_be_measured_faster(run):
    slow = function("distinct(items)", "return [x for i, x in enumerate(items) if x not in items[:i]]")
    reorders = function("distinct(items)", "return sorted(set(items))")
    fast = function("distinct(items)", "return list(dict.fromkeys(items))")
    suite = asserts("distinct([1, 1, 2]) == [1, 2]", "distinct([]) == []", "distinct([3]) == [4]")
    model = ScriptedModel(write=[reorders], repair=[fast], design=[suite])
    result = await run(f"Make this faster:\n{slow}", model)

    assert (result.verdict, result.rounds) == ("verified", 2)
    assert "the original" in model.asked("repair")[0]
    assert result.evidence.speedup is not None
    assert [aside.test for aside in result.set_aside] == ["distinct([3]) == [4]"]


async def test_a_class_is_verified_by_tests_and_a_second_program(run):
    declared = "class Tally:\n    def add(self, n): ...\n    def total(self): ..."
    programs = [
        fenced(
            f"class Tally:\n    n = {zero}\n    def add(self, n):\n        self.n += n\n"
            "    def total(self):\n        return self.n"
        )
        for zero in ("0", "int()")
    ]
    suite = fenced("def test_adds():\n    t = Tally()\n    t.add(2)\n    t.add(3)\n    assert t.total() == 5")
    result = await run(f"A running sum:\n{fenced(declared)}", ScriptedModel(write=programs, design=[suite]))
    assert (result.verdict, result.name, result.evidence.agreement) == ("verified", "Tally", None)


async def test_a_part_that_cannot_run_makes_it_partial(run):
    stub = fenced("def median(numbers):\n    '''The middle.'''\ndef main():\n    '''Show it.'''")
    window = "\ndef main():\n    import tkinter\n    tkinter.Tk().mainloop()\n"
    window += "if __name__ == '__main__':\n    main()\n```"
    programs = [program.removesuffix("\n```") + window for program in (MEAN_OF_TWO, BY_LIBRARY)]
    model = ScriptedModel(
        read=[f"KIND: write\n{stub}\nNOT RUN: the window"], write=programs, design=[THOROUGH]
    )
    result = await run("Show a list's median in a window", model)

    assert (result.verdict, result.name, result.not_run) == ("partial", "median", ("the window",))
    assert "__main__" in result.code


async def test_code_that_the_tests_mostly_never_reach_is_partial(run):
    idle = "\ndef spread(numbers):\n" + "".join(f"    x{n} = {n}\n" for n in range(9)) + "    return x1\n```"
    model = ScriptedModel(write=[BY_LIBRARY], design=[THOROUGH])
    result = await run("Write tests for median:\n" + MEAN_OF_TWO.removesuffix("\n```") + idle, model)
    assert result.verdict == "partial"
    assert "no test reached" in result.not_run[0]


async def test_a_change_keeps_what_still_holds_and_shows_a_diff(run):
    parent = await run(
        f"{MEDIAN}\nmedian([4, 8, 6]) -> 6", ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[THOROUGH])
    )
    model = ScriptedModel(
        read=["KIND: write"], write=[UPPER, UPPER_BY_LIBRARY], design=[asserts("median([1, 2]) == 2")]
    )
    result = await run("For an even count, take the upper one instead", model, parent=parent)

    assert result.verdict == "verified"
    assert result.evidence.passed["example"] == 1
    assert all(test in result.tests for test in ODD_LISTS)
    assert [aside.test for aside in result.set_aside] == ["median([1, 2, 3, 6]) == 2.5"]
    assert "+    return ordered[half]" in result.diff
    assert "take the upper one" in model.asked("design")[0]
    assert is_blind(model)

    answer = await run(
        "Why does it sort?", ScriptedModel(read=["KIND: answer\nTo find the middle."]), parent=result
    )
    assert (answer.verdict, answer.message) == ("answer", "To find the middle.")


async def test_a_counter_example_is_reproduced_and_fixed(run):
    parent = await run(MEDIAN, ScriptedModel(write=[UPPER, UPPER_BY_LIBRARY], design=[THIN]))
    model = ScriptedModel(write=[BY_LIBRARY], repair=[MEAN_OF_TWO])
    result = await run("That's wrong: median([1, 2]) should be 1.5", model, parent=parent)

    assert (parent.verdict, result.verdict) == ("verified", "verified")
    assert result.evidence.reproduced.kind == "example"
    assert not model.asked("read", "design")


async def test_known_code_is_reused_under_the_new_name_only_if_it_holds(run):
    saved = await run(MEDIAN, ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[THOROUGH]))
    known = (Known(id="saved", result=saved),)
    model = ScriptedModel(design=[THOROUGH.replace("median", "middle")])
    result = await run(Request(text=MEDIAN.replace("median", "middle"), known=known), model)
    assert (result.verdict, result.reused, result.name) == ("verified", "saved", "middle")
    assert not model.asked("write")

    model = ScriptedModel(
        write=[UPPER, UPPER_BY_LIBRARY], design=[asserts(*ODD_LISTS, "median([1, 2]) == 2")]
    )
    near_miss = await run(Request(text=MEDIAN, known=known), model)
    assert (near_miss.verdict, near_miss.reused, len(model.asked("design"))) == ("verified", None, 2)


async def test_a_small_model_is_not_made_to_copy_the_documentation_or_the_examples(run):
    stub = 'from typing import List\n\ndef total(numbers: List[int]) -> int:\n    """Add up.\n'
    stub += '    >>> total([1, 2])\n    3\n    >>> total([])\n    0\n    """'
    model = ScriptedModel(
        compact=True,
        write=[function("total(numbers)", "return sum(numbers)")],
        design=[asserts("total([4]) == 4")],
    )
    await run(stub, model, strategy="paper")
    write, design = sorted(model.prompts, key=lambda prompt: prompt.key.role)
    assert write.opening.split() == f"```python\n{stub}".split()
    assert model.asked("write")[0].count("Add up.") == 1
    assert design.opening == "```python\nassert total([1, 2]) == 3\nassert total([]) == 0\nassert total("
