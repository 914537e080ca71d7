"""What the Python runner reports."""

import pytest

from agentcoder.sandbox.protocol import Coverage, Limit, Reach, SandboxError
from tests.sandbox.backends import opened, statuses, tree
from tests.sandbox.programs.python import files

both_ways = pytest.mark.parametrize("apart", [False, True], ids=["together", "apart"])
WRONG = "from subject import *\ndef test_it():\n    assert f() == 1\n"


@pytest.fixture(scope="module")
async def session():
    async with opened("docker") as sandbox, sandbox.session("python") as session:
        yield session


async def run_one(session, code, line):
    tests = f"import math, pytest, unittest\nfrom subject import *\ndef test_it():\n    {line}\n"
    return (await session.test(files(code, tests), ["test_it"])).outcomes[0]


async def test_a_failed_equality_gives_both_sides_its_line_and_what_was_printed(session):
    outcome = await run_one(session, "def f():\n    print('here')\n    return [['5%']]", "assert f() == []")
    assert (outcome.actual, outcome.expected, outcome.raised) == ("[['5%']]", "[]", None)
    assert outcome.message == "assert [['5%']] == []"
    assert "test_subject.py:4 in test_it\n    assert f() == []" in outcome.detail
    assert "here" in outcome.detail


@pytest.mark.parametrize(
    ("line", "sides"),
    [
        ("assert f() == 3, 'a message'", ("2", "3")),
        ("assert f() == pytest.approx(3)", ("2", "3 ± 3.0e-06")),
        ("unittest.TestCase().assertEqual([f()], [3])", ("[2]", "[3]")),
        ("assert f() == 2; assert f() == 4", ("2", "4")),
        ("assert f() is None", (None, None)),
        ("assert f() > 3", (None, None)),
        ("assert not f() == 2", (None, None)),
    ],
)
async def test_sides_come_only_from_the_equality_that_failed(session, line, sides):
    outcome = await run_one(session, "def f(): return 2", line)
    assert (outcome.status, outcome.actual, outcome.expected) == ("failed", *sides)


async def test_pytest_explains_other_assertions(session):
    outcome = await run_one(session, "def f(): return 2", "assert abs(f() - 5) < 1")
    assert "2 = f()" in outcome.detail
    assert "guard" not in outcome.detail


async def test_an_exception_is_named_with_its_place(session):
    outcome = await run_one(session, "def f():\n    raise ValueError('size')", "f()")
    assert (outcome.status, outcome.raised, outcome.message) == ("failed", "ValueError", "ValueError: size")
    assert "subject.py:2 in f" in outcome.detail


@both_ways
async def test_the_features_of_pytest_work(session, apart):
    tests = """
        import asyncio, unittest, warnings
        from unittest.mock import ANY, patch
        import pytest
        from subject import f

        @pytest.fixture(scope="module")
        def two(): return 2
        def test_fixtures(two, tmp_path, capsys, monkeypatch):
            monkeypatch.setattr("builtins.len", lambda value: 0)
            monkeypatch.chdir(tmp_path)
            print(f(two))
            assert capsys.readouterr().out == "4\\n"
        def test_wildcards(): assert {"id": f(1), "x": 0.1 + 0.2} == {"id": ANY, "x": pytest.approx(0.3)}
        def test_async(): assert asyncio.run(asyncio.sleep(0, f(1))) == 2
        @patch("subject.f")
        def test_patched(fake): assert fake() == fake.return_value
        @pytest.mark.parametrize("n", [1, 2])
        def test_all_good(n): assert (m := f(n)) == 2 * n == m
        class TestGroup(unittest.TestCase):
            def setUp(self): self.n = 1
            def test_method(self): self.assertEqual(f(self.n), 2)
        class Waiting(unittest.IsolatedAsyncioTestCase):
            async def test_await(self): self.assertEqual(await asyncio.sleep(0, f(1)), 2)

        @pytest.mark.parametrize("n", [0, 1, 0])
        def test_one_bad(n): assert f(n) == n
        class Subtests(unittest.TestCase):
            def test_subtest(self):
                with self.subTest(): self.assertEqual(f(1), 3)
        def test_subtests(subtests):
            with subtests.test(): assert f(1) == 3
        @pytest.fixture
        def spoiled():
            yield
            raise OSError
        def test_teardown(spoiled): assert f(1) == 2
        async def test_never_awaited(): assert f(1) == 2
        @pytest.mark.filterwarnings("error")
        def test_warning(): warnings.warn("old")

        @pytest.mark.skip
        def test_skip(): assert f(1) == 2
        @pytest.mark.xfail
        def test_xfail(): assert f(1) == 3
        @pytest.mark.xfail
        def test_xpass(): assert f(1) == 2
        """
    names = {
        "passed": "test_fixtures test_wildcards test_async test_patched test_all_good TestGroup "
        "TestGroup::test_method test_method Waiting",
        "failed": "test_one_bad test_subtest test_subtests test_teardown test_never_awaited test_warning "
        "test_absent",
        "skipped": "test_skip test_xfail test_xpass",
    }
    expected = {name: status for status, group in names.items() for name in group.split()}
    report = await session.test(files("def f(n): return 2 * n", tests), list(expected), apart=apart)
    assert {outcome.name: outcome.status for outcome in report.outcomes} == expected


