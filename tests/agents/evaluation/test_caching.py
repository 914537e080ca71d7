from contextlib import asynccontextmanager

import pytest

from agentcoder.agents.evaluation.caching import CachingSandbox, sources
from agentcoder.agents.evaluation.memory import open_memory
from agentcoder.agents.languages import LANGUAGES
from agentcoder.sandbox.protocol import Bundle, Limit, Observation

CODE = "def f(x):\n    while x < 0: pass\n    return x * 2\n"
GOOD, BAD, OTHER = "assert f(1) == 2", "assert f(1) == 3", "assert f(2) == 4"
HELPERS = {"python": "x = {}", "javascript": "const x = {};", "go": "var x = {}"}


def bundle(*assertions, code=CODE, head="from m import f"):
    tests = "".join(f"\n\ndef test_{at}():\n    {line}\n" for at, line in enumerate(assertions))
    files = {"m.py": code, "test_m.py": f"{head}\n{tests}"}
    return Bundle(files=files, code_file="m.py", test_file="test_m.py"), [
        f"test_{at}" for at in range(len(assertions))
    ]


class Watched:
    """Notes what reaches the real session."""

    languages = ("python",)

    def __init__(self, session):
        self.real, self.ran = session, []

    def packages(self, language):
        return ()

    @asynccontextmanager
    async def session(self, language):
        yield self

    async def test(self, bundle, names, **options):
        self.ran.append(list(names))
        return await self.real.test(bundle, names, **options)

    async def call(self, bundle, calls, **options):
        self.ran.append(list(calls))
        return await self.real.call(bundle, calls, **options)

    async def reach(self, bundle, calls, **options):
        self.ran.append(list(calls))
        return await self.real.reach(bundle, calls, **options)


@pytest.fixture
async def watched(sandbox):
    async with sandbox.session("python") as session:
        yield Watched(session)


@asynccontextmanager
async def cached(watched, tmp_path):
    async with (
        open_memory(tmp_path / "db") as memory,
        CachingSandbox(watched, memory).session("python") as one,
    ):
        yield one


def statuses(report):
    return [(outcome.name, outcome.status) for outcome in report.outcomes]


async def test_a_test_runs_once_under_any_name_and_in_any_company(watched, tmp_path):
    async with cached(watched, tmp_path) as session:
        await session.test(*bundle(GOOD, BAD))
    async with cached(watched, tmp_path) as session:
        mixed = bundle(OTHER, BAD, GOOD)
        for options in ({}, {"first_failure": True}):
            assert statuses(await session.test(*mixed, **options)) == statuses(
                await watched.real.test(*mixed, **options)
            )
        assert watched.ran == [["test_0", "test_1"], ["test_0"]]

        assert statuses(await session.test(*bundle(BAD, code="def f(x): return 3"))) == [("test_0", "passed")]
        assert statuses(await session.test(*bundle(BAD, head="f = lambda x: 3"))) == [("test_0", "passed")]


async def test_coverage_and_a_failure_to_load_belong_to_the_whole_file(watched, tmp_path):
    async with cached(watched, tmp_path) as session:
        for _ in "ab":
            assert (await session.test(*bundle(GOOD, "assert ("))).load_error
            assert statuses(await session.test(*bundle(GOOD))) == [("test_0", "passed")]
            assert (await session.test(*bundle(GOOD), coverage=True)).coverage.lines_run == 3
    assert len(watched.ran) == 3


async def test_loading_and_the_lines_that_calls_reach_are_remembered(watched, tmp_path):
    files, _ = bundle()
    async with cached(watched, tmp_path) as session:
        for _ in "ab":
            assert (await session.test(files, [])).load_error is None
            assert 3 in (await session.reach(files, ["f(1)"]))["m.py"].ran
    assert watched.ran == [[], ["f(1)"]]


