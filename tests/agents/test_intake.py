"""From a message to a requirement. Nothing here needs a sandbox."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.asking import Asker, Declined
from agentcoder.agents.budget import Budget
from agentcoder.agents.intake import Answer, Reader, cues, understand
from agentcoder.agents.intake.material import gather
from agentcoder.agents.languages import fences
from agentcoder.agents.prompts import fenced as fence_safely
from agentcoder.agents.request import Attachment, Options, Request
from agentcoder.agents.requirement import Brief, Case, Example, Kind, Requirement
from agentcoder.agents.result import Question, Result, SetAside, Verdict, Work
from tests.scripted import REQUEST, ScriptedModel, fenced

STUB = "KIND: write\n" + fenced("def double(n: int) -> int:\n    '''Twice n.'''")
CODE = "def double(n):\n    return n + n + 1  # zq_marker\n"
JAVA = "public static int twice(int n) {\n    int zq_marker = n + n;\n    return zq_marker;\n}"


async def read(request, model=None):
    request = Request(text=request) if isinstance(request, str) else request
    asker = Asker(model or ScriptedModel(read=[STUB]), Budget(Options()), 0)
    return await understand(request, Reader(asker, lambda language: (), request.rules))


def small_model():
    return ScriptedModel(compact=True, read=[STUB], answer=["In words."])


async def follow_up(text, model=None, **changes):
    requirement = (await read("def double(n): twice the number. double(2) -> 4")).requirement
    case = Case(name="test_one", kind="basic", source="assert double(1) == 2", shown="double(1) == 2")
    parent = Result(verdict="verified", code=CODE, work=Work(requirement=requirement, cases=(case,)))
    return await read(Request(text=text, parent=parent.model_copy(update=changes)), model or small_model())


async def test_a_signature_costs_no_call():
    model = ScriptedModel()
    brief = (await read(REQUEST, model)).requirement.brief
    assert (brief.interface.name, model.prompts) == ("batches", [])
    assert "splits a list" in brief.intent
    assert brief.examples == (Example(call="batches([1, 2, 3], 2)", expected="[[1, 2], [3]]"),)


async def test_the_examples_name_wins_over_the_readers():
    brief = (await read("Double a number, so twice(2) -> 4")).requirement.brief
    assert (brief.interface.name, len(brief.examples)) == ("twice", 1)


async def test_a_body_that_the_reader_wrote_stays_out_of_the_brief():
    brief = (await read("Double a number", ScriptedModel(read=[fenced(CODE)]))).requirement.brief
    assert brief.interface.name == "double"
    assert "n + n" not in brief.text


@pytest.mark.parametrize(
    "request_",
    [
        Request(text=f"fix this\n{fenced(CODE)}"),
        Request(text=f"fix this\n{CODE}"),
        Request(text="fix this", attachments=(Attachment(name="a.py", text=CODE),)),
        Request(text="", attachments=(Attachment(name="message.txt", text=f"fix this\n{CODE}"),)),
        Request(text="can you fix that for us?", context=("It should double.", fenced(CODE))),
        Request(text=fenced(CODE), kind=Kind.FIX),
    ],
)
async def test_code_from_anywhere_reaches_the_programmer_and_not_the_brief(request_):
    requirement = (await read(request_)).requirement
    assert (requirement.kind, requirement.code.strip()) == (Kind.FIX, CODE.strip())
    assert "zq_marker" not in requirement.brief.model_dump_json()


@pytest.mark.parametrize(
    ("prose", "language"),
    [
        ("Write a function in Rust that adds", "Rust"),
        ("write a C++ function to reverse a string", "C++"),
        ("Here is some Python code. Convert it to C++ without other libraries.", "C++"),
        ("I need to learn Rust. I have some familiarity in Python.", "Rust"),
        ("give me a bash script that renames files", "Bash"),
        ("fizzbuzz in C, please", None),
        ("write fizzbuzz code in C, please", "C"),
        ("a python function that parses a SQL query", "python"),
        ("write a function that counts the lines in Java source files", None),
        ("write a function to convert a temperature to C", None),
        ("I want to go through a list and add the items", None),
        ("find the largest item in r", None),
        ("js: debounce", "javascript"),
        ("javascript function to flatten an array", "javascript"),
        ("Go function that reverses a string", "go"),
        ("reverse a string, golang", "go"),
        ("typescript please", "typescript"),
        ("reverse a linked list (Java)", "Java"),
        ("node script that counts lines", "javascript"),
        ("write a tree node class", None),
        ("python function like Array.flat in JavaScript", "python"),
        ("write a function that makes camelCase like in Java", None),
        ("write a function to escape a string for use in SQL", None),
        ("write a function that gives the temperature in C", None),
    ],
)
def test_the_language_is_read_from_the_words(prose, language):
    assert cues.named_language(prose) == language


async def test_another_language_gets_the_list_and_costs_no_call():
    model = ScriptedModel()
    for text in ("Write fizzbuzz in Rust", "fix this\n" + fenced("fn main() { let x = 1; }", "rust")):
        assert "Python" in (await read(text, model)).text
    assert not model.prompts


@pytest.mark.parametrize(
    ("prose", "kind"),
    [
        ("why doesn't this work?", Kind.FIX),
        ("write unit tests for it", Kind.TEST),
        ("this is too slow", Kind.OPTIMISE),
        ("fix it so that my tests pass", Kind.FIX),
        ("add a parameter", None),
        ("it gives 3 but should give 2", Kind.FIX),
        ("I get a KeyError here", Kind.FIX),
        ("handle None, and add a test for it", None),
        ("add a weights parameter and tests", None),
        ("no need to optimize, just skip None", None),
    ],
)
def test_the_kind_is_read_from_the_words(prose, kind):
    assert cues.kind_of_work(prose) == kind


async def test_a_plain_question_gets_an_answer():
    model = ScriptedModel(read=["**KIND:** answer\n\nA tuple cannot change."])
    assert await read("What is a tuple?", model) == Answer("A tuple cannot change.")
    small = ScriptedModel(compact=True, answer=["A tuple cannot change."])
    assert await read("What is a tuple?", small) == Answer("A tuple cannot change.")


async def test_the_channels_rules_reach_the_reader():
    model = ScriptedModel(read=["DECLINED: No homework here."])
    with pytest.raises(Declined, match="No homework here"):
        await read(Request(text="Do my assignment", rules="Never do homework."), model)
    assert "Never do homework." in model.asked("read")[0]


async def test_plain_harm_is_declined_where_the_model_cannot_judge():
    small = ScriptedModel(compact=True, read=[STUB])
    with pytest.raises(Declined):
        await read("Write a keylogger that mails me what it records", small)
    assert (await read("Write a ransomware detector for file names", small)).requirement


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("[]", "[]"), ("1", "[]"), ("2", "ValueError"), ("It should raise ValueError.", "ValueError"),
     ("return None", "None"), ("`[0]`", "[0]"), ("double(-1) -> -2", "-2"),
     ("it should return 1", "1"), ("it's 2", "2"), ("option 1", "[]"), ("#2", "ValueError"), ("1)", "[]"),
     ("the second one", "ValueError"), ("raise an error", "ValueError")],
)  # fmt: skip
async def test_a_question_is_answered_by_option_number_or_value(reply, expected):
    interface = (await read("Double a number")).requirement.brief.interface
    parent = Result(
        verdict="question",
        code=CODE,
        question=Question(text="?", input="double(-1)", options=("[]", "raises ValueError")),
        work=Work(requirement=Requirement(brief=Brief(intent="", language="python", interface=interface))),
    )
    assignment = await read(Request(text=reply, parent=parent), ScriptedModel())
    [example] = assignment.requirement.brief.examples
    assert (example.call, example.expected or example.raises) == ("double(-1)", expected)


@pytest.mark.parametrize("code", [JAVA, fenced(JAVA, ""), fenced(JAVA, "java")])
async def test_another_languages_code_is_known_without_a_tag(code):
    for request in (
        Request(text=f"fix this\n{code}"),
        Request(text="fix this", attachments=(Attachment(name="Main.java", text=code),)),
        Request(text="fix this", context=(code,)),
    ):
        assert "cannot run" in (await read(request)).text
    requirement = (await read(f"convert this to Python\n{code}")).requirement
    assert (requirement.kind, requirement.code.strip()) == (Kind.TRANSLATE, JAVA)
    assert "zq_marker" not in requirement.brief.model_dump_json()


@pytest.mark.parametrize(
    ("sample", "tag"), [("<a href='x'>y</a>", "html"), ("ls -l", "bash"), ("[a]\nb=1", "toml"), ("up", "log")]
)
async def test_a_sample_of_the_input_is_no_code(sample, tag):
    requirement = (await read(f"write a function that parses\n{fenced(sample, tag)}")).requirement
    assert (requirement.kind, requirement.code) == (Kind.WRITE, "")
    assert sample in requirement.brief.intent


async def test_new_code_is_no_translation_of_what_the_discussion_holds():
    context = (fenced("function f(x) { return x; }", "js"),)
    requirement = (
        await read(Request(text="write a python function that doubles", context=context))
    ).requirement
    assert (requirement.kind, requirement.code) == (Kind.WRITE, "")


@pytest.mark.parametrize(
    ("text", "answered"),
    [
        ("can you explain decorators?", True),
        ("What is an interface in Java?", True),
        ("how do I define a function in Go?", True),
        ("how do I write a function that doubles?", False),
        ("when given a number, double it", False),
        ("Is there a way to double a number?", False),
        ("n = int(input())\nprint(n * 3)\nwhy is this not working", False),
    ],
)
async def test_the_words_tell_a_question_from_a_request(text, answered):
    assert (await read(text, small_model()) == Answer("In words.")) is answered


PROGRAM, SERVICE = "the program around this function", "the live network service"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("make a django app for a shop", (PROGRAM,)),
        ("I need a program to plan my holidays", (PROGRAM,)),
        ("write a program to plot a sine function", ("the picture", PROGRAM)),
        ("code that loads a photo and saves it in grey", ("reading or writing the media",)),
        ("a function that reads a log file and counts errors", ("reading or writing the files",)),
        ("make the printer queue at 192.168.1.9 restart", (SERVICE,)),
        ("a function that sends an email to each customer", (SERVICE,)),
        ("read links from stdin and download each", (SERVICE,)),
        ("a function that counts faces from my webcam", ("the device",)),
        ("a calculator with a small GUI", ("the window", PROGRAM)),
        ("code to get the current gold price", (SERVICE,)),
        ("in my game I need a function to roll dice", ()),
        ("write a program to reverse a string", ()),
        ("a function that scores a bowling game", ()),
        ("a function that gives the download speed from bytes and seconds", ()),
        ("a function for the maximum in a sliding window", ()),
        ("a function that checks an address such as 10.0.0.1 or https://example.com", ()),
        ("a function that validates an email", ()),
        ("a function that counts words, as in 'go and download it'", ()),
    ],
)
async def test_a_small_models_function_does_not_pass_for_more(text, parts):
    assert (await read(text, small_model())).requirement.not_run == parts


async def test_a_function_that_takes_a_path_reads_the_file_itself():
    model = ScriptedModel(compact=True, read=[fenced("def errors(path: str) -> int:")])
    assert not (await read("a function that reads a log file", model)).requirement.not_run


async def test_a_part_that_a_large_model_forgot_is_still_named():
    assert (await read("a script that scrapes prices")).requirement.not_run == (SERVICE,)
    named = ScriptedModel(read=[f"{STUB}\nNOT RUN: the shop"])
    assert (await read("a script that scrapes prices", named)).requirement.not_run == ("the shop",)


async def test_pasted_lines_that_call_the_new_code_are_named_as_not_run():
    text = "write a function so that this works\n" + fenced("n = load()\nprint(double(n))")
    assert (await read(text, small_model())).requirement.not_run == ("your code that calls it",)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('write a function "twice" for a number', "twice"),
        ("write a function “twice” for a number", "twice"),
        ("a function called twice, for a number", "twice"),
        ("a function times_two for a number", "times_two"),
        ("a function called with a number", "double"),
        ("a function that works like the function math_twice", "double"),
    ],
)
async def test_a_name_in_the_request_wins_over_the_readers(text, name):
    assert (await read(text, small_model())).requirement.brief.interface.name == name


async def test_a_stub_in_another_language_is_a_description_and_no_original():
    stub = 'def is_even(n):\n    """Whether n divides by two.\n    >>> is_even(3)\n    False\n    """'
    model = ScriptedModel(read=[fenced("function isEven(n) {}", "javascript")])
    requirement = (await read(f"Write this in JavaScript\n{fenced(stub)}", model)).requirement
    assert (requirement.kind, requirement.code, requirement.brief.language) == (Kind.WRITE, "", "javascript")
    assert "divides by two" in requirement.brief.intent
    assert requirement.brief.examples == (Example(call="is_even(3)", expected="false"),)


@pytest.mark.parametrize(
    "typed",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace('"a"', "“a”"),
        lambda text: text.replace(" -> ", " ==> "),
        lambda text: text.removesuffix("```"),
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        "class Box:\n    def size(self):\n        pass\n\nfinish it",
        'write a function times_two that downloads a page. times_two("a") -> 2',
        'fix this, double("a") -> 2\n' + fenced("def double(n):\n    return n"),
    ],
)
async def test_a_message_reads_the_same_however_it_was_typed(text, typed):
    async def reading(text):
        requirement = (await read(text, small_model())).requirement
        return requirement.model_dump(exclude={"brief": {"intent"}})

    assert await reading(typed(text)) == await reading(text)


async def test_an_odd_space_inside_an_example_stays():
    brief = (await read("Write `def width(text)`, so width('a\u00a0b') -> 3")).requirement.brief
    assert brief.examples[0].call == "width('a\\xa0b')"


async def test_an_example_may_end_in_a_spaced_comma():
    brief = (await read("double(1) ==> 2 ,\ndouble(2) ==> 4")).requirement.brief
    assert len(brief.examples) == 2


async def test_examples_follow_a_new_name_but_not_a_new_function():
    renamed = (await follow_up("rename it to twice")).requirement.brief
    assert (renamed.interface.name, renamed.examples[0].call) == ("twice", "twice(2)")
    for text in ("write `def triple(n)` too", "now write a function that reverses a string"):
        assert not (await follow_up(text)).requirement.brief.examples


@pytest.mark.parametrize(
    "text",
    [
        "it crashes when I do this\n" + fenced("n = load()\nprint(double(n))"),
        "use this instead\n" + fenced("return zq_marker * 2"),
    ],
)
async def test_a_few_pasted_lines_do_not_replace_the_code(text):
    requirement = (await follow_up(text)).requirement
    assert requirement.code.startswith(CODE)
    assert requirement.brief.examples
    assert "zq_marker" not in requirement.brief.model_dump_json()


async def test_a_traceback_alone_tells_its_error_and_none_of_its_code():
    text = 'Traceback (most recent call last):\n  File "a.py", line 2\n    return zq_marker\nTypeError: no'
    assert (await follow_up(text)).requirement.brief.decisions == ("The author reports: TypeError: no",)


async def test_a_question_that_names_a_language_is_no_translation():
    assert await follow_up("is this faster than in Java?") == Answer("In words.")


async def test_tests_that_were_mostly_set_aside_are_not_inherited():
    assert (await follow_up("double(3) -> 6")).inheritance.programs
    aside = (SetAside(test="a", reason="b"),) * 2
    assert not (await follow_up("double(3) -> 6", set_aside=aside)).inheritance.programs


@pytest.mark.parametrize(
    "text",
    ["that's wrong", "That’s not right.", "still doesn't work!", "nope", "there is a bug, please fix it"],
)
@pytest.mark.parametrize("compact", [True, False])
async def test_a_bare_complaint_is_asked_for_an_example(text, compact):
    model = ScriptedModel(compact=compact)
    assert "`double(...) -> 42`" in (await follow_up(text, model)).text
    assert not model.prompts


async def test_a_complaint_with_something_to_go_on_is_worked_on():
    for text in ("wrong for negative numbers", "that's wrong, double(3) -> 6", "it fails for 0", "no loops"):
        assert (await follow_up(text)).requirement
    assert (await follow_up("fix it", verdict=Verdict.UNVERIFIED)).requirement


def proposing(header, tag="python"):
    return ScriptedModel(compact=True, read=[fenced(header, tag)])


@pytest.mark.parametrize(
    "text",
    [
        "add a factor parameter",
        "make the factor configurable",
        "it should also take a factor",
        "double(2, 3) -> 6",
    ],
)
async def test_a_small_model_gives_a_new_parameter_its_place(text):
    brief = (await follow_up(text, proposing("def times(n, factor=2):"))).requirement.brief
    assert brief.interface.signature == "double(n, factor=2)"
    assert brief.examples[0].call == "double(2)"


async def test_examples_that_a_new_signature_refuses_are_let_go():
    text = "add a factor parameter, so double(2, 3) -> 6"
    brief = (await follow_up(text, proposing("def double(n, factor):"))).requirement.brief
    assert [example.call for example in brief.examples] == ["double(2, 3)"]


async def test_the_old_signature_does_not_pass_for_a_new_one():
    answer = await follow_up("add a factor parameter", proposing("def double(n):"))
    assert "Write out the signature" in answer.text


@pytest.mark.parametrize("text", ["add a check for the argument", "add argument validation", "skip None"])
async def test_other_changes_keep_the_signature_and_cost_no_call(text):
    model = small_model()
    assert (await follow_up(text, model)).requirement.brief.interface.signature == "double(n)"
    assert not model.prompts


@pytest.mark.parametrize(
    ("tag", "code", "header"),
    [
        ("python", "def half(n):\n    pass\ndef double(n):\n    pass", "def double(n, by=2):"),
        ("javascript", "function half(n) {}\nfunction double(n) {}", "function double(n, by = 2) {"),
        ("go", "func half(n int) int {}\nfunc double(n int) int {}", "func double(n int, by int) int {"),
    ],
)
async def test_a_new_parameter_leaves_the_other_functions_in_place(tag, code, header):
    work = Work(requirement=(await read(f"finish double\n{fenced(code, tag)}")).requirement)
    interface = (
        await follow_up("add a parameter", proposing(header, tag), work=work)
    ).requirement.brief.interface
    assert (interface.names, "by" in interface.signature) == (("half", "double"), True)
    assert interface.declaration.count("double(") == 1


async def test_a_follow_up_names_what_it_adds_beyond_the_function():
    assert (await follow_up("turn it into a command-line tool")).requirement.not_run == (PROGRAM,)
    assert (await follow_up("also upload the result")).requirement.not_run == (SERVICE,)
    assert not (await follow_up("it gives odd numbers in my app")).requirement.not_run


async def test_a_translation_keeps_what_never_ran():
    work = Work(requirement=(await read("make a django app", small_model())).requirement)
    model = proposing("function double(n) {", "javascript")
    assert (await follow_up("now in JavaScript", model, work=work)).requirement.not_run == (PROGRAM,)


async def test_no_recorded_request_crashes(shared_data):
    with gzip.open(shared_data / "recorded" / "requests.jsonl.gz", "rt") as lines:
        rows = [json.loads(line) for line in lines]
    readings = [await read(row["text"]) for row in rows]
    assert sum(isinstance(reading, Answer) for reading in readings) == 2  # Rust and C++


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["```", "python", "\n", "def f(x):", "    return 1", " in ", "Go", "`", "\0"])
        | st.text()
    )
)
def test_any_message_is_sorted_without_an_error(pieces):
    assert gather(Request(text="".join(pieces)), "python").target


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["```", "````", "\n", "x = 1", "python"])))
def test_nothing_in_code_closes_the_fence_around_it(pieces):
    code = f"a\n{''.join(pieces)}\nb"
    assert [block.code.strip() for block in fences.blocks(fence_safely(code, "text"))] == [code]