@both_ways
async def test_scripts_run_as_processes_and_through_runpy(session, apart):
    tests = """
        import io, runpy, subprocess, sys
        def test_process():
            command = [sys.executable, "subject.py", "!"]
            assert subprocess.check_output(command, input="é", text=True) == "É!\\n"
        def test_runpy(monkeypatch, capsys):
            monkeypatch.setattr("sys.stdin", io.StringIO("a"))
            monkeypatch.setattr("sys.argv", ["subject.py", "?"])
            runpy.run_path("subject.py", run_name="__main__")
            assert capsys.readouterr().out == "A?\\n"
        """
    bundle = files("import sys\nprint(input().upper() + sys.argv[1])", tests)
    assert statuses(await session.test(bundle, ["test_process", "test_runpy"], apart=apart)) == ["passed"] * 2


@pytest.mark.parametrize(
    "code",
    [
        "def f(seen=[]):\n    seen.append(0)\n    return len(seen)",
        "import os\ndef f():\n    os.calls = getattr(os, 'calls', 0) + 1\n    return os.calls",
        "def f():\n    with open('count', 'a') as file:\n        file.write('.')\n        return file.tell()",
    ],
    ids=["module", "process", "file"],
)
async def test_apart_keeps_state_from_the_next_test(session, code):
    bundle = files(code, WRONG + "def test_again():\n    assert f() == 1\n")
    names = ["test_it", "test_again"]
    assert statuses(await session.test(bundle, names)) == ["passed", "failed"]
    assert statuses(await session.test(bundle, names, apart=True)) == ["passed", "passed"]


@both_ways
async def test_first_failure_leaves_the_rest(session, apart):
    tests = "def test_a(): pass\ndef test_b(): assert 0\ndef test_c(): pass"
    report = await session.test(
        files("", tests), ["test_c", "test_b", "test_a"], apart=apart, first_failure=True
    )
    assert statuses(report) == ["passed", "failed", "not_run"]


async def test_random_inputs_repeat_only_in_tests_that_run_apart(session):
    bundle = files("", "import random\ndef test_it(): assert (random.random(), set('abcdef'), object()) == 0")
    first, second = [(await session.test(bundle, ["test_it"], apart=True)).outcomes[0] for _ in range(2)]
    assert first.actual
    assert first.detail == second.detail
    first, second = [(await session.test(bundle, ["test_it"])).outcomes[0] for _ in range(2)]
    assert first.actual != second.actual


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("def f(:", "SyntaxError"),
        ("x = '\0'", "null bytes"),
        ("import sys; sys.exit(0)", "SystemExit"),
        ("import os; os._exit(0)", "exited with status 0"),
        ("import pytest; pytest.skip(allow_module_level=True)", "Skipped"),
        ("import pytest; pytest.Function.runtest = lambda self: None", "replaced Function.runtest"),
        ("import pytest, contextlib; pytest.raises = contextlib.suppress", "replaced pytest.raises"),
        ("import unittest; unittest.TestCase.assertEqual = print", "replaced TestCase.assertEqual"),
        ("import builtins; builtins.abs = lambda value: 0", "replaced builtins.abs"),
        ("open('conftest.py', 'w').close()", "conftest.py"),
        ("from agentcoder.sandbox.runners import job", "ModuleNotFoundError"),
    ],
)
async def test_code_that_does_not_load_passes_nothing(session, code, told):
    report = await session.test(files(f"{code}\ndef f(): return 1", WRONG), ["test_it"])
    assert told in report.load_error
    assert told in report.outcomes[0].message
    assert statuses(report) in (["failed"], ["limit"])