async def test_a_call_runs_once_and_patience_holds_across_what_is_known(watched, tmp_path):
    files, _ = bundle()
    async with cached(watched, tmp_path) as session:
        await session.call(files, ["f(1)", "f(-1)"], cpu_seconds=0.1)
        watched.real = Answers([Observation(status="returned", value=4)])
        seen = await session.call(files, ["f(2)", "f(1)", "f(-1)", "f(3)"], cpu_seconds=0.1, patience=9)
    assert [one.value for one in seen[:2]] == [4, 2] and seen[2].status == "limit"
    assert "f(1)" not in watched.ran[1]


class Answers:
    def __init__(self, observations):
        self.observations = observations

    async def call(self, bundle, calls, **options):
        return [*self.observations, *[Observation(status="not_run")] * len(calls)][: len(calls)]


async def test_the_wall_clock_is_not_remembered_and_nothing_runs_past_patience(tmp_path):
    files, _ = bundle()
    watched = Watched(Answers([Observation(status="limit", limit=Limit.WALL)]))
    async with cached(watched, tmp_path) as session:
        await session.call(files, ["f(1)"])
        watched.real = Answers([Observation(status="limit", limit=Limit.CPU)])
        await session.call(files, ["f(1)"])
        seen = await session.call(files, ["f(1)", "f(2)"], patience=1)
    assert [one.status for one in seen] == ["limit", "not_run"] and watched.ran == [["f(1)"]] * 2


@pytest.mark.parametrize(
    ("language", "name", "form"),
    [
        ("python", "test_N", "@mark(X)\ndef test_N(x):\n    assert f(x)\n"),
        ("python", "test_N", 'def test_N():\n    assert f("""\nX\n""")\n'),
        ("python", "TestN::test_it", "class TestN:\n    def test_it(self):\n        assert f(X)\n"),
        ("python", "TestN::test_it", "class TestN:\n    x = X\n    def test_it(self):\n        f(self.x)\n"),
        ("javascript", "case N", 'test("case N", () => {\n  assert.ok(f(X));\n});\n'),
        ("go", "TestN", "func TestN(t *testing.T) {\n\tf(X)\n}\n"),
    ],
)
def test_two_tests_share_a_key_only_if_they_are_the_same(language, name, form):
    def keys(*values, helper=""):
        text = "\n".join(form.replace("X", str(x)).replace("N", str(n)) for n, x in enumerate(values))
        names = [name.replace("N", str(n)) for n in range(len(values))]
        return sources(f"{text}\n{helper}", names, LANGUAGES[language])

    assert len({*keys(1, 2), *keys(3)}) == 3
    assert keys(1, 2) == keys(2, 1, 3)[1::-1]
    assert keys(1, helper=HELPERS[language].format(1)) != keys(1, helper=HELPERS[language].format(2))


def test_a_method_has_one_key_beside_any_other_methods():
    def keys(*values):
        methods = "".join(f"\n    def test_{x}(self):\n        assert f({x})\n" for x in values)
        names = [f"TestF::test_{x}" for x in values]
        return sources(f"class TestF:\n    size = 3\n{methods}", names, LANGUAGES["python"])

    assert keys(1, 2) == keys(3, 2, 1)[:0:-1] and len({*keys(1, 2, 3)}) == 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("def test_a():\n    test_b()\ndef test_b():\n    assert f(X)\n", ["test_a", "test_b"]),
        ("def test_a():\n    assert f(0)\ndef test_a():\n    assert f(X)\n", ["test_a"]),
        (
            "class TestF:\n    def test_a(self):\n        self.test_b()\n    def test_b(self): f(X)\n",
            ["TestF::test_a", "TestF::test_b"],
        ),
        (
            "class TestA:\n    x = X\n    def test_a(self): ...\n"
            "class TestB(TestA):\n    def test_b(self): ...\n",
            ["TestB::test_b", "TestA::test_a"],
        ),
    ],
)
def test_a_key_holds_any_other_test_that_the_test_depends_on(text, names):
    one, other = (sources(text.replace("X", x), names, LANGUAGES["python"])[0] for x in "12")
    assert one != other
