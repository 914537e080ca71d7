import signal
from pathlib import Path

from agentcoder.bot.cli.terminal.status import StatusLine
from tests.scripted import (
    ALSO_RIGHT,
    REQUEST,
    RIGHT,
    WRONG,
    ScriptedModel,
    fenced,
    first_wrong,
    reading,
    rulings,
)


def test_a_request_its_details_a_correction_and_its_files(agentcoder, endpoint, monkeypatch):
    monkeypatch.setenv("AGENTCODER_ALLOW_USERS", "U123")  # a shared bot's lists do not bind the terminal
    endpoint(first_wrong())
    typed = [REQUEST, "thanks!", "/2", "/3", "batches([7, 8], 7) -> [[7, 8]]", "/out here", "/quit", REQUEST]
    ran = agentcoder("chat", stdin="\n".join(typed))
    assert ran.code == 0
    assert "[/1 Save]  [/2 How it was checked]  [/3 That's wrong]" in ran.out
    assert "How it was checked · batches" in ran.out
    assert ran.out.count("✓ Verified · batches") == 2
    assert "batches([7, 8], 7)" in Path("here/test_batches.py").read_text()


def test_a_question_is_answered_with_its_button(agentcoder, endpoint):
    thin = fenced("assert batches([1, 2, 3, 4], 2) == [[1, 2], [3, 4]]\nassert batches([5], 1) == [[5]]")
    endpoint(
        ScriptedModel(
            write=[RIGHT, WRONG, ALSO_RIGHT], design=[thin], review=[rulings(finding="open")], repair=[RIGHT]
        )
    )
    asked, answered = agentcoder("chat", stdin=f"{REQUEST}\n/1\n").out.split("> /1\n")
    assert "? One question · batches" in asked
    assert "[/1 []]  [/2 [[]]]" in asked
    assert answered.startswith("✓ Verified · batches")


def test_a_fence_is_one_message_and_a_file_goes_with_it(agentcoder, endpoint):
    model = ScriptedModel(read=[reading("answer", answer="It adds.")])
    endpoint(model)
    Path("notes.txt").write_text("mind the gap")
    ran = agentcoder(
        "chat", stdin="/file notes.txt\nwhat does this do? ```python\ndef f(a):\n\n    return a + 1\n```\n"
    )
    [prompt] = model.asked("read")
    assert "return a + 1" in prompt
    assert "mind the gap" in prompt
    assert "It adds" in ran.out


def test_slips_and_commands_cost_no_model_call(agentcoder, endpoint):
    server = endpoint(ScriptedModel())
    ran = agentcoder("chat", stdin="\n/7\n/detials\n/file absent.py\n/out\n/new\nhelp\n/usage\n")
    for said in (
        "or button /7",
        "or button /detials",
        "absent.py cannot be read",
        "no files yet",
        "I write code",
        "Usage",
    ):
        assert said in ran.out
    assert (ran.code, server.requests) == (0, [])


def test_ctrl_c_stops_the_task_and_not_the_conversation(agentcoder, endpoint, monkeypatch):
    watch = StatusLine.watch

    async def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        return await watch(*arguments)

    monkeypatch.setattr(StatusLine, "watch", interrupted)
    endpoint(first_wrong(delay=600))
    ran = agentcoder("chat", stdin=f"{REQUEST}\nhelp\n")
    assert ran.code == 0
    assert ran.out.index("Stopped\n[/1 Try again]") < ran.out.index("I write code")