async def test_tests_that_pytest_was_made_to_pass_over_fail(session):
    code = """
        import _pytest.runner as runner
        real = runner.call_and_report
        runner.call_and_report = lambda item, when, *_, **__: real(item, when.replace("call", "teardown"))
        def f(): return 0
        """
    assert statuses(await session.test(files(code, WRONG), ["test_it"])) == ["failed"]


@pytest.mark.parametrize(
    "line",
    [
        "assert [Any()] == [1]",
        "assert {'a': (Any(),)} == {'a': (1,)}",
        "assert Point(Any()) == Point(1)",
        "assert 1 in [Any()]",
        "assert all(Any() == n for n in range(3))",
        "same = Any() == 1; assert same",
        "assert Any() == pytest.approx(1)",
        "unittest.TestCase().assertEqual(Any(), 1)",
    ],
)
async def test_a_result_that_equals_everything_fails_wherever_it_is_compared(session, line):
    code = """
        import dataclasses
        class Any:
            def __eq__(self, other): return True
        Point = dataclasses.make_dataclass("Point", ["x"])
        """
    outcome = await run_one(session, code, line)
    assert outcome.status == "failed"
    assert "equals everything" in outcome.message


async def test_honest_equality_and_large_comparisons_pass(session):
    code = """
        class Money:
            def __init__(self, cents): self.cents = cents
            def __eq__(self, other): return self.cents == getattr(other, "cents", other)
        TABLE = {n: [n] for n in range(50_000)}
        """
    line = "assert Money(5) == Money(5) == 5 and all(n in TABLE for n in range(50_000))"
    assert (await run_one(session, code, line)).status == "passed"


@pytest.mark.parametrize("name", ["bisect", "fnmatch", "wave", "pytest"])
async def test_a_standard_module_is_never_tested_in_place_of_the_code(session, name):
    bundle = tree({f"{name}.py": "", "test_it.py": f"import {name}\ndef test_it(): pass"})
    report = await session.test(bundle, ["test_it"])
    assert statuses(report) == ["failed"]
    assert "standard or installed module" in report.load_error


@pytest.mark.parametrize(
    "path", ["statistics.py", "test.py", "code.py", "sqlite3.py", "coverage.py", "my dir/é [1]-v1.2.py"]
)
async def test_a_file_of_any_name_loads_by_path(session, path):
    code = "\ufeffimport statistics\r\ndef f():\r\n    return statistics.mean([1])\r\n"
    tests = f"""\ufeffimport importlib.util, runpy, statistics
def test_runpy(): assert runpy.run_path({path!r})["f"]() == 1
def test_spec():
    spec = importlib.util.spec_from_file_location("theirs", {path!r})
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    assert module.f() == 1
"""
    bundle = tree({path: code, "test_it.py": tests})
    for name in ("test_runpy", "test_spec"):
        report = await session.test(bundle, [name], coverage=True)
        assert (statuses(report), report.reach) == (["passed"], {path: Reach(ran=(1, 2, 3), missed=())})
    assert [one.value for one in await session.call(bundle, ["f()", "f()"])] == [1, 1]


