import gzip
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcoder.agents.evaluation import datasets, scorer
from agentcoder.agents.evaluation.files import append, appended, read_rows
from agentcoder.agents.evaluation.formats import problem_from
from agentcoder.agents.evaluation.problem import EvaluationError
from agentcoder.agents.evaluation.record import Record
from tests.sandbox.backends import require

STUB = 'def helper(x):\n    return x\n\ndef twice(x):\n    """Doubles."""\n'
BODY = "    return x * 2\n"
RIGHT, WRONG = "def twice(x):\n    return x + x\n", "def twice(x):\n    return x\n"
CHECK = "def check(candidate):\n    assert candidate(helper(4711)) == 9422\n"
HUMANEVAL = {
    "task_id": "H/1",
    "prompt": STUB,
    "entry_point": "twice",
    "canonical_solution": BODY,
    "test": CHECK,
}
PLUS = {"base_input": [[0]], "plus_input": [[4711]], "atol": 0}
ASSERTION = "assert twice(4711) == 9422"
OWN = {"id": "a", "request": "Write twice(x), für Zoë.", "tests": ASSERTION, "reference": RIGHT}
ROWS = {
    "humaneval": HUMANEVAL,
    "humaneval-et": HUMANEVAL | {"test": "", "test_case_list": [ASSERTION]},
    "humaneval-plus": HUMANEVAL | PLUS,
    "mbpp": {"task_id": 1, "prompt": "Doubles.", "code": RIGHT, "test_imports": [], "test_list": [ASSERTION]},
    "mbpp-et": {
        "ori_task_id": 1,
        "prompt": "Doubles.\nThe function signature is: twice(x)\n",
        "entry_point": "twice",
        "test": "def check(candidate):\n    assert candidate(4711) == 9422",
    },
    "mbpp-plus": HUMANEVAL
    | PLUS
    | {"prompt": f'"""\nDoubles.\n{ASSERTION}\n"""\n', "canonical_solution": RIGHT, "assertion": ASSERTION},
    "pack": HUMANEVAL
    | {"task_id": "Python/1", "buggy_solution": "    return x\n", "test": CHECK + "check(twice)"},
    "own": OWN,
}


def load(tmp_path, data, **options):
    (tmp_path / "tasks").write_bytes(data if isinstance(data, bytes) else data.encode())
    return datasets.load(str(tmp_path / "tasks"), tmp_path, **options)


async def test_each_format_shows_the_signature_hides_its_tests_and_tells_right_from_wrong(sandbox):
    async with sandbox.session("python") as session:
        for name, row in ROWS.items():
            problem = problem_from(row, 1, fix=False)
            shown = problem.request.model_dump_json()
            assert "twice(x)" in shown and not any(s in shown for s in ("4711", "x * 2", "x + x")), name
            assert await scorer.failure(session, problem, RIGHT) is None, name
            assert await scorer.failure(session, problem, WRONG), name


async def test_evalplus_rules(sandbox):
    def task(result, stored="0", assertion=""):
        row = PLUS | {"task_id": "M/1", "entry_point": "f", "prompt": "Text.", "assertion": assertion}
        row |= {"canonical_solution": f"def f(x): return {result}", "base_input": [[json.loads(stored)]]}
        return problem_from(row | {"plus_input": []}, 1, fix=False)

    cases = [
        (task("[0.3]"), "[0.1 + 0.2]", "[0.301]"),
        (task("1.0"), "1", "None"),
        (task("(1, 2)", assertion="assert set(f(0)) == {1, 2}"), "[2, 1]", "[1]"),
        (task("object()", assertion="assert f(0)"), "True", "False"),
        (task("x", "[[1], [2]]", "assert f([(0,)]) == 0"), "[(1,), (2,)]", "[[1], [2]]"),
        (task("x", '"(1+2j)"', "assert f(1) == 1"), "1 + 2j", "'(1+2j)'"),
        (task("x", "[[[1]]]", "assert math.isclose(len(f(((0,),))), 1)"), "(((1,),),)", "(([1],),)"),
        (task("1"), "1", "next(n for n in iter(int, 1) if n)"),
    ]
    async with sandbox.session("python") as session:
        for problem, right, wrong in cases:
            assert await scorer.failure(session, problem, f"def f(x): return {right}") is None, right
            assert await scorer.failure(session, problem, f"def f(x): return {wrong}"), wrong


