"""Whatever is sent, and whatever the model makes of it, the reading ends in a spec or an answer."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.reading import attachments, tracebacks
from agentcoder.agents.reading.conversation import Conversation, messages_in, told
from agentcoder.agents.reading.pastes import scraps_in, substituted
from agentcoder.agents.reading.reading import Answer, Reading
from agentcoder.agents.reading.specifying import specify
from agentcoder.agents.spec import Spec
from tests.agents.reading.helpers import KOTLIN, MEAN, request, result_of

PIECES = [
    "```", "```python\n", "```go\n", "~~~", "\n", "\n", "`", '"""', "/*", "# a.py\n", "a.py", ">>> ", "... ",
    "1 ", "    ", "def f(x):", "pass", "func f() {", "}", "class A:", "x = 1", "Fix this: ", "f(1) -> 2", "“",
    "\0", "\r", "%time ", "Traceback (most recent call last):\n", "TypeError: no", MEAN, KOTLIN,
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join)
names = st.sampled_from(["a.py", "a.txt", "a.ipynb", "a_test.go", "a.csv", "a.", "..", ""]) | st.text(
    max_size=6
)
readings = st.builds(
    Reading,
    goal=st.sampled_from(["write", "fix", "change", "translate", "test", "run"]),
    language=st.sampled_from(["", "python", "go", "js", "java"]),
    interface=st.just("") | texts,
    code=st.lists(st.fixed_dictionaries({"first": texts, "last": texts, "path": names}), max_size=1),
    examples=st.lists(st.fixed_dictionaries({"quote": texts, "test": texts}), max_size=1),
)


def specified(asked, reading):
    try:
        return specify(Conversation.of(asked), reading, "python")
    except Unusable as problem:
        return problem.fallback or Answer()


@settings(max_examples=150)
@given(texts, texts, st.dictionaries(names, texts, max_size=2), readings, st.booleans())
def test_any_request_and_any_reading_give_a_spec_or_an_answer(text, earlier, files, reading, follows):
    parent = result_of(specified(request(MEAN), Reading(goal="fix"))) if follows else None
    found = specified(request(text, files, context=(earlier,), parent=parent), reading)
    assert isinstance(found, Spec | Answer)


@settings(max_examples=150)
@given(texts)
def test_pastes_do_not_overlap_and_leave_the_rest_of_the_message(text):
    pastes = scraps_in(text)
    assert all(one.end <= following.start for one, following in pairwise(pastes))
    assert substituted(text, {paste: text[paste.start : paste.end] for paste in pastes}) == text
    assert len(tracebacks.masked(text, "?")) == len(text)


@settings(max_examples=60)
@given(names | texts)
def test_any_name_becomes_a_path_inside_the_folder(name):
    assert not {"", ".", ".."} & set(attachments.safe_path(name).split("/"))


@settings(max_examples=40)
@given(st.lists(texts.filter(str.strip), min_size=1, max_size=4))
def test_a_conversation_can_be_told_and_taken_apart_again(messages):
    assert messages_in(told(messages)) == messages