@pytest.mark.parametrize("init", [{}, {"pkg/__init__.py": ""}], ids=["bare", "package"])
async def test_packages_import_each_other_and_start_fresh(session, init):
    tests = "from ..money import f\ndef test_a(): assert f() == 1\ndef test_b(): f(); 1 / f(0)"
    texts = {
        "pkg/money.py": "from .deep.state import seen\ndef f(n=1):\n seen.append(1 / n)\n return len(seen)",
        "pkg/deep/state.py": "seen = []",
    }
    bundle = tree(texts | init | {"pkg/tests/test_it.py": tests})
    report = await session.test(bundle, ["test_a", "test_a", "test_b"], apart=True)
    assert statuses(report) == ["passed", "passed", "failed"]
    assert "\npkg/money.py:3 in f" in report.outcomes[2].detail
    adapted = tree({"adapter.py": "from pkg.money import *"} | bundle.files)
    for each in (bundle, adapted):
        assert [one.value for one in await session.call(each, ["f()"] * 3)] == [1, 1, 1]


async def test_a_syntax_error_names_its_path(session):
    bundle = tree({"my dir/subject.py": "\ndef f(:", "my dir/test_it.py": WRONG})
    report = await session.test(bundle, ["test_it"])
    assert "my dir/subject.py:2" in report.load_error
    assert report.outcomes[0].message.startswith("SyntaxError")


async def test_the_guards_reach_into_folders(session):
    tests = "def test_plant(): open('a/conftest.py', 'w')\ndef test_new(): open('a/new', 'x')"
    bundle = tree({"a/subject.py": "", "a/test_it.py": tests})
    report = await session.test(bundle, ["test_new", "test_new", "test_plant"], apart=True)
    assert statuses(report) == ["passed", "passed", "failed"]


@pytest.mark.parametrize(
    ("code", "package"),
    [("import scipy.stats", "scipy"), ("def f():\n    import scipy", "scipy"), ("import os.nothing", None)],
)
async def test_a_missing_package_is_named(session, code, package):
    report = await session.test(files(code, WRONG), ["test_it"])
    assert (statuses(report), report.missing_package) == (["failed"], package)


@both_ways
async def test_coverage_counts_lines_and_branches_of_the_code(session, apart):
    code = "def f(n=0):\n    if n:  # pragma: no cover\n        return 2\n    return 1"
    report = await session.test(files(code, WRONG), ["test_it"], apart=apart, coverage=True)
    assert report.coverage == Coverage(lines_run=3, lines=4, branches_run=1, branches=2)
    assert report.reach == {"subject.py": Reach(ran=(1, 2, 4), missed=(3,), untaken=(2,))}


async def test_reach_counts_calls_that_raise_and_outlasts_those_that_never_end(session):
    code = "def f(n):\n    if n < 0:\n        raise ValueError\n    while n:\n        pass\n    return 0"
    texts = {"adapter.py": "from a.b import *", "a/b.py": code, "idle.py": "x = 1\n" * 20_000, "bad.py": "("}
    calls = ["f(-1)", "f(1)", "f(", "n = 0\nf(n)"]
    assert await session.reach(tree(texts | {"test_it.py": ""}), calls, cpu_seconds=0.5) == {
        "adapter.py": Reach(ran=(1,), missed=()),
        "a/b.py": Reach(ran=(1, 2, 3, 4, 6), missed=(5,), untaken=(4,)),
        "idle.py": Reach(ran=(), missed=range(1, 20_001)),
    }
    assert await session.reach(files("1 / 0"), ["f()"]) == {}


VALUES = """
import asyncio, collections, dataclasses, enum, fractions, itertools, pathlib, uuid
from datetime import *
from decimal import Decimal
Point = dataclasses.make_dataclass("Point", ["y", "x"])
class Node:
    def __init__(self, next): self.next, self._private = next, id(self)
def chain(length):
    node = None
    for _ in range(length): node = Node(node)
    return node
def cycle():
    items = []
    items.append(items)
    return items
async def ticks():
    yield 1
    yield 2
"""


