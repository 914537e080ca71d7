"""One round of 20 tests in this sandbox and in its peers, on the same image.

    pip install llm-sandbox
    python -m benchmarks.sandbox_speed [--rounds 15]

The ways take turns, so that a busy moment costs them all. Bytecode is compiled and plugin autoload is off
for each. JavaScript, TypeScript and Go are timed too, where their images can be built. Every
round has a new test file, so none gains from having seen it. The code is this file's own,
which is why one way may run it without a sandbox.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import count

import docker
from llm_sandbox import SandboxSession

from agentcoder.sandbox.factory import SandboxConfig, build_images, open_sandbox
from agentcoder.sandbox.policy import ENVIRONMENT
from agentcoder.sandbox.protocol import Bundle, MissingToolchain
from tests.sandbox.programs import go, javascript

CODE = "def batches(items, size):\n    return [items[i : i + size] for i in range(0, len(items), size)]\n"
NAMES = [f"test_{n}" for n in range(20)]
PEERS = ("a fresh container", "docker exec", "llm-sandbox, open session")
BARE = "forked pytest, no sandbox"
PROGRAM = """
import os, pathlib, tempfile, pytest
os.chdir(tempfile.mkdtemp())
for name, text in {files!r}.items():
    pathlib.Path(name).write_text(text)
assert pytest.main(["-q", "-p", "no:cacheprovider"]) == 0
"""
FORK_SERVER = """
import gc, os, sys
exec(eval(input()))
del sys.modules["batches"], sys.modules["test_batches"]
gc.freeze()
for line in sys.stdin:
    if not os.fork():
        exec(eval(line))
        os._exit(0)
    print(os.wait()[1], file=sys.stderr, flush=True)
"""
serial = count()


def bundle():
    first = next(serial)
    tests = "".join(
        f"def {name}():\n    assert batches([{first}, 2, {n}], 2) == [[{first}, 2], [{n}]]\n"
        for n, name in enumerate(NAMES)
    )
    texts = {"batches.py": CODE, "test_batches.py": f"from batches import batches\n{tests}"}
    return Bundle(files=texts, code_file="batches.py", test_file="test_batches.py")


def program():
    return PROGRAM.format(files=bundle().files)


def peers(image, stack):
    client = stack.enter_context(closing(docker.from_env()))
    options = {"environment": ENVIRONMENT, "network_mode": "none"}
    running = client.containers.run(image, ["sleep", "900"], detach=True, auto_remove=True, **options)
    stack.callback(running.kill)
    idle = options | {"command": ["sh"]}
    session = stack.enter_context(
        SandboxSession(image=image, keep_template=True, skip_environment_setup=True, runtime_configs=idle)
    )
    server = stack.enter_context(
        subprocess.Popen(
            [sys.executable, "-c", FORK_SERVER],
            env=os.environ | ENVIRONMENT | {"TMPDIR": stack.enter_context(tempfile.TemporaryDirectory())},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
    )
    print(repr(program()), file=server.stdin, flush=True)

    def fresh():
        return b"20 passed" in client.containers.run(
            image, ["python", "-c", program()], remove=True, **options
        )

    def forked():
        print(repr(program()), file=server.stdin, flush=True)
        return server.stderr.readline() == "0\n"

    return {
        PEERS[0]: fresh,
        PEERS[1]: lambda: b"20 passed" in running.exec_run(["python", "-c", program()]).output,
        PEERS[2]: lambda: "20 passed" in session.run(program()).stdout,
        BARE: forked,
    }


def ours(session):
    same = bundle()

    async def calls():
        seen = await session.call(same, [f"batches([1, 2, {n}], 2)" for n in range(1000)])
        return seen[-1].value == [[1, 2], [999]]

    return {
        "ours": lambda: passes(session, bundle(), NAMES),
        "ours, tests apart": lambda: passes(session, bundle(), NAMES, apart=True),
        "ours, tests seen before (a mutant)": lambda: passes(session, same, NAMES, first_failure=True),
        "ours, 1,000 calls": calls,
    }


def other_language(language):
    first = next(serial)
    if language == "go":
        names = [f"Test{n}" for n in range(20)]
        check = "if got := double({0}); got != 2*{0} {{ t.Fatal(got) }}"
        tests = [f"func {name}(t *testing.T) {{ {check.format(first + n)} }}" for n, name in enumerate(names)]
        return go.files(
            "func double(n int) int { return 2 * n }", "\n".join(['import "testing"', *tests])
        ), names
    check = "assert.deepEqual(subject.pair({0}), [{0}, {0}])"
    tests = [f'test("{name}", () => {check.format(first + n)});' for n, name in enumerate(NAMES)]
    extension = "js" if language == "javascript" else "ts"
    return javascript.files("export const pair = (n) => [n, n];", "\n".join(tests), extension), NAMES


async def passes(session, files, names, **options):
    report = await session.test(files, names, **options)
    return all(outcome.status == "passed" for outcome in report.outcomes)


async def main(rounds):
    config = SandboxConfig(backend="docker")
    [image] = await build_images(config, print)
    times = {}

    async def measure(name, work):
        started = time.perf_counter()
        result = await work
        times.setdefault(name, []).append(time.perf_counter() - started)
        assert result, f"{name} failed"
        return result

    with ExitStack() as stack:
        others = peers(image, stack)
        async with open_sandbox(config) as pool, pool.session("python") as session:
            own = ours(session)
            await own["ours"]()
            await pool.warm_up("python")
            for _ in range(rounds):
                for name, way in own.items():
                    await measure(name, way())
                for name, way in others.items():
                    await measure(name, asyncio.to_thread(way))
            for _ in range(min(rounds, 5)):
                pool.discard(await measure("taking a warm container", pool.take("python")))
                await pool.warm_up("python")

    async with open_sandbox(config.model_copy(update={"warm": 0}), print) as pool:
        for language in ("javascript", "typescript", "go"):
            try:
                await pool.warm_up(language)
            except MissingToolchain as error:
                print(error)
                continue
            async with pool.session(language) as session:
                for _ in range(rounds):
                    await measure(f"ours, {language}", passes(session, *other_language(language)))

    median = {name: statistics.median(seconds) for name, seconds in times.items()}
    for name, seconds in median.items():
        print(f"{name:36}{seconds * 1000:9.2f} ms")
    print(f"The fastest peer takes {min(median[name] for name in PEERS) / median['ours']:.1f} times as long.")
    print(f"Ours takes {median['ours'] / median[BARE]:.2f} times as long as {BARE}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    asyncio.run(main(parser.parse_args().rounds))