def test_fixing_shows_the_buggy_solution_only():
    request = problem_from(ROWS["pack"], 1, fix=True).request
    assert request.goal == "fix" and '"""Doubles."""\n    return x\n' in request.text
    assert "x * 2" not in request.text


LINES = "".join(json.dumps(OWN | {"id": id_}, ensure_ascii=False) + "\n" for id_ in "ab")


@pytest.mark.parametrize(
    "data",
    [
        LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        gzip.compress(LINES.strip().encode()),
        json.dumps([OWN, OWN | {"id": "b", "tests": [ASSERTION], "language": " Py"}], indent=2),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    assert [(p.id, p.request.text) for p in load(tmp_path, data)] == [(id_, OWN["request"]) for id_ in "ab"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "does not hold tasks"),
        ("[1]", "does not hold tasks"),
        (LINES + "{oops", "Line 3 of"),
        (gzip.compress(LINES.encode())[:-9], "is damaged"),
        (LINES.encode("cp1252"), "not UTF-8"),
        (LINES * 2, "2 tasks with the id 'a'"),
        (LINES + '{"request": "x"}', 'Task 3 of tasks is in no known format: give each task a "request"'),
        (json.dumps(OWN | {"tests": " "}), "fill in both"),
        (json.dumps(OWN | {"language": "cobol"}), "use one of python"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, data, words):
    with pytest.raises(EvaluationError, match=words):
        load(tmp_path, data)


@given(st.sampled_from(list(ROWS.values())), st.data(), st.sampled_from([None, 1, "", "x", [], [1], {}]))
def test_no_field_of_the_wrong_kind_raises_anything_else(row, data, value):
    try:
        problem = problem_from(row | {data.draw(st.sampled_from(sorted(row))): value}, 1, fix=False)
    except EvaluationError:
        return
    assert isinstance(problem.id, str) and isinstance(problem.reference, str | None)


def test_a_named_data_set_is_downloaded_once_and_only_if_it_is_one(tmp_path, monkeypatch, file_server):
    monkeypatch.setitem(datasets.PUBLISHED, "humaneval-plus", f"{file_server}/served.jsonl")
    for content in (None, "<html>Sign in</html>"):
        if content:
            (tmp_path / "served.jsonl").write_text(content)
        with pytest.raises(EvaluationError, match="cannot be downloaded"):
            datasets.load("HumanEval+", tmp_path)
    (tmp_path / "served.jsonl").write_text(LINES, encoding="utf-8")
    assert len(datasets.load("HumanEval+", tmp_path)) == 2
    (tmp_path / "served.jsonl").unlink()
    assert len(datasets.load("humaneval-plus", tmp_path)) == 2


@pytest.fixture
def file_server(tmp_path):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_line_that_a_crash_cut_short_costs_only_itself(tmp_path):
    path, records = tmp_path / "f", [Record(task_id=i, strategy="s", seed=0, verdict="error") for i in "abc"]
    append(path, *records[:2])
    path.write_bytes(path.read_bytes()[:-9])
    assert appended(path, Record) == records[:1]
    append(path, records[2])
    assert [row["task_id"] for row in read_rows(path)] == ["a", "c"]


@pytest.mark.parametrize(
    ("file", "language"),
    [
        *[("python", "python"), ("js", "javascript"), ("go", "go")],
        *((name, name) for name in ("cpp", "java", "rust")),
    ],
)
async def test_humanevalpack_references_pass_and_buggy_solutions_fail(
    sandbox, shared_data, tmp_path, file, language
):
    problems = datasets.load(str(shared_data / f"benchmarks/humanevalpack_{file}.jsonl.gz"), tmp_path)
    assert len(problems) == 164 and {problem.language for problem in problems} == {language}
    await require(sandbox, language)
    assert await scorer.surprises(sandbox, [problems[1 if language == "rust" else 38]], 1, lambda: None) == {}