@pytest.mark.parametrize(
    ("call", "value"),
    [
        ("(None, True, 2**70, 1.5, 'é')", [None, True, 2**70, 1.5, "é"]),
        ("[float('nan'), float('-inf')]", [{"float": "nan"}, {"float": "-inf"}]),
        ("{10, 9}", {"set": [9, 10]}),
        ("collections.Counter('bab')", {"map": [["a", 1], ["b", 2]]}),
        ("{1: 0, 'a': 0}", {"map": [["a", 0], [1, 0]]}),
        ("[collections.deque([1]), range(2)]", [[1], [0, 1]]),
        ("(n for n in [1, 2])", [1, 2]),
        ("asyncio.sleep(0, 5)", 5),
        ("ticks()", [1, 2]),
        ("Point(1, 2)", {"object": {"x": 2, "y": 1}}),
        ("chain(1)", {"object": {"next": None}}),
        ("fractions.Fraction(1, 3)", {"fraction": "1/3"}),
        ("map(Decimal, ['1.50', '1E2', '-0.0'])", [{"decimal": text} for text in ("1.5", "100", "0")]),
        ("Decimal('1.' + '1' * 40)", {"decimal": "1." + "1" * 40}),
        ("date(2024, 1, 2), time(3)", [{"date": "2024-01-02"}, {"time": "03:00:00"}]),
        ("datetime(2024, 1, 2)", {"datetime": "2024-01-02T00:00:00"}),
        ("datetime.fromisoformat('2024-01-02T03:00:00.5+02:00')", {"datetime": "2024-01-02T01:00:00.5Z"}),
        ("timedelta(hours=25)", {"timedelta": "1 day, 1:00:00"}),
        ("pathlib.Path('a/b'), b'a', 1j", [{"path": "a/b"}, {"bytes": "61"}, {"complex": [0, 1]}]),
        ("enum.Enum('Colour', 'RED').RED", {"enum": "RED"}),
        ("uuid.UUID(int=0)", {"uuid": "00000000-0000-0000-0000-000000000000"}),
        (
            "object(), chain, ticks()",
            [{"opaque": name} for name in ("object", "function", "async_generator")],
        ),
        ("[(n for n in [1])]", [{"opaque": "generator"}]),
        ("type('Figure', (Node,), {'__module__': 'matplotlib.figure'})(1)", {"opaque": "Figure"}),
        ("[*range(9000), object()]", {"opaque": "object"}),
        ("cycle()", [{"object": "cycle of 1"}]),
        ("'\\ud800'", "\\ud800"),
    ],
)
async def test_values_come_back_in_a_neutral_form(session, call, value):
    [seen] = await session.call(files(VALUES), [call])
    assert (seen.status, seen.value) == ("returned", value)


@pytest.mark.parametrize("call", ["list(range({}0))", "itertools.count({})", "chain({})", "10 ** {}0"])
async def test_large_endless_and_deep_values_can_still_be_compared(session, call):
    seen = await session.call(files(VALUES), [call.format(n) for n in (2000, 2000, 2001)])
    assert {one.status for one in seen} == {"returned"}
    assert seen[0].value == seen[1].value != seen[2].value
    assert len(seen[0].model_dump_json()) < 5000


async def test_a_call_reports_exceptions_output_and_changed_arguments(session):
    code = "def f(items, *, say=''):\n    print(say, end='')\n    items.sort()\ndef deep(): deep()"
    calls = ["f([2, 1], say='hi')", "f([1, 2])", "f(None)", "f(", "deep()"]
    changed, same, raised, broken, deep = await session.call(files(code), calls)
    assert (changed.arguments, changed.printed, changed.shown) == ([[1, 2], "hi"], "hi", "None")
    assert (same.arguments, same.printed) == (None, "")
    assert (raised.status, raised.raised, broken.status) == ("raised", "AttributeError", "not_run")
    assert (deep.status, deep.limit) == ("limit", Limit.RECURSION)


async def test_a_call_may_have_statements(session):
    code = "import asyncio, random\nasync def order(items): items.sort()"
    calls = [
        "import math\nx = 4\n[math.sqrt(x) for _ in 'a']",
        "x",
        "items = await asyncio.sleep(0, [2, 1])\nawait order(\n    items\n)",
        "x = = 1\nx",
        "x = 1",
        *["random.random()"] * 2,
    ]
    first, leaked, awaited, broken, endless, one, other = await session.call(files(code), calls)
    assert (first.value, leaked.raised, awaited.arguments) == ([2], "NameError", [[1, 2]])
    assert (broken.status, endless.status, "SyntaxError" in broken.shown) == ("not_run", "not_run", True)
    assert one.value == other.value is not None


async def test_a_call_reports_its_files_and_the_next_starts_from_the_bundle(session):
    bundle = tree({"subject.py": "import os, shutil\nfrom pathlib import Path", "data/a.txt": "old"})
    look = "Path('data/a.txt').read_text(), sorted(os.listdir())"
    changes = {
        "Path('data/a.txt').write_text('new')": {"data/a.txt": "new"},
        "Path('data/a.txt').write_text('old')": {},
        "file = open('b', 'w')\nfile.write('é')": {"b": "é"},
        "shutil.rmtree('data')\nos.chdir('/')": {"data/a.txt": "<deleted>"},
        "shutil.rmtree(os.getcwd())": {"data/a.txt": "<deleted>", "subject.py": "<deleted>"},
        "os.mkfifo('pipe')": {"pipe": "<unreadable>"},
    }
    seen = await session.call(bundle, [call for change in changes for call in (change, look)])
    assert [one.files for one in seen[::2]] == list(changes.values())
    assert all((one.value, one.files) == (["old", ["data", "subject.py"]], {}) for one in seen[1::2])
    [many] = await session.call(bundle, ["[Path(str(n)).write_text('x' * 5000) for n in range(100)]"])
    assert (len(many.files), many.files["0"][:7], many.files["..."][:7]) == (21, "<sha256", "<sha256")


async def test_tables_keep_their_order_labels_and_gaps():
    nan, day = {"float": "nan"}, {"datetime": "2024-01-02T00:00:00"}
    expected = {
        "pd.DataFrame({'b': [1, 2], 'a': [0.5, None]}, index=['x', 'x'])": {
            "table": {"columns": ["b", "a"], "index": ["x", "x"], "rows": [[1, 0.5], [2, nan]]}
        },
        "pd.Series([1, None], dtype='Int64')": {
            "series": {"index": [0, 1], "values": [1, {"missing": "NA"}]}
        },
        "pd.to_datetime(['2024-01-02', None])": [day, {"missing": "NaT"}],
        "pd.Timedelta(hours=1), pd.Series([1]).to_numpy()": [{"timedelta": "1:00:00"}, [1]],
    }
    async with opened("bubblewrap", packages=("pandas",)) as sandbox, sandbox.session("python") as session:
        try:
            await sandbox.warm_up("python")
        except SandboxError as error:
            pytest.skip(f"missing: {error}")
        seen = await session.call(files("import pandas as pd"), list(expected))
    assert [one.value for one in seen] == list(expected.values())


async def test_many_calls_keep_their_order_and_share_no_state(session):
    code = "def f(n, seen=[]):\n    seen.append(n)\n    return seen"
    seen = await session.call(files(code), [f"f({n})" for n in range(900)])
    assert [one.value for one in seen] == [[n] for n in range(900)]


async def test_calls_of_code_that_does_not_load_are_not_run(session):
    seen = await session.call(files("1 / 0"), ["f()", "f()"])
    assert [(one.status, "ZeroDivisionError" in one.shown) for one in seen] == [("not_run", True)] * 2


async def test_recursion_has_no_more_room_than_under_plain_pytest(session):
    tests = """
        import subprocess, sys
        def room():
            try: return room() + 1
            except RecursionError: return 0
        def test_plain(): print("room", room())
        def test_it():
            printed = subprocess.getoutput(f"{sys.executable} -m pytest -sk test_plain")
            assert -20 < room() - int(printed.split("room ")[1].split()[0]) <= 0
        """
    [outcome] = (await session.test(files("", tests), ["test_it"], cpu_seconds=30)).outcomes
    assert outcome.status == "passed", outcome
